package cachekey

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// A keySlice is the backward slice of a cache lookup: all code that its key or its location depends on.
// It is flow-insensitive, so it may include too much, which can only suppress a finding.
type keySlice struct {
	*checker
	visited         map[types.Object]bool
	mayIncludeModel bool
	hashCalls       []*codeindex.Call
}

func (c *checker) sliceKey(lookup access) *keySlice {
	s := &keySlice{checker: c, visited: map[types.Object]bool{}}
	s.visit(lookup.cursor)
	return s
}

// findConstruction returns the node to report: the hash of the key, else the definition of the key, else the lookup.
func (s *keySlice) findConstruction(lookup access) ast.Node {
	for _, hash := range s.hashCalls {
		// A general hash helper is not where the model belongs.
		if hash.Function == nil || hash.Function.Cursor.Contains(lookup.cursor) || lexicon.KeyBuilderWords.MatchesAnyWord(hash.Function.Name) {
			return hash.Expr
		}
	}
	operands := slices.Clone(lookup.operands)
	for i := 0; i < len(operands); i++ { // a key that is a parameter is built by the only caller
		if variable := s.index.VariableOf(operands[i]); variable != nil && lexicon.CacheLocatorWords.MatchesAnyWord(variable.Name()) {
			if arguments := s.model.ListArguments(variable); len(arguments) == 1 && !slices.Contains(operands, arguments[0].Node().(ast.Expr)) {
				operands = append(operands, arguments[0].Node().(ast.Expr))
			}
		}
	}
	for _, operand := range operands {
		if definition := s.model.FindDefinition(s.index.VariableOf(operand)); definition != nil && definition.Kind == codeindex.Assign && evalmodel.IsText(definition.Variable.Type()) {
			return definition.Value
		}
	}
	return lookup.cursor.Node()
}

func (s *keySlice) visit(root inspector.Cursor) {
	for cursor := range root.Preorder((*ast.Ident)(nil), (*ast.CallExpr)(nil)) {
		if s.mayIncludeModel {
			return
		}
		switch node := cursor.Node().(type) {
		case *ast.CallExpr:
			s.visitCall(s.index.CallOf(node))
		case *ast.Ident:
			s.visitName(cursor)
		}
	}
}

// visitCall includes the whole body of a callee of this package. call may be nil.
func (s *keySlice) visitCall(call *codeindex.Call) {
	if call == nil || call.Callee == nil {
		return
	}
	if isHashCall(call) && !slices.Contains(s.hashCalls, call) {
		s.hashCalls = append(s.hashCalls, call)
	}
	if callee := s.index.FunctionOf(call.Callee); callee != nil && !s.visited[call.Callee] {
		s.visited[call.Callee] = true
		s.visit(callee.Cursor.Child(callee.Body))
	}
}

func isHashCall(call *codeindex.Call) bool {
	return slices.ContainsFunc(lexicon.HashPathPrefixes, func(prefix string) bool { return strings.HasPrefix(call.CalleePackage(), prefix) })
}

func (s *keySlice) visitName(cursor inspector.Cursor) {
	name := cursor.Node().(*ast.Ident)
	object := s.info.Uses[name]
	if _, isPackage := object.(*types.PkgName); isPackage || s.info.Defs[name] != nil {
		return
	}
	// The expression that has the object's value is the whole selector.
	if cursor.ParentEdgeKind() == edge.SelectorExpr_Sel {
		cursor = cursor.Parent()
	}
	variable, isVariable := object.(*types.Var)
	if s.identifiesJudge(cursor, name.Name) && !s.isSubjectModel(cursor) || isVariable && s.isWholeRequest(cursor, variable) {
		s.mayIncludeModel = true
		return
	}
	if isVariable && !s.visited[variable] && !s.isOnlySelected(cursor) {
		s.visited[variable] = true
		s.visitSources(variable)
	}
}

// mayIdentifyModel accepts names such as judgeModel, modelID and fingerprint, but not agentModel or modelOutput.
func mayIdentifyModel(identifier string) bool {
	name := lexicon.ParseName(identifier)
	return name.Has(lexicon.JudgeIdentityWords) && lexicon.RoleOfWords(name) != lexicon.Subject && !name.EndsWith(lexicon.ReplyNouns)
}

// identifiesJudge reports whether the expression at cursor is a model, or a label of a judge or a client.
func (s *keySlice) identifiesJudge(cursor inspector.Cursor, identifier string) bool {
	name := lexicon.ParseName(identifier)
	if mayIdentifyModel(identifier) {
		return true
	}
	if selector, ok := cursor.Node().(*ast.SelectorExpr); ok && name.Has(lexicon.JudgeLabelWords) {
		owner := codec.Name(s.info.TypeOf(selector.X))
		if lexicon.ParseName(owner).IsJudge() || lexicon.IsRouteName(owner) {
			return true
		}
	}
	return name.IsJudge() && name.EndsWith(lexicon.JudgeLabelWords)
}

// isSubjectModel reports whether cursor selects an unqualified field, such as Model, next to a field for the judge's model.
func (c *checker) isSubjectModel(cursor inspector.Cursor) bool {
	selector, ok := cursor.Node().(*ast.SelectorExpr)
	if !ok || lexicon.ParseName(selector.Sel.Name).IsEvaluation() || !lexicon.IsRouteName(selector.Sel.Name) {
		return false
	}
	return slices.ContainsFunc(evalmodel.ListFields(c.info.TypeOf(selector.X)), isJudgeModelField)
}

func isJudgeModelField(field *types.Var) bool {
	return lexicon.ParseName(field.Name()).IsJudge() && mayIdentifyModel(field.Name())
}

// isOnlySelected reports whether cursor is x in x.field, where the slice depends on the field and not on all of x.
func (s *keySlice) isOnlySelected(cursor inspector.Cursor) bool {
	return cursor.ParentEdgeKind() == edge.SelectorExpr_X && s.index.FieldOf(cursor.Parent().Node().(ast.Expr)) != nil
}

// isWholeRequest reports whether a struct with a model field is passed whole to code that is not visible, such as an encoder.
func (s *keySlice) isWholeRequest(cursor inspector.Cursor, variable *types.Var) bool {
	if cursor.ParentEdgeKind() == edge.SelectorExpr_X {
		return false
	}
	if cursor.ParentEdgeKind() == edge.CallExpr_Args {
		if call := s.index.CallOf(cursor.Parent().Node().(ast.Expr)); call != nil && s.index.FunctionOf(call.Callee) != nil && !s.hasInterfaceParameter(call) {
			return false
		}
	}
	// The entry that a lookup decodes is not part of the key.
	if cursor.ParentEdgeKind() == edge.UnaryExpr_X || cursor.ParentEdgeKind() == edge.ReturnStmt_Results && evalmodel.HasScores(variable.Type()) {
		return !evalmodel.HasScores(variable.Type()) && hasModelField(variable.Type())
	}
	return hasModelField(variable.Type())
}

func (s *keySlice) hasInterfaceParameter(call *codeindex.Call) bool {
	return slices.ContainsFunc(slices.Collect(call.Callee.Signature().Params().Variables()), func(parameter *types.Var) bool {
		return codec.IsAny(codec.Core(parameter.Type()))
	})
}

func hasModelField(t types.Type) bool {
	isModel := func(field *types.Var) bool { return mayIdentifyModel(field.Name()) }
	return slices.ContainsFunc(evalmodel.ListFields(t), func(field *types.Var) bool {
		return isModel(field) || slices.ContainsFunc(evalmodel.ListFields(field.Type()), isModel)
	})
}

// visitSources includes everything that gives variable its value.
func (s *keySlice) visitSources(variable *types.Var) {
	for _, write := range s.index.WritesTo(variable) {
		if write.Value != nil {
			value, _ := write.Cursor.FindNode(write.Value)
			s.visit(value)
		}
	}
	// A hash or a buffer gets its value from calls such as h.Write(data) and fmt.Fprint(h, text).
	if evalmodel.IsWriter(variable.Type()) {
		for _, use := range s.index.UsesOf(variable) {
			for statement := range use.Enclosing((*ast.ExprStmt)(nil), (*ast.AssignStmt)(nil)) {
				s.visit(statement)
				break
			}
		}
	}
	// The prompt's own sources are the graded case, whose model is the subject's.
	name := lexicon.ParseName(variable.Name())
	if variable.Kind() != types.ParamVar || !name.Has(lexicon.CacheLocatorWords) {
		return
	}
	arguments := s.model.ListArguments(variable)
	s.mayIncludeModel = s.mayIncludeModel || arguments == nil && name.Has(lexicon.CacheKeyWords)
	for _, argument := range arguments {
		s.visit(argument)
	}
}
