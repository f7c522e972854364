package markdown

import (
	"bytes"
	"errors"
	"regexp"

	"github.com/yuin/goldmark/v2/ast"

	"github.com/evalvet/evalvet/internal/directive"
)

// A Directive is an evalvet comment in a document.
type Directive struct {
	directive.Directive
	// Err says why the directive is malformed, if it is.
	Err error
	// Offset is where its comment starts in the document's Source.
	Offset int

	node ast.Node
}

var htmlComment = regexp.MustCompile(`(?s)<!--(.*?)-->`)

var errInline = errors.New("this directive has no effect inside a paragraph: put it on a line of its own")

func (d *Document) mayHaveDirectives() bool {
	return bytes.Contains(d.Source, []byte(directive.Prefix))
}

// Directives returns the document's directives, in order. Examples in code blocks
// and code spans are not directives.
func (d *Document) Directives() []Directive {
	if !d.mayHaveDirectives() {
		return nil
	}
	var directives []Directive
	collect := func(node ast.Node, start, end int, positionErr error) {
		for _, match := range htmlComment.FindAllSubmatchIndex(d.Source[start:end], -1) {
			parsed, found, err := directive.ParseMarkdown(string(d.Source[start+match[2] : start+match[3]]))
			if err == nil {
				err = positionErr
			}
			if found {
				directives = append(directives, Directive{parsed, err, start + match[0], node})
			}
		}
	}
	_ = ast.Walk(d.Root(), func(node ast.Node, entering bool) (ast.WalkStatus, error) { // the visitor never fails
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.HTMLBlock:
			start, end := Span(node)
			collect(node, start, end, nil)
		case *ast.RawHTML:
			lines := node.Value.Indices()
			collect(node, lines[0].Start, lines[len(lines)-1].Stop, errInline)
		}
		return ast.WalkContinue, nil
	})
	return directives
}

// Block returns the block below the directive, after any other comments, or nil.
func (d Directive) Block() ast.Node { return findNextBlock(d.node) }

// Section returns the blocks of the marked section, its heading first: the
// section whose heading the directive is directly below or above, else the one
// that contains it. Subsections belong to it.
func (d Directive) Section() []ast.Node {
	top := d.node
	for top.Parent().Kind() != ast.KindDocument {
		top = top.Parent()
	}
	first := top
	underHeading := headingLevel(top.PreviousSibling()) > 0 && !top.(ast.BlockNode).HasBlankPreviousLines()
	if next := findNextBlock(top); headingLevel(next) > 0 && !underHeading {
		first = next
	}
	for headingLevel(first) == 0 && first.PreviousSibling() != nil {
		first = first.PreviousSibling()
	}
	section := []ast.Node{first}
	for node := first.NextSibling(); node != nil; node = node.NextSibling() {
		if level := headingLevel(node); level > 0 && (level <= headingLevel(first) || headingLevel(first) == 0) {
			break
		}
		section = append(section, node)
	}
	return section
}

func findNextBlock(node ast.Node) ast.Node {
	for {
		node = node.NextSibling()
		if html, ok := node.(*ast.HTMLBlock); !ok || html.HTMLBlockKind != ast.HTMLBlockKind2 {
			return node
		}
	}
}

// headingLevel returns a heading's level, and 0 for anything else.
func headingLevel(node ast.Node) int {
	if heading, ok := node.(*ast.Heading); ok {
		return heading.Level
	}
	return 0
}
