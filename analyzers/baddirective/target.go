package baddirective

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"

	"github.com/evalvet/evalvet/internal/directive"
)

// A target is the declaration to which a comment belongs.
type target struct {
	kind targetKind
	// signature is set for a function, an interface's method and a field of a literal function type.
	signature *ast.FuncType
}

type targetKind int

const (
	onNothing targetKind = iota
	onType
	onFunc
	onField
	onVar
	onConst
)

func findTargets(file *ast.File) map[*ast.CommentGroup]target {
	targets := map[*ast.CommentGroup]target{}
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.FuncDecl:
			targets[node.Doc] = target{onFunc, node.Type}
		case *ast.Field:
			signature, _ := node.Type.(*ast.FuncType)
			targets[node.Doc], targets[node.Comment] = target{onField, signature}, target{onField, signature}
		case *ast.GenDecl:
			t := target{kind: map[token.Token]targetKind{token.TYPE: onType, token.VAR: onVar, token.CONST: onConst}[node.Tok]}
			targets[node.Doc] = t
			for _, spec := range node.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					targets[spec.Doc], targets[spec.Comment] = t, t
				case *ast.ValueSpec:
					targets[spec.Doc], targets[spec.Comment] = t, t
				}
			}
		}
	}
	return targets
}

func validateTarget(d directive.Directive, declaration target, inTest bool) error {
	var isValid bool
	var expectedTarget string
	switch d.Kind {
	case directive.Route:
		isValid, expectedTarget = declaration.kind == onType, "a type"
	case directive.Subject, directive.Evaluation:
		isValid, expectedTarget = declaration.kind != onNothing, "a function, field, variable or type"
	case directive.Consumer:
		isValid, expectedTarget = declaration.kind == onFunc || declaration.kind == onField, "a function or field"
	case directive.Seams:
		isValid, expectedTarget = declaration.kind == onVar && inTest, "a variable in a _test.go file"
	default:
		return nil
	}
	if !isValid {
		return fmt.Errorf("evalvet:%s has no effect here: it belongs directly above %s", d.Kind, expectedTarget)
	}
	if d.Kind == directive.Consumer && len(d.Args) > 1 && declaration.signature != nil && !hasParameter(declaration.signature, d.Args[1]) {
		return fmt.Errorf("evalvet:consumer names the parameter %q, which this function does not have", d.Args[1])
	}
	return nil
}

func hasParameter(signature *ast.FuncType, name string) bool {
	return slices.ContainsFunc(signature.Params.List, func(field *ast.Field) bool {
		return slices.ContainsFunc(field.Names, func(id *ast.Ident) bool { return id.Name == name })
	})
}
