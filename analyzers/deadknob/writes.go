package deadknob

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// summarizeWrites records which exported fields the package sets, and where their values come from.
func (u *usage) summarizeWrites(s *summary) {
	for _, write := range u.Writes() {
		if write.Field == nil || !write.Field.Exported() {
			continue
		}
		field, _ := u.resolveWrite(write)
		if field.Var == nil {
			continue
		}
		s.Written = append(s.Written, field.id)
		isPatch := write.Literal == nil && !u.isConstructedLocally(write)
		if isPatch {
			s.Patched = append(s.Patched, field.id)
		}
		if write.Value == nil || write.Function == nil || u.isConstant(write.Value) {
			continue
		}
		if !isPatch && u.FieldOf(u.stripConversions(write.Value)) != field.Var {
			s.Computed = append(s.Computed, field.id)
		}
		if u.isSettingsType(field.ownerName) {
			s.SettingWrites = append(s.SettingWrites, writeSummary{u.getPosition(write.Cursor.Node().Pos()), field.id, u.isSharedValue(write.Value) || u.isDerived(write)})
		}
	}
	s.Written, s.Patched, s.Computed = sortUnique(s.Written), sortUnique(s.Patched), sortUnique(s.Computed)
}

// isConstant reports whether value is a constant, or a literal that refers to no variable.
func (u *usage) isConstant(value ast.Expr) bool {
	if _, isLiteral := goast.StripIndirection(value).(*ast.CompositeLit); !isLiteral {
		return u.Info.Types[value].Value != nil
	}
	return !u.Mentions(value, func(object types.Object) bool {
		variable, ok := object.(*types.Var)
		return ok && !variable.IsField()
	})
}

// isDerived reports whether write computes a field from its own struct, as a loader does with a list of warnings.
func (u *usage) isDerived(write *codeindex.Write) bool {
	if write.Literal != nil {
		return false
	}
	base := u.RootVariable(write.Target)
	return base != nil && u.Mentions(write.Value, func(object types.Object) bool { return object == base })
}

// isSharedValue reports whether value is a package-level variable, or a local one that is also
// used for more than a test or a message.
func (u *usage) isSharedValue(value ast.Expr) bool {
	variable := u.VariableOf(u.stripConversions(value))
	if variable == nil || symbol.IsGlobal(variable) {
		return variable != nil
	}
	return slices.ContainsFunc(u.UsesOf(variable), func(use inspector.Cursor) bool {
		for cursor := range use.Enclosing() {
			kind := cursor.ParentEdgeKind()
			expr, _ := cursor.Node().(ast.Expr)
			library := getLibraryName(u.CallOf(expr))
			isMessage := library == "fmt" || lexicon.OpaqueValuePackages.Contains(library)
			if expr == value || kind == edge.IfStmt_Cond || kind == edge.AssignStmt_Lhs || isMessage || u.findFlagBinding(cursor) != nil {
				return false
			}
			if _, isStatement := cursor.Node().(ast.Stmt); isStatement {
				break
			}
		}
		return true
	})
}

// isSettingsType caches [lexicon.IsSettingsName], which runs for every write.
func (u *usage) isSettingsType(name string) bool {
	isSettings, isCached := u.settingsNames[name]
	if !isCached {
		isSettings = lexicon.IsSettingsName(name)
		u.settingsNames[name] = isSettings
	}
	return isSettings
}

// isConstructedLocally reports whether write sets a field of a variable that is initialized with a literal.
func (u *usage) isConstructedLocally(write *codeindex.Write) bool {
	variable := u.VariableOf(ast.Unparen(write.Target).(*ast.SelectorExpr).X)
	return variable != nil && slices.ContainsFunc(u.WritesTo(variable), func(initialization *codeindex.Write) bool {
		_, isLiteral := goast.StripIndirection(initialization.Value).(*ast.CompositeLit)
		return isLiteral
	})
}
