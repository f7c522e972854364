package releaselabel

import (
	"go/ast"
	"go/types"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/evalvet/evalvet/internal/defaultvalue"
	"github.com/evalvet/evalvet/internal/goast"
)

// A scanner finds the default values in one declaration.
type scanner struct {
	found *defaultIndex
	localScope
	// consumer is the current function, once its initial values have been scanned.
	consumer string
	// writesField is set while the current default is assigned to the field itself.
	writesField bool
}

var defaultName = regexp.MustCompile(`(?i)default`)

func (s scanner) scanDeclaration(decl ast.Decl) {
	switch decl := decl.(type) {
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			if spec, ok := spec.(*ast.ValueSpec); ok && defaultName.MatchString(spec.Names[0].Name) {
				for _, value := range spec.Values {
					s.scanLiteral(value, fileExpr{})
				}
			}
		}
	case *ast.FuncDecl:
		if decl.Body == nil {
			return
		}
		s.scanInitialValues(decl)
		s.consumer, s.found.functions[decl.Name.Name] = decl.Name.Name, true
		for _, match := range defaultvalue.Find(nil, decl.Body) {
			if field := s.resolveField(match.Value); field != nil {
				s.writesField = match.Target != nil && types.ExprString(goast.StripIndirection(match.Target)) == types.ExprString(field)
				s.recordField(field, match.Default)
			}
		}
		for node := range ast.Preorder(decl.Body) {
			if call, ok := node.(*ast.CallExpr); ok {
				s.scanSetDefault(call)
			}
		}
	}
}

// scanSetDefault records a call such as viper.SetDefault("judge.model", x).
func (s scanner) scanSetDefault(call *ast.CallExpr) {
	if goast.BaseName(call.Fun) != "SetDefault" || len(call.Args) < 2 {
		return
	}
	keyPath, err := strconv.Unquote(s.evalConstant(call.Args[0]).text)
	value := s.evalConstant(call.Args[1])
	if err != nil || value.isZero() {
		return
	}
	name := keyPath[strings.LastIndex(keyPath, ".")+1:]
	s.found.byKey[name] = append(s.found.byKey[name], fallback{text: value.text, pos: call.Pos()})
}

// resolveField returns c.X for c.X itself and for a variable that was defined as c.X, else nil.
func (s scanner) resolveField(expr ast.Expr) *ast.SelectorExpr {
	expr = defaultvalue.Unwrap(nil, expr)
	if variable, ok := expr.(*ast.Ident); ok {
		if d, _ := s.findDefinition(variable); !d.isRangeValue {
			expr = defaultvalue.Unwrap(nil, d.value)
		}
	}
	field, _ := expr.(*ast.SelectorExpr)
	return field
}

// scanInitialValues finds what a function such as DefaultConfig returns, and what a loader sets before it decodes.
func (s scanner) scanInitialValues(fn *ast.FuncDecl) {
	name := fn.Name.Name
	isConstructor := defaultName.MatchString(name) || strings.HasPrefix(strings.ToLower(name), "new") && fn.Type.Params.NumFields() == 0
	for i, stmt := range fn.Body.List {
		var targets, values []ast.Expr
		switch stmt := stmt.(type) {
		case *ast.ReturnStmt:
			values = stmt.Results
		case *ast.AssignStmt:
			targets, values = stmt.Lhs, stmt.Rhs
		case *ast.DeclStmt:
			for node := range ast.Preorder(stmt) {
				if spec, ok := node.(*ast.ValueSpec); ok && len(spec.Values) == 1 {
					targets, values = []ast.Expr{spec.Names[0]}, spec.Values
				}
			}
		}
		for j, value := range values {
			var target ast.Expr
			if j < len(targets) {
				target = targets[j]
			}
			isInitialValue := isConstructor || isDecodedIn(fn.Body.List[i+1:], goast.RootName(target))
			if !isInitialValue || hasUnexportedField(target) {
				continue
			}
			// A method such as GetDefaults returns one of several presets, unless it assigns to its own receiver.
			isPreset := fn.Recv != nil && (target == nil || isConstructor && goast.RootName(target) != receiverName(fn))
			if !isPreset {
				s.scanLiteral(value, fileExpr{})
			}
			if field, ok := goast.StripIndirection(target).(*ast.SelectorExpr); ok && s.evalConstant(value).text != "" {
				s.recordField(field, value)
			}
		}
	}
}

// hasUnexportedField reports whether a path such as b.config.Model passes through an unexported field, as in a builder.
func hasUnexportedField(target ast.Expr) bool {
	field, ok := goast.StripIndirection(target).(*ast.SelectorExpr)
	return ok && (!field.Sel.IsExported() || hasUnexportedField(field.X))
}

func receiverName(fn *ast.FuncDecl) string {
	if fn.Recv.NumFields() == 0 || len(fn.Recv.List[0].Names) == 0 {
		return ""
	}
	return fn.Recv.List[0].Names[0].Name
}

func isDecodedIn(stmts []ast.Stmt, variable string) bool {
	for _, stmt := range stmts {
		for node := range ast.Preorder(stmt) {
			if call, ok := node.(*ast.CallExpr); ok && variable != "" && goast.RootName(findDecodeTarget(call)) == variable {
				return true
			}
		}
	}
	return false
}

// scanLiteral records each field of a struct literal as a default.
func (s scanner) scanLiteral(expr ast.Expr, typ fileExpr) {
	literal, ok := goast.StripIndirection(expr).(*ast.CompositeLit)
	if !ok {
		return
	}
	if literal.Type != nil {
		typ = s.inFile(literal.Type)
	}
	for _, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			if field, fieldType := s.lookupField(typ, goast.BaseName(pair.Key), 0); fieldType.expr != nil {
				s.addFallback(field, pair.Value, "")
				s.scanLiteral(pair.Value, fieldType)
			}
		}
	}
}

// recordField records the default of c.X, which may be another of c's keys.
func (s scanner) recordField(field *ast.SelectorExpr, value ast.Expr) {
	ident, typ := s.lookupField(s.inferType(field.X), field.Sel.Name, 0)
	other := ""
	if sibling := s.resolveField(value); sibling != nil && goast.RootName(sibling) == goast.RootName(field) {
		other = s.formatKeyPath(sibling)
	}
	s.addFallback(ident, value, other)
	s.scanLiteral(value, typ)
}

// formatKeyPath names a field by its key and the keys of its parents, which survive a change of its Go name.
func (s scanner) formatKeyPath(field *ast.SelectorExpr) string {
	parent, _ := s.resolveType(s.inferType(field.X))
	for _, k := range s.listKeys(parent) {
		if k.ident.Name != field.Sel.Name {
			continue
		}
		if outer, ok := goast.StripIndirection(field.X).(*ast.SelectorExpr); ok && s.formatKeyPath(outer) != "" {
			return s.formatKeyPath(outer) + "." + k.name
		}
		return k.name
	}
	return ""
}

func (s scanner) addFallback(field *ast.Ident, value ast.Expr, otherKey string) {
	if field == nil || !field.IsExported() {
		return
	}
	if path.Dir(s.Path(field.Pos())) == s.file.Dir() && (s.writesField || defaultName.MatchString(s.consumer)) {
		s.consumer = ""
	}
	f := s.evalConstant(value)
	if otherKey != "" {
		f.text = "that of " + otherKey
	}
	if !f.isZero() {
		s.found.byField[field] = append(s.found.byField[field], fallback{f.text, value.Pos(), s.consumer})
	}
}
