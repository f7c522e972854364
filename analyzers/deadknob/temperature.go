package deadknob

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/configtype"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/analyzers/internal/intent"
	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/internal/configkey"
	"github.com/evalvet/evalvet/internal/defaultvalue"
	"github.com/evalvet/evalvet/internal/lexicon"
	"github.com/evalvet/evalvet/internal/rule"
)

// A temperatureNode is a field or a parameter that carries a sampling temperature.
// A parameter is identified by its function's name, so that a call through an
// interface reaches the implementations.
type temperatureNode string

// temperatureSummary is a package's part of the graph along which temperatures flow.
type temperatureSummary struct {
	Origins []temperatureOrigin
	Edges   []temperatureEdge
	Drops   []temperatureDrop
}

// A temperatureOrigin is a constant 0 or, if IsSetting is set, a setting of an eval that users may set to 0.
type temperatureOrigin struct {
	Position          rule.Position
	Node              temperatureNode
	IsSetting, IsEval bool
	// IsJudge is set if the function, its type or its file is named for a judge.
	IsJudge bool
}

type temperatureEdge struct {
	From, To temperatureNode
	// IsZeroUnset is set if a comment there says that 0 selects a default.
	IsZeroUnset bool
}

// A temperatureDrop is code that takes a temperature of 0 for unset.
type temperatureDrop struct {
	Position rule.Position
	Node     temperatureNode
	// Field is the omitempty field, if that is the cause. It drops nothing unless its struct is encoded.
	Field configtype.FieldID
	// Cause completes "... is not sent: ".
	Cause string
	// IsZeroUnset is set if a comment says that 0 selects a default.
	IsZeroUnset bool
}

type temperatureFinder struct {
	*usage
	temperatureSummary
}

func isTemperature(variable *types.Var) bool {
	if variable == nil || !containsTemp(variable.Name()) {
		return false
	}
	_, isStruct := symbol.Deref(variable.Type()).Underlying().(*types.Struct) // an SDK's optional value
	return (isStruct || isFloat(symbol.Deref(variable.Type()))) && lexicon.TemperatureNouns.MatchesLastWord(variable.Name())
}

func containsTemp(name string) bool { return strings.Contains(name, "emp") }

func isFloat(t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&types.IsFloat != 0
}

func (u *usage) summarizeTemperatures() temperatureSummary {
	f := &temperatureFinder{usage: u}
	for _, write := range u.Writes() {
		if isTemperature(write.Field) && write.Value != nil {
			f.addFieldWrite(write)
		}
	}
	for _, call := range u.Calls() {
		if call.Callee == nil {
			continue
		}
		for i, argument := range call.Expr.Args {
			if node := getParameterNode(call.Callee, i); node != "" {
				f.addFlow(call.Cursor, argument, node)
			}
		}
	}
	for cursor := range u.Root().Preorder((*ast.IfStmt)(nil)) {
		f.addGuard(cursor)
	}
	for _, function := range u.Functions() {
		if f.usesTemperature(function) {
			f.addDefaults(function)
		}
	}
	return f.temperatureSummary
}

func getFieldNode(id configtype.FieldID) temperatureNode { return temperatureNode(fmt.Sprint(id)) }

// getParameterNode returns "" if the parameter is not a temperature.
func getParameterNode(function *types.Func, index int) temperatureNode {
	parameters := function.Signature().Params()
	if index < 0 || index >= parameters.Len() {
		return ""
	}
	isSetterArgument := parameters.Len() == 1 && strings.Contains(function.Name(), "Temperature") && isFloat(parameters.At(0).Type())
	if !isSetterArgument && !isTemperature(parameters.At(index)) {
		return ""
	}
	if function.Signature().Recv() == nil {
		return temperatureNode(fmt.Sprint(function.FullName(), "#", index))
	}
	return temperatureNode(fmt.Sprint(function.Name(), "#", index, "/", parameters.Len()))
}

func (f *temperatureFinder) addFieldWrite(write *codeindex.Write) {
	field, owner := f.resolveWrite(write)
	if field.Var == nil {
		return
	}
	f.addFlow(write.Cursor, write.Value, getFieldNode(field.id))
	if omitsZeroInRequest(owner, field.Var) && !slices.ContainsFunc(f.WritesTo(field.Var), f.replacesZero) {
		// This write has a node of its own, so that a finding names the request that its value reaches.
		position := f.getPosition(write.Cursor.Node().Pos())
		request := temperatureNode(fmt.Sprint(position))
		f.addFlow(write.Cursor, write.Value, request)
		f.Drops = append(f.Drops, temperatureDrop{Position: position, Node: request, Field: field.id, Cause: field.ownerName + "." + field.Name() + " is tagged omitempty"})
	}
}

// omitsZeroInRequest reports whether field is an omitempty float of a struct that is sent to a model.
func omitsZeroInRequest(owner types.Type, field *types.Var) bool {
	fields, name := codeindex.StructOf(owner), codec.Name(owner)
	if fields == nil || !isFloat(field.Type()) {
		return false
	}
	siblings := slices.Collect(fields.Fields())
	index := slices.IndexFunc(siblings, func(sibling *types.Var) bool { return sibling.Origin() == field })
	if index < 0 || !configkey.Lookup(reflect.StructTag(fields.Tag(index)), "json").HasOption(configkey.OmitEmpty, configkey.OmitZero) {
		return false
	}
	marshaler, _, _ := types.LookupFieldOrMethod(owner, true, nil, "MarshalJSON")
	hasInput := slices.ContainsFunc(siblings, func(sibling *types.Var) bool {
		return lexicon.RequestInputFields.Contains(sibling.Name()) || lexicon.GenerationLimitFields.Contains(sibling.Name())
	})
	return marshaler == nil && (hasInput || lexicon.RequestNouns.MatchesLastWord(name) || lexicon.GenerationOptionWords.MatchesAnyWord(name))
}

const unsetPattern = `\b(provider|gateway|model|server|backend|api|use|uses|using|means|the)('s)? default|\bunset\b|not set|\bomit|\binherit`

var (
	// unsetTopic is a comment beside a constant 0 that says that it selects a default.
	unsetTopic = intent.NewTopic(unsetPattern, `.`)
	// zeroUnsetTopic says so of a setting. Its subject is "0", "0.0" or "zero", but not "0.7".
	zeroUnsetTopic = intent.NewTopic(`\bzero\b|(^|[^\w.])0(\.0)?\.?([^\w.]|$)`, unsetPattern+`|\b(0|zero) ?(=+>?|->|→|means|for) ?default`)
)

// isZeroUnset reports whether a comment at value, or on the field that it selects, says that 0 selects a default.
func (f *temperatureFinder) isZeroUnset(value ast.Expr) bool {
	comments := f.CommentsAt(value.Pos(), value.End())
	if field := f.FieldOf(value); field != nil {
		comments = append(comments, f.CommentsOf(field)...)
	}
	return zeroUnsetTopic.IsStatedIn(comments...)
}

// addFlow records that value, which is used at cursor, reaches node.
func (f *temperatureFinder) addFlow(cursor inspector.Cursor, value ast.Expr, node temperatureNode) {
	f.visitSources(value, map[*types.Var]bool{}, func(source temperatureNode, zero ast.Expr) {
		switch {
		case zero == nil:
			f.Edges = append(f.Edges, temperatureEdge{source, node, f.isZeroUnset(value)})
		case !unsetTopic.IsStatedIn(f.CommentsAt(zero.Pos(), zero.End())...):
			names := []string{}
			if function := f.EnclosingFunction(cursor); function != nil {
				file := f.getPosition(zero.Pos()).File
				names = append(names, function.Name, codec.Name(function.Outermost().ReceiverType()), file[strings.LastIndex(file, "/")+1:])
			}
			f.Origins = append(f.Origins, temperatureOrigin{Position: f.getPosition(zero.Pos()), Node: node, IsEval: f.model.IsEvalDeclaration(names...), IsJudge: lexicon.ParseName(strings.Join(names, " ")).IsGrading()})
		}
	})
}

// visitSources calls visit with each node, or constant zero, from which value may come.
func (f *temperatureFinder) visitSources(value ast.Expr, visited map[*types.Var]bool, visit func(source temperatureNode, zero ast.Expr)) {
	value = defaultvalue.Unwrap(f.Info, value)
	if f.Info.Types[value].Value != nil {
		if defaultvalue.IsZero(f.Info, value) {
			visit("", value)
		}
		return
	}
	if field := f.resolveSelector(value); field.Var != nil {
		if isTemperature(field.Var) {
			f.addSettingOrigin(field, value)
			visit(getFieldNode(field.id), nil)
		}
		return
	}
	if call := f.CallOf(value); call != nil && f.passesZero(call) {
		f.visitSources(call.Expr.Args[0], visited, visit)
		return
	}
	variable := f.VariableOf(value)
	if variable == nil || visited[variable] {
		return
	}
	visited[variable] = true
	writes := f.WritesTo(variable)
	if slices.ContainsFunc(writes, f.replacesZero) {
		return
	}
	if uses := f.UsesOf(variable); len(uses) > 0 {
		if function := f.EnclosingFunction(uses[0]).Outermost(); function != nil && function.Object != nil {
			index := slices.Index(slices.Collect(function.Signature.Params().Variables()), variable)
			if node := getParameterNode(function.Object, index); node != "" {
				visit(node, nil)
			}
		}
	}
	for _, write := range writes {
		isInitialZero := len(writes) > 1 && write.Value != nil && defaultvalue.IsZero(f.Info, defaultvalue.Unwrap(f.Info, write.Value))
		if write.Kind == codeindex.Assign && !isInitialZero {
			f.visitSources(write.Value, visited, visit)
		}
	}
}

// passesZero reports whether call goes to a helper that takes the address of a temperature, or reads, converts or limits one.
func (f *temperatureFinder) passesZero(call *codeindex.Call) bool {
	if len(call.Expr.Args) != 1 || call.Signature == nil || call.Signature.Params().Len() != 1 || call.Signature.Results().Len() != 1 {
		return false
	}
	result := call.Signature.Results().At(0).Type()
	if !isFloat(symbol.Deref(call.Signature.Params().At(0).Type())) || !isFloat(symbol.Deref(result)) {
		return false
	}
	helper := f.FunctionOf(call.Callee)
	if helper == nil {
		return !isFloat(result) // another package's helper that returns a float may replace 0
	}
	for node := range ast.Preorder(helper.Body) {
		if expr, isExpr := node.(ast.Expr); isExpr && f.isSubstituteForZero(expr) {
			return false
		}
	}
	return true
}

// addSettingOrigin records a read of a temperature that users configure for a judge or an eval.
func (f *temperatureFinder) addSettingOrigin(field fieldRef, read ast.Expr) {
	isEvalSetting := lexicon.IsEvalName(field.ownerName, field.Name(), types.ExprString(read), field.Pkg().Name())
	if cursor, isFound := f.Root().FindNode(read); isFound && lexicon.IsSettingsName(field.ownerName) && f.EnclosingFunction(cursor) != nil {
		isEvalSetting = isEvalSetting || f.model.IsEvalDeclaration(f.EnclosingFunction(cursor).Name)
	}
	if isEvalSetting && !lexicon.IsOutputName(field.ownerName) {
		f.Origins = append(f.Origins, temperatureOrigin{Node: getFieldNode(field.id), IsSetting: true, IsEval: f.model.IsEvalDeclaration() || f.isDeclaredForEval(field, read)})
	}
}

// isDeclaredForEval reports whether more than the word "judge", which products use too, names the setting as an eval's.
func (f *temperatureFinder) isDeclaredForEval(field fieldRef, read ast.Expr) bool {
	return !isProductJudgeSetting(field.ownerName, []string{field.Pkg().Name(), types.ExprString(read), field.Name()}) || lexicon.IsEvalName(field.Pkg().Name())
}

// addGuard records "if t != 0 { send t }".
func (f *temperatureFinder) addGuard(cursor inspector.Cursor) {
	statement := cursor.Node().(*ast.IfStmt)
	condition, ok := ast.Unparen(statement.Cond).(*ast.BinaryExpr)
	// With ||, the other operand may send the 0.
	if !ok || statement.Else != nil || condition.Op == token.LOR {
		return
	}
	for _, test := range defaultvalue.FindZeroTests(f.Info, condition) {
		if !test.IsUnset && evalmodel.HasBasicInfo(f.Info.TypeOf(test.Value), types.IsFloat) && f.setsOptionalValue(cursor.ChildAt(edge.IfStmt_Body, -1)) {
			f.addDrop(test.Value, "the condition "+types.ExprString(condition)+" takes it for unset")
		}
	}
}

// addDefaults records "if t == 0 { t = 0.7 }" and its equivalents in function.
func (f *temperatureFinder) addDefaults(function *codeindex.Function) {
	for _, match := range defaultvalue.Find(f.Info, function.Body) {
		if evalmodel.HasBasicInfo(f.Info.TypeOf(match.Value), types.IsFloat) && f.getConstantFloat(match.Default) >= minSamplingTemperature {
			f.addDrop(match.Value, "the default "+types.ExprString(match.Default)+" replaces it")
		}
	}
}

func (f *temperatureFinder) addDrop(value ast.Expr, cause string) {
	f.visitSources(value, map[*types.Var]bool{}, func(source temperatureNode, zero ast.Expr) {
		if zero == nil {
			f.Drops = append(f.Drops, temperatureDrop{Position: f.getPosition(value.Pos()), Node: source, Cause: cause, IsZeroUnset: f.isZeroUnset(value)})
		}
	})
}

// usesTemperature skips the search for defaults in most functions.
func (f *temperatureFinder) usesTemperature(function *codeindex.Function) bool {
	return slices.ContainsFunc(slices.Collect(function.Signature.Params().Variables()), isTemperature) ||
		slices.ContainsFunc(f.FieldReadsIn(function.Cursor), func(read *codeindex.FieldRead) bool { return isTemperature(read.Field) })
}

// minSamplingTemperature separates a default from a tiny value that stands in for 0.
const minSamplingTemperature = 0.05

// replacesZero reports whether write sets a tiny constant, the usual way around an omitted zero.
func (f *temperatureFinder) replacesZero(write *codeindex.Write) bool {
	return f.isSubstituteForZero(write.Value)
}

func (f *temperatureFinder) isSubstituteForZero(expr ast.Expr) bool {
	value := f.getConstantFloat(expr)
	return 0 < value && value < minSamplingTemperature
}

// getConstantFloat returns 0 if expr is not a numeric constant.
func (f *temperatureFinder) getConstantFloat(expr ast.Expr) float64 {
	value := f.Info.Types[expr].Value
	if value == nil {
		return 0
	}
	result, _ := constant.Float64Val(constant.ToFloat(value))
	return result
}

// setsOptionalValue reports whether body sets a pointer, an SDK's optional value, a map entry or an option.
// A plain float counts only if it has a default, since the value that it overrides may be 0 too.
func (f *temperatureFinder) setsOptionalValue(body inspector.Cursor) bool {
	for _, write := range f.WritesIn(body) {
		entry, isEntry := write.Target.(*ast.IndexExpr)
		if isEntry && f.getConstantString(entry.Index) == "temperature" || isTemperature(write.Field) && (!isFloat(write.Field.Type()) || f.hasSamplingDefault(write.Field)) {
			return true
		}
	}
	return slices.ContainsFunc(f.CallsIn(body), func(call *codeindex.Call) bool {
		return call.Callee != nil && lexicon.LastWord(call.Callee.Name()) == "temperature"
	})
}

func (f *temperatureFinder) hasSamplingDefault(field *types.Var) bool {
	return slices.ContainsFunc(f.WritesTo(field), func(write *codeindex.Write) bool { return f.getConstantFloat(write.Value) >= minSamplingTemperature })
}
