package revision

import (
	"cmp"
	"go/ast"
	"go/scanner"
	"go/token"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/edge"
)

// Code is a piece of the base, written with the names of the head.
type Code struct {
	// DisplayText has the layout of the base.
	DisplayText string
	// Text is on one line. It qualifies the packages of Imports with their aliases, and has
	// each deleted function or constant that it uses inline.
	Text string
	// Imports are the imports that Text needs and the head's file lacks.
	Imports []Import
	// HasInlinedDeclarations is set if Text contains a deleted function or constant.
	HasInlinedDeclarations bool
}

// An Import is an import of the base, with an alias that conflicts with no other name.
type Import struct{ Alias, Path string }

// A formatter writes code of one declaration's base for use in its head.
type formatter struct {
	comparison *Comparison
	pair       *declarationPair
	// These are the names of the local variables in each revision.
	baseLocals, headLocals map[string]bool
	// These map a name in the base to its name in the head.
	localNames, globalNames map[string]string
	isInlining              bool
}

func (c *Comparison) newFormatter(pair *declarationPair) *formatter {
	if c.headNames == nil {
		c.headNames = invertRenames(c.renames)
	}
	f := &formatter{comparison: c, pair: pair, baseLocals: collectLocalNames(pair.base.tree), localNames: invertRenames(pair.localRenames), globalNames: c.headNames}
	f.headLocals = collectLocalNames(pair.head.tree)
	for name := range f.headLocals {
		delete(f.localNames, name) // only some variables with this name were renamed
	}
	return f
}

// invertRenames swaps keys and values. Of several keys with one value it keeps the least, to be deterministic.
func invertRenames(renames map[string]string) map[string]string {
	inverse := map[string]string{}
	for headName, baseName := range renames {
		inverse[baseName] = min(headName, cmp.Or(inverse[baseName], headName))
	}
	return inverse
}

// formatCode returns the code from the first to the last of nodes, which are adjacent.
func (f *formatter) formatCode(nodes ...*node) Code {
	var code Code
	code.DisplayText = rewriteNames(nodes, func(n *node) string { return f.formatName(n, f.baseLocals, nil) })
	code.Text = joinLines(rewriteNames(nodes, func(n *node) string { return f.formatName(n, f.baseLocals, &code) }))
	return code
}

// rewriteNames returns the text of nodes with each identifier replaced by the result of format.
func rewriteNames(nodes []*node, format func(*node) string) string {
	var text strings.Builder
	source, start := nodes[0].file, nodes[0].syntax.Pos()
	for _, root := range nodes {
		for n := range root.listSubtree() {
			if n.name != "" && !is[*ast.InterfaceType](n.syntax) && n.syntax.Pos() >= start {
				text.WriteString(source.getText(start, n.syntax.Pos()))
				text.WriteString(format(n))
				start = n.syntax.End()
			}
		}
	}
	text.WriteString(source.getText(start, nodes[len(nodes)-1].syntax.End()))
	return text.String()
}

// formatName returns the text for the identifier n. If code is not nil, the text is
// for code.Text, and formatName adds what it needs to code.
func (f *formatter) formatName(n *node, locals map[string]bool, code *Code) string {
	if locals[n.name] && !n.isMember() {
		return cmp.Or(f.localNames[n.name], n.name)
	}
	name := cmp.Or(f.globalNames[n.name], n.name)
	if n.importPath != "" {
		return f.formatQualifier(n, code) + "." + name
	}
	if code != nil && !n.isMember() && !f.isInlining {
		if inlined := f.inlineDeclaration(n, code); inlined != "" {
			return inlined
		}
	}
	return name
}

func (f *formatter) formatQualifier(n *node, code *Code) string {
	qualifier, imports := n.syntax.(*ast.SelectorExpr).X.(*ast.Ident).Name, f.pair.head.file.imports
	if code == nil || imports[qualifier] == n.importPath {
		return qualifier
	}
	for _, headQualifier := range slices.Sorted(maps.Keys(imports)) {
		if imports[headQualifier] == n.importPath && headQualifier != "_" && headQualifier != "." {
			return headQualifier
		}
	}
	restored := Import{Alias: "_" + qualifier, Path: n.importPath}
	if !slices.Contains(code.Imports, restored) {
		code.Imports = append(code.Imports, restored)
	}
	return restored.Alias
}

// inlineDeclaration returns an expression for the deleted function or constant that n names, or "".
func (f *formatter) inlineDeclaration(n *node, code *Code) string {
	key := declarationKey{dir: path.Dir(n.file.path), keyword: token.FUNC, name: n.name}
	declaration := f.comparison.deleted[key]
	if declaration == nil {
		key.keyword = token.CONST
		declaration = f.comparison.deleted[key]
	}
	if declaration == nil {
		return ""
	}
	// The inlined code has its own locals, and is not expanded further, since it may be recursive.
	inner := formatter{comparison: f.comparison, pair: f.pair, globalNames: f.globalNames, isInlining: true}
	locals := collectLocalNames(declaration.tree)
	formatPart := func(role edge.Kind, parent *node) string {
		part := parent.getChild(role)
		if part == nil {
			return ""
		}
		return rewriteNames([]*node{part}, func(n *node) string { return inner.formatName(n, locals, code) })
	}
	code.HasInlinedDeclarations = true
	tree := declaration.tree
	if key.keyword == token.CONST {
		return formatPart(edge.ValueSpec_Type, tree) + "(" + formatPart(edge.ValueSpec_Values, tree) + ")"
	}
	signature := tree.getChild(edge.FuncDecl_Type)
	return "(func" + formatPart(edge.FuncType_Params, signature) + " " + formatPart(edge.FuncType_Results, signature) + " " + formatPart(edge.FuncDecl_Body, tree) + ")"
}

// joinLines returns code on one line and without comments, so that inserting it preserves line numbers.
func joinLines(code string) string {
	if !strings.Contains(code, "\n") {
		return code
	}
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(code)), []byte(code), nil, 0)
	var words []string
	for {
		_, kind, literal := s.Scan()
		switch {
		case kind == token.EOF:
			return strings.TrimSuffix(strings.Join(words, " "), " ;")
		case kind == token.STRING && strings.Contains(literal, "\n"):
			words = append(words, strconv.Quote(strings.Trim(literal, "`")))
		case kind == token.SEMICOLON:
			words = append(words, ";")
		default:
			words = append(words, cmp.Or(literal, kind.String()))
		}
	}
}
