package rule

import (
	"fmt"
	"slices"
)

// DirectiveRule is the rule that reports malformed and unused directives. It is
// always enabled, since a directive with no effect would otherwise appear to work.
const DirectiveRule = "directive"

// Mutate is the name in an ignore directive that excludes lines from the mutation gate.
const Mutate = "mutate"

// Suppressions are the files and lines in which findings are not reported.
type Suppressions struct {
	GeneratedFiles []string
	Ignores        []Ignore
}

// An Ignore is one rule of an ignore directive, with the lines that it covers.
type Ignore struct {
	ID                  ID
	Position            Position
	FirstLine, LastLine int

	isUsed bool
}

// Suppress reports whether a finding is suppressed, and marks the directives that
// suppress it as used. Concurrent calls must be for different rules.
func (s *Suppressions) Suppress(id ID, position Position) bool {
	isSuppressed := slices.Contains(s.GeneratedFiles, position.File)
	for i := range s.Ignores {
		ignore := &s.Ignores[i]
		if ignore.ID.Covers(id) && ignore.covers(position) {
			ignore.isUsed, isSuppressed = true, true
		}
	}
	return isSuppressed
}

func (i *Ignore) covers(position Position) bool {
	return i.Position.File == position.File && i.FirstLine <= position.Line && position.Line <= i.LastLine
}

// FindUnused reports the ignore directives that suppressed nothing, among those
// whose rule has run completely.
func (s *Suppressions) FindUnused(hasRunCompletely func(Ignore) bool) []Diagnostic {
	var diagnostics []Diagnostic
	for _, ignore := range s.Ignores {
		if !ignore.isUsed && hasRunCompletely(ignore) {
			message := fmt.Sprintf("unused evalvet:ignore: %s reports nothing here, so remove it from the directive", ignore.ID)
			diagnostics = append(diagnostics, Diagnostic{Position: ignore.Position, Message: message})
		}
	}
	return diagnostics
}
