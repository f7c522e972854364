package evalmodel

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// A flow is the set of variables that the replies of some calls reach. It follows
// assignments in source order, and assumes that the result of any call that does
// no I/O is a part of its arguments.
type flow struct {
	model    *Model
	isSource func(*codeindex.Call) bool
	// text holds the variables that contain a reply or a part of it, and parsed
	// those that contain a number or a record that was parsed from one.
	text, parsed map[*types.Var]bool
	// fields holds the fields of local records that are assigned a part of a reply, as pairs of variable and field.
	fields map[[2]*types.Var]bool
}

func (m *Model) newFlow(isSource func(*codeindex.Call) bool) *flow {
	return &flow{model: m, isSource: isSource, text: map[*types.Var]bool{}, parsed: map[*types.Var]bool{}}
}

// traceResults returns the flow, within f, of the results of the calls that isSource accepts.
func (f *function) traceResults(isSource func(*codeindex.Call) bool) *flow {
	results := f.newFlow(isSource)
	results.propagate(f.Function)
	return results
}

func (f *function) traceResultOf(call *codeindex.Call) *flow {
	return f.traceResults(func(other *codeindex.Call) bool { return other == call })
}

func (w *flow) countVariables() int { return len(w.text) + len(w.parsed) }

func (w *flow) propagate(f *codeindex.Function) {
	for cursor := range f.Cursor.Preorder((*ast.AssignStmt)(nil), (*ast.ValueSpec)(nil), (*ast.RangeStmt)(nil), (*ast.CallExpr)(nil), (*ast.TypeSwitchStmt)(nil)) {
		switch node := cursor.Node().(type) {
		case *ast.CallExpr:
			w.propagateCall(w.model.index.CallOf(node))
			continue
		case *ast.TypeSwitchStmt:
			w.propagateTypeSwitch(node)
			continue
		}
		targets, values := goast.SplitAssignment(cursor.Node())
		for i, target := range targets {
			_, isRange := cursor.Node().(*ast.RangeStmt)
			isCommaOK := i >= len(values) && !isRange && HasBasicInfo(w.model.info.TypeOf(target), types.IsBoolean) && !NameOf(target).IsScore()
			value := values[min(i, len(values)-1)]
			if w.isText(value) {
				w.addText(target)
			}
			isKey := isRange && i == 0
			if !isKey && !isCommaOK && w.isParsed(value) {
				w.addParsed(target)
			}
		}
	}
}

// propagateTypeSwitch follows a parsed value into the variable that each clause of statement declares.
func (w *flow) propagateTypeSwitch(statement *ast.TypeSwitchStmt) {
	if _, values := goast.SplitAssignment(statement.Assign); len(values) == 0 || !w.isParsed(values[0]) {
		return
	}
	for _, clause := range statement.Body.List {
		if variable, ok := w.model.info.Implicits[clause].(*types.Var); ok {
			w.parsed[variable] = true
		}
	}
}

// propagateCall follows the values that call stores through its receiver or arguments. call may be nil.
func (w *flow) propagateCall(call *codeindex.Call) {
	if call == nil {
		return
	}
	isSource, name := w.isSource(call), goast.LastName(call.Expr)
	if callback := findCallback(call); isSource && callback != nil {
		for _, parameter := range callback.Type.Params.List {
			for _, name := range parameter.Names {
				w.addText(name)
			}
		}
	}
	w.propagateToClosure(call)
	if isSource && call.CalleePackage() == "os/exec" {
		for _, write := range call.Function.Writes() {
			if write.Field != nil && write.Field.Name() == "Stdout" && write.Value != nil {
				w.addText(goast.StripIndirection(write.Value))
			}
		}
	}
	if target := w.model.findOutputArgument(call); target != nil && (isSource || w.usesText(call.Expr) && w.model.IsParseCall(call)) {
		w.addParsed(target)
		w.addText(target) // an API's envelope has the reply inside
	}
	if (name == "WriteString" || name == "Write") && len(call.Expr.Args) == 1 && w.isText(call.Expr.Args[0]) {
		w.addText(call.Receiver())
	}
}

// propagateToClosure follows a reply into the local function that call names, if that returns a score or a verdict.
func (w *flow) propagateToClosure(call *codeindex.Call) {
	literal, ok := w.model.FindLastValue(call.Expr.Fun).(*ast.FuncLit)
	if value := ValueType(call.Signature); !ok || !IsScalar(value) && !IsVerdictType(value) || w.model.index.FunctionAt(literal) == nil {
		return
	}
	closure := w.model.index.FunctionAt(literal)
	for parameter, argument := range bindArguments(closure, call) {
		if IsText(parameter.Type()) && !w.text[parameter] && w.usesText(argument) {
			w.text[parameter] = true
			w.propagate(closure) // its body precedes the call
		}
	}
}

func (w *flow) addText(target ast.Expr) {
	if field := w.model.index.FieldOf(target); field != nil && IsText(field.Type()) && (IsScoreField(field) || lexicon.RawReplyNouns.MatchesLastWord(field.Name())) {
		if w.fields == nil {
			w.fields = map[[2]*types.Var]bool{}
		}
		w.fields[[2]*types.Var{w.model.index.RootVariable(target), field}] = true
	}
	if element, ok := target.(*ast.IndexExpr); ok && IsText(w.model.info.TypeOf(element)) {
		target = element.X
	}
	if part, ok := target.(*ast.SelectorExpr); ok && NameOf(part).EndsWith(lexicon.MessageTextNouns) && NameOfType(w.model.info.TypeOf(part.X)).EndsWith(lexicon.ReplyContainerNouns) {
		target = part.X // a client fills in the text of its response
	}
	variable := w.model.index.VariableOf(target)
	if variable != nil && !IsErrorValue(w.model.info, target) && !IsScalar(variable.Type()) && !IsVerdictType(variable.Type()) {
		w.text[variable] = true
	}
}

func (w *flow) addParsed(target ast.Expr) {
	if variable := w.model.index.VariableOf(target); variable != nil && !IsErrorValue(w.model.info, target) {
		w.parsed[variable] = true
	}
}

// isText reports whether the value of expr is a reply or is computed from one.
func (w *flow) isText(expr ast.Expr) bool {
	call := w.model.index.CallOf(expr)
	if call != nil && w.isSource(call) {
		return true
	}
	// The result of another request is not a part of its arguments.
	return (call == nil || !TakesContext(call.Signature) && !w.model.IsModelCall(call)) && w.usesText(expr)
}

// usesText reports whether node refers to a text variable, other than for metadata such as resp.Model.
func (w *flow) usesText(node ast.Node) bool {
	if len(w.text) == 0 {
		return false
	}
	found := false
	ast.Inspect(node, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			if w.text[w.model.index.RootVariable(node)] && NameOf(node).Has(lexicon.ReplyMetadataNouns) {
				return false
			}
			found = found || len(w.fields) > 0 && w.fields[[2]*types.Var{w.model.index.RootVariable(node), w.model.index.FieldOf(node)}]
		case *ast.Ident:
			variable, _ := w.model.info.Uses[node].(*types.Var)
			found = found || w.text[variable]
		}
		return !found
	})
	return found
}

// isParsed reports whether expr is a parsed value, a part of one, or one on another scale.
func (w *flow) isParsed(expr ast.Expr) bool {
	if w.countVariables() == 0 {
		return false
	}
	switch expr := goast.StripIndirection(expr).(type) {
	case *ast.Ident:
		return w.parsed[w.model.index.VariableOf(expr)]
	case *ast.SelectorExpr:
		return w.isParsed(expr.X)
	case *ast.IndexExpr:
		return w.isParsed(expr.X)
	case *ast.TypeAssertExpr:
		return w.isParsed(expr.X) || w.usesText(expr.X)
	case *ast.BinaryExpr:
		return (expr.Op == token.QUO || expr.Op == token.MUL || expr.Op == token.SUB) && w.isParsed(expr.X) && !w.isParsed(expr.Y)
	case *ast.CompositeLit:
		return w.copiesParsedScore(expr)
	case *ast.CallExpr:
		call := w.model.index.CallOf(expr)
		if call == nil { // a conversion
			return len(expr.Args) == 1 && w.isParsed(expr.Args[0])
		}
		return w.returnsParsed(call)
	}
	return false
}

// copiesParsedScore reports whether literal takes a numeric score from a parsed value, as after a test for nil.
func (w *flow) copiesParsedScore(literal *ast.CompositeLit) bool {
	return slices.ContainsFunc(literal.Elts, func(element ast.Expr) bool {
		pair, ok := element.(*ast.KeyValueExpr)
		return ok && w.isParsed(pair.Value) && NameOf(pair.Key).IsScore() && HasBasicInfo(w.model.info.TypeOf(pair.Value), types.IsNumeric)
	})
}

func (w *flow) returnsParsed(call *codeindex.Call) bool {
	value := ValueType(call.Signature)
	if callee := w.model.findCallee(call); callee != nil && callee.returnsParsedList && w.isSource(call) {
		return true
	}
	if call.CalleePackage() == "encoding/json" && len(call.Expr.Args) == 0 { // a method of json.Number
		return w.isParsed(call.Receiver())
	}
	isRecordParser := w.model.summarize(call.Callee).ParsesReply && codeindex.StructOf(codec.Core(value)) != nil
	if call.Callee == nil || TakesContext(call.Signature) || !HasBasicInfo(value, types.IsNumeric) && !IsVerdictType(value) && !w.isDecode(call) && !isRecordParser {
		return false
	}
	if w.model.IsParseCall(call) || w.model.ParsesScore(call.Callee) {
		return w.usesText(call.Expr) || slices.ContainsFunc(call.Expr.Args, w.isParsed)
	}
	// A helper that converts or limits a parsed value returns it in another form.
	isProjectCode := w.model.findCallee(call) != nil || strings.Contains(call.CalleePackage(), ".")
	return isProjectCode && len(call.Expr.Args) == 1 && w.isParsed(call.Expr.Args[0])
}

func (w *flow) isDecode(call *codeindex.Call) bool {
	_, ok := w.model.DecodeOf(call)
	return ok
}
