package routeseam

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
	"honnef.co/go/tools/analysis/code"

	"github.com/evalvet/evalvet/analyzers/internal/annotation"
	"github.com/evalvet/evalvet/analyzers/internal/symbol"
)

// checkRouteDispatch finds where f dispatches on a declared route set.
func (c *checker) checkRouteDispatch(f *function) {
	if !c.annotations.HasDirectives() {
		return
	}
	for cursor := range f.body.Preorder() {
		routeSet := c.checkNode(f, cursor)
		// A variable's initializer runs once, so no test can call it with a route.
		if routeSet != nil && f.routeSet == nil && c.index.EnclosingFunction(cursor) != nil {
			f.routeSet = routeSet
		}
	}
}

// checkNode returns the route set on which the node at cursor dispatches, or nil.
func (c *checker) checkNode(f *function, cursor inspector.Cursor) *annotation.RouteSet {
	switch node := cursor.Node().(type) {
	case *ast.TypeSwitchStmt:
		return c.checkTypeSwitch(f, node)
	case *ast.SwitchStmt:
		routeSet := c.findRouteSet(node.Tag)
		if cases, hasDefault := listCases(node.Body); routeSet != nil && !hasDefault {
			c.checkExhaustive(f, routeSet, cases, "switch", node)
		}
		return routeSet
	case *ast.TypeAssertExpr:
		if node.Type != nil && c.annotations.Type(c.info.TypeOf(node.Type)).RouteSet == nil {
			return cmp.Or(c.findRouteSet(node.X), c.annotations.FindRouteSetWithMember(c.info.TypeOf(node.Type)))
		}
	case *ast.BinaryExpr:
		if node.Op.Precedence() == token.EQL.Precedence() {
			return cmp.Or(c.findComparedRouteSet(node.X, node.Y), c.findComparedRouteSet(node.Y, node.X))
		}
	case *ast.CallExpr:
		if len(node.Args) == 2 && code.IsCallToAny(c.pass, node, "slices.Contains", "slices.Index") && !c.isMember(node.Args[1]) {
			return c.findRouteSet(node.Args[1])
		}
	case *ast.IndexExpr:
		return c.recordTableAccess(node, cursor.Parent().Node())
	case *ast.CompositeLit:
		c.recordTable(f, node, cursor.Parent().Node())
	}
	return nil
}

// findRouteSet returns the route set of expr's type, looking through conversions to string or any. expr may be nil.
func (c *checker) findRouteSet(expr ast.Expr) *annotation.RouteSet {
	if expr == nil {
		return nil
	}
	typ := c.info.TypeOf(expr)
	switch unaliased := types.Unalias(typ).(type) {
	case *types.Pointer:
		return nil
	case *types.TypeParam:
		typ = unaliased.Constraint()
	}
	if routeSet := c.annotations.Type(typ).RouteSet; routeSet != nil {
		return routeSet
	}
	if interfaceType, ok := getUnderlying(typ).(*types.Interface); ok {
		for embedded := range interfaceType.EmbeddedTypes() {
			if routeSet := c.annotations.Type(embedded).RouteSet; routeSet != nil {
				return routeSet
			}
		}
	}
	if conversion, ok := ast.Unparen(expr).(*ast.CallExpr); ok && c.info.Types[conversion.Fun].IsType() && len(conversion.Args) == 1 {
		return c.findRouteSet(conversion.Args[0])
	}
	return nil
}

func (c *checker) checkTypeSwitch(f *function, statement *ast.TypeSwitchStmt) *annotation.RouteSet {
	var routeSet *annotation.RouteSet
	for node := range ast.Preorder(statement.Assign) {
		if assertion, ok := node.(*ast.TypeAssertExpr); ok && assertion.Type == nil {
			routeSet = c.findRouteSet(assertion.X)
		}
	}
	cases, hasDefault := listCases(statement.Body)
	if routeSet != nil && !hasDefault {
		c.checkExhaustive(f, routeSet, cases, "type switch", statement)
	}
	for _, caseType := range cases {
		routeSet = cmp.Or(routeSet, c.annotations.FindRouteSetWithMember(c.info.TypeOf(caseType)))
	}
	return routeSet
}

// findComparedRouteSet returns the route set of route if operand is one of its members, and otherwise nil.
func (c *checker) findComparedRouteSet(route, operand ast.Expr) *annotation.RouteSet {
	routeSet := c.findRouteSet(route)
	if routeSet == nil || c.info.Types[route].Value != nil {
		return nil
	}
	if c.isMember(operand) && slices.ContainsFunc(routeSet.Members, func(member annotation.Member) bool { return c.matchesMember(operand, member) }) {
		return routeSet
	}
	// A package-level variable also denotes one route, as in r == route.Default.
	if variable, ok := c.resolveObject(operand).(*types.Var); ok && symbol.IsGlobal(variable) && c.findRouteSet(operand) == routeSet {
		return routeSet
	}
	return nil
}

// isMember reports whether expr denotes one route that is known at compile time.
func (c *checker) isMember(expr ast.Expr) bool {
	return c.info.Types[expr].Value != nil || c.annotations.FindRouteSetWithMember(c.info.TypeOf(expr)) != nil
}

// matchesMember reports whether a case or a key, which is a value or a type, matches member.
func (c *checker) matchesMember(expr ast.Expr, member annotation.Member) bool {
	operand := c.info.Types[expr]
	if member.Value != "" {
		return operand.Value != nil && operand.Value.ExactString() == member.Value
	}
	if interfaceType, ok := getUnderlying(operand.Type).(*types.Interface); ok && operand.IsType() {
		memberType := c.lookupMemberType(member)
		return memberType == nil || types.Implements(types.NewPointer(memberType), interfaceType)
	}
	named := symbol.Named(operand.Type)
	return named != nil && named.Obj().Name() == member.Name
}

// lookupMemberType returns nil if the driver has not loaded the member's declaration.
func (c *checker) lookupMemberType(member annotation.Member) types.Type {
	visited := map[*types.Package]bool{}
	for queue := []*types.Package{c.pass.Pkg}; len(queue) > 0; queue = queue[1:] {
		pkg := queue[0]
		if visited[pkg] {
			continue
		}
		visited[pkg] = true
		queue = append(queue, pkg.Imports()...)
		if typeName, ok := pkg.Scope().Lookup(member.Name).(*types.TypeName); ok && c.annotations.FindRouteSetWithMember(typeName.Type()) != nil {
			return typeName.Type()
		}
	}
	return nil
}

// formatMissingMembers lists the members of routeSet that none of cases matches. It returns "" if there are none.
func (c *checker) formatMissingMembers(routeSet *annotation.RouteSet, cases []ast.Expr) string {
	missing := slices.DeleteFunc(slices.Clone(routeSet.Members), func(member annotation.Member) bool {
		return slices.ContainsFunc(cases, func(expr ast.Expr) bool { return c.matchesMember(expr, member) })
	})
	return strings.Join(listMemberNames(missing), ", ")
}

func listMemberNames(members []annotation.Member) (names []string) {
	for _, member := range members {
		names = append(names, member.Name)
	}
	return names
}

func (c *checker) checkExhaustive(f *function, routeSet *annotation.RouteSet, cases []ast.Expr, construct string, node ast.Node) {
	if missing := c.formatMissingMembers(routeSet, cases); missing != "" {
		f.problems = append(f.problems,
			fmt.Sprintf("omits %s from its %s on %s (%s), which has no default", missing, construct, routeSet.Name, c.formatPosition(node)))
	}
}
