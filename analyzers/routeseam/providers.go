package routeseam

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/constant"
	"go/types"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/evalvet/evalvet/analyzers/internal/intent"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// checkProviderDispatch finds where f dispatches on the name of a provider.
func (c *checker) checkProviderDispatch(f *function) {
	for cursor := range f.body.Preorder((*ast.BlockStmt)(nil), (*ast.CaseClause)(nil), (*ast.CallExpr)(nil)) {
		var statements []ast.Stmt
		switch node := cursor.Node().(type) {
		case *ast.BlockStmt:
			statements = node.List
		case *ast.CaseClause:
			statements = node.Body
		case *ast.CallExpr:
			c.checkTypeNameMatch(f, cursor)
		}
		for _, dispatch := range c.findStringSwitches(statements) {
			c.checkProviderFallback(f, dispatch)
		}
	}
}

func namesProvider(name string) bool { return lexicon.FindProvider(name) != "" }

// checkProviderFallback reports a switch that builds a client for each known
// provider, and silently builds one provider's client for any other name.
func (c *checker) checkProviderFallback(f *function, dispatch *stringSwitch) {
	var clients []client
	for _, b := range dispatch.branches {
		if !slices.ContainsFunc(b.values, namesProvider) {
			continue
		}
		if built, ok := c.findClient(b.body); ok {
			built.provider = cmp.Or(built.provider, lexicon.FindProvider(strings.Join(b.values, " ")))
			clients = append(clients, built)
		}
	}
	if clients == nil {
		return
	}
	f.dispatchesOnProvider = true

	variable := clients[0].variable
	fallbackBody := c.findFallbackBody(dispatch, variable)
	fallback, ok := c.findClient(fallbackBody)
	if !ok || fallback.variable != variable {
		return
	}
	if c.handlesUnknownName(fallbackBody, dispatch.tag) || c.isTagValidated(f, dispatch) || c.isIntendedFallback(f, dispatch, fallback) {
		return
	}
	// With one provider there is no wrong provider, and a case that falls through to the default shows a choice.
	if len(clients) == 1 && clients[0].constructor == fallback.constructor || slices.ContainsFunc(clients, func(other client) bool { return other.expr == fallback.expr }) {
		return
	}
	// A constructor identifies a provider only if the providers have different ones.
	if len(clients) > 1 && clients[0].constructor != clients[1].constructor {
		if i := slices.IndexFunc(clients, func(other client) bool { return other.constructor == fallback.constructor }); i >= 0 {
			fallback.provider = cmp.Or(fallback.provider, clients[i].provider)
		}
	}
	// Most providers serve OpenAI's API, so its client with a configured endpoint is right for any name.
	if fallback.provider == "openai" && c.readsEndpoint(fallbackBody, fallback) {
		return
	}
	if fallback.provider != "" && !c.isLastConstant(dispatch, fallback) {
		f.problems = append(f.problems, fmt.Sprintf("silently calls %s (%s) for any %s that it does not know: return an error for an unknown provider",
			fallback.name, c.formatPosition(fallback.expr), types.ExprString(dispatch.tag)))
	}
}

// readsEndpoint reports whether statements, or the constructor of fallback if it is in this package, use a variable for a base URL.
func (c *checker) readsEndpoint(statements []ast.Stmt, fallback client) bool {
	if constructor, ok := fallback.constructor.(*types.Func); ok && c.index.FunctionOf(constructor) != nil {
		statements = slices.Concat(statements, c.index.FunctionOf(constructor).Body.List)
	}
	return c.index.Mentions(&ast.BlockStmt{List: statements}, func(object types.Object) bool {
		variable, ok := object.(*types.Var)
		return ok && (variable.IsField() || variable.Kind() == types.ParamVar) && endpointPattern().MatchString(variable.Name())
	})
}

var endpointPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)(url|endpoint|api_?base)$`) })

// isLastConstant reports whether the tag is an enum that no decoder fills, and
// its only constant that has no branch is the provider of fallback.
func (c *checker) isLastConstant(dispatch *stringSwitch, fallback client) bool {
	enum, isNamed := types.Unalias(c.info.TypeOf(dispatch.tag)).(*types.Named)
	if field := c.index.FieldOf(dispatch.tag); !isNamed || enum.Obj().Pkg() == nil || field != nil && field.Exported() {
		return false
	}
	var remaining []string
	scope := enum.Obj().Pkg().Scope()
	for _, name := range scope.Names() {
		member, isConstant := scope.Lookup(name).(*types.Const)
		if !isConstant || !types.Identical(member.Type(), enum) || member.Val().Kind() != constant.String {
			continue
		}
		if value := constant.StringVal(member.Val()); !slices.ContainsFunc(dispatch.branches, func(b branch) bool { return slices.Contains(b.values, value) }) {
			remaining = append(remaining, name+" "+value)
		}
	}
	return len(remaining) == 1 && lexicon.FindProvider(remaining[0]) == fallback.provider
}

// findFallbackBody returns the statements that determine the client if no branch
// matches. variable is what the branches assign, or nil if they return.
func (c *checker) findFallbackBody(dispatch *stringSwitch, variable types.Object) []ast.Stmt {
	if len(dispatch.defaultBody) > 0 {
		return dispatch.defaultBody
	}
	if variable == nil {
		return dispatch.after
	}
	for _, statement := range slices.Backward(dispatch.before) {
		if initial, ok := c.findClient([]ast.Stmt{statement}); ok && initial.variable == variable {
			return []ast.Stmt{statement}
		}
	}
	return nil
}

// handlesUnknownName reports whether statements use tag or notify the user.
func (c *checker) handlesUnknownName(statements []ast.Stmt, tag ast.Expr) bool {
	for node := range ast.Preorder(&ast.BlockStmt{List: statements}) {
		if expr, ok := node.(ast.Expr); ok && c.isTag(expr, tag) {
			return true
		}
		if call, ok := node.(*ast.CallExpr); ok && lexicon.UserNotificationWords.MatchesAnyWord(goast.LastName(call.Fun)) {
			return true
		}
	}
	return false
}

// isTag reports whether expr is tag, without normalizing calls such as strings.ToLower around tag.
func (c *checker) isTag(expr, tag ast.Expr) bool {
	if call, ok := ast.Unparen(tag).(*ast.CallExpr); ok && len(call.Args) == 1 && c.info.Types[call.Args[0]].Value == nil {
		return c.isTag(expr, call.Args[0])
	}
	if object := c.resolveObject(tag); object != nil {
		return c.resolveObject(expr) == object
	}
	return types.ExprString(expr) == types.ExprString(tag)
}

// isIntendedFallback reports whether the name of fallback, the doc of f or a comment
// up to the fallback says that it is for any server, or for every other name.
func (c *checker) isIntendedFallback(f *function, dispatch *stringSwitch, fallback client) bool {
	comments := c.index.CommentsBetween(f.body.Node().Pos(), max(dispatch.node.End(), fallback.expr.End()))
	return lexicon.GenericProviderWords.MatchesAnyWord(fallback.name) || otherNamesTopic.IsStatedIn(comments...) || otherNamesTopic.IsStatedAt(c.index, fallback.expr)
}

var otherNamesTopic = intent.NewTopic(`\b((anything|everything)\selse|(any|all|every)\sother|unknown|unrecogni[sz]ed|generic|custom)\b|compat|兼容|其他|未知`, ".")
