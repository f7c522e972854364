package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/evalvet/evalvet/internal/shard"
)

// FormatVersion is the version of the format that this release writes. It
// reads every version up to this one.
const FormatVersion = 1

// MaxTrials is the most trials that a run may hold, and the most rows of a task.
const MaxTrials = 100_000_000

// The files in a run's directory.
const (
	ManifestFile = "run.json"
	LogFile      = "results.jsonl"
	lockFile     = "run.lock"
)

// A Manifest is the content of run.json.
type Manifest struct {
	FormatVersion int       `json:"format_version"`
	Name          string    `json:"name"`
	Started       time.Time `json:"started"`
	// Routes has an entry for every role: nil if the suite gives it no model.
	Routes map[Role]*RoleRoutes `json:"routes"`

	Summary

	Plan Plan `json:"plan"`
	// Columns lists, by task, the columns that its templates refer to, except for stored
	// answers. A task without an entry may depend on every column.
	Columns map[string][]string `json:"columns,omitzero"`
	// Sandbox is nil if the run has no command to confine, or predates sandboxes.
	Sandbox *Sandbox `json:"sandbox,omitempty"`
	// Instrument covers what measures: judges, simulated users and criteria.
	Instrument Fingerprint `json:"instrument"`
	// Experiment covers what is measured: subjects, prompts and cases.
	Experiment Fingerprint `json:"experiment"`
	// RegradedFrom is the instrument of the run whose transcripts this one grades.
	RegradedFrom string `json:"regraded_from,omitempty"`
	// SourceStarted is when that run started, which distinguishes it from other runs of its suite.
	// A merged run has none, since each shard had a source of its own.
	SourceStarted time.Time `json:"source_started,omitzero"`
}

// A Target is a model on a route. A subject without a route has the provider
// "command" or "func".
type Target struct {
	Route    string `json:"route"`
	Provider string `json:"provider"`
	Model    string `json:"model"`
	BaseURL  string `json:"base_url,omitempty"`
	// Program is the command or Go function that is the subject.
	Program string `json:"program,omitempty"`
}

func (t Target) String() string {
	var parts []string
	if t.Program != "" {
		parts = append(parts, t.Program)
	}
	if t.Route != "" {
		parts = append(parts, fmt.Sprintf("%s on %s (%s)", t.Model, t.Route, strings.TrimSpace(t.Provider+" "+t.BaseURL)))
	} else if t.Model != "" {
		parts = append(parts, t.Model)
	}
	return strings.Join(parts, " with ")
}

// RoleRoutes lists every model that a run may call in one role.
type RoleRoutes struct {
	// Target is the role's default model.
	Target
	// Others are those of variants, tasks, criteria and rules.
	Others []Target `json:"others,omitempty"`
	// Unused is set if the suite has a model for the role, but no task needs it.
	Unused bool `json:"unused,omitempty"`
}

// Used returns the models that the run may call in the role. r may be nil.
func (r *RoleRoutes) Used() []Target {
	if r == nil || r.Unused {
		return nil
	}
	return append([]Target{r.Target}, r.Others...)
}

// A Plan is the size of a run.
type Plan struct {
	Variants []string `json:"variants"`
	Tasks    []Task   `json:"tasks"`
	Shard    Shard    `json:"shard"`
	// Trials counts those of this shard, and TotalTrials those of all shards.
	Trials      int `json:"trials"`
	TotalTrials int `json:"total_trials"`
}

// A Task is the size of one task.
type Task struct {
	ID string `json:"id"`
	// Rows counts its cases, selected or not.
	Rows int `json:"rows"`
}

// A Shard is one of Count parts of a run. Index counts from 1.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// Whole returns the shard that is the entire run.
func Whole() Shard { return Shard{1, 1} }

// Valid reports whether the shard is one of its Count.
func (s Shard) Valid() bool { return shard.Shard(s).Validate() == nil }

func (s Shard) String() string { return shard.Shard(s).String() }

// Set parses I/N. It makes a Shard a [flag.Value].
func (s *Shard) Set(text string) error {
	parsed, err := shard.Parse(text)
	*s = Shard(parsed)
	return err
}

// IsRun reports whether dir is the directory of a run.
func IsRun(dir string) bool {
	_, err := readManifest(dir)
	return err == nil
}

func readManifest(dir string) (Manifest, error) {
	var m Manifest
	path := filepath.Join(dir, ManifestFile)
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return m, fmt.Errorf("%s is not a run's directory: it has no %s", dir, ManifestFile)
	} else if err != nil {
		return m, err
	}
	err = json.Unmarshal(content, &m)
	switch {
	case m.FormatVersion > FormatVersion:
		return m, fmt.Errorf("%s has format_version %d, and this release reads up to %d: upgrade evalrun", path, m.FormatVersion, FormatVersion)
	case err != nil:
		return m, fmt.Errorf("%s is corrupt: %w", path, err)
	case m.FormatVersion < 1 || !m.Plan.isValid():
		return m, fmt.Errorf("%s is corrupt: its format_version or its plan is missing or out of range", path)
	}
	return m, nil
}

func (p Plan) isValid() bool {
	for _, task := range p.Tasks {
		if task.Rows < 0 || task.Rows > MaxTrials {
			return false
		}
	}
	return len(p.Variants) > 0 && p.Shard.Valid() && 0 <= p.Trials && p.Trials <= p.TotalTrials && p.TotalTrials <= MaxTrials
}

// writeManifest replaces run.json in one step, so that a crash or a full disk
// leaves the old one intact.
func writeManifest(dir string, m Manifest) error {
	content, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return err
	}
	path := filepath.Join(dir, ManifestFile)
	temporary, err := os.Create(path + ".tmp")
	if err != nil {
		return err
	}
	_, err = temporary.Write(append(content, '\n'))
	if err := errors.Join(err, temporary.Sync(), temporary.Close()); err != nil {
		return errors.Join(err, os.Remove(temporary.Name()))
	}
	return os.Rename(temporary.Name(), path)
}
