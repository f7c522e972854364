package defaultvalue_test

import (
	"go/ast"
	"go/parser"
	"go/types"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/internal/defaultvalue"
)

// formatMatches returns each match in body as TARGET=VALUE|DEFAULT.
func formatMatches(t *testing.T, body string) string {
	t.Helper()
	function, err := parser.ParseExpr("func() {" + body + "}")
	require.NoError(t, err)
	var formatted []string
	for _, match := range defaultvalue.Find(nil, function.(*ast.FuncLit).Body) {
		text := types.ExprString(match.Value) + "|" + types.ExprString(match.Default)
		if match.Target != nil {
			text = types.ExprString(match.Target) + "=" + text
		}
		formatted = append(formatted, text)
	}
	return strings.Join(formatted, " ")
}

func TestEquivalentConditionsMatchAlike(t *testing.T) {
	for _, unset := range []string{
		`c.X == ""`, `"" == c.X`, "c.X == ``", `len(c.X) < 1`, `1 > len(c.X)`, `len(c.X) == 0`, `c.X <= 0`, `0 >= c.X`, `c.X == 0.0`,
		`c.X == nil`, `c.X == (T{})`, `c.X.IsZero()`, `strings.TrimSpace(c.X) == ""`, `!(c.X != "")`, `!(len(c.X) >= 1)`, `!(0 < c.X)`, `!(1 <= c.X)`,
	} {
		for _, statement := range []string{
			`if UNSET { c.X = d }`, `if on && (UNSET) { c.X = d }`, `if !(UNSET) {} else { c.X = d }`, `if on {} else if UNSET { c.X = d }`,
			`switch { case UNSET: c.X = d }`, `switch { case !(UNSET): default: c.X = d }`,
		} {
			body := strings.ReplaceAll(statement, "UNSET", unset)
			assert.Equal(t, "c.X=c.X|d", formatMatches(t, body), body)
		}
	}
}

func TestFind(t *testing.T) {
	for body, expected := range map[string]string{
		`switch c.X { case "", "auto": c.X = d }`:                       "c.X=c.X|d",
		`if x == "" { c.X = d }`:                                        "c.X=x|d",
		`m := c.X; if c.X == "" { m = d }`:                              "m=c.X|d",
		`if m := c.X; c.X == "" { m = d }`:                              "m=c.X|d",
		`m := e; if c.X == "" { m = d } else { m = c.X }`:               "m=c.X|d",
		`var m = d; if c.X != nil { m = *c.X }`:                         "m=c.X|d",
		`m := d; if c.X != "" { m = c.X }; if c.Y != "" { m = c.Y }`:    "m=c.X|d m=c.Y|d",
		`if c.X == "" { return d, nil }; return c.X, nil`:               "c.X|d",
		`if c.X != "" { return c.X }; return d`:                         "c.X|d",
		`for _, x := range all { if x != "" { return x } }; return d`:   "x|d",
		`m = cmp.Or(c.X, c.Y, d)`:                                       "c.X|c.Y c.Y|d",
		`if c.X == "" { c.X = "" }`:                                     "",
		`if c.X == "" { c.X += d }`:                                     "",
		`if c.X != "" { c.X = d }`:                                      "",
		`if c.X == "a" { c.X = d }`:                                     "",
		`if len(c.X) >= 0 {} else { c.X = d }`:                          "",
		`if other == "" { c.X = d }`:                                    "",
		`if on { m = d }; if c.X != "" { m = c.X }`:                     "",
		`if c.X == "" { return d, err }; return c.X, nil`:               "",
		`if c.X == "" { return d }; return e`:                           "",
		`f(func() string { if c.X != "" { return c.X } }); return d`:    "",
		`m = cmp.Or(c.X); m = firstLine(c.X, d); m = strings.Cut(a, d)`: "",
	} {
		assert.Equal(t, expected, formatMatches(t, body), body)
	}
}
