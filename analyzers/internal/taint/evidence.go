package taint

import (
	"cmp"
	"go/ast"
	"go/constant"
	"go/types"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/analyzers/internal/intent"
	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/internal/directive"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

func newViaEvaluatorSet() originSet { return originSet{{Kind: viaEvaluator}} }

// addNameEvidence adds to origins, those of the part of object at path, what object's own name implies.
func (n *nameClassifier) addNameEvidence(object types.Object, displayName string, path accessPath, origins originSet) originSet {
	class := n.classifyObject(object)
	field := path.findLast(fieldKind)
	var fieldClass nameClass
	if field != "" {
		fieldClass = n.classifyName(field.key().Name())
	}
	containsEvaluatorRoute := n.inferVariableRole(object).IsEvaluator()
	isSubject := class.role == lexicon.Subject
	fieldSelectsModel := fieldClass.role == lexicon.NoRole && (fieldClass.selectsModel() || fieldClass.noun == "url")
	mayBeModelEntry := path == modelEntry.toPath() || path == anyElement.toPath() && evalmodel.IsMap(object.Type()) && lexicon.IsSettingsName(object.Name())
	switch {
	case class.role.IsEvaluator() || containsEvaluatorRoute:
		if containsEvaluatorRoute || fieldClass.isRoute && !lexicon.IsRecordName(object.Name()) {
			origins = origins.applyFlags(assignedEvaluator)
		}
		return origins.union(newViaEvaluatorSet())
	case n.hasSourceKind(object, directive.Evaluation), origins.isProvenEvaluation():
	case isSubject && class.isRoute && !class.isRoleOnly && (field == "" || fieldClass.isRoute):
		return origins.union(newOriginSet(namedSubject, "", displayName))
	case isSubject && class.isRoleOnly && (class.isRoute && path == "" || fieldSelectsModel || mayBeModelEntry):
		return origins.union(newOriginSet(likelySubject, "", displayName))
	case mayBeModelEntry && lexicon.IsSettingsName(object.Name()) && lexicon.ParseName(object.Name()).IsConversationParty():
		return origins.union(newOriginSet(likelySubject, "", displayName))
	case field != "" && lexicon.RoleOfType(object.Type()).IsEvaluator():
		return origins.union(newViaEvaluatorSet())
	}
	return origins
}

// hasSourceKind reports whether a directive of that kind annotates object or its type.
func (n *nameClassifier) hasSourceKind(object types.Object, kind directive.Kind) bool {
	return cmp.Or(n.annotations.Object(object).SourceKind, n.annotations.Type(object.Type()).SourceKind) == kind
}

// mayBeSubject reports whether neither a name nor a directive gives object to an evaluator.
func (n *nameClassifier) mayBeSubject(object types.Object) bool {
	return !n.classifyObject(object).role.IsEvaluator() && !n.inferVariableRole(object).IsEvaluator() && !n.hasSourceKind(object, directive.Evaluation)
}

func (n *nameClassifier) addVariableEvidence(object types.Object, displayName string, path accessPath, origins originSet) originSet {
	origins = n.addNameEvidence(object, displayName, path, origins)
	variable, ok := object.(*types.Var)
	if !ok || path != "" || !n.mayBeSubject(object) || origins.isProvenEvaluation() {
		return origins
	}
	class, owner := n.classifyObject(object), n.declaringFunction[variable]
	switch {
	case n.subjectRoutes[variable]:
		return origins.union(newOriginSet(likelySubject, "", displayName))
	case n.isRunSettingsWithModel(variable.Type()):
		return origins.union(newOriginSet(runModel, "", displayName))
	case !class.isUnqualifiedRoute():
	case owner != nil && variable.Kind() == types.ParamVar && n.hasEvaluatorSiblingIn(variable, listParameters(owner.Signature)):
		return origins.union(newOriginSet(likelySubject, "", displayName))
	case class.selectsModel():
		return origins.union(newOriginSet(possibleSubject, "", displayName))
	}
	return origins
}

func (n *nameClassifier) addFieldEvidence(field *types.Var, expr *ast.SelectorExpr, path accessPath, origins originSet) originSet {
	displayName := formatExpr(expr)
	origins = n.addNameEvidence(field, displayName, path, origins)
	class := n.classifyObject(field)
	selectsNonRouteField := path.hasKind(fieldKind) && !n.isRouteName(path.findLast(fieldKind).key().Name())
	if selectsNonRouteField || !class.isUnqualifiedRoute() || !n.mayBeSubject(field) || origins.isProvenEvaluation() {
		return origins
	}
	kind := possibleSubject
	switch {
	case n.hasEvaluatorSibling(field) && !n.classifyName(goast.LastName(expr.X)).role.IsEvaluator():
		kind = namedSubject
	case !class.selectsModel(), n.isEvaluatorSettingsField(field), n.isEvaluatorInput(expr.X) && n.inferOwnerRole(field) != lexicon.Subject:
		return origins
	case n.inferOwnerRole(field) == lexicon.Subject || n.subjectRoutes[field.Origin()]:
		kind = likelySubject
	case n.hasEvaluatorDoc(field) || lexicon.WholeEvalNouns.MatchesLastWord(goast.LastName(expr.X)) && n.code.FieldOf(expr.X) != nil:
		// In the eval section of a product's settings, the model is the judge's. The product has its own.
		return origins
	case class.noun == "model" && n.isProductModel(field):
		kind = likelySubject
	case class.noun == "model" && n.isRunSettingsField(field):
		kind = runModel
	}
	return origins.union(newOriginSet(kind, "", displayName))
}

// hasEvaluatorDoc reports whether the first sentence of field's own comment names an evaluator and nothing that it measures.
func (n *nameClassifier) hasEvaluatorDoc(field *types.Var) bool {
	sentences := intent.SplitSentences(strings.Join(n.code.CommentsAt(field.Pos(), field.Pos()), "\n\n"))
	if len(sentences) == 0 {
		return false
	}
	words := lexicon.ParseName(sentences[0])
	return lexicon.RoleOfWords(words).IsEvaluator() && !words.Has(lexicon.SubjectDescriptionWords)
}

// isProductModel reports whether field is the only model in the settings of the product that this package evaluates.
func (n *nameClassifier) isProductModel(field *types.Var) bool {
	if !n.isInEvalPackage || lexicon.IsEvalPath(getPackagePath(field)) || !(n.isRunSettingsField(field) && n.hasOneRole(field) || n.isInUniqueSection(field)) {
		return false
	}
	siblings := n.symbols.Field(field).Siblings
	return siblings != nil && !slices.ContainsFunc(slices.Collect(siblings.Fields()), func(other *types.Var) bool {
		return other != field.Origin() && n.classifyName(other.Name()).noun == "model" && lexicon.ParseName(other.Name()).HasWord("model")
	})
}

// isInUniqueSection reports whether field is in a package of settings, of which exactly one field has the type that declares it.
func (n *nameClassifier) isInUniqueSection(field *types.Var) bool {
	owner := n.symbols.Field(field).Owner
	if owner == nil || !lexicon.IsSettingsName(owner.Pkg().Name()) {
		return false
	}
	sectionCount := 0
	for _, name := range owner.Pkg().Scope().Names() {
		declared, isType := owner.Pkg().Scope().Lookup(name).(*types.TypeName)
		if !isType || codeindex.StructOf(declared.Type()) == nil {
			continue
		}
		for section := range codeindex.StructOf(declared.Type()).Fields() {
			if types.Identical(symbol.Deref(section.Type()), owner.Type()) {
				sectionCount++
			}
		}
	}
	return sectionCount == 1 && lexicon.RouteFillerWords.ContainsAll(lexicon.Split(owner.Name()))
}

// isRunSettingsField reports whether the type that declares field configures a whole run, and not one role.
func (n *nameClassifier) isRunSettingsField(field *types.Var) bool {
	owner := n.symbols.Field(field).Owner
	return owner != nil && lexicon.RunSettingsWords.ContainsAll(lexicon.Split(owner.Name()))
}

// isRunSettingsWithModel reports whether typ configures a whole run, and has a model but no route for an evaluator.
func (n *nameClassifier) isRunSettingsWithModel(typ types.Type) bool {
	structType := codeindex.StructOf(typ)
	if structType == nil || structType.NumFields() == 0 || !n.isRunSettingsField(structType.Field(0)) || !n.hasOneRole(structType.Field(0)) {
		return false
	}
	fields := slices.Collect(structType.Fields())
	return slices.ContainsFunc(fields, func(field *types.Var) bool { return field.Name() == "Model" && n.mayBeSubject(field) }) &&
		!slices.ContainsFunc(fields, func(field *types.Var) bool { return n.classifyObject(field).isEvaluatorRoute() })
}

// isEvaluatorSettingsField reports whether the name of field's type says that it configures how answers are assessed.
func (n *nameClassifier) isEvaluatorSettingsField(field *types.Var) bool {
	owner := n.symbols.Field(field).Owner
	return owner != nil && lexicon.EvaluatorSettingsWords.MatchesAnyWord(owner.Name()) && !lexicon.IsRecordName(owner.Name()) && !n.subjectRoutes[field.Origin()]
}

// isEvaluatorInput reports whether expr is part of a parameter of an evaluator's
// constructor or method. Its type says nothing, since the subject's settings may share it.
func (n *nameClassifier) isEvaluatorInput(expr ast.Expr) bool {
	input, _ := n.resolveLocation(expr)
	owner := n.declaringFunction[input.root]
	if owner == nil || owner.Object == nil || input.root.Kind() != types.ParamVar {
		return false
	}
	return n.inferFunctionRole(owner.Object).IsEvaluator() && (isConstructor(owner.Object) || !n.classifyName(owner.Name).role.IsEvaluator())
}

func (n *nameClassifier) addResultEvidence(object *types.Func, path accessPath, origins originSet) originSet {
	switch class := n.classifyObject(object); {
	case class.role.IsEvaluator():
		return origins.union(newViaEvaluatorSet())
	case derivesEvaluationRoute(object):
		return origins.applyFlags(assignedEvaluator)
	case path != "" || !class.isRoute || isLookup(object):
	case class.role == lexicon.Subject:
		return origins.union(originSet{{Kind: namedSubject}})
	case class.selectsModel() && n.inferFunctionRole(object) == lexicon.Subject:
		return origins.union(originSet{{Kind: likelySubject}})
	}
	return origins
}

// derivesEvaluationRoute reports whether object has the form of EvaluationRoute(Route) Route.
// Such a function exists to decide which of the subject's routes an evaluator may share.
func derivesEvaluationRoute(object *types.Func) bool {
	signature := object.Signature()
	routeType := evalmodel.ValueType(signature)
	if symbol.Named(routeType) == nil || isStringType(routeType) || !lexicon.WholeEvalNouns.MatchesAnyWord(object.Name()) {
		return false
	}
	return slices.ContainsFunc(append(listParameters(signature), signature.Recv()), func(input *types.Var) bool {
		return input != nil && types.Identical(input.Type(), routeType)
	})
}

// isLookup reports whether object returns the route of whichever agent it is given, as modelForAgent(id) does.
func isLookup(object *types.Func) bool {
	return object.Signature().Params().Len() > 0 && lexicon.ParseName(object.Name()).HasWord("for")
}

// findSettingName returns the name of the environment variable, flag or key that call reads, or "".
func (n *nameClassifier) findSettingName(call *ast.CallExpr) string {
	if len(call.Args) == 0 {
		return ""
	}
	key := n.info.Types[call.Args[0]].Value
	if key == nil || key.Kind() != constant.String || !lexicon.SettingLookupWords.MatchesAnyWord(goast.LastName(call.Fun)) {
		return ""
	}
	return constant.StringVal(key)
}

func (n *nameClassifier) inferSettingOrigins(call *ast.CallExpr) originSet {
	name := n.findSettingName(call)
	switch class := n.classifyName(name); {
	case class.role.IsEvaluator():
		return newViaEvaluatorSet()
	case class.isRoute && class.role == lexicon.Subject:
		return newOriginSet(namedSubject, "", name)
	case class.selectsModel():
		return newOriginSet(possibleSubject, "", name)
	}
	return nil
}

// inferEntryOrigins returns what the key of a map entry implies, as the name of a field would.
func (n *nameClassifier) inferEntryOrigins(entry *ast.IndexExpr) originSet {
	key := n.info.Types[entry.Index].Value
	if key == nil || key.Kind() != constant.String {
		if n.classifyName(goast.LastName(entry.Index)).role.IsEvaluator() {
			return newViaEvaluatorSet()
		}
		return nil
	}
	class, mapRole := n.classifyName(constant.StringVal(key)), n.classifyName(goast.LastName(entry.X)).role
	switch {
	case class.role.IsEvaluator(), mapRole.IsEvaluator():
		return newViaEvaluatorSet()
	case class.role == lexicon.Subject && (class.isRoute || n.isRouteName(goast.LastName(entry.X))):
		return newOriginSet(namedSubject, "", formatExpr(entry))
	case class.selectsModel() && mapRole == lexicon.Subject, class.noun == "model" && n.evaluatorMaps[cmp.Or(n.code.FieldOf(entry.X), n.code.VariableOf(entry.X))]:
		return newOriginSet(likelySubject, "", formatExpr(entry))
	case class.selectsModel():
		return newOriginSet(possibleSubject, "", formatExpr(entry))
	}
	return nil
}
