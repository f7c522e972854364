package instrument

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/evalvet/evalvet/internal/mutate/load"
	"github.com/evalvet/evalvet/internal/mutate/mutant"
)

// A probe records, in a run with no mutant, which mutants would change a value.
// It is evaluated just before its site's node.
type probe struct {
	// value is the expression that the mutants change. If it is nil, each variant is a condition that is true when its mutant changes a value.
	value    ast.Expr
	variants []variant
}

// addProbe adds a probe for edit, and reports whether that is possible. The wider
// the probed expression, the more changes cancel out within it.
func (b *builder) addProbe(m *mutant.Mutant, number int, edit mutant.Edit, editNode switchNode) bool {
	if m.Operator == mutant.Revert {
		return false // unlike the original, the restored code may have side effects
	}
	for _, at := range slices.Backward(findRepeatableExpressions(edit)) {
		value := at.Node().(ast.Expr)
		if at == edit.Cursor && m.ConversionType != nil || !hasExactEquality(edit.File.TypeOf(value)) || takesTypeFromContext(edit.File, value) || !isOnlyRead(edit.File, at) {
			continue
		}
		if n, ok := b.findSwitchNode(mutant.Edit{File: edit.File, Cursor: at}, nil); ok && n.evaluatesFirst(at) {
			b.getSite(n).addProbeVariant(value, variant{number, mutant.ApplyEdits(edit.File, value, m.Switches)})
			return true
		}
	}
	if m.ChangeCondition == "" || !editNode.evaluatesFirst(m.Cursor) {
		return false
	}
	b.getSite(editNode).addProbeVariant(nil, variant{number, m.ChangeCondition})
	return true
}

func (s *site) addProbeVariant(value ast.Expr, v variant) {
	i := slices.IndexFunc(s.probes, func(p probe) bool { return p.value == value })
	if i < 0 {
		i, s.probes = len(s.probes), append(s.probes, probe{value: value})
	}
	if !slices.Contains(s.probes[i].variants, v) {
		s.probes[i].variants = append(s.probes[i].variants, v)
	}
}

// format returns a condition that is always false.
func (p probe) format(file *load.File) string {
	const number, original = runtimeName + "Number", runtimeName + "Original"
	var body, numbers strings.Builder
	compare := ""
	if p.value != nil {
		fmt.Fprintf(&body, "%s := (%s); ", original, file.Text(p.value))
		compare = original + " != "
	}
	for i, v := range p.variants {
		fmt.Fprintf(&numbers, ", %d", v.mutant)
		if i < len(p.variants)-1 {
			fmt.Fprintf(&body, "if %s == %d { return %s(%s) }; ", number, v.mutant, compare, v.text)
		} else {
			fmt.Fprintf(&body, "return %s(%s)", compare, v.text)
		}
	}
	return fmt.Sprintf("%[1]s.Recording && %[1]s.Probe(func(%[2]s int) bool { %[3]s }%[4]s)", runtimeName, number, body.String(), numbers.String())
}

// findRepeatableExpressions returns the expressions that enclose edit, narrowest first, whose repeated evaluation has no side effect other than a panic.
func findRepeatableExpressions(edit mutant.Edit) (enclosing []inspector.Cursor) {
	file := edit.File
	if slices.ContainsFunc(file.Syntax.Imports, func(spec *ast.ImportSpec) bool {
		path, _ := strconv.Unquote(spec.Path.Value)
		return path == "unsafe" || path == "C"
	}) {
		return nil // an invalid address there is a fatal error, not a panic
	}
	for at := range edit.Cursor.Enclosing() {
		expr, ok := at.Node().(ast.Expr)
		if !ok || expr.End()-expr.Pos() > maxCopyLength || !isRepeatable(file, expr) {
			break
		}
		if !file.IsConstant(expr) {
			enclosing = append(enclosing, at)
		}
	}
	return enclosing
}

// pureFunction matches functions that only read their arguments, and take time and memory in proportion to them.
var pureFunction = regexp.MustCompile(`^((strings|bytes)\.((Contains|Index|LastIndex)(Any|Byte|Rune)?|Has(Prefix|Suffix)|Equal(Fold)?|Compare|Count|Trim(Left|Right|Prefix|Suffix|Space)?)` +
	`|(unicode|math|math/bits)\.[A-Z]\w*|unicode/utf8\.(Rune|Valid)\w*|\(encoding/binary\.(big|little)Endian\)\.Uint\d+)$`)

func isRepeatable(file *load.File, expr ast.Expr) bool {
	for node := range ast.Preorder(expr) {
		switch node := node.(type) {
		case *ast.FuncLit:
			return false
		case *ast.CallExpr:
			if callee := typeutil.StaticCallee(file.Package.Info, node); callee != nil && pureFunction.MatchString(callee.FullName()) {
				continue
			}
			if file.BuiltinName(node) == "make" {
				return false
			}
		case *ast.BinaryExpr:
			// A guard may be all that keeps a map from being read while it is written, which is fatal.
			if isLogical(node) && readsMap(file, node.Y) {
				return false
			}
		}
		if file.IsEffect(node) {
			return false
		}
	}
	return true
}

func readsMap(file *load.File, expr ast.Expr) bool {
	for node := range ast.Preorder(expr) {
		if index, ok := node.(*ast.IndexExpr); ok && file.TypeOf(index.X) != nil {
			if _, isMap := file.TypeOf(index.X).Underlying().(*types.Map); isMap {
				return true
			}
		}
	}
	return false
}

// hasExactEquality reports whether equal values of the type behave alike. Floats have two zeros, and an interface may hold one.
func hasExactEquality(t types.Type) bool {
	if t == nil {
		return false
	}
	_, isPointer := t.Underlying().(*types.Pointer)
	return isPointer || load.HasBasicInfo(t, types.IsInteger|types.IsString|types.IsBoolean)
}

// takesTypeFromContext reports whether the expression, like 1<<n, may have another type outside its context.
func takesTypeFromContext(file *load.File, expr ast.Expr) bool {
	switch e := ast.Unparen(expr).(type) {
	case *ast.UnaryExpr:
		return takesTypeFromContext(file, e.X)
	case *ast.BinaryExpr:
		isShift := e.Op == token.SHL || e.Op == token.SHR
		return !load.HasBasicInfo(file.TypeOf(e), types.IsBoolean) && takesTypeFromContext(file, e.X) && (isShift || takesTypeFromContext(file, e.Y))
	}
	return file.IsConstant(expr)
}

// evaluatesFirst reports whether n always evaluates the node at the cursor, with no side effect before it.
func (n switchNode) evaluatesFirst(at inspector.Cursor) bool {
	for ; at.Node() != n.node; at = at.Parent() {
		if isLogical(at.Parent().Node()) {
			return false
		}
		for sibling := range at.Parent().Children() {
			if sibling != at && n.file.HasEffect(sibling.Node()) {
				return false
			}
		}
	}
	return true
}
