package removedtests

import (
	"go/ast"
	"go/constant"
	"go/types"
	"strings"

	"github.com/evalvet/evalvet/internal/change/snapshot"
	"github.com/evalvet/evalvet/internal/goast"
)

// A mainState is what the interpreter has seen of a TestMain function.
type mainState struct {
	// usesM is set once reachable code uses the *testing.M.
	usesM bool
	// hasRun is set after m.Run, and dropsResult if the result of every call so far is unused.
	hasRun, dropsResult bool
	// mayFail is set once a failure of m.Run may have terminated the process with an error.
	mayFail bool
	// discardsExitCode is set if the process exits with 0 whatever m.Run returns.
	discardsExitCode bool
	// defersExit is set if a deferred call is os.Exit(0).
	defersExit bool
	// unusedCall is the call whose result the current statement drops.
	unusedCall ast.Expr
	// deferDepth is positive in a deferred call.
	deferDepth int
}

// findMainDisabledReason says why a directory's TestMain keeps its tests from failing, or returns "".
func findMainDisabledReason(files []*snapshot.File, packages map[string]*testPackage) string {
	for _, file := range files {
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && isTestMain(fn) && !file.IsNeverBuilt() {
				return interpretMain(fn, packages[file.Name.Name])
			}
		}
	}
	return ""
}

func isTestMain(fn *ast.FuncDecl) bool {
	return fn.Name.Name == "TestMain" && fn.Body != nil && fn.Recv == nil && classifyFunction(fn) == ""
}

func interpretMain(fn *ast.FuncDecl, pkg *testPackage) (disabledReason string) {
	in := newInterpreter(pkg)
	in.current = &test{}
	in.callFunction(newFunction(fn, pkg.scope), value{}, []value{{isTestingM: true}}, nil)
	switch main := in.main; {
	case !main.usesM:
		return reasonNoRunInTestMain
	case main.discardsExitCode, main.hasRun && main.defersExit && !main.mayFail:
		return reasonExitCodeDiscarded
	}
	return ""
}

// trackExitCode follows the calls that decide the exit code of a TestMain.
func (in *interpreter) trackExitCode(call *ast.CallExpr, receiver value, args []value) {
	main, name := &in.main, goast.BaseName(call.Fun)
	switch {
	case in.unreachable:
	case receiver.isTestingM && name == "Run":
		main.dropsResult = call == main.unusedCall && (main.dropsResult || !main.hasRun)
		main.hasRun = true
	case name == "Exit" && len(args) == 1 && types.ExprString(call.Fun) == "os.Exit":
		isZero := args[0].constant != nil && args[0].constant.Kind() == constant.Int && constant.Sign(args[0].constant) == 0
		switch {
		case main.deferDepth > 0:
			// A variable may be assigned before the deferred call runs.
			main.defersExit = main.defersExit || isZero && !args[0].mutable
		case !main.hasRun:
		case !in.uncertain && (main.dropsResult || isZero && !main.mayFail):
			main.discardsExitCode = true
		case !isZero && !main.dropsResult:
			main.mayFail = true
		}
	case name == "panic" || strings.HasPrefix(name, "Fatal") || strings.HasPrefix(name, "Panic"):
		main.mayFail = main.mayFail || main.hasRun && !main.dropsResult
	}
}
