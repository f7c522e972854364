package vet

import (
	"fmt"
	"os"
	"slices"

	"github.com/evalvet/evalvet/internal/directive"
	"github.com/evalvet/evalvet/internal/markdown"
	"github.com/evalvet/evalvet/internal/rule"
)

const maxDocSize = 16 << 20

func (p *project) removeExcluded(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return p.isExcluded(p.absolutePath(name)) })
}

func (p *project) readDocs() (documents []*markdown.Document, errs []error) {
	for _, name := range p.removeExcluded(p.files.docs) {
		document, err := readDoc(name, p.absolutePath(name))
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", name, err))
		} else if document != nil {
			documents = append(documents, document)
		}
	}
	return documents, errs
}

// readDoc returns nil for a symbolic link: its target is checked position its own path, or is outside the project.
func readDoc(name, path string) (*markdown.Document, error) {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, err
	}
	if info.Size() > maxDocSize {
		return nil, fmt.Errorf("the file is over the limit of %d MiB; list it under exclude in .evalvet.yaml", maxDocSize>>20)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return markdown.New(name, content)
}

// findIgnores returns the document's ignore directives. Each covers the block below it.
func findIgnores(document *markdown.Document) []rule.Ignore {
	var ignores []rule.Ignore
	for _, comment := range document.Directives() {
		if comment.Err != nil || comment.Kind != directive.Ignore {
			continue
		}
		line, column := document.Position(comment.Offset)
		lastLine := line
		if block := comment.Block(); block != nil {
			_, end := markdown.Span(block)
			lastLine, _ = document.Position(max(end-1, comment.Offset))
		}
		position := rule.Position{File: document.Path, Line: line, Column: column}
		for _, id := range comment.Rules() {
			ignores = append(ignores, rule.Ignore{ID: rule.ID(id), Position: position, FirstLine: line, LastLine: lastLine})
		}
	}
	return ignores
}
