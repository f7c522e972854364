package bakeddefault

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// A savePath is a function that writes out a value that is later read back.
type savePath struct {
	*checker
	entry *codeindex.Function
	saved savedTypes
	// encodeEnd is where entry last encodes. What it does afterwards is not saved.
	encodeEnd token.Pos
	visited   map[*codeindex.Function]bool
}

// findSavePath returns nil if function is not a save path.
func (c *checker) findSavePath(function *codeindex.Function) *savePath {
	isMarshaler := function.ReceiverType() != nil && strings.HasPrefix(function.Name, "Marshal")
	if !isMarshaler && (len(c.encodeCalls) == 0 || !isSaveName(function.Name)) {
		return nil
	}
	if slices.ContainsFunc(listInputTypes(function.Signature), func(t types.Type) bool { return codec.Name(t) == "ResponseWriter" }) {
		return nil // a response shows the value in effect
	}
	path := &savePath{checker: c, entry: function, saved: savedTypes{}, visited: map[*codeindex.Function]bool{}}
	// With such a name the value is read back, even if another package loads it.
	isPersistent := isMarshaler || lexicon.PersistVerbs.MatchesAnyWord(function.Name)
	isReadBack := func(t types.Type) bool { return !isRecord(t) && (isPersistent && isStruct(t) || c.isLoaded(t)) }
	// The encoded value may be another form of the receiver or of a parameter.
	savesInput := slices.ContainsFunc(listInputTypes(function.Signature), isReadBack)
	if isMarshaler && savesInput {
		path.encodeEnd = function.Body.End()
		path.saved.add(function.ReceiverType())
		for _, t := range c.listReturnedTypes(function) {
			path.saved.add(t)
		}
	}
	addEncoded := func(t types.Type, site *codeindex.Call) {
		if isReadBack(t) || savesInput && isStoredForm(t, function.Name) {
			path.encodeEnd = max(path.encodeEnd, site.Expr.End())
			path.saved.add(t)
		}
	}
	for _, call := range c.encodeCalls[function] {
		addEncoded(call.Type, call.Call)
	}
	for _, helperCall := range function.Calls() {
		for _, call := range c.encodeCalls[c.index.FunctionOf(helperCall.Callee)] {
			addEncoded(call.Type, helperCall)
		}
	}
	if len(path.saved) == 0 {
		return nil
	}
	return path
}

func isSaveName(functionName string) bool {
	words := lexicon.Split(functionName)
	isConverter := len(words) == 2 && words[0] == "to" && lexicon.FileFormats.Contains(words[1])
	return (isConverter || lexicon.SerializeVerbs.ContainsAny(words)) &&
		!lexicon.IsOutputName(functionName) && !lexicon.GeneratedConfigWords.ContainsAny(words)
}

// checkFunction reports the defaults in a function of the path, and in the helpers that prepare its value.
func (p *savePath) checkFunction(function *codeindex.Function) {
	if p.visited[function] {
		return
	}
	p.visited[function] = true
	precedesEncoding := func(pos token.Pos) bool { return function != p.entry || pos < p.encodeEnd }
	for _, write := range p.findDefaults(function).listRouteWrites() {
		if p.saved.contains(write.owner) && precedesEncoding(write.pos) {
			p.reportDefault(write.pos, write.name)
		}
	}
	for _, call := range function.Calls() {
		if call.Callee == nil || !precedesEncoding(call.Expr.Pos()) || !p.preparesSavedValue(call.Callee) {
			continue
		}
		if helper := p.index.FunctionOf(call.Callee); helper != nil {
			p.checkFunction(helper)
		} else if fields := p.getFact(call.Callee).Fields; len(fields) > 0 {
			p.reportDefault(call.Expr.Pos(), strings.Join(fields, " or "))
		}
	}
}

// preparesSavedValue reports whether function returns a saved value or can modify one.
func (p *savePath) preparesSavedValue(function *types.Func) bool {
	if lexicon.FactoryVerbs.MatchesAnyWord(function.Name()) {
		return false
	}
	if results := function.Signature().Results(); results.Len() > 0 && p.saved.contains(results.At(0).Type()) {
		return true
	}
	return slices.ContainsFunc(listInputTypes(function.Signature()), func(t types.Type) bool {
		_, isPassedByValue := t.Underlying().(*types.Struct)
		return !isPassedByValue && p.saved.contains(t)
	})
}

func (p *savePath) reportDefault(pos token.Pos, fieldName string) {
	if !p.reported[pos] {
		p.reported[pos] = true
		message := fmt.Sprintf("%s saves a default in place of an unset %s, which after loading counts as the user's own choice; "+
			"save it unset, and apply the default where it is used", p.entry.Name, fieldName)
		p.pass.Report(analysis.Diagnostic{Pos: pos, Category: p.selectCheck(fieldName), Message: message})
	}
}

// selectCheck returns evalsCheck if the field, the package, the function or one of its inputs is named as part of an eval.
func (p *savePath) selectCheck(fieldName string) string {
	isEvalType := func(t types.Type) bool {
		return lexicon.IsEvalName(codec.Name(t)) || lexicon.EvalSpecNouns.MatchesAnyWord(codec.Name(t))
	}
	isEval := lexicon.RoleOfName(fieldName) != lexicon.NoRole || evalmodel.Of(p.pass).IsEvalDeclaration(fieldName, p.entry.Name)
	if isEval || slices.ContainsFunc(listInputTypes(p.entry.Signature), isEvalType) {
		return evalsCheck
	}
	return settingsCheck
}
