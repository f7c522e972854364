package taint

import (
	"go/ast"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/analyzers/internal/annotation"
	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/internal/configkey"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// A nameClassifier infers roles from names, struct tags and declaring types.
type nameClassifier struct {
	*index
	annotations *annotation.Annotations
	cache       map[string]nameClass
	// isInEvalPackage is set if the import path names an eval or a benchmark.
	isInEvalPackage bool
	// subjectRoutes has the variables and fields that the subject's own code uses as its route.
	subjectRoutes map[*types.Var]bool
	// evaluatorMaps has the maps that are indexed with a key such as "judge_model".
	evaluatorMaps map[*types.Var]bool
}

// A nameClass is the meaning of one name.
type nameClass struct {
	role    lexicon.Role
	isRoute bool
	// noun is "model", "endpoint" and so on, for a route name with no qualifier other than its role.
	noun string
	// isRoleOnly is set if the name is nothing but a role, as "judge" and "agentConfig" are.
	isRoleOnly bool
	// endsWithEvaluator is set for a qualified evaluator, such as "strictJudge".
	endsWithEvaluator bool
}

func (c nameClass) selectsModel() bool { return lexicon.ModelSelectorNouns.Contains(c.noun) }

func (c nameClass) isEvaluatorRoute() bool { return c.isRoute && c.role.IsEvaluator() }

// isUnqualifiedRoute reports whether the name is that of a route and has no role.
func (c nameClass) isUnqualifiedRoute() bool { return c.isRoute && c.role == lexicon.NoRole }

func newNameClassifier(x *index, annotations *annotation.Annotations) *nameClassifier {
	return &nameClassifier{index: x, annotations: annotations, cache: map[string]nameClass{}, subjectRoutes: map[*types.Var]bool{}, evaluatorMaps: map[*types.Var]bool{}}
}

func (n *nameClassifier) classifyName(name string) nameClass {
	class, isCached := n.cache[name]
	if !isCached {
		class = parseName(name)
		n.cache[name] = class
	}
	return class
}

func parseName(name string) nameClass {
	words := lexicon.Split(name)
	class := nameClass{role: lexicon.RoleOfWords(words), isRoute: lexicon.IsRouteName(name)}
	if class.isUnqualifiedRoute() && len(words) > 1 && lexicon.SubjectRouteQualifiers.Contains(words[0]) {
		class.role = lexicon.Subject
	}
	significant := slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		return lexicon.RouteFillerWords.Contains(word) || lexicon.RoleOfWords([]string{word}) != lexicon.NoRole
	})
	switch {
	case class.isRoute && len(significant) == 0:
		class.noun = "model"
	case class.isRoute && len(significant) == 1:
		class.noun = significant[0]
	case class.isRoute && len(significant) == 2 && lexicon.PrimaryRouteQualifiers.Contains(significant[0]):
		class.noun = significant[1]
	case class.isRoute && isProviderModel(significant):
		class.noun = "model"
	case len(significant) == 0:
		class.isRoleOnly = class.role != lexicon.NoRole && !lexicon.IdentifierSuffixes.ContainsAny(words)
	default:
		class.endsWithEvaluator = lexicon.RoleOfWords(words[len(words)-1:]).IsEvaluator()
	}
	return class
}

// isProviderModel reports whether words, from which fillers such as "ai" are removed, are a provider's name and "model".
func isProviderModel(words []string) bool {
	provider := strings.Join(words[:len(words)-1], "")
	return words[len(words)-1] == "model" && (lexicon.FindProvider(provider) != "" || lexicon.FindProvider(provider+"ai") != "")
}

func (n *nameClassifier) isRouteName(name string) bool { return n.classifyName(name).isRoute }

func (x *index) listConfigKeys(field *types.Var) []string {
	return configkey.ListKeys(reflect.StructTag(x.symbols.Field(field).Tag))
}

// classifyObject classifies the name of object or, if that has no role, a config key in its struct tag.
func (n *nameClassifier) classifyObject(object types.Object) nameClass {
	class := n.classifyName(object.Name())
	if field, ok := object.(*types.Var); ok && field.IsField() && class.role == lexicon.NoRole {
		for _, key := range n.listConfigKeys(field) {
			if keyClass := n.classifyName(key); keyClass.role != lexicon.NoRole {
				class = keyClass
				break
			}
		}
	}
	typ := object.Type()
	if signature, ok := typ.(*types.Signature); ok && signature.Results().Len() > 0 {
		typ = signature.Results().At(0).Type()
	}
	_, isFunction := object.(*types.Func)
	class.isRoleOnly = class.isRoleOnly || class.endsWithEvaluator && !isFunction && n.describesRoute(typ)
	if class.isRoleOnly && !isFunction {
		class.isRoute = n.describesRoute(typ) || class.role.IsEvaluator() && isStringType(typ)
	}
	class.isRoute = class.isRoute && canContainRoute(typ)
	return class
}

// describesRoute reports whether typ has a route's name, or is a struct with a field that selects a model.
func (n *nameClassifier) describesRoute(typ types.Type) bool {
	named := symbol.Named(typ)
	if named == nil {
		return false
	}
	if n.isRouteName(named.Obj().Name()) {
		return true
	}
	if structType, ok := named.Underlying().(*types.Struct); ok {
		for field := range structType.Fields() {
			if n.classifyName(field.Name()).selectsModel() {
				return true
			}
		}
	}
	return false
}

// isRecordField reports whether field is declared in a type that describes a call or its outcome.
func (x *index) isRecordField(object types.Object) bool {
	field, ok := object.(*types.Var)
	if !ok || !field.IsField() {
		return false
	}
	owner := x.symbols.Field(field).Owner
	return owner != nil && lexicon.IsRecordName(owner.Name())
}

// inferOwnerRole returns the role that field inherits from its declaring type. A record
// has none, because a judge's report or request may legitimately name the subject's model.
func (n *nameClassifier) inferOwnerRole(field *types.Var) lexicon.Role {
	owner, ok := n.symbols.Field(field).Owner.(*types.TypeName)
	if !ok || lexicon.IsRecordName(owner.Name()) {
		return lexicon.NoRole
	}
	if role := n.classifyName(owner.Name()).role; role != lexicon.NoRole || n.hasEvaluatorSibling(field) {
		return role
	}
	return lexicon.RoleOfPackage(owner.Pkg())
}

// hasEvaluatorSibling reports whether field is an unqualified route in a struct that has the
// same kind of route for an evaluator but not for the subject, as Model is next to JudgeModel.
func (n *nameClassifier) hasEvaluatorSibling(field *types.Var) bool {
	structType := n.symbols.Field(field).Siblings
	return structType != nil && n.hasEvaluatorSiblingIn(field, slices.Collect(structType.Fields()))
}

func (n *nameClassifier) hasEvaluatorSiblingIn(variable *types.Var, siblings []*types.Var) bool {
	class := n.classifyName(variable.Name())
	if class.noun == "" || class.role != lexicon.NoRole {
		return false
	}
	hasEvaluator := false
	for _, sibling := range siblings {
		other := n.classifyObject(sibling)
		isSameKind := other.noun == class.noun || class.selectsModel() && other.isRoleOnly || class.noun == "model" && other.selectsModel()
		if !other.isRoute || !isSameKind {
			continue
		}
		if other.role == lexicon.Subject {
			return false
		}
		hasEvaluator = hasEvaluator || other.role.IsEvaluator()
	}
	return hasEvaluator
}

// inferVariableRole returns the evaluator whose route a variable or a field contains, or NoRole.
func (n *nameClassifier) inferVariableRole(object types.Object) lexicon.Role {
	class := n.classifyObject(object)
	variable, isVariable := object.(*types.Var)
	switch {
	case !class.isUnqualifiedRoute() || !isVariable:
	case variable.IsField():
		if class.noun != "" && !lexicon.AnsweringRouteQualifiers.MatchesAnyWord(variable.Name()) && !n.hasEvaluatorSibling(variable) { // a judge's target is the subject
			class.role = n.inferOwnerRole(variable)
		}
	case n.declaringFunction[variable] != nil && n.declaringFunction[variable].Object != nil:
		owner := n.declaringFunction[variable]
		if index, ok := owner.findParameterIndex(variable); ok && index != receiverIndex {
			class.role = n.inferParameterRole(owner.Object, index)
		}
	}
	if class.isEvaluatorRoute() {
		return class.role
	}
	return lexicon.NoRole
}

// inferParameterRole returns the evaluator whose route the parameter at index takes, or
// NoRole. Either its own name has the role, or it is the route of an evaluator's constructor.
func (n *nameClassifier) inferParameterRole(object *types.Func, index int) lexicon.Role {
	parameter := object.Signature().Params().At(index)
	switch class := n.classifyObject(parameter); {
	case class.isEvaluatorRoute():
		return class.role
	case class.role != lexicon.NoRole, lexicon.AnsweringRouteQualifiers.MatchesAnyWord(parameter.Name()):
		return lexicon.NoRole
	}
	role := n.inferFunctionRole(object)
	if role.IsEvaluator() && isConstructor(object) && n.isRouteParameter(object, index) &&
		!n.hasEvaluatorSiblingIn(parameter, listParameters(object.Signature())) {
		return role
	}
	return lexicon.NoRole
}

// inferFunctionRole returns the role of a function's name, receiver or package, in that order.
func (n *nameClassifier) inferFunctionRole(object *types.Func) lexicon.Role {
	if isConstructor(object) && lexicon.IsRecordName(object.Name()) {
		return lexicon.NoRole
	}
	if role := n.classifyName(object.Name()).role; role != lexicon.NoRole {
		return role
	}
	receiver := object.Signature().Recv()
	if receiver == nil {
		return lexicon.RoleOfPackage(object.Pkg())
	}
	if named := symbol.Named(receiver.Type()); named == nil || lexicon.IsRecordName(named.Obj().Name()) {
		return lexicon.NoRole
	}
	return lexicon.RoleOfType(receiver.Type())
}

// returnsEvaluatorRoute reports whether object is a getter for an evaluator's route.
func (n *nameClassifier) returnsEvaluatorRoute(object *types.Func) bool {
	return n.classifyObject(object).isEvaluatorRoute() && !isConstructor(object) && !lexicon.ComparisonVerbs.MatchesFirstWord(object.Name())
}

func isConstructor(object types.Object) bool {
	return lexicon.RouteConstructorVerbs.MatchesFirstWord(object.Name())
}

// returnsFirstNonZero reports whether object has the name and the signature of a function like cmp.Or.
func returnsFirstNonZero(object *types.Func) bool {
	signature := object.Signature()
	return lexicon.FirstNonZeroWords.MatchesAnyWord(object.Name()) && signature.Results().Len() > 0 && slices.ContainsFunc(listParameters(signature), func(parameter *types.Var) bool {
		return types.Identical(codec.Core(parameter.Type()), codec.Core(signature.Results().At(0).Type()))
	})
}

// isRouteParameter reports whether the parameter at index or its type has a route's
// name, or whether object is an option such as WithModel.
func (n *nameClassifier) isRouteParameter(object *types.Func, index int) bool {
	parameters := object.Signature().Params()
	parameter := parameters.At(index)
	named := symbol.Named(parameter.Type())
	hasRouteType := named != nil && n.isRouteName(named.Obj().Name())
	isRouteOption := parameters.Len() == 1 && n.isRouteName(object.Name()) && isStringType(parameter.Type())
	return canContainRoute(parameter.Type()) && (n.classifyName(parameter.Name()).noun != "" || hasRouteType || isRouteOption)
}

// classifyComponent reports whether field determines the route of the struct that
// contains it, and returns the flags of a route that is assigned to it.
func (n *nameClassifier) classifyComponent(field *types.Var) (flowFlags, bool) {
	if n.inferVariableRole(field).IsEvaluator() {
		return assignedEvaluator, true
	}
	return 0, n.classifyObject(field).isUnqualifiedRoute() && !n.hasEvaluatorSibling(field) && !n.isRecordField(field)
}

// mentionsEvaluator reports whether files contain an evaluator's name: in an
// identifier, a short string such as a tag or a flag name, or a callee's parameters.
func (n *nameClassifier) mentionsEvaluator(files []*ast.File) bool {
	const maxNameLength = 400
	isEvaluatorName := func(name string) bool {
		return len(name) < maxNameLength && lexicon.MayNameEvaluator(name) && n.classifyName(name).role.IsEvaluator()
	}
	for _, file := range files {
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.Ident:
				if isEvaluatorName(node.Name) {
					return true
				}
			case *ast.BasicLit:
				if isEvaluatorName(node.Value) {
					return true
				}
			case *ast.CallExpr:
				if signature, ok := n.info.TypeOf(node.Fun).(*types.Signature); ok {
					for parameter := range signature.Params().Variables() {
						if isEvaluatorName(parameter.Name()) {
							return true
						}
					}
				}
			}
		}
	}
	return false
}
