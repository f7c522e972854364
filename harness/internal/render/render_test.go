package render_test

import (
	"errors"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/evalvet/evalvet/harness/dataset"
	"github.com/evalvet/evalvet/harness/internal/render"
	"github.com/evalvet/evalvet/harness/suite"
)

func TestText(t *testing.T) {
	templates := &render.Templates{Dir: "/suite"}
	row := dataset.Row{"odd name": "a", "list": dataset.List{"x", dataset.Row{"k": "y"}}}
	for source, expected := range map[string]string{
		`{{index . "odd name"}} {{index .list 1 "k"}} {{index .list 0}}`: "a y x",
		`{{range .list}}{{.}};{{end}} {{suite_dir}} {{"{{"}}`:            `x;{"k":"y"}; /suite {{`,
		`{{index . "no such"}}`:                    `key: column "no such" not found; the columns are list, odd name`,
		`{{index . "Odd Name"}} {{index .LIST 0}}`: "a x",
		`{{index .list 2}}`:                        "index 2 not found",
		`{{index .list "k"}}`:                      "index k not found",
		`{{index . 0}}`:                            "index 0 not found",
		`{{index .list -1}}`:                       "index -1 not found",
		`{{(index .list 1).list}}`:                 `map has no entry for key "list"`,
	} {
		renderer := templates.NewRenderer(row)
		actual := renderer.Text("key", source)
		if renderer.Err() != nil {
			assert.ErrorContains(t, renderer.Err(), expected)
		} else {
			assert.Equal(t, expected, actual)
		}
	}
	assert.Len(t, row, 2)

	for expected, row := range map[string]dataset.Row{"the columns are AB, aB": {"AB": "1", "aB": "2"}, `the only one is "My report", so check`: {"My report": "ab"}} {
		renderer := templates.NewRenderer(row)
		renderer.Text("key", "{{.ab}}")
		assert.ErrorContains(t, renderer.Err(), expected)
	}
}

func TestHasMissingColumnIsPerKey(t *testing.T) {
	renderer := new(render.Templates).NewRenderer(nil)
	renderer.Text("lacking", "{{.a}}")
	renderer.Text("broken", "{{")
	assert.Equal(t, []bool{true, false, false}, []bool{renderer.HasMissingColumn("lacking"), renderer.HasMissingColumn("broken"), renderer.HasMissingColumn("other")})
}

func TestNonEmptyRejectsOnlyTemplates(t *testing.T) {
	renderer := new(render.Templates).NewRenderer(dataset.Row{"a": " "})
	assert.Equal(t, " ", renderer.NonEmpty("literal", " "))
	renderer.NonEmpty("rendered", "{{.a}}")
	assert.EqualError(t, renderer.Err(), "rendered: is empty for this case")
}

func TestAddErrorKeepsFirstErrorPerKey(t *testing.T) {
	renderer := new(render.Templates).NewRenderer(nil)
	for _, entry := range [][2]string{{"a", "first"}, {"a", "second"}, {"b", "third"}} {
		renderer.AddError(suite.Key(entry[0]), errors.New(entry[1]))
	}
	assert.EqualError(t, renderer.Err(), "a: first\nb: third")
}

func TestGuardedKeysAreOptional(t *testing.T) {
	row := dataset.Row{"Hint": "h", "meta": dataset.Row{"a": "x"}, "items": dataset.List{dataset.Row{"note": "n"}, dataset.Row{}}}
	for source, expected := range map[string]string{
		`{{if .none}}{{.none}}{{else}}-{{end}}{{if .hint}}{{.hint}}{{end}}`:       "-h",
		`{{with .meta.none}}{{.}}{{end}}{{with .meta.a}}{{.}}{{end}}`:             "x",
		`{{if .none.deeper}}a{{else if index . "no such" 0}}b{{else}}c{{end}}`:    "c",
		`{{if and .meta (not .none) (ne $.none "x")}}yes{{end}}`:                  "yes",
		`{{range .items}}[{{if .note}}{{.note}}{{end}}]{{end}}`:                   "[n][]",
		`{{range $item := .items}}{{or $item.note "-"}}{{end}}{{or .none .Hint}}`: "n-h",
	} {
		renderer := new(render.Templates).NewRenderer(row)
		assert.Equal(t, expected, renderer.Text("key", source))
		assert.NoError(t, renderer.Err(), source)
	}
	for _, source := range []string{`{{if .Hint}}{{.none}}{{end}}`, `{{or .other .none}}`, `{{if .none}}{{end}}{{.none}}`} {
		renderer := new(render.Templates).NewRenderer(row)
		renderer.Text("key", source)
		assert.ErrorContains(t, renderer.Err(), `column "none" not found`, source)
	}
}

func TestUsedColumns(t *testing.T) {
	for source, expected := range map[string][]string{
		`{{.a.b}} {{index . "c d" 0}} {{if .e}}{{(.f).g}}{{end}}`: {"a", "c d", "e", "f"},
		`{{range .a}}{{.inner}}{{.}}{{$.b}}{{else}}{{.c}}{{end}}`: {"a", "b", "c"},
		`{{index . .a}}`:          {render.AllColumns, "a"},
		`{{with .a}}{{$}}{{end}}`: {render.AllColumns, "a"},
	} {
		renderer := new(render.Templates).NewRenderer(nil)
		renderer.UsedColumns = map[string]suite.Key{}
		renderer.Text("key", source)
		assert.Equal(t, expected, slices.Sorted(maps.Keys(renderer.UsedColumns)), source)
	}
}

func TestExtractYieldsFirstGroupOfLastMatch(t *testing.T) {
	renderer := new(render.Templates).NewRenderer(dataset.Row{"a": "#### 1\n#### 2,000"})
	assert.Equal(t, "2,000 000", renderer.Text("key", `{{extract "#### (.+)" .a}} {{.a | extract "[0-9]+"}}`))
	renderer.Text("unmatched", `{{extract "x(.)" .a}}`)
	renderer.Text("invalid", `{{extract "(" .a}}`)
	assert.Regexp(t, `^unmatched: .*pattern "x\(\.\)" does not match.*\ninvalid: .*missing closing`, renderer.Err().Error())
}

func TestJSONPathEscapesValues(t *testing.T) {
	renderer := new(render.Templates).NewRenderer(dataset.Row{"id": "#A','b", "path": "$.*"})
	assert.Equal(t, `$['\u0023A\u0027\u002c\u0027b']`, renderer.JSONPath("key", "$['{{.id}}']"))
	assert.Equal(t, "$.*", renderer.JSONPath("key", "{{.path}}"))
}
