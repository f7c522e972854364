package instrument

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
)

var testName = regexp.MustCompile(`^(Test|Example|Fuzz)($|\P{Ll})`)

// TestFile makes each test in the source log when it runs, so that one run of a
// whole binary gives per-test coverage. Loops count their iterations, because
// one that traverses a mutated list may not terminate. The source may come from [Build].
// It returns nil if there is nothing to change.
func TestFile(source []byte, paths RuntimePaths) []byte {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "", source, parser.SkipObjectResolution)
	if err != nil {
		return nil // the compiler reports the error
	}
	var text insertions
	for node := range ast.Preorder(file) {
		if loop, ok := node.(*ast.ForStmt); ok {
			insertStepCounter(loop, &text)
		}
	}
	for _, decl := range file.Decls {
		test, ok := decl.(*ast.FuncDecl)
		if !ok || test.Recv != nil || test.Body == nil || test.Type.Results != nil || !testName.MatchString(test.Name.Name) || test.Name.Name == "TestMain" {
			continue
		}
		formatCall := func(function string) string { return fmt.Sprintf("%s.%s(%q)", runtimeName, function, test.Name.Name) }
		text.insertAt(test.Body.Lbrace+1, "if "+formatCall("Start")+" { return }; defer "+formatCall("Leave")+";")
		for node := range ast.Preorder(test.Body) {
			block, ok := node.(*ast.BlockStmt)
			if !ok {
				continue
			}
			for _, statement := range block.List {
				switch {
				case !callsParallel(statement):
				case block == test.Body:
					text.insertAt(statement.Pos(), formatCall("Leave")+";")
					text.insertAt(statement.End(), ";"+formatCall("Resume"))
				default:
					text.insertAt(statement.End(), "; defer "+runtimeName+".Leave("+formatCall("Enter")+")")
				}
			}
		}
	}
	if len(text) == 0 {
		return nil
	}
	if len(file.Imports) == 0 || file.Imports[0].Name.String() != runtimeName {
		text.insertAt(file.Name.End(), paths.formatImport())
	}
	return text.apply(fset.File(file.FileStart), source)
}

func callsParallel(statement ast.Stmt) bool {
	if expr, ok := statement.(*ast.ExprStmt); ok {
		if call, ok := expr.X.(*ast.CallExpr); ok && len(call.Args) == 0 {
			method, ok := call.Fun.(*ast.SelectorExpr)
			return ok && method.Sel.Name == "Parallel"
		}
	}
	return false
}
