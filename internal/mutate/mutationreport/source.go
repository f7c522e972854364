package mutationreport

import (
	"bytes"
	"strings"
	"unicode/utf16"
)

// A Location is the range from Start up to End.
type Location struct {
	Start Position `json:"start"`
	End   Position `json:"end"`
}

// A Position has a line and a column that count from 1. Columns are in UTF-16 units.
type Position struct {
	Line   int `json:"line"`
	Column int `json:"column"`
}

// PositionAt returns the position of offset, which is on line of source.
func PositionAt(source []byte, line, offset int) Position {
	lineStart := bytes.LastIndexByte(source[:offset], '\n') + 1
	return Position{line, 1 + len(utf16.Encode(bytes.Runes(source[lineStart:offset])))}
}

func (f *File) getLines() []string {
	if f.lines == nil {
		f.lines = strings.Split(f.Source, "\n")
	}
	return f.lines
}

func (f *File) countLines() int { return len(f.getLines()) }

// getLine returns the line with number, from 1, without its line ending.
func (f *File) getLine(number int) string {
	return strings.TrimSuffix(f.getLines()[number-1], "\r")
}

// splitLine returns the text of position's line before and after it.
func (f *File) splitLine(position Position) (before, after string) {
	units := utf16.Encode([]rune(f.getLine(position.Line)))
	index := min(position.Column-1, len(units))
	return string(utf16.Decode(units[:index])), string(utf16.Decode(units[index:]))
}

// computeDiff returns the mutant's lines before and after the edit, unindented and truncated.
func (m FileMutant) computeDiff() (original, mutated []string) {
	location := m.getLocation()
	for number := location.Start.Line; number <= location.End.Line; number++ {
		original = append(original, m.file.getLine(number))
	}
	prefix, _ := m.file.splitLine(location.Start)
	_, suffix := m.file.splitLine(location.End)
	replacement := m.Replacement
	if m.DisplayText != nil {
		replacement = *m.DisplayText
	}
	if text := strings.ReplaceAll(prefix+replacement+suffix, "\r", ""); strings.TrimSpace(text) != "" {
		mutated = strings.Split(text, "\n")
	}
	indent := strings.TrimSuffix(original[0], strings.TrimLeft(original[0], " \t"))
	// An insertion of whole lines is shown without the line next to it.
	if location.Start == location.End && len(mutated) > 1 {
		if mutated[0] == original[0] {
			original, mutated = nil, mutated[1:]
		} else if mutated[len(mutated)-1] == original[0] {
			original, mutated = nil, mutated[:len(mutated)-1]
		}
	}
	return truncateLines(original, indent), truncateLines(mutated, indent)
}

const maxDiffLines = 4

// truncateLines returns at most maxDiffLines of lines, without indent.
func truncateLines(lines []string, indent string) []string {
	if len(lines) > maxDiffLines {
		lines = append(lines[:maxDiffLines-1], indent+"…")
	}
	for i, line := range lines {
		lines[i] = strings.TrimPrefix(line, indent)
	}
	return lines
}

// formatDiff returns the result of computeDiff with the markers of a unified diff.
func (m FileMutant) formatDiff() []string {
	var lines []string
	original, mutated := m.computeDiff()
	for _, line := range original {
		lines = append(lines, "- "+line)
	}
	for _, line := range mutated {
		lines = append(lines, "+ "+line)
	}
	return lines
}
