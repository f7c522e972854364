package routeseam

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// A client is an expression that constructs or calls a provider's client.
type client struct {
	expr ast.Expr
	name string
	// constructor is the called function, or the type of the literal.
	constructor types.Object
	provider    string
	// variable is assigned the client. It is nil if the client is returned.
	variable types.Object
}

// findClient returns the last client that statements assign or return.
func (c *checker) findClient(statements []ast.Stmt) (last client, isFound bool) {
	for _, statement := range statements {
		target, value := splitFirstAssignment(statement)
		if value == nil {
			continue
		}
		next, isClient := c.parseClient(value)
		if wrapsLast := isFound && c.usesObject(value, last.variable); wrapsLast && (!isClient || next.provider == "") {
			next, isClient = last, true
		}
		if isClient {
			next.variable = c.resolveObject(target)
			last, isFound = next, true
		}
	}
	return last, isFound
}

// splitFirstAssignment returns the first target and value of an assignment or a
// declaration. For a return statement target is nil, and for any other both are.
func splitFirstAssignment(statement ast.Stmt) (target, value ast.Expr) {
	var node ast.Node = statement
	switch statement := statement.(type) {
	case *ast.ReturnStmt:
		if len(statement.Results) > 0 {
			return nil, statement.Results[0]
		}
	case *ast.DeclStmt:
		if group, ok := statement.Decl.(*ast.GenDecl); ok && group.Tok == token.VAR && len(group.Specs) > 0 {
			node = group.Specs[0]
		}
	case *ast.RangeStmt:
		return nil, nil
	}
	if targets, values := goast.SplitAssignment(node); len(values) > 0 {
		return targets[0], values[0]
	}
	return nil, nil
}

func (c *checker) parseClient(expr ast.Expr) (client, bool) {
	parsed := client{expr: expr}
	if address, ok := expr.(*ast.UnaryExpr); ok && address.Op == token.AND {
		expr = address.X
	}
	typ := c.info.TypeOf(expr)
	if tuple, ok := typ.(*types.Tuple); ok && tuple.Len() > 0 {
		typ = tuple.At(0).Type()
	}
	named := symbol.Named(typ)
	switch expr := expr.(type) {
	case *ast.CallExpr:
		callee, isFunction := typeutil.Callee(c.info, expr).(*types.Func)
		if !isFunction || !isClientType(named) && !lexicon.ProviderCallVerbs.MatchesAnyWord(callee.Name()) {
			return client{}, false
		}
		parsed.constructor, parsed.name = callee, types.ExprString(expr.Fun)
	case *ast.CompositeLit:
		if !isClientType(named) {
			return client{}, false
		}
		parsed.constructor, parsed.name = named.Obj(), named.Obj().Name()
	default:
		return client{}, false
	}
	pkg := parsed.constructor.Pkg()
	if pkg == nil {
		return client{}, false
	}
	parsed.provider = lexicon.FindProvider(parsed.constructor.Name())
	if parsed.provider == "" && pkg != c.pass.Pkg {
		parsed.provider = lexicon.FindProvider(pkg.Name())
	}
	if parsed.provider == "" && lexicon.MockProviderWords.MatchesAnyWord(parsed.name) {
		parsed.provider = "mock"
	}
	return parsed, true
}

// isClientType distinguishes a client from plain data, such as a provider's prices or a request field. named may be nil.
func isClientType(named *types.Named) bool {
	if named == nil || named.Obj().Pkg() == nil {
		return false
	}
	_, isStruct := named.Underlying().(*types.Struct)
	return types.IsInterface(named) || isStruct && (lexicon.IsRouteName(named.Obj().Name()) || slices.ContainsFunc(slices.Collect(named.Methods()), maySendRequest))
}

// maySendRequest excludes getters and codec methods, which the parts of a request have too.
func maySendRequest(method *types.Func) bool {
	return evalmodel.TakesContext(method.Signature()) || lexicon.ClientMethodVerbs.MatchesFirstWord(method.Name())
}

func (c *checker) usesObject(root ast.Node, object types.Object) bool {
	for node := range ast.Preorder(root) {
		if name, ok := node.(*ast.Ident); ok && object != nil && c.info.Uses[name] == object {
			return true
		}
	}
	return false
}
