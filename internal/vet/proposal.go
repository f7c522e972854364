package vet

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/evalvet/evalvet/internal/rule"
	"github.com/evalvet/evalvet/internal/vet/analyze"
)

// InsertDirectives returns the files of the proposals, with each directive on a line above its declaration.
func InsertDirectives(proposals []rule.Proposal) (Overlay, error) {
	proposalsByFile := map[string][]rule.Proposal{}
	for _, proposal := range proposals {
		proposalsByFile[proposal.Position.File] = append(proposalsByFile[proposal.Position.File], proposal)
	}
	overlay := Overlay{}
	for name, fileProposals := range proposalsByFile {
		path, err := canonicalPath(filepath.FromSlash(name))
		if err != nil {
			return nil, err
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		var lineOffsets []int
		offset := 0
		for line := range bytes.Lines(content) {
			lineOffsets = append(lineOffsets, offset)
			offset += len(line)
		}
		var edits []analyze.Edit
		for _, proposal := range fileProposals {
			start := lineOffsets[proposal.Position.Line-1]
			edits = append(edits, analyze.Edit{Start: start, End: start, Text: "//" + proposal.Directive + "\n"})
		}
		overlay[path], err = analyze.ApplyEdits(content, edits)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return overlay, nil
}
