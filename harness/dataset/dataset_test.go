package dataset_test

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/evalvet/evalvet/harness/dataset"
)

func readRows(dir, name, content string) (rows []dataset.Row, lines []int, err error) {
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		return nil, nil, err
	}
	for record, err := range dataset.Read(path) {
		if err != nil {
			return nil, nil, err
		}
		rows, lines = append(rows, record.Row), append(lines, record.Line)
	}
	return rows, lines, nil
}

func TestEncodingsAndDialects(t *testing.T) {
	const bare = "q,a\n\"é, 1\",x\n\"two\nlines\",5\"\n"
	expected := []dataset.Row{{"q": "é, 1", "a": "x"}, {"q": "two\nlines", "a": `5"`}}
	quoted := strings.Replace(bare, `5"`, `"5"""`, 1)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(quoted)
	require.NoError(t, err)
	for name, content := range map[string]string{
		"quoted.csv":     quoted,
		"bare-quote.csv": bare,
		"BOM.CSV":        "\uFEFF" + quoted,
		"utf16.csv":      utf16,
		"crlf.csv":       strings.ReplaceAll(quoted, "\n", "\r\n"),
		"cr.csv":         strings.ReplaceAll(quoted, "\n", "\r"),
		"empty-rows.csv": "\n,\n" + quoted + " , \n\n",
		"semicolons.csv": ";\nq;a\né, 1;x\n\"two\nlines\";\"5\"\"\"",
		"declared.csv":   "sep=|\nq|a\né, 1|x\n\"two\nlines\"|\"5\"\"\"",
		"spaced.csv":     "q , a\n\"é, 1\", x\n\"two\nlines\", \"5\"\"\"",
		"unnamed.csv":    ",q,a,\n0,\"é, 1\",x\n1,\"two\nlines\",\"5\"\"\",,\n",
		"tabs.tsv":       "q\ta\né, 1\tx\n\"two\nlines\"\t5\"\n",
		"lines.jsonl":    "\uFEFF" + `{"q": "é, 1", "a": "x"}` + "\r\n \r\n" + `{"a": "5\"", "q": "two\nlines"}`,
	} {
		rows, _, err := readRows(t.TempDir(), name, content)
		require.NoError(t, err, name)
		assert.Equal(t, expected, rows, name)
	}
	_, lines, _ := readRows(t.TempDir(), "a.csv", "\n"+quoted+"y,z")
	assert.Equal(t, []int{3, 4, 6}, lines)
	rows, _, _ := readRows(t.TempDir(), "one.csv", "q\n a;b|c\n")
	assert.Equal(t, []dataset.Row{{"q": " a;b|c"}}, rows)
}

func TestJSONValuesPrintAsTheyWereWritten(t *testing.T) {
	rows, _, err := readRows(t.TempDir(), "a.jsonl", `{"n": 12345678901234567890, "f": 1.10, "none": null, "yes": true, "list": [1.5, "<a>"], "object": {"k": []}}`)
	require.NoError(t, err)
	_, _, err = readRows(t.TempDir(), "a.jsonl", `{"q": `+strings.Repeat("[", 64)+strings.Repeat("]", 64)+"}")
	require.NoError(t, err)
	var texts []string
	for _, column := range []string{"n", "f", "none", "yes", "list", "object", "missing"} {
		texts = append(texts, rows[0].Text(column))
	}
	assert.Equal(t, []string{"12345678901234567890", "1.10", "", "true", `[1.5,"<a>"]`, `{"k":[]}`, ""}, texts)
	mapped := rows[0].Map(strings.NewReplacer(".", "!", "a", "b").Replace)
	assert.Equal(t, `{"f":"1!10","list":["1!5","<b>"],"n":12345678901234567890,"none":"","object":{"k":[]},"yes":true}`, mapped.String())
}

func TestInvalidFileErrorHasLineAndCause(t *testing.T) {
	huge := strings.Repeat("x", 17<<20)
	for _, c := range [][3]string{
		{"a.csv", "q,a\n1,2,3\n", "a.csv:2: this row has 3 cells, but the header has 2 (q, a)"},
		{"a.csv", "q,a\n1,2\n\n1\n", "a.csv:4: this row has 1 cells"},
		{"a.csv", "Title\nq,a\n", "a.csv:2: this row has 2 cells, but the header has 1 (Title); the header must be the first row"},
		{"a.csv", "q, q\n", `a.csv:1: two columns are named "q"`},
		{"a.csv", "q,a\n1,\"open\n2,3\n", `a.csv:2: a cell that starts with " must end with one`},
		{"a.csv", "q,a\n5\",\"open\n2,3\n", `a.csv:2: a cell that starts with "`},
		{"a.tsv", "q\ta\n\"Hi\" she said\tx\n", `a.tsv:2: a cell that starts with "`},
		{"a.csv", "q\ncaf\xe9\n", "a.csv:2: this is not UTF-8 text"},
		{"a.csv", "q\x00\n\x00", "a.csv:1: this is not UTF-8 text"},
		{"a.csv", "q\n1\n" + huge, "a.csv:3: a row may be at most 16 MiB"},
		{"a.jsonl", "{}\n" + huge, "a.jsonl:2: a row may be at most 16 MiB"},
		{"a.jsonl", "{\"q\": \"\xe9\"}", "a.jsonl:1: this is not UTF-8 text"},
		{"a.jsonl", "\n[{}]", "a.jsonl:2: expected one JSON object"},
		{"a.jsonl", "{} {}", "a.jsonl:1: expected one JSON object"},
		{"a.jsonl", "{\n}", "a.jsonl:1: unexpected end of JSON input; JSON Lines has one object on each line"},
		{"a.jsonl", `{"q": 1, "q": 2}`, `the key "q" appears twice`},
		{"a.jsonl", `{"q": ` + strings.Repeat("[", 65), "values may nest at most 64 deep"},
		{"a.jsonl", `{"q": [1}}`, "a.jsonl:1: invalid character '}'"},
		{"a.jsonl", `{"q": 1]`, "a.jsonl:1: invalid character ']'"},
		{"a.jsonl", `{1: 2}`, "a.jsonl:1: "},
		{"a.xlsx", "", "must end in .csv, .tsv, .jsonl or .json"},
	} {
		_, _, err := readRows(t.TempDir(), c[0], c[1])
		assert.ErrorContains(t, err, c[2])
	}
}

func TestCSVRoundTrip(t *testing.T) {
	dir := t.TempDir()
	cell := rapid.StringOf(rapid.SampledFrom([]rune("a é,;|\t\"\n{")))
	rapid.Check(t, func(t *rapid.T) {
		var content strings.Builder
		w := csv.NewWriter(&content)
		w.Comma = rapid.SampledFrom([]rune(",;\t|")).Draw(t, "separator")
		records := [][]string{{"id", "q"}}
		var expected []dataset.Row
		for i, q := range rapid.SliceOfN(cell, 1, 5).Draw(t, "cells") {
			records, expected = append(records, []string{fmt.Sprint(i), q}), append(expected, dataset.Row{"id": fmt.Sprint(i), "q": q})
		}
		require.NoError(t, w.WriteAll(records))
		got, _, err := readRows(dir, "a.csv", content.String())
		require.NoError(t, err)
		require.Equal(t, expected, got)
	})
}

func TestReadingCanStopEarly(t *testing.T) {
	for name, content := range map[string]string{"a.csv": "q\n1\n2\n", "a.jsonl": `{"q": "1"}` + "\n{}"} {
		path := filepath.Join(t.TempDir(), name)
		require.NoError(t, os.WriteFile(path, []byte(content), 0o666))
		for record, err := range dataset.Read(path) {
			require.NoError(t, err)
			assert.Equal(t, dataset.Row{"q": "1"}, record.Row)
			break
		}
	}
}

func TestEmptyFileHasNoRows(t *testing.T) {
	for _, name := range []string{"a.csv", "a.jsonl"} {
		rows, _, err := readRows(t.TempDir(), name, "\n")
		require.NoError(t, err)
		assert.Empty(t, rows)
	}
}

func TestSpacesAreDataUnlessEveryNameHasOne(t *testing.T) {
	for content, expected := range map[string]dataset.Row{
		"a,b, c\n1, 2, 3":        {"a": "1", "b": " 2", "c": " 3"},
		"a\t b\t c\n1\t\t 3":     {"a": "1", "b": "", "c": " 3"},
		";;;;\n\"\"\na;b\n1,5;2": {"a": "1,5", "b": "2"},
	} {
		rows, _, err := readRows(t.TempDir(), "a.csv", content)
		require.NoError(t, err, content)
		assert.Equal(t, []dataset.Row{expected}, rows, content)
	}
}

func TestExactColumnNameTakesPrecedence(t *testing.T) {
	assert.Equal(t, "upper", dataset.Row{"id": "lower", "ID": "upper"}.Value("ID"))
}

func TestTruncatedJSONLineIsRejected(t *testing.T) {
	for _, line := range []string{`{"a": [1`, `{"a": [1, `, `{"a": {"b": 1`, `{"a": 1, `, `{"a": 1`} {
		_, _, err := readRows(t.TempDir(), "a.jsonl", line)
		assert.ErrorContains(t, err, "a.jsonl:1", line)
	}
}
