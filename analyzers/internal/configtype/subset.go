package configtype

import (
	"cmp"
	"go/ast"
	"go/types"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// SubsetAnalyzer finds the types for which [IsSubset] is true.
var SubsetAnalyzer = &analysis.Analyzer{
	Name:             "evalvetsubsettypes",
	Doc:              "finds the structs that declare only some keys of a file",
	Requires:         []*analysis.Analyzer{codeindex.Analyzer, codec.Analyzer},
	FactTypes:        []analysis.Fact{new(subsetFact)},
	Run:              findSubsetTypes,
	ResultType:       reflect.TypeFor[subsetTypes](),
	RunDespiteErrors: true,
}

type subsetTypes map[types.Object]bool

type subsetFact struct{}

func (*subsetFact) AFact()         {}
func (*subsetFact) String() string { return "subset" }

// IsSubset reports whether the comment of the struct in t says that it declares only some keys
// of a file, or that another project defines its format. It knows the types that the package
// declares or decodes. pass must require [SubsetAnalyzer].
func IsSubset(pass *analysis.Pass, t types.Type) bool {
	named, ok := codec.Core(t).(*types.Named)
	return ok && pass.ResultOf[SubsetAnalyzer].(subsetTypes)[named.Obj()]
}

// foreignFormatPhrase captures the proper name in a comment such as "Row mirrors the Acme dataset format".
var foreignFormatPhrase = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(?:mirrors|matches|follows|in|of|from) (?:the |an? )?(\p{Lu}[\pL\d-]+)(?:'s)?(?: [\w.-]+){0,2} (?:format|schema|dataset|benchmark)\b`)
})

func namesForeignFormat(sentence string, module *analysis.Module) bool {
	// The first test skips the regular expression for most comments.
	if !slices.ContainsFunc([]string{" format", " schema", " dataset", " benchmark"}, func(noun string) bool { return strings.Contains(sentence, noun) }) {
		return false
	}
	match := foreignFormatPhrase().FindStringSubmatch(sentence)
	if match == nil || lexicon.FileFormats.With("jsonl", "ndjson", "csv").MatchesAnyWord(match[1]) {
		return false
	}
	isOwnName := module != nil && strings.Contains(strings.ToLower(module.Path), strings.ToLower(match[1]))
	return !isOwnName
}

var subsetPhrase = regexp.MustCompile(`(?i)\b(subset|partial|minimal|(only|just) the \w* ?(fields|keys|parts?)|the (fields|keys|parts?|slice) (of [^.]*)?(we|that \w+) (need|use|read|care))`)

func findSubsetTypes(pass *analysis.Pass) (any, error) {
	index, isSubset := codeindex.Of(pass), subsetTypes{}
	for _, call := range codec.Of(pass).Decodes {
		if named, ok := codec.Core(call.Type).(*types.Named); ok && pass.ImportObjectFact(named.Obj(), new(subsetFact)) {
			isSubset[named.Obj()] = true
		}
	}
	for cursor := range index.Root().Preorder((*ast.TypeSpec)(nil)) {
		spec := cursor.Node().(*ast.TypeSpec)
		fields, isStruct := spec.Type.(*ast.StructType)
		if !isStruct || !slices.ContainsFunc(fields.Fields.List, func(field *ast.Field) bool { return field.Tag != nil }) {
			continue
		}
		comment := cmp.Or(spec.Doc, cursor.Parent().Node().(*ast.GenDecl).Doc).Text()
		firstSentence, _, _ := strings.Cut(strings.ReplaceAll(comment, "\n", " "), ". ")
		if name := index.Info.Defs[spec.Name]; name != nil && (subsetPhrase.MatchString(firstSentence) || namesForeignFormat(firstSentence, pass.Module)) {
			isSubset[name] = true
			pass.ExportObjectFact(name, new(subsetFact))
		}
	}
	return isSubset, nil
}
