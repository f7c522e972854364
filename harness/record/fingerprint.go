package record

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Fingerprint is a hash together with what went into it, so that a mismatch
// can be explained.
type Fingerprint struct {
	Hash  string           `json:"fingerprint"`
	Tasks map[string]Parts `json:"tasks"`
}

// Parts holds one task's settings as text, by name.
type Parts map[string]string

// NewFingerprint hashes the parts of each task.
func NewFingerprint(tasks map[string]Parts) Fingerprint {
	var texts []string
	for _, task := range slices.Sorted(maps.Keys(tasks)) {
		for _, name := range slices.Sorted(maps.Keys(tasks[task])) {
			texts = append(texts, task, name, tasks[task][name])
		}
	}
	return Fingerprint{Hash(texts...), tasks}
}

// Hash returns a short hash of a list of texts.
func Hash(texts ...string) string {
	hash := sha256.New()
	for _, text := range texts {
		fmt.Fprintf(hash, "%d:%s", len(text), text)
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

// Under returns the parts whose names start with prefix.
func (p Parts) Under(prefix string) Parts {
	under := maps.Clone(p)
	maps.DeleteFunc(under, func(name, _ string) bool { return !strings.HasPrefix(name, prefix) })
	return under
}

// Shared returns f without the tasks that other lacks.
func (f Fingerprint) Shared(other Fingerprint) Fingerprint {
	tasks := maps.Clone(f.Tasks)
	maps.DeleteFunc(tasks, func(id string, _ Parts) bool { return other.Tasks[id] == nil })
	return NewFingerprint(tasks)
}

// Differences returns one line for each part that differs between f and other.
func (f Fingerprint) Differences(other Fingerprint) []string {
	var lines []string
	for _, id := range unionOfKeys(f.Tasks, other.Tasks) {
		before, after := f.Tasks[id], other.Tasks[id]
		if before == nil || after == nil {
			lines = append(lines, fmt.Sprintf("task %s: only one of them has it", id))
			continue
		}
		for _, name := range unionOfKeys(before, after) {
			if before[name] != after[name] {
				lines = append(lines, fmt.Sprintf("task %s: %s: %s, then %s", id, name, quoteDifference(before[name], after[name]), quoteDifference(after[name], before[name])))
			}
		}
	}
	return lines
}

// quoteDifference quotes value from shortly before its first difference from other.
func quoteDifference(value, other string) string {
	const context, width = 30, 100
	if value == "" {
		return "unset"
	}
	a, b := []rune(value), []rune(other)
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	if len(a) > width && same > context {
		a = append([]rune("…"), a[same-context:]...)
	}
	if len(a) > width {
		a = append(a[:width], '…')
	}
	return fmt.Sprintf("%q", string(a))
}

func unionOfKeys[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

// A Mismatch is the error that two runs do not belong together.
type Mismatch struct {
	// What is the aspect in which they differ, such as "instruments".
	What        string
	Differences []string
}

func (m *Mismatch) Error() string {
	const maxLines = 20
	lines := slices.Clone(m.Differences)
	if len(lines) > maxLines {
		lines = append(lines[:maxLines], fmt.Sprintf("and %d more", len(lines)-maxLines))
	}
	return fmt.Sprintf("the %s differ:\n  %s", m.What, strings.Join(lines, "\n  "))
}

// SameInstrument returns a [*Mismatch] unless the two are the same.
func SameInstrument(a, b Fingerprint) error { return newMismatch("instruments", a.Differences(b)) }

// checkSameRun returns a [*Mismatch] unless the trials of a and b belong in one log.
func checkSameRun(a, b Manifest) error {
	if err := SameInstrument(a.Instrument, b.Instrument); err != nil {
		return err
	}
	differences := a.Experiment.Differences(b.Experiment)
	if a.RegradedFrom != b.RegradedFrom {
		differences = append(differences, "they do not regrade the same run")
	}
	// The order gives each trial its index.
	if len(differences) == 0 && !(slices.Equal(a.Plan.Tasks, b.Plan.Tasks) && slices.Equal(a.Plan.Variants, b.Plan.Variants)) {
		differences = append(differences, "the order of tasks or variants, or a dataset's length")
	}
	return newMismatch("experiments", differences)
}

func newMismatch(what string, differences []string) error {
	if len(differences) == 0 {
		return nil
	}
	return &Mismatch{what, differences}
}
