package taint

import (
	"go/ast"
	"go/types"
	"path"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// collectRouteUses is a pre-pass over the package. It records which fields and variables
// the code of each role uses as its route, and which locations are assigned an evaluator's route.
func (c *checker) collectRouteUses() {
	for _, f := range c.functions {
		if f.Object == nil {
			continue
		}
		role := c.names.inferFunctionRole(f.Object)
		if role == lexicon.NoRole {
			continue
		}
		for _, read := range c.code.FieldReadsIn(f.Cursor) {
			if c.names.isRouteName(read.Field.Name()) {
				c.recordFieldRead(role, read.Expr)
			}
		}
	}
	for _, staticCall := range c.calls {
		if staticCall.callee != nil {
			c.recordSubjectArguments(staticCall)
		}
	}
	for f, route := range c.requestRoutes() {
		if c.runsSubject(f) {
			c.recordFieldRead(lexicon.Subject, route)
		}
	}
	c.recordGradedRequests()
	c.recordSubjectEntries()
	for _, w := range c.writes {
		c.recordWriteRoles(w)
	}
	for _, f := range c.functions {
		for _, w := range f.returns {
			c.recordWriteRoles(w)
		}
	}
}

// runsSubject reports whether f's name says that it gets the answer to be graded, as Runner.runCase does.
func (c *checker) runsSubject(f *function) bool {
	words := lexicon.Split(f.key.Local())
	return c.names.inferFunctionRole(f.Object) == lexicon.NoRole && lexicon.RunSubjectWords.ContainsAny(words) && !lexicon.AssessmentWords.ContainsAny(words)
}

// recordSubjectArguments records the routes that a call passes to a function of the subject.
func (c *checker) recordSubjectArguments(staticCall *call) {
	target := staticCall.callee
	// A metric such as scorers.AgentAccuracy is about the subject, and takes a judge's route.
	qualifiedName := lexicon.ParseName(path.Base(getPackagePath(target)) + " " + target.Name())
	qualifiedName = slices.DeleteFunc(qualifiedName, lexicon.WholeEvalNouns.Contains)
	hasSubjectName := c.names.classifyName(target.Name()).role == lexicon.Subject && !qualifiedName.IsEvaluation() && !qualifiedName.NamesQuality()
	if hasSubjectName {
		for _, argument := range staticCall.arguments {
			c.recordFieldRead(lexicon.Subject, argument)
		}
	}
	if !hasSubjectName && !c.isSubjectConstructor(target) {
		return
	}
	for i := range target.Signature().Params().Len() {
		parameter := target.Signature().Params().At(i)
		if c.names.inferParameterRole(target, i).IsEvaluator() {
			continue
		}
		for _, argument := range staticCall.listTransfers(c.info, i, "") {
			if c.determinesModel(parameter) {
				c.recordSubjectRoute(argument.value.expr)
			}
			if c.determinesModel(parameter) || !c.names.isRouteParameter(target, i) { // not a client that roles can share
				c.recordModelArguments(argument.value.expr)
			}
		}
	}
}

// recordModelArguments records as the subject's each model name from which expr, or
// the definition of the variable that it is, builds a client or its settings.
func (c *checker) recordModelArguments(expr ast.Expr) {
	if definition := c.model.FindDefinition(c.code.VariableOf(expr)); definition != nil && definition.Kind == codeindex.Assign {
		expr = definition.Value
	}
	ast.Inspect(expr, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.KeyValueExpr:
			class := c.names.classifyName(goast.LastName(node.Key))
			if class.noun == "model" && !class.role.IsEvaluator() && isStringType(c.info.TypeOf(node.Value)) {
				c.recordSubjectRoute(node.Value)
			}
		case *ast.CallExpr:
			if nested := c.callsByExpr[node]; nested != nil && nested.callee != nil && isConstructor(nested.callee) {
				for i, parameter := range listParameters(nested.callee.Signature()) {
					if c.isModelString(parameter) && i < len(nested.arguments) && !c.names.classifyObject(parameter).role.IsEvaluator() {
						c.recordSubjectRoute(nested.arguments[i])
					}
				}
			}
		case *ast.FuncLit:
			return false
		}
		return true
	})
}

// isSubjectConstructor reports whether object returns a type, or is in a package, that has the subject's name.
func (c *checker) isSubjectConstructor(object *types.Func) bool {
	results := object.Signature().Results()
	if !isConstructor(object) || results.Len() == 0 || object.Pkg() == nil || c.names.inferFunctionRole(object).IsEvaluator() {
		return false
	}
	isPackageConstructor := object.Name() == "New" && c.names.classifyName(object.Pkg().Name()).role == lexicon.Subject
	return isPackageConstructor || lexicon.RoleOfType(results.At(0).Type()) == lexicon.Subject
}

// determinesModel reports whether the value of variable decides which model answers:
// it is a model's name, or a client whose requests cannot name another model.
func (c *checker) determinesModel(variable *types.Var) bool {
	if isStringType(variable.Type()) {
		return c.names.classifyObject(variable).noun == "model"
	}
	if signature, ok := variable.Type().Underlying().(*types.Signature); ok {
		return evalmodel.TakesContext(signature) && !slices.ContainsFunc(listParameters(signature), c.mayNameModel)
	}
	named := symbol.Named(variable.Type())
	if named == nil || !c.names.isRouteName(named.Obj().Name()) && !c.names.isRouteName(variable.Name()) {
		return false
	}
	sendsRequests := false
	for selection := range types.NewMethodSet(toMethodReceiver(named)).Methods() {
		method := selection.Obj().(*types.Func)
		if lexicon.SendRequestVerbs.MatchesAnyWord(method.Name()) {
			if slices.ContainsFunc(listParameters(method.Signature()), c.mayNameModel) {
				return false
			}
			sendsRequests = true
		}
	}
	return sendsRequests
}

// toMethodReceiver returns the type that has all methods of named.
func toMethodReceiver(named *types.Named) types.Type {
	if types.IsInterface(named) {
		return named
	}
	return types.NewPointer(named)
}

// mayNameModel reports whether parameter is a model's name, a request with a model or a role, or a list of options.
func (c *checker) mayNameModel(parameter *types.Var) bool {
	if structType := codeindex.StructOf(parameter.Type()); structType != nil {
		return slices.ContainsFunc(slices.Collect(structType.Fields()), func(field *types.Var) bool {
			return c.names.classifyName(field.Name()).noun == "model" || field.Name() == "Role"
		})
	}
	if slice, ok := parameter.Type().(*types.Slice); ok && (hasCoreType[*types.Signature](slice.Elem()) || types.IsInterface(slice.Elem())) {
		return true
	}
	return c.names.classifyName(parameter.Name()).noun == "model"
}

func (c *checker) recordWriteRoles(w *write) {
	target, _ := c.getWriteTarget(w).(*types.Var)
	if w.isEscape() || target == nil {
		return
	}
	role := c.names.classifyObject(target).role
	if target.IsField() && role == lexicon.NoRole {
		role = c.names.inferOwnerRole(target)
	}
	if role == lexicon.Subject {
		c.recordFieldRead(role, w.value.expr)
		if c.determinesModel(target) && !c.isRecordField(target) {
			c.recordSubjectRoute(w.value.expr)
		}
	}
	// As in Suite{LLM: client, JudgeLLM: client}.
	if w.literalType != nil && c.names.hasEvaluatorSibling(target) && !c.isRecordField(target) && c.names.classifyObject(target).noun == "model" &&
		(isStringType(target.Type()) || !c.selectsJudgeModel()) {
		c.recordSubjectRoute(w.value.expr)
	}
	if c.inferExprRole(w.value.expr).IsEvaluator() || c.inferOverrideRole(w).IsEvaluator() {
		c.evaluatorLocations[w.location] = true
	}
}

func (c *checker) recordFieldRead(reader lexicon.Role, expr ast.Expr) {
	field, ok := c.resolveObject(expr).(*types.Var)
	switch {
	case !ok || !field.IsField():
	case reader == lexicon.Subject:
		c.names.subjectRoutes[field.Origin()] = true
	default:
		c.addFieldUse(FieldUse{Field: c.symbols.Key(field), Consumer: reader.String(), Inferred: true})
	}
}

// recordSubjectRoute records the variable or field that expr reads as the subject's route.
func (c *checker) recordSubjectRoute(expr ast.Expr) {
	variable, ok := c.resolveObject(c.unwrap(expr)).(*types.Var)
	if !ok || variable.IsField() && !c.names.hasOneRole(variable) {
		return
	}
	// The parameter of an agent's constructor belongs to whichever role the caller builds.
	if owner := c.declaringFunction[variable]; owner != nil && owner.Object != nil && variable.Kind() == types.ParamVar && c.isSubjectConstructor(owner.Object) {
		return
	}
	if cursor, ok := c.code.Root().FindNode(expr); ok && !c.buildsEvaluator(cursor) {
		c.names.subjectRoutes[variable.Origin()] = true
	}
}

// buildsEvaluator reports whether the expression at cursor is part of an evaluator.
// Judges are often built with the same agent framework as the subject.
func (c *checker) buildsEvaluator(cursor inspector.Cursor) bool {
	if f := c.code.EnclosingFunction(cursor).Outermost(); f != nil && f.Object != nil && c.names.inferFunctionRole(f.Object).IsEvaluator() {
		return true
	}
	namesEvaluator := func(expr ast.Expr) bool {
		return c.names.classifyName(goast.LastName(expr)).role.IsEvaluator() || c.classifyConstantKey(expr).role.IsEvaluator()
	}
	isLabel := func(expr ast.Expr) bool { return c.classifyConstantKey(getElementValue(expr)).role.IsEvaluator() }
	for enclosing := range cursor.Enclosing() {
		switch node := enclosing.Node().(type) {
		case *ast.CallExpr:
			if namesEvaluator(node.Fun) || slices.ContainsFunc(node.Args, isLabel) {
				return true
			}
		case *ast.CompositeLit:
			if lexicon.RoleOfType(c.info.TypeOf(node)).IsEvaluator() || slices.ContainsFunc(node.Elts, isLabel) {
				return true
			}
		case *ast.KeyValueExpr:
			if namesEvaluator(node.Key) {
				return true
			}
		case *ast.ValueSpec, ast.Stmt:
			targets, values := goast.SplitAssignment(node)
			if i := slices.IndexFunc(values, func(value ast.Expr) bool { return codeindex.Encloses(value, cursor.Node()) }); i >= 0 && len(values) == len(targets) {
				targets = targets[i : i+1]
			}
			return slices.ContainsFunc(targets, namesEvaluator)
		}
	}
	return false
}
