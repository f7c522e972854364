package evalmodel

import (
	"go/ast"
	"go/types"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// NameOf returns the words of the last identifier in expr, such as c in a.b.c().
func NameOf(expr ast.Expr) lexicon.Name { return lexicon.ParseName(goast.LastName(expr)) }

// NameOfType returns the words of the name of t, or of its element type.
func NameOfType(t types.Type) lexicon.Name { return lexicon.ParseName(codec.Name(t)) }

// HasNameInChain reports whether predicate accepts a name in a chain such as a.b().c.
func HasNameInChain(expr ast.Expr, predicate func(lexicon.Name) bool) bool {
	for expr != nil {
		if predicate(NameOf(expr)) {
			return true
		}
		switch link := expr.(type) {
		case *ast.SelectorExpr:
			expr = link.X
		case *ast.CallExpr:
			expr = link.Fun
		default:
			return false
		}
	}
	return false
}
