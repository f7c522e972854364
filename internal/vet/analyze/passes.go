package analyze

import (
	"fmt"
	"io/fs"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/internal/rule"
)

const maxTypeErrors = 10

// analyzePackage type-checks the package and runs the passes over it.
func (g *graph) analyzePackage(w *worker, n *node, files packageFiles) *packageResult {
	result := &packageResult{}
	err := CallWithRecover(n.PkgPath, func() error {
		pass, errs := g.typeCheck(w, n, files.code)
		result.errors = errs
		if pass == nil {
			return nil
		}
		// With an incomplete import, any type error may follow from that. An external test
		// does not see what the package's other tests export.
		if len(errs) == 0 && len(pass.TypeErrors) > 0 && !n.hasIncompleteImports() && !(hasEvalTests(n.Package) && strings.HasSuffix(n.PkgPath, "_test")) {
			for _, typeError := range pass.TypeErrors[:min(len(pass.TypeErrors), maxTypeErrors)] {
				result.errors = result.errors.With(typeError)
			}
		} else {
			g.runPasses(w, n, files, pass, result)
		}
		if !n.isImported {
			return nil
		}
		var err error
		result.exportData, err = writeExportData(w.fset, pass.Pkg)
		return err
	})
	if err != nil {
		result.errors = result.errors.With(err)
	}
	return result
}

// A PanicError is a panic in a rule or in the type checker.
type PanicError struct{ message string }

func (e *PanicError) Error() string { return e.message }

// CallWithRecover returns the error of call, or a [*PanicError] that starts with description if it panics.
func CallWithRecover(description string, call func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &PanicError{fmt.Sprintf("%s: internal error, please report it: %v\n%s", description, value, debug.Stack())}
		}
	}()
	return call()
}

// runPasses stores the diagnostics, summaries and facts of the package in result.
// An analyzer that fails stops only those that require it.
func (g *graph) runPasses(w *worker, n *node, files packageFiles, template *analysis.Pass, result *packageResult) {
	if err := g.attachOtherFiles(template, files); err != nil {
		result.errors = result.errors.With(err)
		return
	}
	run := &packageRun{
		template: template, facts: newFactSet(g, n, w, template.Pkg), passes: g.selectPasses(n),
		outputs: map[*analysis.Analyzer]analyzerOutput{},
	}
	var errs Errors
	for _, analyzer := range run.passes.listAnalyzers() {
		errs = errs.With(run.runAnalyzer(analyzer).err)
	}
	var summaryErr, factsErr error
	result.Diagnostics = run.diagnostics
	result.Summaries, summaryErr = run.encodeSummaries()
	result.Facts, factsErr = run.facts.encode()
	errs = errs.With(summaryErr, factsErr)
	result.IsAnalyzed = len(errs) == 0
	result.errors = result.errors.With(errs...)
	if len(result.errors) > 0 || n.hasIncompleteImports() {
		result.UnresolvedNames = findUnresolvedNames(template)
	}
}

// attachOtherFiles gives pass access to the files that are not type-checked.
func (g *graph) attachOtherFiles(pass *analysis.Pass, files packageFiles) error {
	for _, test := range files.tests {
		isBuilt, err := g.matchesBuildConstraints(test)
		if err != nil {
			return err
		}
		if isBuilt {
			pass.OtherFiles = append(pass.OtherFiles, test.name)
		}
	}
	for _, f := range files.ignored {
		pass.IgnoredFiles = append(pass.IgnoredFiles, f.name)
	}
	allFiles := files.listAll()
	pass.ReadFile = func(name string) ([]byte, error) {
		for _, f := range allFiles {
			if f.name == name {
				return f.content, nil
			}
		}
		return nil, &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
	}
	return nil
}

// A packageRun runs analyzers over one package, each after those that it requires.
type packageRun struct {
	template    *analysis.Pass
	facts       *factSet
	passes      Passes
	outputs     map[*analysis.Analyzer]analyzerOutput
	diagnostics []Diagnostic
}

type analyzerOutput struct {
	result any
	err    error
}

func (r *packageRun) runAnalyzer(analyzer *analysis.Analyzer) (output analyzerOutput) {
	if previous, hasRun := r.outputs[analyzer]; hasRun {
		return previous
	}
	defer func() { r.outputs[analyzer] = output }()
	pass := *r.template
	pass.Analyzer, pass.ResultOf = analyzer, map[*analysis.Analyzer]any{}
	for _, required := range analyzer.Requires {
		requiredOutput := r.runAnalyzer(required)
		if requiredOutput.err != nil {
			return analyzerOutput{err: requiredOutput.err}
		}
		pass.ResultOf[required] = requiredOutput.result
	}
	pass.Report = func(diagnostic analysis.Diagnostic) { r.recordDiagnostic(analyzer, diagnostic) }
	r.facts.attachTo(&pass)
	output.err = CallWithRecover(pass.Pkg.Path()+": "+analyzer.Name, func() (err error) {
		output.result, err = analyzer.Run(&pass)
		if err == nil && reflect.TypeOf(output.result) != analyzer.ResultType {
			return fmt.Errorf("%s returned a %T, but its ResultType is %v", analyzer.Name, output.result, analyzer.ResultType)
		}
		return err
	})
	return output
}

func (r *packageRun) recordDiagnostic(analyzer *analysis.Analyzer, diagnostic analysis.Diagnostic) {
	if slices.Contains(r.passes.Reporters, analyzer) {
		fset := r.template.Fset
		r.diagnostics = append(r.diagnostics, Diagnostic{
			Rule: analyzer.Name, Check: diagnostic.Category, Message: diagnostic.Message,
			Position: rule.PositionOf(fset, diagnostic.Pos), Fix: convertFix(fset, diagnostic),
		})
	}
}

func (r *packageRun) encodeSummaries() (map[string][]byte, error) {
	summaries := map[string][]byte{}
	for _, analyzer := range r.passes.Summaries {
		result := r.outputs[analyzer].result
		if result == nil || reflect.ValueOf(result).IsNil() {
			continue
		}
		encoded, err := encodeGob(result)
		if err != nil {
			return nil, fmt.Errorf("storing the %s summary of %s: %w", analyzer.Name, r.template.Pkg.Path(), err)
		}
		summaries[analyzer.Name] = encoded
	}
	return summaries, nil
}
