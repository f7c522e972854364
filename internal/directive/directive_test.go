package directive_test

import (
	"go/parser"
	"go/token"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/internal/directive"
)

func TestParseGo(t *testing.T) {
	for comment, want := range map[string]directive.Directive{
		"//evalvet:route":                        {Kind: directive.Route, Args: []string{}},
		"//evalvet:consumer judge  r\r":          {Kind: directive.Consumer, Args: []string{"judge", "r"}},
		"//evalvet:subject // a second comment":  {Kind: directive.Subject, Args: []string{}},
		"//evalvet:ignore mutate see http://x/y": {Kind: directive.Ignore, Args: []string{"mutate", "see", "http://x/y"}},
		"// evalvet:consumers a.B.c":             {Kind: directive.Consumers, Args: []string{"a.B.c"}},
		"/* evalvet:consumers a.B.c */":          {Kind: directive.Consumers, Args: []string{"a.B.c"}},
	} {
		got, found, err := directive.ParseGo(comment)
		require.NoError(t, err, comment)
		assert.True(t, found, comment)
		assert.Equal(t, want, got, comment)
	}
}

func TestProseIsNoDirective(t *testing.T) {
	for _, comment := range []string{"// evalvet: a linter", "//evalvet:", "//\t//evalvet:route", "// see evalvet:route"} {
		_, found, err := directive.ParseGo(comment)
		require.NoError(t, err, comment)
		assert.False(t, found, comment)
	}
}

func TestMalformedDirectivesNameTheCause(t *testing.T) {
	for comment, want := range map[string]string{
		"//evalvet:rout":             "unknown directive evalvet:rout; the directives are route, subject,",
		"//evalvet:route Direct":     "the form is evalvet:route",
		"//evalvet:consumer a b c":   "the form is evalvet:consumer NAME [PARAM]",
		"//evalvet:ignore":           "the form is evalvet:ignore RULE[,RULE] reason",
		"//evalvet:ignore evalroute": "evalvet:ignore evalroute needs a reason",
		"// evalvet:route":           "write //evalvet:route, with no space",
		"/*evalvet:route*/":          "write //evalvet:route",
		"//evalvet:reference a.B":    "as <!-- evalvet:reference PKG.Type -->",
	} {
		_, found, err := directive.ParseGo(comment)
		assert.True(t, found, comment)
		assert.ErrorContains(t, err, want, comment)
	}
	_, _, err := directive.ParseMarkdown(" evalvet:subject ")
	assert.ErrorContains(t, err, "belongs in Go source")
}

const ignoring = `package p

// F is covered whole.
//
//evalvet:ignore a declaration
func F() {
	g() //evalvet:ignore a trailing
	//evalvet:ignore a call
	g(
		1,
	)
	//evalvet:ignore a header
	if g() ||
		g() {
		g()
	}
	switch {
	//evalvet:ignore a clause
	case g():
		g()
	}
	//evalvet:ignore a detached

	g()
}
`

func TestSuppressionsCoverALineAStatementOrADeclaration(t *testing.T) {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "p.go", ignoring, parser.ParseComments)
	require.NoError(t, err)
	got := map[string][2]int{}
	for _, s := range directive.Suppressions(fset, file) {
		got[s.Reason()] = [2]int{s.FirstLine, s.LastLine}
	}
	assert.Equal(t, map[string][2]int{
		"declaration": {3, 25}, "trailing": {7, 7}, "call": {8, 11}, "header": {12, 14}, "clause": {18, 19}, "detached": {22, 22},
	}, got)
}

// A directive that parses is the same directive when it is written out again.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"evalvet:route", " evalvet:consumers a.B.c", "evalvet:ignore a b // c", "evalvet:\u00a0", "evalvet:\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		written := func(d directive.Directive) string {
			return directive.Prefix + strings.Join(append([]string{string(d.Kind)}, d.Args...), "\t")
		}
		if d, found, err := directive.ParseGo("//" + text); found && err == nil {
			again, _, err := directive.ParseGo("//" + written(d))
			require.NoError(t, err)
			require.Equal(t, d, again)
		}
		if d, found, err := directive.ParseMarkdown(text); found && err == nil {
			again, _, err := directive.ParseMarkdown(written(d))
			require.NoError(t, err)
			require.Equal(t, d, again)
		}
	})
}
