package taint

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"

	"github.com/evalvet/evalvet/internal/lexicon"
)

// classifyConstantKey classifies expr if it is a constant string, and otherwise returns the zero nameClass.
func (c *checker) classifyConstantKey(expr ast.Expr) nameClass {
	key := c.info.Types[expr].Value
	if key == nil || key.Kind() != constant.String || !lexicon.MayNameEvaluator(constant.StringVal(key)) {
		return nameClass{}
	}
	return c.names.classifyName(constant.StringVal(key))
}

// inferSettingSink reports whether a call stores an evaluator's setting or supplies its
// default, as os.Setenv("JUDGE_MODEL", v) and flag.String("judge-model", v, usage) do.
func (c *checker) inferSettingSink(staticCall *call) (inferredSink, bool) {
	keyIndex := slices.IndexFunc(staticCall.arguments, func(argument ast.Expr) bool { return c.classifyConstantKey(argument).isEvaluatorRoute() })
	if keyIndex < 0 || keyIndex+1 == len(staticCall.arguments) {
		return inferredSink{}, false
	}
	name := lexicon.ParseName(staticCall.callee.Name())
	isFlag := staticCall.callee.Pkg() != nil && lexicon.FlagPackages.Contains(staticCall.callee.Pkg().Name()) && name.HasWord("string")
	isDefault := isFlag || name.Has(lexicon.SettingDefaultWords)
	key, argument := staticCall.arguments[keyIndex], staticCall.arguments[keyIndex+1]
	sink := inferredSink{value: value{expr: argument}, node: argument, role: c.classifyConstantKey(key).role, name: formatExpr(key), isFallback: isDefault}
	return sink, isDefault || name.Has(lexicon.SettingStoreWords)
}

// inferMapLiteralSinks returns the entries of map literals whose key names an evaluator's route.
func (c *checker) inferMapLiteralSinks() (sinks []inferredSink) {
	for cursor := range c.code.Root().Preorder((*ast.KeyValueExpr)(nil)) {
		entry := cursor.Node().(*ast.KeyValueExpr)
		class := c.classifyConstantKey(entry.Key)
		if class.isEvaluatorRoute() && hasCoreType[*types.Map](c.info.TypeOf(cursor.Parent().Node().(ast.Expr))) {
			sinks = append(sinks, inferredSink{value: value{expr: entry.Value}, node: entry.Key, role: class.role, name: formatExpr(entry.Key)})
		}
	}
	return sinks
}

// inferSettingsMapSinks returns the "model" entry of the argument at index, if that is a map of settings for an evaluator's constructor.
func (c *checker) inferSettingsMapSinks(staticCall *call, index int) (sinks []inferredSink) {
	constructor := staticCall.callee
	settings, isMap := constructor.Signature().Params().At(index).Type().Underlying().(*types.Map)
	if !isMap || !isStringType(settings.Key()) || !isConstructor(constructor) {
		return nil
	}
	if role := c.names.inferFunctionRole(constructor); role.IsEvaluator() {
		for _, argument := range staticCall.listTransfers(c.info, index, modelEntry.toPath()) {
			sinks = append(sinks, inferredSink{transfer: argument, role: role, name: formatExpr(staticCall.Fun), isExplicit: true})
		}
	}
	return sinks
}

// inferCopiedSettingsSink reports whether w assigns a whole map to an evaluator's settings.
func (c *checker) inferCopiedSettingsSink(w *write) (inferredSink, bool) {
	if _, isVariable := w.target.(*ast.Ident); !isVariable || w.root == nil || !hasCoreType[*types.Map](w.root.Type()) {
		return inferredSink{}, false
	}
	class := c.names.classifyObject(w.root)
	sink := inferredSink{value: w.value, path: modelEntry.toPath(), node: w.target, role: class.role, name: w.root.Name(), isExplicit: true}
	return sink, class.isRoleOnly && class.role.IsEvaluator()
}

// recordSubjectEntries finds the maps that have a key for an evaluator's route. In
// such a map, a key such as "agent_model" or plain "model" is the subject's.
func (c *checker) recordSubjectEntries() {
	recordEntry := func(key, entryValue ast.Expr) {
		if text := c.info.Types[key].Value; text != nil && text.Kind() == constant.String {
			if class := c.names.classifyName(constant.StringVal(text)); class.noun == "model" && !class.role.IsEvaluator() {
				c.recordSubjectRoute(entryValue)
			}
		}
	}
	for cursor := range c.code.Root().Preorder((*ast.KeyValueExpr)(nil), (*ast.IndexExpr)(nil)) {
		switch node := cursor.Node().(type) {
		case *ast.IndexExpr:
			if settings := c.model.ResolveContainer(node.X); settings != nil && c.classifyConstantKey(node.Index).isEvaluatorRoute() {
				c.names.evaluatorMaps[settings] = true
			}
		case *ast.KeyValueExpr:
			if literal, ok := cursor.Parent().Node().(*ast.CompositeLit); ok && c.classifyConstantKey(node.Key).isEvaluatorRoute() {
				for _, element := range literal.Elts {
					if sibling, ok := element.(*ast.KeyValueExpr); ok {
						recordEntry(sibling.Key, sibling.Value)
					}
				}
			}
		}
	}
	for _, w := range c.writes {
		if entry, ok := w.target.(*ast.IndexExpr); ok && !w.isEscape() && c.names.evaluatorMaps[c.model.ResolveContainer(entry.X)] {
			recordEntry(entry.Index, w.value.expr)
		}
	}
}
