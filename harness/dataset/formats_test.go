package dataset_test

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/harness/dataset"
)

func compress(t *testing.T, text string) string {
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	_, err := writer.Write([]byte(text))
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	return compressed.String()
}

func TestJSONArraysAndGzip(t *testing.T) {
	const array = "[\n  {\"q\": \"é\"},\n  {\n    \"q\": \"b\"\n  }\n]\n"
	for name, content := range map[string]string{
		"array.json":     array,
		"windows.json":   "\uFEFF" + strings.ReplaceAll(array, "\n", "\r\n"),
		"lines.json":     "\n{\"q\": \"é\"}\n{\"q\": \"b\"}\n",
		"array.json.gz":  compress(t, array),
		"lines.JSONL.GZ": compress(t, "\n{\"q\": \"é\"}\n") + compress(t, "{\"q\": \"b\"}"),
		"table.csv.gz":   compress(t, "\uFEFFq\r\né\r\nb\r\n"),
	} {
		rows, lines, err := readRows(t.TempDir(), name, content)
		require.NoError(t, err, name)
		assert.Equal(t, []dataset.Row{{"q": "é"}, {"q": "b"}}, rows, name)
		assert.Equal(t, []int{2, 3}, lines, name)
	}
}

func TestInvalidJSONAndGzip(t *testing.T) {
	table := compress(t, "q\na\nb\n")
	for _, c := range []struct{ name, content, expected string }{
		{"a.json", "[\n{\"q\": 1},\n2]", "a.json:3: expected one JSON object"},
		{"a.json", "[\n{\"q\": 1},\n]", "a.json:2: invalid JSON"},
		{"a.json", "[\n{\"q\": 1}\n", "invalid JSON: unexpected EOF"},
		{"a.json", "[\n{\"q\": 1,\n\"q\": 2}]", "a.json:3: invalid JSON: duplicate"},
		{"a.json", "[{\"q\": \"\xe9\"}]", "a.json:1: invalid JSON: invalid UTF-8"},
		{"a.json", "[{\"q\": 1}] [{\"q\": 2}]", "more text after the array"},
		{"a.json", `[{"q": "` + strings.Repeat("x", 40<<20) + `"}]`, "at most 16 MiB"},
		{"a.csv.gz", "q\na\nb\nc\nd\ne\n", "is not gzip data"},
		{"a.csv.gz", table[:len(table)-6], "unexpected EOF"},
		{"a.gz", table, "must end in"},
	} {
		_, _, err := readRows(t.TempDir(), c.name, c.content)
		assert.ErrorContains(t, err, c.expected)
	}
}

func TestTableWithNamedColumns(t *testing.T) {
	readNamed := func(name, content string) (rows []dataset.Row, err error) {
		path := filepath.Join(t.TempDir(), name)
		require.NoError(t, os.WriteFile(path, []byte(content), 0o666))
		for record, err := range dataset.ReadWithColumns(path, []string{"q", "a"}) {
			if err != nil {
				return nil, err
			}
			rows = append(rows, record.Row)
		}
		return rows, nil
	}
	for _, content := range []string{
		"\"x, y, z|w|v\",1\nb,2\n",
		"\uFEFF\r\nx, y, z|w|v;1\r\nb;2\r\n",
		"Q, A\n\"x, y, z|w|v\", 1\nb, 2\n",
		"\"x, y, z|w|v\",1,,\nb,2,,\n",
	} {
		rows, err := readNamed("a.csv", content)
		require.NoError(t, err, content)
		assert.Equal(t, []dataset.Row{{"q": "x, y, z|w|v", "a": "1"}, {"q": "b", "a": "2"}}, rows, content)
	}
	_, err := readNamed("a.csv", "x,1,2\n")
	assert.ErrorContains(t, err, "a.csv:1: this row has 3 cells, but columns names 2 (q, a)")
	_, err = readNamed("a.csv", "a,q\n1,x\n")
	assert.ErrorContains(t, err, "a.csv:1: this row is a header with the columns in another order")
	path := filepath.Join(t.TempDir(), "titled.csv")
	require.NoError(t, os.WriteFile(path, []byte("Report,,\n1,x,2\n"), 0o666))
	for _, err = range dataset.ReadWithColumns(path, []string{"id", "q", "a"}) {
		break
	}
	assert.ErrorContains(t, err, "titled.csv:1: only the first cell of this row has a value")
	_, err = readNamed("a.jsonl", `{"q": "x"}`)
	assert.ErrorContains(t, err, "columns applies only to .csv and .tsv files")
}
