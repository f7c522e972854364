package releaselabel

import (
	"cmp"
	"go/ast"
	"go/constant"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// A promptBuilder joins the text that one declaration contributes to an evaluator's prompt. Joining
// makes the result independent of how the text is split among literals, constants and calls.
type promptBuilder struct {
	*parameterFinder
	text, literalText strings.Builder
	constants         []string
	role              lexicon.Role
	pos               token.Pos
	// inlined has the helpers whose text is included, against recursion.
	inlined map[*ast.FuncDecl]bool
}

// placeholder matches a formatting verb or a template action, either of which may replace a concatenation.
var placeholder = regexp.MustCompile(`%[-+#0-9.\[\]]*[sdvqfg]|\{\{-? ?\.[\w.]* ?-?\}\}`)

// sqlStatement matches the other long text that code about judges commonly has.
var sqlStatement = regexp.MustCompile(`^\s*(SELECT|INSERT|UPDATE|DELETE|CREATE|ALTER|DROP|WITH|FROM|WHERE|JOIN|ORDER BY|GROUP BY)\s|^\s*(select|insert into|create table)\s`)

func (f *parameterFinder) collectPrompt(root ast.Node) {
	b := &promptBuilder{parameterFinder: f, inlined: map[*ast.FuncDecl]bool{}}
	b.addCode(f.localScope, root, nil)
	if text := strings.Join(strings.Fields(b.text.String()), " "); isProse(text) {
		f.add(kindPrompt, "", b.role, text, b.pos)
		added := &f.parameters[len(f.parameters)-1]
		added.literalText, added.constants = b.literalText.String(), b.constants
	}
}

func (b *promptBuilder) addCode(scope localScope, root ast.Node, outer []ast.Node) {
	ast.PreorderStack(root, outer, func(node ast.Node, stack []ast.Node) bool {
		switch node := node.(type) {
		case *ast.Field: // its tag is no prompt
			return false
		case *ast.CallExpr:
			if lexicon.NonPromptCallWords.MatchesAnyWord(nameNode(node)) {
				return false
			}
			b.inlineHelper(scope, node, stack)
		case *ast.BasicLit:
			if node.Kind == token.STRING {
				b.addValue(scope, node, stack)
			}
		case *ast.SelectorExpr:
			// Evaluating a name of another package parses that package, so only likely ones are evaluated.
			if lexicon.PromptTextNouns.MatchesAnyWord(node.Sel.Name) {
				b.addValue(scope, node, stack)
			}
			_, isName := node.X.(*ast.Ident)
			return !isName
		case *ast.Ident:
			if isPackageLevelUse(scope, node, stack) {
				b.addValue(scope, node, stack)
			}
		}
		return true
	})
}

func isPackageLevelUse(scope localScope, name *ast.Ident, stack []ast.Node) bool {
	switch parent := stack[len(stack)-1].(type) {
	case *ast.ValueSpec:
		if slices.Contains(parent.Names, name) {
			return false
		}
	case *ast.KeyValueExpr:
		if parent.Key == name {
			return false
		}
	case *ast.SelectorExpr:
		return false
	}
	_, isLocal := scope.findDefinition(name)
	_, isDeclared := scope.loadPackage(scope.file.Dir()).values[name.Name]
	return isDeclared && !isLocal
}

// inlineHelper includes the text of a callee that the other revision lacks, since the change may
// only have moved the text there.
func (b *promptBuilder) inlineHelper(scope localScope, call *ast.CallExpr, stack []ast.Node) {
	name, ok := call.Fun.(*ast.Ident)
	if !ok {
		return
	}
	helper, isDeclared := scope.loadPackage(scope.file.Dir()).funcs[name.Name]
	if !isDeclared || helper.Body == nil || b.inlined[helper.FuncDecl] {
		return
	}
	if _, isInBoth := b.other.loadPackage(scope.file.Dir()).funcs[name.Name]; !isInBoth {
		b.inlined[helper.FuncDecl] = true
		b.addCode(scope.newLocalScope(helper.FuncDecl, helper.file), helper.Body, slices.Clone(stack))
	}
}

// addValue adds a constant string if it is part of a prompt, and that prompt is an evaluator's.
func (b *promptBuilder) addValue(scope localScope, expr ast.Expr, stack []ast.Node) {
	value := scope.evalConstant(expr).constant
	if value == nil || value.Kind() != constant.String {
		return
	}
	text := constant.StringVal(value)
	ownName := goast.BaseName(expr)
	textRole := inferPromptRole(text)
	// The pieces after a recognized one belong to the same prompt.
	role := cmp.Or(findRole(ownName), findEnclosingRole(stack), textRole, b.outerRole, b.role)
	if !role.IsEvaluator() {
		return
	}
	hasName := func(nouns lexicon.Table) bool {
		return nouns.MatchesAnyWord(b.declaration) || nouns.MatchesAnyWord(ownName) ||
			slices.ContainsFunc(stack, func(node ast.Node) bool { return nouns.MatchesAnyWord(nameNode(node)) })
	}
	const minUnnamedWordCount = 16
	isLong := strings.Count(text, " ") >= minUnnamedWordCount-1 && strings.Contains(text, "\n")
	isPrompt := textRole.IsEvaluator() || isLong || hasName(lexicon.PromptTextNouns) && strings.ContainsAny(text, " \n") || isProse(text) && hasName(lexicon.TemplateNouns)
	if !isPrompt || sqlStatement.MatchString(text) {
		return
	}
	text = placeholder.ReplaceAllString(text, "")
	b.text.WriteString(text)
	b.role, b.pos = cmp.Or(b.role, role), cmp.Or(b.pos, expr.Pos())
	if ownName == "" {
		b.literalText.WriteString(text)
	} else {
		b.constants = append(b.constants, ownName)
	}
}
