package cachekey

import (
	_ "embed"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
	"honnef.co/go/tools/analysis/code"
	"honnef.co/go/tools/go/ast/astutil"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/internal/lexicon"
	"github.com/evalvet/evalvet/internal/rule"
)

//go:embed doc.go
var doc string

// Analyzer reports the caches of a package.
var Analyzer = &analysis.Analyzer{
	Name:             "cachekey",
	Doc:              rule.Doc(doc),
	Requires:         []*analysis.Analyzer{codeindex.Analyzer, evalmodel.Analyzer, evalmodel.StorageAnalyzer},
	Run:              run,
	RunDespiteErrors: true,
}

// Rule is cachekey.
var Rule = rule.Rule{Analyzer: Analyzer, Category: rule.Integrity}

type checker struct {
	pass    *analysis.Pass
	info    *types.Info
	index   *codeindex.Index
	model   *evalmodel.Model
	storage *evalmodel.Storage
}

// An access is a call or a map index that may read or write a cache.
type access struct {
	cursor inspector.Cursor
	// operands are the arguments of a call, or the key of a map.
	operands []ast.Expr
	// container is the receiver or the map. It may be nil.
	container    ast.Expr
	isPersistent bool
}

func run(pass *analysis.Pass) (any, error) {
	c := &checker{pass, pass.TypesInfo, codeindex.Of(pass), evalmodel.Of(pass), evalmodel.StorageOf(pass)}
	isReported := map[ast.Node]bool{}
	for _, judgeCall := range c.model.CallsReachingJudge() {
		lookup, isCached := c.findCacheLookup(judgeCall)
		if !isCached || !c.model.IsMeasurement(judgeCall.Function) {
			continue
		}
		key := c.sliceKey(lookup)
		node := key.findConstruction(lookup)
		if key.mayIncludeModel || isReported[node] || c.comparesModel(lookup, judgeCall) {
			continue
		}
		isReported[node] = true
		pass.Report(newDiagnostic(node, c.suggestFixes(key, judgeCall)))
	}
	for _, node := range c.findResultCacheKeys() {
		if !isReported[node] {
			pass.Report(newDiagnostic(node, nil))
		}
	}
	return nil, nil
}

func newDiagnostic(key ast.Node, fixes []analysis.SuggestedFix) analysis.Diagnostic {
	return analysis.Diagnostic{
		Pos: key.Pos(), End: key.End(), SuggestedFixes: fixes,
		Message: "the key of this persistent cache omits the judge's model, so a different judge gets this one's verdicts: add the model to the key",
	}
}

// findCacheLookup returns the access before judgeCall that reads what a later access stores, if either is persistent.
func (c *checker) findCacheLookup(judgeCall *codeindex.Call) (access, bool) {
	var lookups, stores []access
	for cursor := range judgeCall.Function.Outermost().Cursor.Preorder((*ast.CallExpr)(nil), (*ast.IndexExpr)(nil)) {
		candidate, ok := c.parseAccess(cursor)
		switch {
		case !ok:
		case c.model.IsDirectPromptText(cursor.Node().(ast.Expr)): // it loads the judge's input, and not a verdict
		case cursor.Node().End() < judgeCall.Expr.Pos() && c.skipsCall(cursor, judgeCall):
			lookups = append(lookups, candidate)
		case cursor.Node().Pos() > judgeCall.Expr.End() && c.storesResult(candidate, judgeCall):
			stores = append(stores, candidate)
		}
	}
	for _, lookup := range lookups {
		if slices.ContainsFunc(stores, func(store access) bool {
			return (lookup.isPersistent || store.isPersistent) && c.sharesKey(lookup, store)
		}) {
			return lookup, true
		}
	}
	return access{}, false
}

func (c *checker) parseAccess(cursor inspector.Cursor) (access, bool) {
	if entry, ok := cursor.Node().(*ast.IndexExpr); ok {
		isMap := evalmodel.IsMap(c.info.TypeOf(entry.X))
		return access{cursor, []ast.Expr{entry.Index}, entry.X, isMap && c.isPersistentContainer(entry.X)}, isMap
	}
	call := c.index.CallOf(cursor.Node().(ast.Expr))
	if call == nil || call.Callee == nil || c.model.IsLogCall(call) || c.model.IsModelCall(call) || c.model.IsJudgeCall(call) {
		return access{}, false
	}
	parsed := access{cursor: cursor, operands: call.Expr.Args, isPersistent: c.storage.GetCallAccess(call) != 0 || c.testsForFile(cursor)}
	if call.Callee.Signature().Recv() != nil {
		parsed.container = call.Receiver()
	}
	// Any method of a cache counts, because a Get may read only what a Load has read from disk.
	isCacheMethod := parsed.container != nil && c.hasCacheName(parsed.container)
	parsed.isPersistent = parsed.isPersistent || isCacheMethod && c.isPersistentContainer(parsed.container)
	return parsed, parsed.isPersistent || isCacheMethod
}

// testsForFile reports whether cursor is the call in "if _, err := os.Stat(path); err == nil", with which a run resumes.
func (c *checker) testsForFile(cursor inspector.Cursor) bool {
	statement, ok := cursor.Parent().Parent().Node().(*ast.IfStmt)
	if !ok || !code.IsCallTo(c.pass, cursor.Node(), "os.Stat") {
		return false
	}
	test, ok := statement.Cond.(*ast.BinaryExpr)
	return ok && test.Op == token.EQL && evalmodel.IsErrorValue(c.info, test.X)
}

func (c *checker) hasCacheName(expr ast.Expr) bool {
	return evalmodel.NameOf(expr).Has(lexicon.CacheWords) || evalmodel.NameOfType(c.info.TypeOf(expr)).Has(lexicon.CacheWords)
}

// isPersistentContainer reports whether a map or a cache object is loaded from storage.
func (c *checker) isPersistentContainer(container ast.Expr) bool {
	if c.storage.GetTypeAccess(c.info.TypeOf(container)) != 0 {
		return true
	}
	variable := c.model.ResolveContainer(container)
	if variable == nil {
		return false
	}
	isLoaded := c.isDecodedFromFile(variable) || slices.ContainsFunc(c.index.WritesTo(variable), func(write *codeindex.Write) bool {
		if part, ok := write.Value.(*ast.SelectorExpr); ok && c.index.VariableOf(part.X) != nil {
			return c.isDecodedFromFile(c.index.VariableOf(part.X))
		}
		call := c.index.CallOf(write.Value)
		return call != nil && c.storage.GetCallAccess(call) != 0
	})
	selector, isField := ast.Unparen(container).(*ast.SelectorExpr)
	return isLoaded || isField && evalmodel.IsMap(variable.Type()) && c.hasCacheName(selector.X) && c.storage.GetTypeAccess(c.info.TypeOf(selector.X)) != 0
}

// isDecodedFromFile reports whether the address of variable is taken, as for a decoder, in a function that reads a file.
func (c *checker) isDecodedFromFile(variable *types.Var) bool {
	return slices.ContainsFunc(c.index.WritesTo(variable), func(write *codeindex.Write) bool {
		return write.Kind == codeindex.AddressOf && write.Function != nil && c.storage.GetFunctionAccess(write.Function)&evalmodel.ReadsFile != 0
	})
}

// skipsCall reports whether the result of the access at cursor decides a branch that avoids
// judgeCall. A branch on "err != nil" does not count: it handles a failure to load an input.
func (c *checker) skipsCall(cursor inspector.Cursor, judgeCall *codeindex.Call) bool {
	var results []ast.Expr
	for assignment := range cursor.Enclosing((*ast.AssignStmt)(nil)) {
		results = assignment.Node().(*ast.AssignStmt).Lhs
		break
	}
	isResult := func(object types.Object) bool {
		return slices.ContainsFunc(results, func(result ast.Expr) bool { return object == c.index.VariableOf(result) })
	}
	isValue := func(object types.Object) bool { return isResult(object) && !evalmodel.IsError(object.Type()) }
	for branch := range judgeCall.Function.Outermost().Cursor.Preorder((*ast.IfStmt)(nil)) {
		statement, condition := branch.Node().(*ast.IfStmt), branch.ChildAt(edge.IfStmt_Cond, -1)
		isBetween := cursor.Node().Pos() < statement.Body.Pos() && statement.Body.Pos() < judgeCall.Expr.Pos()
		if !isBetween || !condition.Contains(cursor) && !c.index.Mentions(statement.Cond, isResult) {
			continue
		}
		if branch.Contains(judgeCall.Cursor) {
			return true
		}
		// A hit uses what was read. A branch that does not only rejects a missing input.
		if c.testsForError(statement) || !c.index.Mentions(statement.Body, isValue) && !c.testsForFile(cursor) {
			continue
		}
		for exit := range branch.Preorder((*ast.ReturnStmt)(nil), (*ast.BranchStmt)(nil)) {
			if !c.handlesError(exit, branch) {
				return true
			}
		}
	}
	return false
}

func (c *checker) testsForError(statement *ast.IfStmt) bool {
	test, isComparison := statement.Cond.(*ast.BinaryExpr)
	return isComparison && test.Op == token.NEQ && evalmodel.IsErrorValue(c.info, test.X)
}

// handlesError reports whether exit is in the body of an "if err != nil" within branch.
func (c *checker) handlesError(exit, branch inspector.Cursor) bool {
	for inner := range exit.Enclosing((*ast.IfStmt)(nil)) {
		if branch.Contains(inner) && c.testsForError(inner.Node().(*ast.IfStmt)) && inner.ChildAt(edge.IfStmt_Body, -1).Contains(exit) {
			return true
		}
	}
	return false
}

// storesResult reports whether store is given a value that derives from the result of judgeCall.
func (c *checker) storesResult(store access, judgeCall *codeindex.Call) bool {
	isDerived := map[types.Object]bool{}
	usesResult := func(node ast.Node) bool {
		return c.index.Mentions(node, func(object types.Object) bool { return isDerived[object] })
	}
	for _, write := range judgeCall.Function.Writes() {
		isDecoded := write.Kind == codeindex.AddressOf && (usesResult(write.Cursor.Parent().Node()) || judgeCall.Cursor.Contains(write.Cursor))
		if isDecoded || write.Value != nil && write.Target != nil && (c.index.CallOf(write.Value) == judgeCall || usesResult(write.Value)) {
			if root := c.index.RootVariable(write.Target); root != nil && root.Kind() != types.RecvVar && !evalmodel.IsError(root.Type()) {
				isDerived[root] = true
			}
		}
	}
	if store.cursor.ParentEdgeKind() == edge.AssignStmt_Lhs {
		return slices.ContainsFunc(store.cursor.Parent().Node().(*ast.AssignStmt).Rhs, func(value ast.Expr) bool { return usesResult(value) })
	}
	_, isCall := store.cursor.Node().(*ast.CallExpr)
	return isCall && slices.ContainsFunc(store.operands, func(operand ast.Expr) bool { return usesResult(operand) })
}

// sharesKey reports whether two accesses have an operand in common, other than a context or a constant.
func (c *checker) sharesKey(lookup, store access) bool {
	return slices.ContainsFunc(lookup.operands, func(key ast.Expr) bool {
		isKey := c.info.Types[key].Value == nil && !evalmodel.NameOfType(c.info.TypeOf(key)).HasWord("context")
		return isKey && slices.ContainsFunc(store.operands, func(other ast.Expr) bool { return astutil.Equal(key, other) })
	})
}

// comparesModel reports whether a condition between lookup and judgeCall uses a model, as in entry.Model == judge.Model.
func (c *checker) comparesModel(lookup access, judgeCall *codeindex.Call) bool {
	for cursor := range judgeCall.Function.Outermost().Cursor.Preorder((*ast.IfStmt)(nil)) {
		condition := cursor.Node().(*ast.IfStmt).Cond
		isBetween := lookup.cursor.Node().Pos() < condition.End() && condition.End() < judgeCall.Expr.Pos()
		if isBetween && c.index.Mentions(condition, isJudgeIdentity) {
			return true
		}
	}
	return false
}

func isJudgeIdentity(object types.Object) bool {
	return mayIdentifyModel(object.Name()) || evalmodel.IsText(object.Type()) && lexicon.ParseName(object.Name()).Last().IsJudge()
}
