package proseparity

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers/internal/source"
	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/internal/lexicon"
)

const linksCheck = "links"

// checkLinks reports the links in doc comments whose target does not exist.
func checkLinks(pass *analysis.Pass) (any, error) {
	resolver := &linkResolver{pass, sync.OnceValue(func() map[string]bool { return collectNames(pass) })}
	for _, file := range source.Of(pass).Code {
		for _, group := range listDocComments(file) {
			for _, link := range listLinks(group) {
				if err := resolver.checkLink(file, link); err != nil {
					return nil, err
				}
			}
		}
	}
	return nil, nil
}

type linkResolver struct {
	pass *analysis.Pass
	// getNames returns the result of [collectNames].
	getNames func() map[string]bool
}

func (r *linkResolver) checkLink(file *ast.File, link docLink) error {
	pkg, names := r.splitTarget(file, link.target)
	if pkg == nil {
		return nil
	}
	missingName, reason := r.findMissingName(pkg, names, link)
	if missingName == "" {
		return nil
	}
	if pkg == r.pass.Pkg {
		if isInUnbuiltFile, err := source.InUnbuiltFiles(r.pass, missingName); isInUnbuiltFile || err != nil {
			return err
		}
	}
	r.pass.Report(analysis.Diagnostic{Pos: link.pos, Category: linksCheck, Message: fmt.Sprintf("the link [%s] is broken: %s", link.target, reason)})
	return nil
}

// splitTarget returns the package that a link refers to, and the symbol and member
// names in it. pkg is nil if the link cannot be checked.
func (r *linkResolver) splitTarget(file *ast.File, target string) (pkg *types.Package, names []string) {
	pathLength := strings.LastIndex(target, "/") + 1
	pkg, names = r.pass.Pkg, strings.Split(target[pathLength:], ".")
	if len(names) > 1 {
		imported := r.findImport(file, target[:pathLength]+names[0])
		isShadowed := pathLength == 0 && r.lookupSymbol(pkg, names[0]) != nil
		if imported != nil && !isShadowed {
			pkg, names = imported, names[1:]
		}
	}
	isPlatformDependent := pkg.Path() == "syscall" || pkg.Path() == "C" || strings.HasPrefix(pkg.Path(), "golang.org/x/sys/")
	isUnresolved := pkg != r.pass.Pkg && pkg.Scope().Len() == 0
	if pkg == r.pass.Pkg && pathLength > 0 || len(names) > 2 || isPlatformDependent || isUnresolved {
		return nil, nil
	}
	return pkg, names
}

// findMissingName returns the name that pkg certainly lacks, or "".
func (r *linkResolver) findMissingName(pkg *types.Package, names []string, link docLink) (name, reason string) {
	isImported, hasMember := pkg != r.pass.Pkg, len(names) > 1
	object := r.lookupSymbol(pkg, names[0])
	if object == nil {
		isLink := token.IsExported(names[0])
		if !isImported {
			isLink = (isLink || !hasMember) && looksLikeSymbol(names[0], link.isInSentence || hasMember) && !isPlaceholder(names, link) && !r.getNames()[names[0]]
		}
		if !isLink {
			return "", ""
		}
		return names[0], "package " + pkg.Name() + " has no " + names[0]
	}
	_, isType := object.(*types.TypeName)
	if !isType || !hasMember || mayHaveUnresolvedMembers(object.Type(), map[types.Type]bool{}) || isImported && !token.IsExported(names[1]) {
		return "", ""
	}
	// An ambiguous selector has indices and no member.
	member, indices, _ := types.LookupFieldOrMethod(symbol.Deref(object.Type()), true, pkg, names[1])
	if indices != nil && (member == nil || !r.isDeclaredInTest(member)) {
		return "", ""
	}
	return names[1], names[0] + " has no field or method " + names[1]
}

// mayHaveUnresolvedMembers reports whether t is or embeds a type of a package that did not load.
func mayHaveUnresolvedMembers(t types.Type, visited map[types.Type]bool) bool {
	t = symbol.Deref(t)
	if visited[t] {
		return false
	}
	visited[t] = true
	isUnresolved := func(embedded types.Type) bool { return mayHaveUnresolvedMembers(embedded, visited) }
	switch underlying := t.Underlying().(type) {
	case *types.Basic:
		return underlying.Kind() == types.Invalid
	case *types.Interface:
		return slices.ContainsFunc(slices.Collect(underlying.EmbeddedTypes()), isUnresolved)
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(underlying.Fields()), func(field *types.Var) bool { return field.Embedded() && isUnresolved(field.Type()) })
	}
	return false
}

// isPlaceholder reports whether an unqualified link is probably literal text, as "[TypeName]" and "the [Done] marker" are.
func isPlaceholder(names []string, link docLink) bool {
	words := lexicon.Split(names[0])
	isGeneric := lexicon.PlaceholderNouns.ContainsAll(words) || lexicon.LastWord(names[0]) == "name"
	return isGeneric || len(names) == 1 && len(words) == 1 && lexicon.LabelWords.MatchesAnyWord(link.line)
}

// looksLikeSymbol distinguishes "[NewJudge]" from "[OPTIONAL]", "[name]" and a leading "[Deprecated]".
func looksLikeSymbol(name string, isInSentence bool) bool {
	if !strings.ContainsFunc(name, unicode.IsLower) || strings.ContainsAny(name, "_0123456789") || len(name) < 3 {
		return false
	}
	isCamelCase := strings.ContainsFunc(name[1:], unicode.IsUpper)
	return isCamelCase && (isInSentence || token.IsExported(name)) || token.IsExported(name) && isInSentence
}

func (r *linkResolver) lookupSymbol(pkg *types.Package, name string) types.Object {
	if object := pkg.Scope().Lookup(name); object != nil && !r.isDeclaredInTest(object) {
		return object
	}
	return nil
}

func (r *linkResolver) isDeclaredInTest(object types.Object) bool {
	return object.Pkg() == r.pass.Pkg && source.IsTest(r.pass.Fset.Position(object.Pos()).Filename)
}

// findImport returns the package that a name or an import path denotes in file, or nil.
func (r *linkResolver) findImport(file *ast.File, name string) *types.Package {
	for _, spec := range file.Imports {
		if imported := r.pass.TypesInfo.PkgNameOf(spec); imported != nil && imported.Name() == name {
			return imported.Imported()
		}
	}
	candidates := slices.DeleteFunc(append(source.Imports(r.pass), r.pass.Pkg), func(pkg *types.Package) bool { return pkg.Name() != name && pkg.Path() != name })
	if len(candidates) != 1 {
		return nil
	}
	return candidates[0]
}

var bracketedWord = regexp.MustCompile(`\[(\pL+)\]`)

// collectNames returns every identifier of the package's code, the functions of its
// tests, and the bracketed words in the strings of both. An unqualified link to one of
// these, such as a method or a parameter, may not resolve, but it is not false.
func collectNames(pass *analysis.Pass) map[string]bool {
	names, files := map[string]bool{}, source.Of(pass)
	addBracketedWords := func(literal *ast.BasicLit) {
		for _, match := range bracketedWord.FindAllStringSubmatch(literal.Value, -1) {
			names[match[1]] = true
		}
	}
	for _, file := range files.Code {
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.Ident:
				names[node.Name] = true
			case *ast.BasicLit:
				addBracketedWords(node)
			}
		}
	}
	for _, file := range files.Tests {
		if file.Name.Name != pass.Pkg.Name() {
			continue // an external test has a pass of its own under some drivers
		}
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.FuncDecl:
				names[node.Name.Name] = true
			case *ast.BasicLit:
				addBracketedWords(node)
			}
		}
	}
	return names
}
