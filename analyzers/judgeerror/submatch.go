package judgeerror

import (
	"go/ast"
	"go/types"
	"regexp/syntax"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
	"honnef.co/go/tools/analysis/code"
	"honnef.co/go/tools/go/ast/astutil"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/errorpath"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/analyzers/internal/intent"
	"github.com/evalvet/evalvet/internal/goast"
)

// parsesNumericSubmatch reports whether call converts a match that its pattern has already validated,
// and either discards the error or has a branch for that alone. A pattern that is not a known constant is assumed to validate.
func (c *checker) parsesNumericSubmatch(call *codeindex.Call, result effects) bool {
	targets := evalmodel.ListTargets(call)
	hasOwnBranch := result.score != nil && codeindex.Encloses(result.branch, result.score) && result.branch != result.score
	if call.CalleePackage() != "strconv" && call.CalleePackage() != "fmt" || len(targets) != 2 || !astutil.IsBlank(targets[1]) && !hasOwnBranch {
		return false
	}
	text := call.Expr.Args[0]
	search := c.model.FindMatchCall(text)
	if search == nil {
		return false
	}
	pattern := c.model.FindPattern(search.Receiver())
	groupIndex, isKnown := int64(0), goast.LastName(search.Expr) == "FindString"
	if submatch, ok := text.(*ast.IndexExpr); ok && strings.HasSuffix(goast.LastName(search.Expr), "Submatch") {
		groupIndex, isKnown = code.ExprToInt(c.pass, submatch.Index)
	} else if !isKnown || !hasOwnBranch && !c.rejectsEmptyText(text) {
		return false
	}
	if pattern == nil || !isKnown {
		return !hasOwnBranch
	}
	punctuation := "+-"
	if goast.LastName(call.Expr) == "ParseFloat" || call.CalleePackage() == "fmt" {
		punctuation += "."
	}
	group := findGroup(pattern, int(groupIndex))
	return group != nil && matchesOnlyNumbers(group, punctuation)
}

// rejectsEmptyText reports whether a branch before text exits if its variable is "", as a search that does not match leaves it.
func (c *checker) rejectsEmptyText(text ast.Expr) bool {
	variable := c.index.VariableOf(text)
	return variable != nil && slices.ContainsFunc(c.index.UsesOf(variable), func(use inspector.Cursor) bool {
		test, ok := use.Parent().Parent().Node().(*ast.IfStmt)
		return ok && test.End() < text.Pos() && types.ExprString(test.Cond) == variable.Name()+` == ""` && errorpath.EndsInExit(test.Body)
	})
}

// findGroup returns the capture group of pattern with that index, or nil. Group 0 is the whole pattern.
func findGroup(pattern *syntax.Regexp, index int) *syntax.Regexp {
	if pattern.Cap == index {
		return pattern
	}
	for _, child := range pattern.Sub {
		if group := findGroup(child, index); group != nil {
			return group
		}
	}
	return nil
}

// matchesOnlyNumbers reports whether pattern matches only digits and, outside repetitions, the characters of punctuation.
func matchesOnlyNumbers(pattern *syntax.Regexp, punctuation string) bool {
	switch pattern.Op {
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return false
	case syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
		punctuation = ""
	}
	// For a character class, Rune holds the bounds of its ranges.
	return !slices.ContainsFunc(pattern.Rune, func(character rune) bool { return !strings.ContainsRune("0123456789"+punctuation, character) }) &&
		!slices.ContainsFunc(pattern.Sub, func(child *syntax.Regexp) bool { return !matchesOnlyNumbers(child, punctuation) })
}

// mayMatchOnlyScale reports whether call searches for a pattern that is not known to match numbers of any size.
func (c *checker) mayMatchOnlyScale(call *codeindex.Call) bool {
	if call.CalleePackage() != "regexp" || !evalmodel.NameOf(call.Expr).HasWord("find") {
		return false
	}
	pattern := c.model.FindPattern(call.Receiver())
	return pattern == nil || !unboundedDigitsPattern().MatchString(pattern.String())
}

// unboundedDigitsPattern matches a repetition of digits, not after a decimal point, in the canonical form of a pattern.
var unboundedDigitsPattern = intent.NewPattern(`(^|[^.?]|\]\?|-\?)\[(\\\.)?0-9\][+*]`)
