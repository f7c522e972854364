// Package mutant defines a mutant: one small edit of source code that a test should detect.
//
// Package operator generates the mutants. It omits the code that package exclusion
// matches, and the edits that package equivalence proves to have no effect.
package mutant

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/internal/mutate/load"
)

// An Operator is a kind of mutation. Its value is the name in reports and settings.
type Operator string

// The operators.
const (
	Boundary        Operator = "boundary"
	Negate          Operator = "negate"
	Arithmetic      Operator = "arithmetic"
	Bitwise         Operator = "bitwise"
	Logical         Operator = "logical"
	DropOperand     Operator = "drop-operand"
	ForceCondition  Operator = "force-condition"
	Increment       Operator = "increment"
	Constant        Operator = "constant"
	RemoveStatement Operator = "remove-statement"
	ZeroReturn      Operator = "zero-return"
	SwallowError    Operator = "swallow-error"
	SwapSibling     Operator = "swap-sibling"
	UnwrapCall      Operator = "unwrap-call"
	DropField       Operator = "drop-field"
	SwapGlobal      Operator = "swap-global"
	Revert          Operator = "revert"
)

// ListOperators returns all operators.
func ListOperators() []Operator {
	return []Operator{
		Boundary, Negate, Arithmetic, Bitwise, Logical, DropOperand, ForceCondition, Increment, Constant, RemoveStatement,
		ZeroReturn, SwallowError, SwapSibling, SwapGlobal, UnwrapCall, DropField, Revert,
	}
}

// An Edit replaces the range from Pos to End of File with Text.
type Edit struct {
	File     *load.File
	Pos, End token.Pos
	Text     string
	// Cursor is the smallest node that contains the edit and whose parent parses as before.
	Cursor inspector.Cursor
}

// Apply returns the source of the file with the edit applied.
func (e Edit) Apply() []byte {
	return slices.Concat(e.File.Source[:e.File.Offset(e.Pos)], []byte(e.Text), e.File.Source[e.File.Offset(e.End):])
}

// OriginalText returns the text that the edit replaces.
func (e Edit) OriginalText() string { return e.File.TextRange(e.Pos, e.End) }

// ApplyEdits returns the text of node after applying those of edits that lie within it.
func ApplyEdits(file *load.File, node ast.Node, edits []Edit) string {
	var text strings.Builder
	start := node.Pos()
	for _, edit := range slices.SortedFunc(slices.Values(edits), func(a, b Edit) int { return cmp.Compare(a.Pos, b.Pos) }) {
		if start <= edit.Pos && edit.End <= node.End() {
			text.WriteString(file.TextRange(start, edit.Pos))
			text.WriteString(edit.Text)
			start = edit.End
		}
	}
	text.WriteString(file.TextRange(start, node.End()))
	return text.String()
}

// A Mutant is one edit, with what the report and the instrumentation need to know about it.
type Mutant struct {
	Edit
	// ID is stable as long as the enclosing declaration is unchanged.
	ID       string
	Operator Operator
	// DeclarationName is the name of the enclosing top-level declaration, with the receiver of a method.
	DeclarationName string
	// DisplayText is Text without the dead code that keeps variables and imports in use.
	DisplayText string
	// Advice describes the test that would detect the mutant. It follows the word "test".
	// It is empty if it could only repeat the edit.
	Advice string
	// IgnoreReason is the reason in the ignore directive that covers the mutant, if any.
	IgnoreReason string
	// IsDestructive is set if the mutant could do damage outside the sandbox. It is
	// never activated: only whether a test reaches it is recorded.
	IsDestructive bool

	// AddedImports is the text to insert after the package clause, for a revert that restores an import.
	AddedImports string

	// Switches are the edits of executable code that together have the mutant's effect:
	// the edit itself, or one for each use of a named constant. If there are none, the
	// mutant needs a separate build.
	Switches []Edit
	// ChangeCondition is an expression without side effects that is true whenever the edit changes
	// a value. It is set where comparing the old and the new expression would not show that.
	ChangeCondition string
	// ConversionType is the type to which the original value is implicitly converted,
	// if the replacement has that type and the original does not.
	ConversionType types.Type
}

// GetFullEdit returns one edit that includes m.AddedImports.
func (m *Mutant) GetFullEdit() Edit {
	edit := m.Edit
	if m.AddedImports != "" {
		edit.Pos = m.File.Syntax.Name.End()
		edit.Text = m.AddedImports + m.File.TextRange(edit.Pos, m.Pos) + m.Text
	}
	return edit
}

// Apply returns the source of the mutated file.
func (m *Mutant) Apply() []byte { return m.GetFullEdit().Apply() }
