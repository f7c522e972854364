package receivers

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers/internal/annotation"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/source"
	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/internal/directive"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
	"github.com/evalvet/evalvet/internal/rule"
)

var summaryAnalyzer = &analysis.Analyzer{
	Name:       "evalvetreceivers",
	Doc:        "collects the fields that may contain routes, and their documentation",
	Requires:   []*analysis.Analyzer{source.Analyzer, codeindex.Analyzer, annotation.Analyzer},
	Run:        summarizePackage,
	ResultType: reflect.TypeFor[*summary](),
}

type summary struct {
	Fields   []field
	Passages []passage
}

type field struct {
	Key symbol.Key
	// Name is pkg.Type.Field.
	Name string
	// IsDeclaredRoute is set if directives show that the field contains a route.
	IsDeclaredRoute bool
	// Owners are the consumers whose own state includes the field.
	Owners []string
	Doc    []sentence
}

// matchesName reports whether name is Name, or a suffix of the field's import path and name.
func (f field) matchesName(name string) bool {
	return name == f.Name || strings.HasSuffix("/"+f.Key.Package()+"."+f.Key.Local(), "/"+name)
}

// A passage is the text that an evalvet:consumers directive applies to.
type passage struct {
	FieldName string
	Position  rule.Position
	Sentences []sentence
}

type sentence struct {
	Text     string
	Position rule.Position
}

type collector struct {
	summary
	pass        *analysis.Pass
	annotations *annotation.Annotations
	// consumersByType has the consumers that each type implements.
	consumersByType map[types.Object][]string
}

func summarizePackage(pass *analysis.Pass) (any, error) {
	c := &collector{pass: pass, annotations: annotation.Of(pass), consumersByType: map[types.Object][]string{}}
	index := codeindex.Of(pass)
	if c.annotations.HasConsumers() {
		for _, function := range index.Functions() {
			c.addConsumerTypes(function)
		}
	}
	for _, file := range source.Of(pass).Code {
		for _, group := range file.Comments {
			for _, parsed := range directive.In(group) {
				if isConsumersDirective(parsed) {
					c.Passages = append(c.Passages, passage{parsed.Args[0], rule.PositionOf(pass.Fset, parsed.Pos), c.splitComment(group)})
				}
			}
		}
	}
	for cursor := range index.Root().Preorder((*ast.StructType)(nil)) {
		for _, declaration := range cursor.Node().(*ast.StructType).Fields.List {
			c.addFields(declaration)
		}
	}
	if c.Fields == nil && c.Passages == nil {
		return (*summary)(nil), nil
	}
	return &c.summary, nil
}

func isConsumersDirective(parsed directive.Directive) bool { return parsed.Kind == directive.Consumers }

// addConsumerTypes records the types that a consumer function builds, returns or is a method of.
func (c *collector) addConsumerTypes(function *codeindex.Function) {
	if function.Decl == nil {
		return
	}
	parameters := function.Decl.Type.Params
	for _, consumer := range c.annotations.Object(function.Object).Consumers {
		for cursor := range function.Cursor.Preorder((*ast.Ident)(nil)) {
			name := cursor.Node().(*ast.Ident)
			isInParameters := parameters.Pos() <= name.Pos() && name.Pos() < parameters.End()
			if typeName, ok := c.pass.TypesInfo.Uses[name].(*types.TypeName); ok && !isInParameters {
				c.consumersByType[typeName] = append(c.consumersByType[typeName], consumer.Name)
			}
		}
	}
}

func (c *collector) addFields(declaration *ast.Field) {
	for _, name := range declaration.Names {
		variable, ok := c.pass.TypesInfo.Defs[name].(*types.Var)
		if !ok || !c.annotations.HasDirectives() && !lexicon.IsRouteName(variable.Name()) {
			continue
		}
		info := c.annotations.Symbols.Field(variable)
		if info.Owner == nil {
			continue
		}
		added := field{Key: info.Key, Name: c.annotations.Symbols.Display(variable), Owners: c.consumersByType[info.Owner]}
		if role := lexicon.RoleOfType(info.Owner.Type()); role.IsEvaluator() {
			added.Owners = append(slices.Clip(added.Owners), role.String())
		}
		// A record's field describes past calls, and a route's field goes wherever the route does.
		if !lexicon.IsRecordName(info.Owner.Name()) && !c.annotations.Type(info.Owner.Type()).IsRoute {
			added.IsDeclaredRoute = c.annotations.Type(variable.Type()).IsRoute || c.annotations.Object(variable).IsSourceOrConsumer()
			added.Doc = slices.Concat(c.splitFieldComment(declaration.Doc), c.splitFieldComment(declaration.Comment), c.splitTagDescriptions(declaration))
		}
		c.Fields = append(c.Fields, added)
	}
}

// splitFieldComment skips a comment with a consumers directive, which is checked as a passage. group may be nil.
func (c *collector) splitFieldComment(group *ast.CommentGroup) []sentence {
	if group == nil || slices.ContainsFunc(directive.In(group), isConsumersDirective) {
		return nil
	}
	return c.splitComment(group)
}

func (c *collector) splitComment(group *ast.CommentGroup) (sentences []sentence) {
	var text strings.Builder
	var offsets []int // of each comment in text
	for _, comment := range group.List {
		offsets = append(offsets, text.Len())
		if _, isDirective, _ := directive.ParseGo(comment.Text); !isDirective {
			text.WriteString(strings.TrimSuffix(comment.Text[len("//"):], "*/"))
		}
		text.WriteString("\n")
	}
	for offset, sentenceText := range splitSentences(text.String()) {
		next, _ := slices.BinarySearch(offsets, offset+1)
		pos := group.List[next-1].Pos() + token.Pos(len("//")+offset-offsets[next-1])
		sentences = append(sentences, sentence{sentenceText, rule.PositionOf(c.pass.Fset, pos)})
	}
	return sentences
}

func (c *collector) splitTagDescriptions(declaration *ast.Field) (sentences []sentence) {
	tag := goast.FieldTag(declaration)
	if tag == "" {
		return nil
	}
	for _, key := range lexicon.DescriptionTags {
		for _, text := range splitSentences(tag.Get(key)) {
			sentences = append(sentences, sentence{text, rule.PositionOf(c.pass.Fset, declaration.Tag.Pos())})
		}
	}
	return sentences
}
