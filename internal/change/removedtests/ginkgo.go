package removedtests

import (
	"go/ast"
	"go/constant"
	"regexp"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/internal/change/snapshot"
	"github.com/evalvet/evalvet/internal/goast"
)

// ginkgoNode matches the functions that declare a container or a spec. P and X make one pending.
var ginkgoNode = regexp.MustCompile(`^([FPX]?)(?:(Describe|Context|When|DescribeTable|DescribeTableSubtree)|(It|Specify)|(Entry))$`)

var ginkgoSetUp = regexp.MustCompile(`^(Just)?Before(Each|All)$`)

func importsGinkgo(file *snapshot.File) bool {
	return slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool { return strings.Contains(spec.Path.Value, "/onsi/ginkgo") })
}

// interpretSpecs returns the outermost containers and specs that a declaration registers during package initialization.
func (in *interpreter) interpretSpecs(decl ast.Decl) []*test {
	if !in.pkg.usesGinkgo {
		return nil
	}
	in.current = &test{}
	switch decl := decl.(type) {
	case *ast.GenDecl:
		forEachName(decl, func(name string, initial, _ ast.Expr) {
			if name == "_" {
				in.eval(initial, in.pkg.scope)
			}
		})
	case *ast.FuncDecl:
		if decl.Name.Name == "init" && decl.Recv == nil && decl.Body != nil {
			in.callFunction(newFunction(decl, in.pkg.scope), value{}, nil, nil)
		}
	}
	for _, t := range in.current.children {
		t.parent = nil
	}
	return in.current.children
}

// evalGinkgoCall interprets a call to Ginkgo, and reports whether it is one.
func (in *interpreter) evalGinkgoCall(call *ast.CallExpr, s *scope) bool {
	if !in.pkg.usesGinkgo || len(call.Args) == 0 || !isImported(call.Fun, s) {
		return false
	}
	name := goast.BaseName(call.Fun)
	switch node := ginkgoNode.FindStringSubmatch(name); {
	case node != nil:
		pending, kind := node[1] == "P" || node[1] == "X", kindRow
		if node[2] != "" {
			kind = kindContainer
		} else if node[3] != "" {
			kind = kindSpec
		}
		in.addSpec(call, s, kind, pending)
	case name == "Skip":
		in.hasSkipped = in.hasSkipped || in.isCertain()
	case ginkgoSetUp.MatchString(name): // it runs before each spec, so its skip is the container's
		for _, arg := range call.Args {
			if fn := in.eval(arg, s).function; fn != nil {
				in.callFunction(fn, fn.receiverValue, nil, nil)
			}
		}
	default:
		return false
	}
	return true
}

// isImported reports whether a function is named alone or after a package, and not declared in the test files.
func isImported(fun ast.Expr, s *scope) bool {
	if selector, ok := fun.(*ast.SelectorExpr); ok {
		fun = selector.X
	}
	name, ok := fun.(*ast.Ident)
	return ok && s.find(name.Name) == nil
}

// addSpec records a container, a spec or a table entry. If its text is unknown, its children are added to
// its parent.
func (in *interpreter) addSpec(call *ast.CallExpr, s *scope, kind kind, pending bool) {
	text := in.eval(call.Args[0], s)
	t := &test{kind: kind, pos: call.Pos(), body: body{code: &ast.CompositeLit{Elts: call.Args[1:]}, isRow: kind == kindRow}}
	if text.constant != nil && text.constant.Kind() == constant.String {
		t.name = constant.StringVal(text.constant)
	}
	t.applyOrigin(text)

	inner, hasBody := in.newChild(t), kind == kindRow
	for _, arg := range call.Args[1:] {
		switch v := inner.eval(arg, s); {
		case v.symbol == "Pending" || strings.HasSuffix(v.symbol, ".Pending"):
			pending = pending || kind != kindRow || v.symbol == "Pending" // else it may be the entry's data
		case v.function != nil && kind != kindRow:
			inner.runTest(t, v)
			hasBody = true
		default:
			inner.evalRows(v) // a list of entries
			hasBody = hasBody || v.constant == nil
		}
	}
	in.steps = inner.steps
	in.countCheck()
	if pending || !hasBody {
		t.disabledReason = reasonPending
	}
	if t.name != "" {
		in.addChild(t)
		return
	}
	for _, child := range t.children {
		in.addChild(child)
	}
}
