package operator

import (
	"cmp"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/internal/mutate/load"
	"github.com/evalvet/evalvet/internal/mutate/mutant"
	"github.com/evalvet/evalvet/internal/mutate/mutant/exclusion"
	"github.com/evalvet/evalvet/internal/mutate/mutant/internal/syntax"
)

func (s *scanner) mutateNamedConstants(declaration inspector.Cursor) {
	for cursor := range declaration.Preorder((*ast.ValueSpec)(nil)) {
		if isRepeatedImplicitly(cursor) {
			continue // one edit would change several constants
		}
		spec := cursor.Node().(*ast.ValueSpec)
		for i, name := range spec.Names[:min(len(spec.Names), len(spec.Values))] {
			object, ok := s.file.Info().Defs[name].(*types.Const)
			if !ok || name.Name == "_" || exclusion.IsTuningType(object.Type()) || isStringEnumMember(object) {
				continue
			}
			value := cursor.ChildAt(edge.ValueSpec_Values, i)
			if edit, ok := s.selectLiteralEdit(value); ok {
				s.replaceNamedConstant(mutant.Mutant{Edit: edit, Operator: mutant.Constant}, object, value)
			}
		}
	}
}

// isRepeatedImplicitly reports whether the constant spec after spec has no values, and so repeats those of spec.
func isRepeatedImplicitly(spec inspector.Cursor) bool {
	next, ok := spec.NextSibling()
	return ok && syntax.Is[*ast.ValueSpec](next.Node()) && next.Node().(*ast.ValueSpec).Values == nil
}

// isStringEnumMember reports whether object has a named string type. Such a value only has to differ from the other members.
func isStringEnumMember(object *types.Const) bool {
	return syntax.Is[*types.Named](object.Type()) && load.HasBasicInfo(object.Type(), types.IsString)
}

// replaceNamedConstant adds m, whose edit is within value, the initializer of object.
func (s *scanner) replaceNamedConstant(m mutant.Mutant, object *types.Const, value inspector.Cursor) {
	isModelRevert := m.Operator == mutant.Revert && s.isModelID(value)
	if s.isOnlyUsedInExcludedCode(object) && !isModelRevert || !compilesAfterEdits(value, []mutant.Edit{m.Edit}) {
		return
	}
	useEdits, isComplete := s.buildUseEdits(object, value, []mutant.Edit{m.Edit})
	for _, edit := range useEdits {
		root := edit.File.OutermostConstant(edit.Cursor)
		if requiresConstant(edit.File, root) {
			isComplete = false
		} else if !compilesAfterEdits(root, useEdits) {
			return
		}
	}
	// Nothing depends on an unused constant, unless the change is to the package's API.
	if isComplete && len(useEdits) == 0 && (m.Operator != mutant.Revert || !object.Exported()) {
		return
	}
	m.DisplayText = cmp.Or(m.DisplayText, m.Text)
	if isComplete {
		m.Switches = useEdits
	}
	s.addMutant(m)
}

func (s *scanner) isOnlyUsedInExcludedCode(object *types.Const) bool {
	uses := s.file.Package.FindUses(object)
	return len(uses) > 0 && syntax.All(uses, func(use load.Node) bool { return s.filter.ForFile(use.File).IsWithinExcluded(use.Cursor) })
}

// buildUseEdits returns edits that give each use of object the value that its initializer, value,
// has after valueEdits. isComplete is false if some uses may be missing.
func (s *scanner) buildUseEdits(object *types.Const, value inspector.Cursor, valueEdits []mutant.Edit) (useEdits []mutant.Edit, isComplete bool) {
	file := valueEdits[0].File
	mutated, err := file.Eval(value.Node().Pos(), mutant.ApplyEdits(file, value.Node(), valueEdits))
	if err != nil || mutated.Value == nil {
		return nil, false
	}
	text, ok := formatMutatedUse(object, mutated.Value)
	if !ok {
		return nil, false
	}
	pkg := s.file.Package
	// IsUsedExternally may load the package's tests, so it precedes FindTestUses.
	isComplete = object.Parent() != pkg.Types.Scope() || s.finder.IsUsedExternally == nil || !s.finder.IsUsedExternally(pkg, object)

	// A use in the initializer of another constant cannot be switched, so the uses of that constant are edited.
	dependentEdits := map[inspector.Cursor][]mutant.Edit{}
	for _, use := range slices.Concat(pkg.FindUses(object), pkg.FindTestUses(object)) {
		edit := mutant.Edit{File: use.File, Pos: use.Cursor.Node().Pos(), End: use.Cursor.Node().End(), Text: text, Cursor: use.Cursor}
		if root := use.File.OutermostConstant(use.Cursor); isInConstDeclaration(root) {
			dependentEdits[root] = append(dependentEdits[root], edit)
		} else {
			useEdits = append(useEdits, edit)
		}
	}
	if len(dependentEdits) > 1 {
		return useEdits, false
	}
	for initializer, edits := range dependentEdits {
		spec, ok := initializer.Parent().Node().(*ast.ValueSpec)
		if !ok || hasImplicitValues(initializer.Parent().Parent().Node().(*ast.GenDecl)) {
			return useEdits, false
		}
		dependent := pkg.Info.Defs[spec.Names[initializer.ParentEdgeIndex()]].(*types.Const)
		indirectEdits, isDependentComplete := s.buildUseEdits(dependent, initializer, edits)
		useEdits, isComplete = append(useEdits, indirectEdits...), isComplete && isDependentComplete
	}
	return useEdits, isComplete
}

// formatMutatedUse returns an expression with the type of object and the value mutated. It is
// relative to the constant's name where possible, because the type may have no name at the use.
func formatMutatedUse(object *types.Const, mutated constant.Value) (string, bool) {
	switch original := object.Val(); {
	case original.Kind() == constant.Bool && original != mutated:
		return "(!" + object.Name() + ")", true
	case original.Kind() == constant.String && !syntax.Is[*types.Named](object.Type()):
		return "(" + mutated.ExactString() + ")", true
	case constant.ToInt(original).Kind() == constant.Int && constant.ToInt(mutated).Kind() == constant.Int:
		return "(" + object.Name() + " + " + constant.ToInt(constant.BinaryOp(mutated, token.SUB, original)).ExactString() + ")", true
	case original.Kind() == constant.Float && constant.Compare(constant.BinaryOp(original, token.ADD, constant.MakeInt64(1)), token.EQL, mutated):
		return "(" + object.Name() + " + 1)", true
	}
	return "", false
}

func hasImplicitValues(declaration *ast.GenDecl) bool {
	return slices.ContainsFunc(declaration.Specs, func(spec ast.Spec) bool { return spec.(*ast.ValueSpec).Values == nil })
}

func isInConstDeclaration(cursor inspector.Cursor) bool {
	for declaration := range cursor.Enclosing((*ast.GenDecl)(nil)) {
		return declaration.Node().(*ast.GenDecl).Tok == token.CONST
	}
	return false
}

// requiresConstant reports whether cursor is the length of an array type or an index in an array or slice literal.
func requiresConstant(file *load.File, cursor inspector.Cursor) bool {
	switch cursor.ParentEdgeKind() {
	case edge.ArrayType_Len:
		return true
	case edge.KeyValueExpr_Key:
		t := file.TypeOf(cursor.Parent().Parent().Node().(ast.Expr))
		return t == nil || !syntax.Is[*types.Map](t.Underlying())
	}
	return false
}
