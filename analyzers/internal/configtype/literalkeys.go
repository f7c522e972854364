package configtype

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/source"
	"github.com/evalvet/evalvet/analyzers/internal/symbol"
)

var (
	// keyLiteral matches a key, or a dotted path of keys, that is a whole string.
	keyLiteral = regexp.MustCompile(`^[\pL][\pL\d_.-]*$`)
	// compoundKeyInText matches a key of several words in YAML or JSON text.
	compoundKeyInText = regexp.MustCompile(`(\pL[\pL\d]*[_-][\pL\d_-]+)"?:`)
)

// listLiteralKeys returns the keys that a config package names in strings. It may
// accept them without a field, as aliases that it renames before decoding. Its
// tests count too, since an alias may be computed from the field's key.
func (s *summarizer) listLiteralKeys() []string {
	var keys []string
	visitStrings := func(files []*ast.File, visit func(text string)) {
		for _, file := range files {
			ast.Inspect(file, func(node ast.Node) bool {
				if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
					text, _ := strconv.Unquote(literal.Value) // the parser accepted the literal
					visit(text)
				}
				_, isField := node.(*ast.Field) // its tag is not a key in a string
				_, isImport := node.(*ast.ImportSpec)
				return !isField && !isImport
			})
		}
	}
	files := source.Of(s.pass)
	visitStrings(files.Code, func(text string) {
		if keyLiteral.MatchString(text) {
			keys = append(keys, strings.Split(text, ".")...)
		}
	})
	visitStrings(files.Tests, func(text string) {
		for _, match := range compoundKeyInText.FindAllStringSubmatch(text, -1) {
			keys = append(keys, match[1])
		}
	})
	slices.Sort(keys)
	return slices.Compact(keys)
}

// rewritesInput reports whether the package decodes into an untyped tree or map,
// in which it can rename keys, as well as into a config struct.
func (s *summarizer) rewritesInput() bool {
	decodesTree := func(call codec.Call) bool {
		core := codec.Core(call.Type)
		_, isMap := symbol.Deref(call.Type).Underlying().(*types.Map)
		return codec.IsRaw(core) || isMap && codec.IsAny(core)
	}
	return slices.ContainsFunc(s.Roots, func(root Root) bool { return root.IsConfig }) && slices.ContainsFunc(codec.Of(s.pass).Decodes, decodesTree)
}
