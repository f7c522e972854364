package exclusion

import (
	"go/ast"
	"go/token"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/internal/lexicon"
	"github.com/evalvet/evalvet/internal/mutate/mutant/internal/syntax"
)

const (
	minProseWordCount = 3
	// In a script that puts no spaces between words, a word has about runesPerUnspacedWord letters.
	runesPerUnspacedWord = 2
)

// IsProse reports whether expr is text for a human reader, such as the help of a command.
func (f *Filter) IsProse(expr ast.Expr) bool {
	text := f.getTemplate(expr)
	return len(strings.Fields(text)) >= minProseWordCount || countUnspacedRunes(text) >= minProseWordCount*runesPerUnspacedWord
}

// getTemplate returns the value of expr if it is a constant string, or its format if it calls fmt.Sprintf.
func (f *Filter) getTemplate(expr ast.Expr) string {
	if call, ok := expr.(*ast.CallExpr); ok && len(call.Args) > 0 && f.file.QualifiedCalleeName(call) == "fmt.Sprintf" {
		expr = call.Args[0]
	}
	return f.file.ConstantString(expr)
}

func countUnspacedRunes(text string) int {
	count := 0
	for _, r := range text {
		if r > unicode.MaxASCII && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) {
			count++
		}
	}
	return count
}

var (
	// captionPattern matches a short text for a reader: it has an icon, a rule or an ellipsis, or is two words that start with a capital.
	captionPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`[\p{So}…]|\pL\.\.\.\s*$|^\s*\p{Lu}\p{Ll}+ \pL+[.:!]?\s*$|\p{Han}.* | .*\p{Han}`)
	})
	queryPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*(SELECT|INSERT|UPDATE|DELETE|WITH)\s`) })
)

// IsDisplayText reports whether the expression at cursor is prose, a caption or a constant that is printed
// to standard output, and the program does not interpret it as a pattern, a key or a query.
func (f *Filter) IsDisplayText(cursor inspector.Cursor) bool {
	expr := cursor.Node().(ast.Expr)
	text := f.file.ConstantString(expr)
	if f.IsMatched(cursor) || queryPattern().MatchString(text) {
		return false
	}
	call, isArgument := cursor.Parent().Node().(*ast.CallExpr)
	return f.IsProse(expr) || captionPattern().MatchString(text) || text != "" && isArgument && strings.HasPrefix(f.file.QualifiedCalleeName(call), "fmt.Print")
}

// IsMatched reports whether the constant at cursor is compared, searched for or looked up, so that its exact text decides something.
func (f *Filter) IsMatched(cursor inspector.Cursor) bool {
	if !f.file.IsConstant(cursor.Node()) {
		return false
	}
	cursor = f.file.OutermostConstant(cursor)
	switch parent := cursor.Parent().Node().(type) {
	case *ast.BinaryExpr:
		return parent.Op == token.EQL || parent.Op == token.NEQ
	case *ast.CallExpr:
		packagePath, name := f.file.CalleeName(parent)
		isSearch := (packagePath == "strings" || packagePath == "slices") && lexicon.StringSearchVerbs.MatchesFirstWord(name)
		return isSearch && cursor.ParentEdgeIndex() == 1 || packagePath == "regexp" && cursor.ParentEdgeIndex() == 0
	}
	return syntax.Is[*ast.CaseClause](cursor.Parent().Node()) || cursor.ParentEdgeKind() == edge.IndexExpr_Index
}

// sentencePattern matches the start of a sentence: a capitalized word and then
// one in lower case, which code, markup and SQL do not have.
var sentencePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[\s#*(:\p{Lu}-]*\p{Lu}\p{Ll}+( \p{Lu}+)? \p{Ll}+\b`)
})

// IsSentence reports whether expr is a constant sentence, or formats one.
func (f *Filter) IsSentence(expr ast.Expr) bool {
	return f.IsProse(expr) && sentencePattern().MatchString(f.getTemplate(expr))
}

// WritesProse reports whether expr is a call that only writes a constant sentence or the layout
// of a report, or prints an empty line, a caption or other constant prose.
func (f *Filter) WritesProse(expr ast.Expr) bool {
	call, ok := expr.(*ast.CallExpr)
	if !ok {
		return false
	}
	arguments, isWrite := f.findWrittenArguments(call)
	switch {
	case !isWrite:
		return false
	case strings.HasPrefix(f.file.QualifiedCalleeName(call), "fmt.Print") && syntax.All(arguments, f.isConstantDisplayText):
		return true
	case len(arguments) == 0:
		return f.isReportLayout(call, "")
	}
	text := f.file.ConstantString(arguments[0])
	return len(arguments) == 1 && text != "" && (sentencePattern().MatchString(text) || f.isReportLayout(call, text))
}

// findWrittenArguments returns the arguments of call other than its destination, and whether it writes or prints them.
func (f *Filter) findWrittenArguments(call *ast.CallExpr) (arguments []ast.Expr, isWrite bool) {
	packagePath, name := f.file.CalleeName(call)
	if packagePath == "fmt" && strings.HasPrefix(name, "Fprint") || packagePath == "io" && name == "WriteString" {
		return call.Args[1:], true
	}
	return call.Args, name == "WriteString" || strings.HasPrefix(name, "Print")
}

func (f *Filter) isConstantDisplayText(expr ast.Expr) bool {
	return f.file.IsConstant(expr) && (f.IsProse(expr) || captionPattern().MatchString(f.file.ConstantString(expr)))
}
