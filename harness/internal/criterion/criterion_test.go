package criterion_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/dataset"
	"github.com/evalvet/evalvet/harness/internal/criterion"
	"github.com/evalvet/evalvet/harness/internal/render"
	"github.com/evalvet/evalvet/harness/internal/workspace"
	"github.com/evalvet/evalvet/harness/suite"
)

// gradeTranscript returns "score reason", or the error. testdata is both the suite's directory and the workspace.
func gradeTranscript(t *testing.T, criterionYAML string, transcript ...chat.Message) string {
	var spec suite.Criterion
	require.NoError(t, yaml.Unmarshal([]byte("{type: "+criterionYAML+"}"), &spec))
	dir, err := filepath.Abs("testdata")
	require.NoError(t, err)
	renderer := (&render.Templates{Dir: dir}).NewRenderer(dataset.Row{"padded": " Paris ", "dotted": "a.c", "n": "2"})
	run, _ := criterion.New(spec).Bind(renderer)
	if err := renderer.Err(); err != nil {
		return err.Error()
	}
	verdict, err := run(t.Context(), criterion.Evidence{Transcript: transcript, Workspace: &workspace.Workspace{Dir: dir}})
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("%.2g %s", verdict.Score, verdict.Reason)
}

func newReply(text string) chat.Message { return chat.Message{Role: chat.Assistant, Content: text} }

func TestVerdicts(t *testing.T) {
	for _, c := range [][3]string{
		{`equals, value: "é\nb"`, " e\u0301\r\nb\n", `1 the answer is "é\nb"`},
		{"equals, value: paris", "Paris", `0 the answer is not "paris"`},
		{"equals, value: STRASSE, ignore_case: true", "Straße", `1 the answer is "STRASSE"`},
		{"contains, value: '{{.padded}}'", "Paris.", `1 the answer contains "Paris"`},
		{"contains, value: ' is '", "Paris", `0 the answer does not contain " is "`},
		{"contains, value: PARIS, ignore_case: true", "in Paris", `1 the answer contains "PARIS"`},
		{"regex, value: '^a+$', ignore_case: true", "aA\n", "1 the answer matches /^a+$/"},
		{"equals, value: ' a '", "a", `1 the answer is " a "`},
		{`regex, value: '^\D$', ignore_case: true`, "a", `1 the answer matches /^\D$/`},
		{`regex, value: "^é\nb"`, "e\u0301\r\nb", "1 the answer matches /^é\nb/"},
		{`regex, value: "e\u0301"`, "é", "1 the answer matches /e\u0301/"},
		{"label, value: '{{.n}}', labels: ['1', '2']", "2", `1 the answer is the label "2"`},
		{`json_path, path: a, value: '{"b": 1}'`, `{"a": {"b": 2}}`, `0 $.a is not "{\"b\": 1}"`},
		{`json_path, path: a, value: '{"b": null}'`, `{"a": {"c": null}}`, `0 $.a is not "{\"b\": null}"`},
		{"reference, file: poem.txt", "one two\rthree", "1 it equals the reference"},
		{"regex, value: '^a+$'", "aA", "0 the answer does not match /^a+$/"},
		{"regex, value: '{{.dotted}}'", "abc", "1 the answer matches /a.c/"},
		{"regex, value: '^{{.dotted}}'", "abc", `0 the answer does not match /^a\.c/`},
		{"regex, value: '{{.dotted}}{{.n}}'", "abc2", `0 the answer does not match /a\.c2/`},
		{"regex, value: '{{.dotted}}$'", "abc", `0 the answer does not match /a\.c$/`},
		{"label, value: Spam", `**"spam".**`, `1 the answer is the label "spam"`},
		{"label, value: spam", "It is spam", `0 the answer is not the label "spam"`},
		{"label, value: spam, labels: [spam, not spam]", "It is Spam, surely.", `1 the answer names ["spam"], and the label is "spam"`},
		{"label, value: spam, labels: [spam, not spam]", "It is not spam", `0 the answer names ["not spam"], and the label is "spam"`},
		{"label, value: a, labels: [a, b]", "A or B", `0 the answer names ["a" "b"], and the label is "a"`},
		{"label, value: a, labels: [a, b]", "ab ba a1 _a", `0 the answer names no label, and the label is "a"`},
		{"label, value: a, labels: [A., B.]", "So: a", `1 the answer names ["a"], and the label is "a"`},
		{"json_schema", "\n```\n[1]\n```\n", "1 the answer conforms to the schema"},
		{`json_path, path: a, value: '[]'`, `{"a": {}}`, `0 $.a is not "[]"`},
		{`json_path, path: a, value: '{}'`, `{"a": []}`, `0 $.a is not "{}"`},
		{"reference, file: poem.txt", "\uFEFFone two\nthree", "1 it equals the reference"},
		{"reference, file: poem.txt", "ONE TWO\nTHREE", "0 it differs from the reference"},
		{"file_exists, path: '{{.n}}.txt'", "", "0 2.txt does not exist"},
		{"label, value: c, labels: [a, b]", "", `value: "c" is not among the labels`},
		{"json_schema", "```json\n[1]\n```", "1 the answer conforms to the schema"},
		{"json_schema", "{} and more", "0 the answer is not JSON: invalid character after top-level value"},
		{"json_schema, schema: {properties: {a: {maximum: 3}}}", `{"a": 4}`, "0 the answer violates the schema:\n- at '/a': maximum: got 4, want 3"},
		{"json_schema, file: schema.json", `{}`, "0 the answer violates the schema:\n- at '': missing property 'a'"},
		{"json_path, path: '$.a[*].b', value: '{{.n}}'", `{"a": [{"b": 1}, {"b": 2.0}]}`, `1 $.a[*].b is "2"`},
		{"json_path, path: a, value: 2", `{"a": "2"}`, `1 $.a is "2"`},
		{"json_path, path: a, value: X, ignore_case: true", `{"a": "x"}`, `1 $.a is "X"`},
		{"json_path, path: a, value: 9007199254740993", `{"a": 9007199254740992}`, `0 $.a is not "9007199254740993"`},
		{`json_path, path: a, value: '{"b": [true]}'`, `{"a": {"b": [true]}}`, `1 $.a is "{\"b\": [true]}"`},
		{`json_path, path: a, value: '{}'`, `{"a": {"b": 1}}`, `0 $.a is not "{}"`},
		{`json_path, path: a, value: '[1]'`, `{"a": [2]}`, `0 $.a is not "[1]"`},
		{"json_path, path: a, value: text", `{"a": null}`, `0 $.a is not "text"`},
		{"json_path, path: '$[?@.n > 1]'", `[{"n": 2}]`, "1 the answer has a value at $[?@.n > 1]"},
		{"json_path, path: a, value: 1", `{}`, "0 the answer has nothing at $.a"},
		{"file_exists, path: poem.txt", "", "1 poem.txt exists"},
		{"file_exists, path: none", "", "0 none does not exist"},
		{"file_exists, path: poem.txt/none", "", "0 poem.txt/none does not exist"},
		{"file_contains, path: poem.txt, value: two", "", `1 poem.txt contains "two"`},
		{"file_contains, path: none, value: two", "two", "0 there is no file none"},
		{"file_contains, path: ., value: two", "", "0 there is no file ."},
		{"file_matches, path: poem.txt, value: '^two'", "", "0 poem.txt does not match /^two/"},
		{"reference, file: poem.txt", "\none two \r\nthree", "1 it equals the reference"},
		{"reference, file: poem.txt", "one two three", "0.99 it differs from the reference"},
		{"reference, file: poem.txt", "one two four five six", "0.4 it differs from the reference"},
		{"reference, file: poem.txt, path: poem.txt", "", "1 it equals the reference"},
	} {
		assert.Equal(t, c[2], gradeTranscript(t, c[0], newReply(c[1])), c[0])
	}
	assert.Regexp(t, "^schema: .*not valid against metaschema", gradeTranscript(t, "json_schema, schema: {type: thing}"))
	assert.Regexp(t, "^file: ", gradeTranscript(t, "json_schema, file: poem.txt"))
	assert.Regexp(t, "^path: ", gradeTranscript(t, "json_path, path: '$['"))
}

func TestDialogReplySelection(t *testing.T) {
	user := chat.Message{Role: chat.User, Content: "asked"}
	dialog := []chat.Message{user, newReply("thinking"), newReply("secret"), user, newReply("bye"), newReply("")}
	for criterionYAML, expected := range map[string]byte{"contains, value: secret": '1', "contains, value: thinking": '0', "regex, value: asked": '0', "equals, value: bye": '1', "equals, value: secret": '0'} {
		assert.Equal(t, expected, gradeTranscript(t, criterionYAML, dialog...)[0], criterionYAML)
	}
}

func TestToolCalls(t *testing.T) {
	calls := chat.Message{Role: chat.Assistant, ToolCalls: []chat.ToolCall{
		{Name: "find", Arguments: `{"q": {"n": 2, "more": 1}, "ids": [1, "x"], "all": true}`}, {Name: "find", Arguments: "{broken"}, {Name: "buy"},
	}}
	for keys, expected := range map[string]string{
		"tool: find":                                      "1 matching calls of find: 2; all calls: find, find, buy",
		"tool: sell":                                      "0 matching calls of sell: 0",
		"tool: sell, count: 0":                            "1",
		"tool: sell, max_count: 0":                        "1",
		"tool: sell, max_count: 1":                        "0",
		"tool: find, count: 1":                            "0",
		"tool: find, min_count: 2, max_count: 2":          "1",
		"tool: find, count: 3":                            "0",
		"tool: find, arguments: {all: []}":                "0",
		"tool: find, arguments: {ids: [1, y]}":            "0",
		"tool: find, arguments: {ids: [1, X]}":            "0",
		"tool: '{{if .n}}buy{{end}}'":                     "1",
		"tool: find, arguments: {ids: ['{{len .n}}', x]}": "1",
		"tool: find, arguments: {other: null}":            "0",
		"tool: find, min_count: 3":                        "0",
		"tool: find, arguments: {q: {n: '{{.n}}'}}":       "1 matching calls of find: 1",
		"tool: find, arguments: {ids: [1, x], all: true}": "1",
		"tool: find, arguments: {ids: [1]}":               "0",
		"tool: find, arguments: {all: false}":             "0",
		"tool: find, arguments: {all: {}}":                "0",
		"tool: find, arguments: {other: 1}":               "0",
		"order: [find, buy]":                              "1 the calls follow the order find, buy; they were: find, find, buy",
		"tool: find, order: [buy, find]":                  "0 the calls do not follow the order buy, find",
	} {
		assert.Equal(t, expected, gradeTranscript(t, "tool_called, "+keys, calls)[:len(expected)], keys)
	}
	assert.Equal(t, "0 matching calls of a: 0; all calls: none", gradeTranscript(t, "tool_called, tool: a"))
}

func TestCommands(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs sh")
	}
	assert.Contains(t, gradeTranscript(t, "command, command: [sh, '{{.n}}']"), "0 sh exited with code", "only a script after -c is code")
	assert.Equal(t, "1 cat exited with code 0: hi", gradeTranscript(t, "command, command: [cat]", newReply("hi")))
	assert.Equal(t, "0 sh exited with code 2: end", gradeTranscript(t, `command, command: [sh, -c, 'printf "%3000s\nend" x | tr " " x; exit $0', '{{.n}}']`))
	assert.Equal(t, "sleep: timed out after 1ms", gradeTranscript(t, "command, command: [sleep, '60'], timeout: 1ms"))
}

func TestCommandReadsTranscriptAndReturnsScore(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs sh")
	}
	reply := chat.Message{Role: chat.Assistant, Content: "a", Reasoning: "private"}
	assert.Equal(t, `1 cat exited with code 0: {"output":"a","transcript":[{"role":"assistant","content":"a"}]}`, gradeTranscript(t, "command, command: [cat], input: transcript", reply))
	for output, expected := range map[string]string{
		"log line\n" + `{"score": 0.25, "reason": "1 of 4"}` + "\n": "0.25 1 of 4",
		`{"score": 2}`:             "the last line of the command's output: its score is 2",
		`{"score": 1, "Score": 0}`: "the last line of the command's output: its verdict has a duplicate key",
		"":                         "the last line of the command's output: its answer is not a JSON verdict",
	} {
		assert.Regexp(t, "^"+expected, gradeTranscript(t, "command, command: [cat], output: jsonl", newReply(output)))
	}
	assert.Equal(t, `sh exited with code 1: {"score": 1}`, gradeTranscript(t, "command, command: [sh, -c, 'cat; exit 1'], output: jsonl", newReply(`{"score": 1}`)))
}

func TestSymlinkOutOfWorkspaceIsNotRead(t *testing.T) {
	w, err := workspace.New("")
	require.NoError(t, err)
	defer w.Remove()
	secret := filepath.Join(t.TempDir(), "secret")
	require.NoError(t, os.WriteFile(secret, []byte("x"), 0o666))
	if os.Symlink(secret, filepath.Join(w.Dir, "out")) != nil {
		t.Skip("needs symbolic links")
	}
	require.NoError(t, os.WriteFile(filepath.Join(w.Dir, "big"), make([]byte, 16<<20+1), 0o666))
	for path, expected := range map[string]string{"out": "path escapes", "big": "big exceeds the limit of 16 MiB"} {
		run, _ := criterion.New(suite.Criterion{Type: suite.FileContains, Path: path, Value: "x"}).Bind(new(render.Templates).NewRenderer(nil))
		_, err = run(t.Context(), criterion.Evidence{Workspace: w})
		assert.ErrorContains(t, err, expected)
	}
}
