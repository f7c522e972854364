package operator

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math/big"
	"regexp"
	"strconv"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/internal/mutate/load"
	"github.com/evalvet/evalvet/internal/mutate/mutant"
	"github.com/evalvet/evalvet/internal/mutate/mutant/internal/syntax"
)

// keyPattern matches a string that is a name or a key, and therefore data. Any other is treated as message text.
var keyPattern = regexp.MustCompile(`^[\pL\pN_][\pL\pN_./:@-]*$`)

// mutateConstant mutates a constant expression in executable code. A named constant is mutated at its declaration.
func (s *scanner) mutateConstant(cursor inspector.Cursor) {
	expr := cursor.Node().(ast.Expr)
	parent := syntax.OutermostParen(cursor).Parent().Node()
	if load.HasBasicInfo(s.file.TypeOf(expr), types.IsString) && (syntax.Is[*ast.BinaryExpr](parent) || syntax.Is[*ast.CallExpr](parent)) {
		return // comparisons have their own operators, and most string arguments are labels
	}
	edit, ok := s.selectLiteralEdit(cursor)
	if !ok || s.isSubsumedConstant(expr, parent) || s.prover.IsUnreadMapValue(cursor) || s.prover.IsEquivalentIncrement(cursor) || !compilesAfterEdits(cursor, []mutant.Edit{edit}) {
		return
	}
	s.replaceRange(mutant.Mutant{Operator: mutant.Constant}, edit.Cursor, edit.Pos, edit.End, edit.Text)
}

// isSubsumedConstant reports whether another operator requires the same test as mutating the constant expr.
func (s *scanner) isSubsumedConstant(expr ast.Expr, parent ast.Node) bool {
	switch parent := parent.(type) {
	case *ast.AssignStmt:
		isSimpleAssignment := parent.Tok == token.ASSIGN && len(parent.Lhs) == 1 && !syntax.Is[*ast.IndexExpr](parent.Lhs[0])
		return isSimpleAssignment && load.HasBasicInfo(s.file.TypeOf(expr), types.IsBoolean)
	case *ast.BinaryExpr:
		// For integers, n < 4 equals n <= 3, which is the boundary mutant of n < 3.
		_, isOrdering := boundaryReplacements[parent.Op]
		isIntegerLiteral := syntax.Is[*ast.BasicLit](expr) && load.HasBasicInfo(s.file.TypeOf(expr), types.IsInteger)
		splitsBelowRightOperand := parent.Op == token.LSS || parent.Op == token.GEQ
		if isOrdering && isIntegerLiteral && splitsBelowRightOperand == (parent.Y == expr) {
			return true
		}
		call, ok := parent.X.(*ast.CallExpr)
		return ok && s.file.BuiltinName(call) == "len" && s.file.EqualsInt(expr, 0)
	}
	return false
}

// selectLiteralEdit returns an edit that changes the last literal of the constant expression at root.
func (s *scanner) selectLiteralEdit(root inspector.Cursor) (edit mutant.Edit, ok bool) {
	newLiteralEdit := func(literal inspector.Cursor, text string) mutant.Edit {
		return mutant.Edit{File: s.file, Pos: literal.Node().Pos(), End: literal.Node().End(), Text: text, Cursor: literal}
	}
	// -1 usually means "none" or "all", as -2 would. A returned 1 is an exit code or an ordering, as 2 would be.
	if text := s.file.Text(root.Node()); text == "-1" || text == "1" && root.ParentEdgeKind() == edge.ReturnStmt_Results {
		return newLiteralEdit(root, "0"), true
	}
	if s.filter.IsSizeLimit(root) {
		return edit, false
	}
	for cursor := range root.Preorder((*ast.BasicLit)(nil), (*ast.Ident)(nil)) {
		replacement := ""
		switch node := cursor.Node().(type) {
		case *ast.Ident:
			switch s.file.Info().Uses[node] {
			case types.Universe.Lookup("iota"):
				return edit, false
			case types.Universe.Lookup("true"), types.Universe.Lookup("false"):
				replacement = strconv.FormatBool(node.Name == "false")
			}
		case *ast.BasicLit:
			if !s.filter.IsProse(node) {
				replacement = mutateLiteral(node)
			}
		}
		if replacement != "" {
			edit, ok = newLiteralEdit(cursor, replacement), true
		}
	}
	return edit, ok
}

// mutateLiteral returns the replacement for literal, or "" if it has none.
func mutateLiteral(literal *ast.BasicLit) string {
	switch literal.Kind {
	case token.INT:
		return incrementInteger(literal.Value)
	case token.FLOAT:
		return incrementFloat(literal.Value)
	case token.STRING:
		if keyPattern.MatchString(constant.StringVal(constant.MakeFromLiteral(literal.Value, literal.Kind, 0))) {
			return `""`
		}
	}
	return ""
}

var integerBases = map[string]int{"0x": 16, "0X": 16, "0o": 8, "0O": 8, "0b": 2, "0B": 2}

// incrementInteger adds 1 to an integer literal, and keeps its base prefix.
func incrementInteger(literal string) string {
	value, ok := new(big.Int).SetString(literal, 0)
	if !ok {
		return ""
	}
	value.Add(value, big.NewInt(1))
	prefix := literal[:min(2, len(literal))]
	if base, ok := integerBases[prefix]; ok {
		return prefix + value.Text(base)
	}
	return value.String()
}

const (
	// Above maxExactFloat32, adding 1 does not change a float32.
	maxExactFloat32   = 1 << 24
	maxFractionDigits = 30
)

// incrementFloat adds 1 to a floating-point literal. It returns "" if that may not change the value.
func incrementFloat(literal string) string {
	value, ok := new(big.Rat).SetString(literal)
	if !ok || value.Cmp(big.NewRat(maxExactFloat32, 1)) > 0 {
		return ""
	}
	if digits, _ := value.FloatPrec(); digits <= maxFractionDigits {
		return value.Add(value, big.NewRat(1, 1)).FloatString(max(digits, 1))
	}
	return "1.0"
}
