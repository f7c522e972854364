package evalmodel

import (
	"go/ast"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/source"
	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// maxFunctionsPerJudgeFunction is the ratio up to which a package's job is judging.
// In a larger package the judge is one feature of a product.
const maxFunctionsPerJudgeFunction = 8

// A Purpose says what code computes scores for. Purposes are ordered by the evidence that the code is an eval's.
type Purpose uint8

// The purposes.
const (
	// Control is code such as a guardrail or a reranker, in which a score steers the program.
	Control Purpose = iota
	// Feature is other code of a product, where a judge or a score more often serves the product than measures it.
	Feature
	// UnknownPurpose is code with no evidence either way, such as a command or a module's root package.
	UnknownPurpose
	// Eval is code that is named as an eval's, or that records the verdicts of a judge.
	Eval
)

// PackagePurpose returns the purpose of the package as a whole, which is never [Control].
func (m *Model) PackagePurpose() Purpose { return m.packagePurpose() }

func (m *Model) classifyPackage() Purpose {
	path := m.getRelativePath()
	isMeasured := func(call *codeindex.Call) bool { return call.Function != nil && m.IsMeasurement(call.Function) }
	switch {
	case m.isInEvalPackage() || m.isInEvalModule() || lexicon.IsEvalName(m.pass.Pkg.Name(), path):
		return Eval
	case strings.Contains(path, "/") && m.pass.Pkg.Name() != "main" && !lexicon.IsEvalPath(path):
		return Feature
	case m.pathName.IsGrading() || slices.ContainsFunc(m.pathName, lexicon.IsEvalCompound) || slices.ContainsFunc(m.JudgeCalls(), isMeasured) && m.IsJudgePackage():
		return Eval
	}
	return UnknownPurpose
}

// PurposeOf returns the purpose of a function, which may differ from that of its package.
func (m *Model) PurposeOf(declared *codeindex.Function) Purpose {
	f := m.functions[declared.Outermost()]
	name := lexicon.ParseName(m.pass.Pkg.Path() + " " + f.getFileName())
	switch {
	case !m.IsMeasurement(declared):
		return Control
	case m.PackagePurpose() == Eval || f.isInTest():
		return Eval
	case m.IsProductPackage() && !f.hasScoringPath() && !slices.ContainsFunc(f.listConsumers(), (*function).averagesScores):
		return Feature
	case name.Has(lexicon.MeasurementWords) || name.HasWord("harness") || name.IsGrading() || len(m.JudgeCalls()) > 0:
		return Eval
	}
	return UnknownPurpose
}

// IsEvalCode reports whether the purpose of function is [Eval].
func (m *Model) IsEvalCode(function *codeindex.Function) bool { return m.PurposeOf(function) == Eval }

// IsProductPackage reports whether the purpose of the package is [Feature].
func (m *Model) IsProductPackage() bool { return m.PackagePurpose() == Feature }

// IsEvalDeclaration reports whether a type, a setting or a function of the package belongs to an eval:
// the package is an eval's, or one of names says so.
func (m *Model) IsEvalDeclaration(names ...string) bool {
	return m.PackagePurpose() == Eval || lexicon.NamesEval(names...)
}

// IsProductRecord reports whether neither the package, nor the name or the package of record, belongs to an eval. record may be nil.
func (m *Model) IsProductRecord(record types.Type) bool {
	return m.IsProductPackage() && !m.IsEvalRecord(record)
}

// IsEvalRecord reports whether the name or the package of record belongs to an eval. record may be nil.
func (m *Model) IsEvalRecord(record types.Type) bool {
	named := symbol.Named(record)
	return named != nil && named.Obj().Pkg() != nil && (NameOfType(named).IsEvaluation() || lexicon.IsEvalPath(named.Obj().Pkg().Path()))
}

// IsMeasurement reports whether the purpose of declared is not [Control], so that its scores may be results of an eval.
func (m *Model) IsMeasurement(declared *codeindex.Function) bool {
	f := m.functions[declared.Outermost()]
	if f.hasControlName() {
		return false
	}
	if m.isInEvalPackage() || f.isInEvalFile() {
		return true
	}
	if !f.handlesVerdict() {
		return true
	}
	consumers := f.listConsumers()
	if slices.ContainsFunc(f.calls, f.callsEvalJudge) {
		return true
	}
	if len(consumers) > 0 && !slices.ContainsFunc(consumers, func(consumer *function) bool { return !consumer.hasControlName() }) {
		return false
	}
	if !lexicon.MeasurementWords.MatchesAnyWord(f.getFileName()) && !f.isInJudgePackage() && slices.ContainsFunc(consumers, (*function).branchesOnVerdict) && !slices.ContainsFunc(consumers, (*function).recordsVerdict) {
		return false
	}
	return f.hasScoringPath() || f.isTopLevelJudge() || m.IsJudgePackage() && !lexicon.ProductPackageWords.MatchesAnyWord(m.pass.Pkg.Name()) ||
		slices.ContainsFunc(consumers, (*function).averagesScores)
}

// isInEvalPackage accepts "harness" only as the last word, since an agent's runtime has that name too.
func (m *Model) isInEvalPackage() bool {
	return m.pathName.Has(lexicon.MeasurementWords) || m.pathName.Last().HasWord("harness")
}

// isInEvalModule reports whether the module's name is a compound such as llmeval, and so says as much as "llm-eval".
func (m *Model) isInEvalModule() bool {
	if m.pass.Module == nil {
		return false
	}
	prefix, _, _ := module.SplitPathVersion(m.pass.Module.Path)
	return slices.ContainsFunc(lexicon.Split(filepath.Base(prefix)), lexicon.IsEvalCompound)
}

// hasControlName supports the structure where the verdict's consumer is in an importing package.
func (f *function) hasControlName() bool {
	names := strings.Join([]string{f.getRelativePath(), f.getFileName(), codec.Name(f.ReceiverType()), f.Name}, " ")
	// An eval's module may also contain its subject, in a directory that is not named for scoring.
	isBesideScores := f.getRelativePath() == "" || lexicon.IsEvalPath(f.getRelativePath()) || f.pathName.Last().HasWord("harness") ||
		lexicon.ScoringPathWords.MatchesAnyWord(f.getRelativePath()+" "+f.getFileName()) || lexicon.ParseName(names).IsGrading()
	return !(f.isInEvalPackage() && isBesideScores) && !f.isInTest() && (lexicon.ControlWords.MatchesAnyWord(names) || lexicon.ControlPackageWords.MatchesAnyWord(f.pass.Pkg.Name()))
}

// hasScoringPath reports whether the directory or the file of f is named for scoring.
// A file named for a judge is not enough, since any package may have one.
func (f *function) hasScoringPath() bool {
	path := lexicon.ParseName(f.getRelativePath())
	return path.IsJudge() || slices.ContainsFunc(f.pathName, lexicon.IsEvalCompound) || lexicon.ScoringPathWords.MatchesAnyWord(f.getRelativePath()+" "+f.getFileName())
}

// callsEvalJudge reports whether call goes to a judge that an eval's package declares.
func (m *Model) callsEvalJudge(call *codeindex.Call) bool {
	return m.IsJudgeCall(call) && lexicon.GradingPackageWords.MatchesAnyWord(call.CalleePackage())
}

// isTopLevelJudge reports whether f is in a judge's file of the module's root package, where it is not one product feature among many.
func (f *function) isTopLevelJudge() bool {
	return f.getRelativePath() == "" && lexicon.ParseName(f.getFileName()).IsJudge()
}

// isInTest reports whether f is in a test file, which is indexed only if it runs an eval.
func (f *function) isInTest() bool { return source.IsTest(f.getFileName()) }

// isInEvalFile also accepts a file whose name starts with a word such as eval or bench.
func (f *function) isInEvalFile() bool {
	word := lexicon.FirstWord(f.getFileName())
	return f.isInTest() || lexicon.MeasurementWords.Contains(word) || lexicon.IsEvalCompound(word) && !strings.HasPrefix(word, "evaluat")
}

func (f *function) getFileName() string {
	return filepath.Base(f.pass.Fset.File(f.Body.Pos()).Name())
}

// getRelativePath returns the import path without that of the module, which describes the whole product.
func (m *Model) getRelativePath() string {
	if m.pass.Module == nil {
		return m.pass.Pkg.Path()
	}
	return strings.TrimPrefix(m.pass.Pkg.Path(), m.pass.Module.Path)
}

func (f *function) handlesVerdict() bool { return f.hasOrigin || f.hasReply }

// IsJudgePackage reports whether judging is a large part of the package.
func (m *Model) IsJudgePackage() bool { return m.isJudgePackage() }

func (m *Model) hasHighJudgeShare() bool {
	judgeFunctionCount := 1 // a small package qualifies with any count
	for _, f := range m.functions {
		if f.handlesVerdict() || lexicon.ParseName(f.Name).IsGrading() {
			judgeFunctionCount++
		}
	}
	return len(m.functions) <= judgeFunctionCount*maxFunctionsPerJudgeFunction
}

// listConsumers returns the functions of the package at which the verdict of f stops
// being returned: f itself or its transitive callers.
func (f *function) listConsumers() (consumers []*function) {
	visited := map[*function]bool{f: true, nil: true}
	for queue := []*function{f}; len(queue) > 0; queue = queue[1:] {
		current := queue[0]
		var calls []*codeindex.Call
		if current.Object != nil && (current.isJudge || current.returnsVerdict() || !current.callsJudge()) {
			calls = f.index.CallsTo(current.Object)
		}
		if len(calls) == 0 || current.averagesScores() {
			consumers = append(consumers, current)
		}
		for _, call := range calls {
			caller := f.functions[call.Function.Outermost()]
			if visited[caller] {
				continue
			}
			visited[caller] = true
			if caller.handlesVerdict() || caller.returnsVerdict() {
				queue = append(queue, caller)
			} else {
				consumers = append(consumers, caller)
			}
		}
	}
	return consumers
}

func (f *function) callsJudge() bool { return slices.ContainsFunc(f.calls, f.IsJudgeCall) }

// recordsVerdict reports whether f returns a verdict, or sets or counts a score.
func (f *function) recordsVerdict() bool {
	return f.returnsVerdict() || f.setsScore(f.Cursor) || HasScores(ValueType(f.Signature))
}

// branchesOnVerdict reports whether a verdict selects what f returns, where that is
// text or a record and so not an exit code or the outcome of a check.
func (f *function) branchesOnVerdict() bool {
	if value := ValueType(f.Signature); value == nil || IsScalar(value) {
		return false
	}
	for cursor := range f.Cursor.Preorder((*ast.IfStmt)(nil)) {
		test := cursor.Node().(*ast.IfStmt)
		testsVerdict := f.index.Mentions(test.Cond, f.isVerdictVariable) || slices.ContainsFunc(f.index.CallsIn(cursor.Child(test.Cond)), f.yieldsVerdict)
		if testsVerdict && slices.ContainsFunc(test.Body.List, f.returnsResult) {
			return true
		}
	}
	return false
}

// returnsResult reports whether statement is a return with no error.
func (m *Model) returnsResult(statement ast.Stmt) bool {
	exit, ok := statement.(*ast.ReturnStmt)
	return ok && (len(exit.Results) == 0 || !IsErrorValue(m.info, exit.Results[len(exit.Results)-1]))
}

// isVerdictVariable reports whether object is a variable that holds a judge's verdict or a value parsed from its reply.
func (m *Model) isVerdictVariable(object types.Object) bool {
	variable, ok := object.(*types.Var)
	if !ok || !IsScalar(variable.Type()) && !IsVerdictType(variable.Type()) {
		return false
	}
	return m.replies.parsed[variable] || slices.ContainsFunc(m.index.WritesTo(variable), func(write *codeindex.Write) bool {
		return write.ValueIndex == 0 && m.yieldsVerdict(m.index.CallOf(write.Value))
	})
}

// yieldsVerdict reports whether call goes to a judge, or to a function that returns a judge's verdict with no error. call may be nil.
func (m *Model) yieldsVerdict(call *codeindex.Call) bool {
	if call == nil {
		return false
	}
	callee := m.findCallee(call)
	return m.IsJudgeCall(call) || callee != nil && callee.hasOrigin && callee.returnsVerdict()
}

func (f *function) averagesScores() bool {
	return slices.ContainsFunc(f.aggregates(), func(aggregate Aggregate) bool {
		return !aggregate.IsBareCount && aggregate.Update.Function.Outermost() == f.Function
	})
}
