package releaselabel

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"

	"github.com/evalvet/evalvet/internal/change"
	"github.com/evalvet/evalvet/internal/change/snapshot"
	"github.com/evalvet/evalvet/internal/directive"
	"github.com/evalvet/evalvet/internal/markdown"
)

// A contract is a section marked evalvet:contract.
type contract struct {
	file, heading string
	line          int
	// text is what a reader sees, however it is wrapped and styled.
	text string
}

// A contractEdit is a change to a contract. current is the section in the working tree, if it is still marked.
type contractEdit struct {
	old, current contract
	description  string
}

func isDoc(file string) bool {
	return slices.Contains([]string{".md", ".mdx", ".markdown"}, strings.ToLower(path.Ext(file))) && !snapshot.IsForeign(file)
}

func compareContracts(ctx context.Context, c *change.Change) ([]contractEdit, error) {
	var oldPaths []string
	movedTo := map[string]string{}
	for _, file := range c.Files {
		if isDoc(file.OldPath) {
			oldPaths, movedTo[file.OldPath] = append(oldPaths, file.OldPath), file.Path
		}
	}
	baseContents, err := c.ReadBase(ctx, oldPaths)
	if err != nil {
		return nil, err
	}
	var before, after []contract
	for _, file := range oldPaths {
		before, err = appendContracts(before, file, baseContents[file])
		if err != nil {
			return nil, err
		}
	}
	for _, file := range c.Files {
		if len(before) == 0 || !isDoc(file.Path) || file.Status == change.Deleted {
			continue
		}
		content, err := c.ReadFile(ctx, file.Path)
		if err != nil {
			return nil, err
		}
		after, err = appendContracts(after, file.Path, content)
		if err != nil {
			return nil, err
		}
	}

	// take removes the first matching section from after, so that none is matched twice.
	take := func(matches func(contract) bool) (found contract, ok bool) {
		i := slices.IndexFunc(after, matches)
		if i >= 0 {
			found = after[i]
			after = slices.Delete(after, i, i+1)
		}
		return found, i >= 0
	}
	for _, mayMove := range []bool{false, true} {
		before = slices.DeleteFunc(before, func(old contract) bool {
			_, kept := take(func(current contract) bool {
				return current.text == old.text && (mayMove || current.file == movedTo[old.file])
			})
			return kept
		})
	}
	var edits []contractEdit
	for _, old := range before {
		current, ok := take(func(current contract) bool { return current.heading == old.heading })
		if !ok {
			current, ok = take(func(current contract) bool {
				return current.file == movedTo[old.file] && !slices.ContainsFunc(before, func(other contract) bool { return other.heading == current.heading })
			})
		}
		if ok {
			edits = append(edits, contractEdit{old, current, "changes " + formatTextChange(old.text, current.text)})
		} else {
			edits = append(edits, contractEdit{old: old, description: "is removed, or no longer marked"})
		}
	}
	return edits, nil
}

func appendContracts(contracts []contract, file string, content []byte) ([]contract, error) {
	doc, err := markdown.New(file, content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	seen := map[ast.Node]bool{}
	for _, annotation := range doc.Directives() {
		if annotation.Kind != directive.Contract {
			continue
		}
		if section := annotation.Section(); !seen[section[0]] {
			seen[section[0]] = true
			found := contract{file: file, heading: file, text: extractText(doc.Source, section...)}
			found.line, _ = doc.Position(annotation.Offset)
			if section[0].Kind() == ast.KindHeading {
				found.heading = extractText(doc.Source, section[0])
			}
			contracts = append(contracts, found)
		}
	}
	return contracts, nil
}

var htmlComment = regexp.MustCompile(`(?s)<!--.*?-->`)

// extractText returns the words, links and code of some blocks.
func extractText(source []byte, blocks ...ast.Node) string {
	var text []byte
	visit := func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if _, isInline := node.(ast.InlineNode); !isInline {
			text = append(text, ' ')
		}
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Text:
			text = append(text, node.Value.Value(source)...)
			if node.SoftLineBreak() || node.HardLineBreak() {
				text = append(text, ' ')
			}
		case *ast.CodeSpan:
			text = append(text, node.Value.Value(source)...)
		case *ast.Link:
			text = fmt.Appendf(text, "<%s> ", node.Destination.Value(source))
		case *ast.Image:
			text = fmt.Appendf(text, "<%s> ", node.Destination.Value(source))
		case *ast.AutoLink:
			text = append(text, node.Label.Value(source)...)
		case *ast.RawHTML:
			text = append(text, htmlComment.ReplaceAll(node.Value.Bytes(source), nil)...)
		case *ast.HTMLBlock:
			text = append(text, htmlComment.ReplaceAll(node.Value.Bytes(source), nil)...)
		case *ast.CodeBlock:
			// Indentation is significant, for example in YAML.
			for line := range bytes.Lines(node.Value.Bytes(source)) {
				if code := bytes.TrimLeft(line, " \t"); len(bytes.TrimSpace(code)) > 0 {
					text = fmt.Appendf(text, "%s%s", strings.Repeat("·", len(line)-len(code)), code)
				}
			}
		}
		return ast.WalkContinue, nil
	}
	for _, block := range blocks {
		_ = ast.Walk(block, visit) // the visitor never fails
	}
	return strings.Join(strings.Fields(string(text)), " ")
}
