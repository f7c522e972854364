// Package markdown reads the Markdown and MDX files that evalvet checks, and
// finds the blocks and sections that their directives mark.
package markdown

import (
	"bytes"
	"regexp"
	"sort"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/evalvet/evalvet/internal/directive"
)

// A Document is one Markdown file. It is parsed when first needed.
type Document struct {
	Path string
	// Source is UTF-8 with LF line ends and plain spaces, however the file was saved.
	Source []byte

	root       func() ast.Node
	lineStarts func() []int
}

// MDX has no HTML comments, so its directives are JSX comments.
var jsxDirective = regexp.MustCompile(`(?m)^\{/\*[ \t]*(` + directive.Prefix + `.*?)\*/\}`)

// Text copied from a web page has no-break spaces. Markdown and YAML treat them
// as letters, so a heading, a list or a key would not be recognized.
var whitespaceReplacements = [...][2]string{{"\r\n", "\n"}, {"\r", "\n"}, {"\u00A0", " "}, {"\u202F", " "}, {"\u2007", " "}}

// New returns the document with the given file content.
func New(path string, content []byte) (*Document, error) {
	source, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil {
		return nil, err
	}
	for _, pair := range whitespaceReplacements {
		source = bytes.ReplaceAll(source, []byte(pair[0]), []byte(pair[1]))
	}
	d := &Document{Path: path, Source: source}
	if d.mayHaveDirectives() {
		d.Source = jsxDirective.ReplaceAll(d.Source, []byte("<!-- $1-->"))
	}
	d.root = sync.OnceValue(func() ast.Node {
		return parser.New(parser.WithExtensions(extension.NewTableParser())).Parse(d.Source)
	})
	d.lineStarts = sync.OnceValue(func() []int {
		starts, next := []int{0}, 0
		for line := range bytes.Lines(d.Source) {
			next += len(line)
			starts = append(starts, next)
		}
		return starts[:max(1, len(starts)-1)]
	})
	return d, nil
}

// Root returns the syntax tree, whose offsets refer to Source.
func (d *Document) Root() ast.Node { return d.root() }

// Position returns the line and byte column, both from 1, of an offset in Source.
func (d *Document) Position(offset int) (line, column int) {
	starts := d.lineStarts()
	line = sort.SearchInts(starts, offset+1)
	return line, offset - starts[line-1] + 1
}

// Span returns the offsets in Source between which a block's text lies. They
// are equal if it has none.
func Span(block ast.Node) (start, end int) {
	found := false
	_ = ast.Walk(block, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // the visitor never fails
		var lines []text.Segment
		switch node := node.(type) {
		case *ast.CodeBlock:
			lines = node.Value.Segments()
		case *ast.HTMLBlock:
			lines = node.Value.Segments()
		case ast.BlockNode:
			lines = node.Source()
		default:
			return ast.WalkSkipChildren, nil
		}
		if entering && len(lines) > 0 {
			if !found {
				start, found = lines[0].Start, true
			}
			end = max(end, lines[len(lines)-1].Stop)
		}
		return ast.WalkContinue, nil
	})
	return start, end
}
