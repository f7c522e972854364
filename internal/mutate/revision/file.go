package revision

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/internal/goast"
)

// A file is a parsed Source.
type file struct {
	path    string
	content []byte
	syntax  *ast.File
	tokens  *token.File
	// imports maps each qualifier to its import path.
	imports map[string]string

	// The other fields are the results for a file of the head.

	// newStrings holds the new string literals by line. newLines has the lines of all other differences.
	newStrings map[int][]Span
	newLines   map[int]bool
	reverts    []Revert
}

func parseFiles(sources []Source) []*file {
	var files []*file
	fset := token.NewFileSet()
	for _, source := range sources {
		syntax, err := parser.ParseFile(fset, source.Path, source.Content, parser.SkipObjectResolution)
		if err != nil {
			continue
		}
		f := &file{
			path: source.Path, content: source.Content, syntax: syntax, tokens: fset.File(syntax.FileStart),
			imports: map[string]string{}, newLines: map[int]bool{}, newStrings: map[int][]Span{},
		}
		for _, spec := range syntax.Imports {
			importPath, _ := strconv.Unquote(spec.Path.Value)
			if spec.Name != nil {
				f.imports[spec.Name.Name] = importPath
			} else {
				f.imports[guessPackageName(importPath)] = importPath
			}
		}
		files = append(files, f)
	}
	return files
}

var versionSuffixPattern = regexp.MustCompile(`[./]v\d+$`)

// guessPackageName returns the conventional name of the package with importPath.
// If it is wrong, the package's qualifier is compared like any other identifier.
func guessPackageName(importPath string) string {
	name := path.Base(versionSuffixPattern.ReplaceAllString(importPath, ""))
	return strings.TrimSuffix(strings.TrimPrefix(name, "go-"), "-go")
}

// normalizeImportPath returns the part of importPath that is stable when a module is renamed or upgraded.
func normalizeImportPath(importPath string) string {
	if host, _, _ := strings.Cut(importPath, "/"); !strings.Contains(host, ".") && strings.HasSuffix(importPath, "/rand") {
		return importPath // math/rand and crypto/rand have the same name and different guarantees
	}
	return guessPackageName(importPath)
}

func (f *file) getOffset(pos token.Pos) int { return f.tokens.Offset(pos) }

func (f *file) getText(start, end token.Pos) string {
	return string(f.content[f.getOffset(start):f.getOffset(end)])
}

func (f *file) markLine(pos token.Pos) { f.newLines[f.tokens.PositionFor(pos, false).Line] = true }

// markNode records that the first token of n is new.
func (f *file) markNode(n *node) {
	if literal, ok := n.syntax.(*ast.BasicLit); ok && literal.Kind == token.STRING {
		line := f.tokens.PositionFor(literal.Pos(), false).Line
		f.newStrings[line] = append(f.newStrings[line], n.getSpan())
	} else {
		f.markLine(n.syntax.Pos())
	}
}

// A declaration is a top-level function, or one spec of a type, variable or constant declaration.
type declaration struct {
	declarationKey
	file   *file
	cursor inspector.Cursor
	// tree is built on demand, since most declarations of a changed file are identical in both revisions.
	tree *node
	// successor is set in the base.
	successor Successor
}

// A declarationKey identifies a declaration in a revision.
type declarationKey struct {
	dir string
	// keyword is FUNC, TYPE, VAR or CONST.
	keyword token.Token
	// receiver is the name of a method's receiver type.
	receiver, name string
}

func listDeclarations(files []*file) []*declaration {
	var declarations []*declaration
	for _, f := range files {
		add := func(cursor inspector.Cursor, keyword token.Token, receiver, name string) {
			declarations = append(declarations, &declaration{declarationKey: declarationKey{path.Dir(f.path), keyword, receiver, name}, file: f, cursor: cursor})
		}
		nodeTypes := []ast.Node{(*ast.FuncDecl)(nil), (*ast.TypeSpec)(nil), (*ast.ValueSpec)(nil)}
		inspector.New([]*ast.File{f.syntax}).Root().Inspect(nodeTypes, func(cursor inspector.Cursor) bool {
			switch syntax := cursor.Node().(type) {
			case *ast.FuncDecl:
				receiver := ""
				if syntax.Recv.NumFields() > 0 {
					receiver = goast.BaseName(syntax.Recv.List[0].Type)
				}
				add(cursor, token.FUNC, receiver, syntax.Name.Name)
			case *ast.TypeSpec:
				add(cursor, token.TYPE, "", syntax.Name.Name)
			case *ast.ValueSpec:
				add(cursor, cursor.Parent().Node().(*ast.GenDecl).Tok, "", syntax.Names[0].Name)
			}
			return false
		})
	}
	return declarations
}

func (d *declaration) getText() string {
	return d.file.getText(d.cursor.Node().Pos(), d.cursor.Node().End())
}

func (d *declaration) getTree() *node {
	if d.tree == nil {
		d.tree = buildTree(d.file, d.cursor, nil)
		d.tree.computeHashes(func(n *node) string { return n.name })
	}
	return d.tree
}
