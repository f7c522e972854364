package diagnostic

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/evalvet/evalvet/internal/escape"
)

// A Format is a way to write findings.
type Format string

// The formats.
const (
	Text   Format = "text"
	JSON   Format = "json"
	SARIF  Format = "sarif"
	GitHub Format = "github"
)

// MarshalText returns the format's name.
func (f Format) MarshalText() ([]byte, error) { return []byte(f), nil }

// UnmarshalText takes a format's name.
func (f *Format) UnmarshalText(name []byte) error {
	switch *f = Format(name); *f {
	case Text, JSON, SARIF, GitHub:
		return nil
	}
	return fmt.Errorf("the formats are %s, %s, %s and %s", Text, JSON, SARIF, GitHub)
}

// A Run is what one command found.
type Run struct {
	Findings []Finding
	// Errors say what could not be checked. SARIF includes them.
	Errors []error
	// RuleDocs contains the documentation of each rule, by name.
	RuleDocs map[string]string
}

// Write writes the run's findings.
func (f Format) Write(w io.Writer, run Run) error {
	switch f {
	case JSON:
		return writeJSON(w, append([]Finding{}, run.Findings...))
	case SARIF:
		return writeJSON(w, newSARIFLog(run))
	case GitHub:
		return WriteGitHub(w, run.Findings)
	}
	for _, finding := range run.Findings {
		if _, err := fmt.Fprintln(w, finding); err != nil {
			return err
		}
	}
	return nil
}

// String returns the finding as one line. A message may quote the user's text,
// so it is escaped.
func (f Finding) String() string {
	return escape.Line(fmt.Sprintf("%s:%d:%d: %s (%s)", f.File, f.Line, f.Column, f.Message, f.Rule))
}

func writeJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
