package revision_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/tools/txtar"
	"pgregory.net/rapid"

	"github.com/evalvet/evalvet/internal/mutate/revision"
)

// changePattern matches «base→head» in a test's source.
var changePattern = regexp.MustCompile(`(?s)«(.*?)→(.*?)»`)

// parseRevisions returns both revisions of a txtar archive. Each file gets a package clause on its first line.
func parseRevisions(archive string) (base, head []revision.Source) {
	parse := func(side string) (sources []revision.Source) {
		for _, file := range txtar.Parse([]byte(changePattern.ReplaceAllString(archive, side))).Files {
			sources = append(sources, revision.Source{Path: file.Name, Content: append([]byte("package p; "), file.Data...)})
		}
		return sources
	}
	return parse("$1"), parse("$2")
}

func TestOnlyChangedTokensAreNew(t *testing.T) {
	// In each case, exactly the lines of the head that end in "// new" are new.
	for name, archive := range map[string]string{
		"realigned":                           "-- a.go --\nvar c = C{\n«A: 1,→A:    1,\nLong: 2, // new»\n}",
		"reformatted literal and parentheses": "-- a.go --\nfunc f() { g(«0644, `a`, (x)→\n0o644,\n\"a\",\nx,\n») }",
		"reordered fields":                    "-- a.go --\nvar c = C{\n«A: 1,\nB: 2,→B: 2,\nA: 1,»\n}",
		"function moved between files":        "-- a.go --\n«func f(n int) int { return n * 2 }→»\n-- b.go --\n«→func f(n int) int { return n * 2 }»",
		"function moved and edited":           "-- a.go --\n«func f(n int) int {\ng(n)\nreturn n * 2 }→»\n-- b.go --\n«→func f(n int) int {\ng(n)\nreturn n * 3 } // new»",
		"function moved between packages": "-- a/a.go --\n«→import \"m/b\"»\nfunc g() int {\nreturn «double→b.Double»(1) }\n«func double(n int) int { return n * 2 }→»\n" +
			"-- b/b.go --\n«→func Double(n int) int { return n * 2 }»",
		"function copied":        "-- a.go --\nfunc f(n int) int { return n * 2 }\n«→func g(n int) int { return n * 2 } // new»",
		"every name changed":     "-- a.go --\nfunc «f(n→twice(count» int) int {\nreturn «n→count» * 2 }\nvar x = «f→twice»(1)",
		"type and field renamed": "-- a.go --\ntype «A→B» struct{ «n→count» int; s string }\nfunc (r «A→B») f() int {\nreturn r.«n→count» + 1 }\nvar x = «A{n→B{count»: 1}",
		"import alias":           "-- a.go --\nimport «→str »\"strings\"\nvar x = «strings→str».Repeat(\"a\", 2)",
		"other package":          "-- a.go --\nimport (\"x/openai\"; \"x/bedrock\")\nvar x = «openai→bedrock».New() // new",
		"wrapped in a condition": "-- a.go --\nfunc f() {\n«→if on { // new»\ng(1)\nreturn\n«→}»\n}",
		"operand dropped":        "-- a.go --\nfunc f() bool {\nreturn a« && b→» // new\n}",
		"statements reordered":   "-- a.go --\nfunc f() {\n«check(1)\n→»write(2) // new\nflush(3) // new\n«→check(1) // new»\nend(4)\n}",
		"cases reordered":        "-- a.go --\nfunc f() { switch {\n«case n > 9: g(2)\n→»case n > 5: g(1) // new\n«→case n > 9: g(2) // new\n»default: g(0)\n} }",
		"function extracted":     "-- a.go --\nfunc f() {\n«x.n = g(1, 2)\nx.k = h(3, 4)→set(x) // new»\n}\n«→func set(x *T) { // new\nx.n = g(1, 2)\nx.k = h(3, 4)\n}»",
		"common idiom is not a move": "-- a.go --\nfunc f() error {\n«if err != nil { return err }→»\nreturn nil }\n" +
			"func g() error {\n«→if err != nil { return err } // new»\nreturn h() }",
	} {
		t.Run(name, func(t *testing.T) {
			base, head := parseRevisions(archive)
			comparison := revision.Compare(base, head)
			for _, source := range head {
				var expected []int
				for i, line := range strings.Split(string(source.Content), "\n") {
					if strings.HasSuffix(line, "// new") {
						expected = append(expected, i+1)
					}
				}
				assert.Equal(t, expected, comparison.GetFileDiff(source.Path).NewLines, source.Path)
			}
		})
	}
}

func TestEditedFunctionIsFoundAmongShuffledAndRenamedOnes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		count := rapid.IntRange(1, 8).Draw(t, "count")
		editedIndex := rapid.IntRange(0, count-1).Draw(t, "editedIndex")
		var base, head []string
		for i := range count {
			const format = "func %[1]s(%[2]s int) int {\nwork%[3]d(%[2]s, \"k%[3]d\", k%[3]d)\nreturn %[2]s + %[4]d\n}\n"
			name, parameter, value := fmt.Sprint("f", i), rapid.SampledFrom([]string{"n", "size"}).Draw(t, "parameter"), 100+i
			base = append(base, fmt.Sprintf(format, name, "n", i, value))
			if i == editedIndex {
				value = 999
			} else if rapid.Bool().Draw(t, "isRenamed") {
				name = fmt.Sprint("renamed", i)
			}
			head = append(head, fmt.Sprintf(format, name, parameter, i, value))
		}
		content := "package p\n" + strings.Join(rapid.Permutation(head).Draw(t, "order"), "")
		diff := revision.Compare(
			[]revision.Source{{Path: "a.go", Content: []byte("package p\n" + strings.Join(base, ""))}},
			[]revision.Source{{Path: "b.go", Content: []byte(content)}},
		).GetFileDiff("b.go")
		offset := strings.Index(content, "999")
		assert.Equal(t, []int{1 + strings.Count(content[:offset], "\n")}, diff.NewLines)
		if assert.Len(t, diff.Reverts, 1) {
			assert.Equal(t, revision.Span{Start: offset, End: offset + 3}, diff.Reverts[0].Span)
			assert.Equal(t, fmt.Sprint(100+editedIndex), diff.Reverts[0].Code[0].Text)
		}
	})
}

func TestFindWeakenedTests(t *testing.T) {
	const other = "\nfunc TestOther(t *T) { other(t, 5) }"
	for name, c := range map[string]struct{ source, expected string }{
		"assertion deleted": {`func TestA(t *T) { f()«; check(t)→» }`, "TestA"},
		"input edited":      {`func TestA(t *T) { check(t, f(«70→90»)) }`, "TestA"},
		"test deleted":      {`«func TestA(t *T) { check(t) }→»`, "TestA"},
		"no longer a test":  {`func «TestA→testA»(t *T) { check(t) }`, "TestA"},
		"skip added":        {`func TestA(t *T) { «→t.Skip();» check(t) }`, "TestA"},
		"row disabled":      {`func TestA(t *T) { check([]R{{n: 1«→, skip: true»}}) }`, "TestA"},
		"helper edited":     {`func check(t *T) { t.«Fatal→Log»() }; func wrap(t *T) { check(t) }; func TestA(t *T) { wrap(t) }`, "TestA"},
		"suite method":      {`func (s *S) TestB() { «s.Equal(1, f())→» }; func TestA(t *T) { Run(t, new(S)) }`, "TestA"},
		"output deleted":    {"func Example() { f()\n«// Output: 1→»\n}", "Example"},
		"TestMain edited":   {`func TestMain(m *M) { «os.Exit(m.Run())→m.Run()» }; func TestA(t *T) {}`, "TestA TestOther"},
		"TestMain added":    {`«→func TestMain(m *M) {};» func TestA(t *T) {}`, "TestA TestOther"},
		"seed deleted":      {`func FuzzA(f *F) {}; func FuzzAB(f *F) {}`, "FuzzA"},
		"data edited":       {`func TestA(t *T) { check(t, "./testdata/cases/a.json") }`, "TestA"},
		"data in a glob":    {`func load() { glob("testdata/cases/*.json") }; func TestA(t *T) { load() }`, "TestA"},
		"data embedded":     {"\n//go:embed testdata\nvar data FS\nfunc TestA(t *T) { check(t, data) }", "TestA"},
		"quoted embed glob": {"\n//go:embed \"all:*/cases\"\nvar data FS\nfunc TestA(t *T) { check(t, data) }", "TestA"},
		"other embed glob":  {"\n//go:embed testdata/cases/*.txt\nvar data FS\nfunc TestA(t *T) { check(t, data) }", ""},
		"other data":        {`func TestA(t *T) { check(t, "testdata/cases/b.json") }`, ""},
		"assertion added":   {`func TestA(t *T) { check(t)«→; if f() { t.Fatal() }» }`, ""},
		"row added":         {`func TestA(t *T) { check([]R{{n: 1}«→, {n: 2}»}) }`, ""},
		"test added":        {`«→func TestA(t *T) { check(t) }»`, ""},
		"test renamed":      {`func «TestA→TestB»(t *T) { «got→actual» := f(); check(«got→actual») }`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			base, head := parseRevisions("-- a_test.go --\n" + c.source + other)
			tests := revision.FindWeakenedTests(base, head, map[string][]string{".": {"testdata/cases/a.json", "testdata/fuzz/FuzzA/1"}})
			assert.Equal(t, c.expected, strings.Join(slices.Concat(slices.Collect(maps.Values(tests))...), " "))
		})
	}
}

func TestExtendedDataLosesNoLines(t *testing.T) {
	assert.False(t, revision.LosesLines([]byte("[\n1\n]\n"), []byte("[\r\n  1,\r\n  2\r\n]")))
	assert.True(t, revision.LosesLines([]byte("[\n1,\n2\n]\n"), []byte("[\n1\n]\n")))
	assert.True(t, revision.LosesLines([]byte("1"), nil))
}

func TestTestMovedOutOfTheBuildIsWeakened(t *testing.T) {
	const test = "package p\nfunc TestA(t *T) { check(t) }"
	for name, c := range map[string]struct {
		directive string
		expected  []string
	}{
		"b_test.go":           {"", nil},
		"integration_test.go": {"//go:build integration\n\n", []string{"TestA"}},
		"a_plan9_test.go":     {"", []string{"TestA"}},
		"_old/a_test.go":      {"", []string{"TestA"}},
	} {
		base, head := revision.Source{Path: "a_test.go", Content: []byte(test)}, revision.Source{Path: name, Content: []byte(c.directive + test)}
		assert.Equal(t, c.expected, revision.FindWeakenedTests([]revision.Source{base}, []revision.Source{head}, nil)["."], name)
	}
}
