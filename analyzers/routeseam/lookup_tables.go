package routeseam

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers/internal/annotation"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/internal/goast"
)

// A lookupTable is a map or array literal whose keys are routes.
type lookupTable struct {
	literal  *ast.CompositeLit
	routeSet *annotation.RouteSet
	// variable is the variable or field that is assigned the literal, or nil.
	variable types.Object
	function *function
}

// A tableUsage is a bit set of the ways in which a table is indexed by a route.
type tableUsage uint8

const (
	written       tableUsage = 1 << iota
	checkedRead              // with the comma-ok form
	uncheckedRead            // a missing key gives the zero value
)

// recordTableAccess returns the route set if entry reads a table with a variable route as its key.
func (c *checker) recordTableAccess(entry *ast.IndexExpr, parent ast.Node) *annotation.RouteSet {
	if !c.info.Types[entry.Index].IsValue() {
		return nil
	}
	routeSet := c.findRouteSet(entry.Index)
	if mapType, ok := getUnderlying(c.info.TypeOf(entry.X)).(*types.Map); ok {
		routeSet = cmp.Or(routeSet, c.annotations.Type(mapType.Key()).RouteSet)
	}
	if routeSet == nil {
		return nil
	}
	usage := classifyAccess(entry, parent)
	c.tableUsage[c.resolveObject(entry.X)] |= usage
	if usage == written || c.isMember(entry.Index) {
		return nil
	}
	return routeSet
}

func classifyAccess(entry ast.Expr, parent ast.Node) tableUsage {
	switch parent := parent.(type) {
	case *ast.IncDecStmt:
		return written
	case *ast.AssignStmt:
		if slices.Contains(parent.Lhs, entry) {
			return written
		}
		if len(parent.Lhs) > len(parent.Rhs) && goast.LastName(parent.Lhs[1]) != "_" {
			return checkedRead
		}
	}
	return uncheckedRead
}

func (c *checker) recordTable(f *function, literal *ast.CompositeLit, parent ast.Node) {
	literalType := c.info.TypeOf(literal)
	if len(literal.Elts) == 0 || codeindex.StructOf(literalType) != nil {
		return
	}
	first, isKeyed := literal.Elts[0].(*ast.KeyValueExpr)
	if !isKeyed {
		return
	}
	table := lookupTable{literal: literal, routeSet: c.findRouteSet(first.Key), function: f}
	if mapType, ok := getUnderlying(literalType).(*types.Map); ok {
		table.routeSet = c.annotations.Type(mapType.Key()).RouteSet
	}
	if table.routeSet == nil {
		return
	}
	switch parent := parent.(type) {
	case *ast.AssignStmt, *ast.ValueSpec:
		targets, values := goast.SplitAssignment(parent)
		if i := slices.Index(values, ast.Expr(literal)); 0 <= i && i < len(targets) {
			table.variable = c.resolveObject(targets[i])
		}
	case *ast.KeyValueExpr:
		table.variable = c.resolveObject(parent.Key)
	}
	c.tables = append(c.tables, table)
}

// checkLookupTables reports the tables that omit a route and have no default. It adds
// those in functions to the functions' problems, and returns diagnostics for the others.
func (c *checker) checkLookupTables() (diagnostics []analysis.Diagnostic) {
	for _, table := range c.tables {
		usage := c.tableUsage[table.variable]
		// An unnamed table that is not read here is passed to code that may have a default.
		hasDefault := usage&uncheckedRead == 0 && (table.variable == nil || usage&checkedRead != 0)
		isFilledLater := table.variable != nil && usage&written != 0
		keys, areKeysKnown := c.listConstantKeys(table.literal)
		if hasDefault || isFilledLater || !areKeysKnown {
			continue
		}
		if table.function.declaration != nil {
			c.checkExhaustive(table.function, table.routeSet, keys, "table", table.literal)
		} else if missing := c.formatMissingMembers(table.routeSet, keys); missing != "" {
			diagnostics = append(diagnostics, analysis.Diagnostic{
				Pos:     table.literal.Pos(),
				Message: fmt.Sprintf("%s omits %s of %s, and has no default", table.function.name, missing, table.routeSet.Name),
			})
		}
	}
	return diagnostics
}

// listConstantKeys returns the keys of literal, or false if any is known only at run time.
func (c *checker) listConstantKeys(literal *ast.CompositeLit) (keys []ast.Expr, ok bool) {
	for _, element := range literal.Elts {
		pair, isKeyed := element.(*ast.KeyValueExpr)
		if !isKeyed || !c.isMember(pair.Key) {
			return nil, false
		}
		keys = append(keys, pair.Key)
	}
	return keys, true
}
