// Package mutationreport holds the report of a mutation run, and formats it as JSON, text, Markdown and HTML.
package mutationreport

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"

	"github.com/evalvet/evalvet/internal/mutate/runner"
)

// A Report follows Stryker's mutation-testing-report-schema. Every other format is derived from it.
type Report struct {
	SchemaVersion string `json:"schemaVersion"`
	Thresholds    struct {
		High int `json:"high"`
		Low  int `json:"low"`
	} `json:"thresholds"`
	Framework struct {
		Name string `json:"name"`
	} `json:"framework"`
	Run Run `json:"config"`
	// Files is keyed by the slash-separated path from the working directory.
	Files map[string]*File `json:"files"`
}

// A Run records the options of a run, and what it omitted.
type Run struct {
	// Scope describes which lines were mutated, as a noun phrase.
	Scope string `json:"scope"`
	// MinScore is the percentage of mutants that must be detected.
	MinScore float64 `json:"minScore"`
	// Rerun holds the arguments that follow the ID and the package in the command that tests one mutant again.
	Rerun string `json:"rerun,omitempty"`
	// Fingerprint is the same for all shards of one job.
	Fingerprint string `json:"fingerprint"`
	Shard       Shard  `json:"shard,omitzero"`
	// IsPartial is set if the run stopped early, so that the report may lack mutants.
	IsPartial bool `json:"partial,omitempty"`

	// MergeBase is the commit that revert mutants restore code from.
	MergeBase string `json:"mergeBase,omitempty"`
	// Protection is empty if no test was run.
	Protection Protection `json:"protection,omitempty"`
	// ChangedTests is nil unless the change may have weakened a test.
	ChangedTests *ChangedTests `json:"changedTests,omitempty"`

	NotMutated []Omission `json:"notMutated,omitempty"`
	// Withheld names the credentials that were withheld from the tests.
	Withheld []string `json:"withheld,omitempty"`
}

// A Protection is what keeps mutants from damaging files and processes outside the sandbox.
type Protection string

// The protections.
const (
	// KernelProtection confines the tests, so that all mutants can run.
	KernelProtection Protection = "kernel"
	// StaticProtection does not run the mutants that an analysis finds destructive.
	StaticProtection Protection = "static"
	// NoProtection results from mutate.destructive where the kernel cannot confine tests.
	NoProtection Protection = "none"
)

// ChangedTests summarizes the comparison of the changed tests with their versions in the base.
type ChangedTests struct {
	Count int `json:"count"`
	// StillDetected counts the mutants that they killed in the base and that are detected now. The report omits those.
	StillDetected int `json:"stillDetected"`
	// NotCompared names the tests that did not pass in the base, with the reasons.
	NotCompared []string `json:"notCompared,omitempty"`
}

// A Shard is the stored form of a shard.Shard. The zero value is the whole job.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"of"`
}

// An Omission is a Go file, or some lines of one, in which nothing was mutated.
type Omission struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// A File is a source file with its mutants, ordered by position.
type File struct {
	Language string    `json:"language"`
	Source   string    `json:"source"`
	Mutants  []*Mutant `json:"mutants"`

	// lines caches the lines of Source.
	lines []string
}

// A Mutant is one edit and its result. Writing Replacement over Location gives its source.
type Mutant struct {
	ID          string   `json:"id"`
	Operator    string   `json:"mutatorName"`
	Location    Location `json:"location"`
	Replacement string   `json:"replacement"`
	// DisplayText is the plain edit, if Replacement also contains dead code that keeps a name in use.
	DisplayText *string `json:"gist,omitempty"`
	// DisplayLocation is the range that DisplayText replaces, if Location extends up to the imports to restore one.
	DisplayLocation Location `json:"gistLocation,omitzero"`
	// Advice describes the test that would detect the mutant. It may be empty.
	Advice    string        `json:"description"`
	Status    runner.Status `json:"status"`
	Reason    string        `json:"statusReason,omitempty"`
	KilledBy  []string      `json:"killedBy,omitempty"`
	CoveredBy []string      `json:"coveredBy,omitempty"`
	// KilledInBaseBy is set for a mutant of unchanged code that a changed test killed in the base.
	KilledInBaseBy string `json:"killedInBaseBy,omitempty"`
}

// getLocation returns the range to show to a reader.
func (m *Mutant) getLocation() Location { return cmp.Or(m.DisplayLocation, m.Location) }

func (m *Mutant) getLine() int { return m.getLocation().Start.Line }

const frameworkName = "evalvet"

// New returns a report with no files.
func New(run Run) *Report {
	r := &Report{SchemaVersion: "2", Run: run, Files: map[string]*File{}}
	r.Framework.Name = frameworkName
	r.Thresholds.High, r.Thresholds.Low = int(run.MinScore), int(run.MinScore)
	return r
}

// WriteJSON writes the report in Stryker's format.
func (r *Report) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(r)
}

// Sort orders the mutants of each file by position and ID, so that the order does not depend on sharding.
func (r *Report) Sort() {
	for _, file := range r.Files {
		slices.SortFunc(file.Mutants, func(a, b *Mutant) int {
			return cmp.Or(a.getLine()-b.getLine(), a.getLocation().Start.Column-b.getLocation().Start.Column, cmp.Compare(a.ID, b.ID))
		})
	}
}

// DropStillDetected removes the mutants that were only tested because a changed test killed them in the base, and that are still detected.
func (r *Report) DropStillDetected() {
	r.DeleteMutants(func(m *Mutant) bool {
		isStillDetected := m.KilledInBaseBy != "" && (m.Status == runner.Killed || m.Status == runner.Timeout)
		if isStillDetected {
			r.Run.ChangedTests.StillDetected++
		}
		return isStillDetected
	})
}

// DeleteMutants removes the mutants that satisfy shouldDelete, and the files that then have none.
func (r *Report) DeleteMutants(shouldDelete func(*Mutant) bool) {
	for path, file := range r.Files {
		file.Mutants = slices.DeleteFunc(file.Mutants, shouldDelete)
		if len(file.Mutants) == 0 {
			delete(r.Files, path)
		}
	}
}

// A FileMutant is a mutant with its file.
type FileMutant struct {
	*Mutant
	Path string
	file *File
}

// Mutants yields every mutant, by file and position.
func (r *Report) Mutants() iter.Seq[FileMutant] {
	return func(yield func(FileMutant) bool) {
		for _, path := range slices.Sorted(maps.Keys(r.Files)) {
			for _, m := range r.Files[path].Mutants {
				if !yield(FileMutant{m, path, r.Files[path]}) {
					return
				}
			}
		}
	}
}

func (r *Report) listFileMutants(path string) []FileMutant {
	file := r.Files[path]
	mutants := make([]FileMutant, len(file.Mutants))
	for i, m := range file.Mutants {
		mutants[i] = FileMutant{m, path, file}
	}
	return mutants
}

func (m FileMutant) formatPosition() string {
	return fmt.Sprintf("%s:%d", m.Path, m.getLine())
}
