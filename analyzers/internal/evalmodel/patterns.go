package evalmodel

import (
	"go/ast"
	"regexp/syntax"
	"slices"

	"honnef.co/go/tools/analysis/code"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
)

// FindPattern returns the constant pattern that the *regexp.Regexp expr was compiled from, or nil.
func (m *Model) FindPattern(expr ast.Expr) *syntax.Regexp {
	if variable := m.index.VariableOf(expr); variable != nil && len(m.index.WritesTo(variable)) == 1 {
		expr = m.index.WritesTo(variable)[0].Value
	}
	compile := m.index.CallOf(expr)
	if compile == nil || compile.CalleePackage() != "regexp" || len(compile.Expr.Args) == 0 {
		return nil
	}
	source, isConstant := code.ExprToString(m.pass, compile.Expr.Args[0])
	pattern, err := syntax.Parse(source, syntax.Perl)
	if !isConstant || err != nil {
		return nil
	}
	return pattern
}

// FindLiteral returns the first literal text in pattern, or "".
func FindLiteral(pattern *syntax.Regexp) string {
	if pattern.Op == syntax.OpLiteral {
		return string(pattern.Rune)
	}
	for _, child := range pattern.Sub {
		if text := FindLiteral(child); text != "" {
			return text
		}
	}
	return ""
}

// FindMatchCall returns the regexp search of which text is the match or a group, or nil.
func (m *Model) FindMatchCall(text ast.Expr) *codeindex.Call {
	switch expr := text.(type) {
	case nil:
		return nil
	case *ast.IndexExpr:
		return m.FindMatchCall(expr.X)
	case *ast.CallExpr:
		switch call := m.index.CallOf(expr); {
		case call != nil && call.CalleePackage() == "regexp" && NameOf(expr).HasWord("find"):
			return call
		case call != nil && call.CalleePackage() == "strings" && len(expr.Args) > 0:
			return m.FindMatchCall(expr.Args[0])
		}
		return nil
	}
	return m.FindMatchCall(m.FindLastValue(text))
}

// IsSubmatch reports whether text is what a regular expression matched, or a group of that.
func (m *Model) IsSubmatch(text ast.Expr) bool { return m.FindMatchCall(text) != nil }

// FindLastValue returns the value that the variable expr was last assigned above expr, or nil.
func (m *Model) FindLastValue(expr ast.Expr) ast.Expr {
	variable := m.index.VariableOf(expr)
	if variable == nil {
		return nil
	}
	for _, write := range slices.Backward(m.index.WritesTo(variable)) {
		if write.Value != nil && write.Value.End() <= expr.Pos() {
			return write.Value
		}
	}
	return nil
}
