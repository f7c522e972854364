package mutationreport

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/evalvet/evalvet/internal/shard"
)

// Merge reads the reports of all shards of one job from paths, and joins them.
func Merge(paths []string) (*Report, error) {
	var parts []shard.Part[*Report]
	for _, path := range paths {
		report, err := readReport(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if len(parts) > 0 && report.Run.Fingerprint != parts[0].Value.Run.Fingerprint {
			return nil, fmt.Errorf("%s and %s are shards of different jobs: their code or flags differ", paths[0], path)
		}
		parts = append(parts, shard.Part[*Report]{Shard: cmp.Or(shard.Shard(report.Run.Shard), shard.Shard{Index: 1, Count: 1}), Path: path, Value: report})
	}
	reports, err := shard.Order(parts)
	if err != nil {
		return nil, err
	}
	merged := New(reports[0].Run)
	merged.Run.Shard = Shard{}
	for i, report := range reports {
		if i > 0 {
			merged.Run.addShard(report.Run)
		}
		for name, file := range report.Files {
			if merged.Files[name] == nil {
				merged.Files[name] = file
			} else {
				merged.Files[name].Mutants = append(merged.Files[name].Mutants, file.Mutants...)
			}
		}
	}
	merged.Sort()
	return merged, nil
}

// addShard adds what differs between the shards of a job.
func (r *Run) addShard(other Run) {
	r.IsPartial = r.IsPartial || other.IsPartial
	// Shards may run on different machines. The weakest protection is reported.
	byStrength := []Protection{NoProtection, StaticProtection, KernelProtection, ""}
	if slices.Index(byStrength, other.Protection) < slices.Index(byStrength, r.Protection) {
		r.Protection = other.Protection
	}
	if r.ChangedTests != nil && other.ChangedTests != nil {
		r.ChangedTests.StillDetected += other.ChangedTests.StillDetected
		r.ChangedTests.NotCompared = slices.Compact(slices.Sorted(slices.Values(append(r.ChangedTests.NotCompared, other.ChangedTests.NotCompared...))))
	}
}

var errNotReport = errors.New("not a report of evalvet mutate --json")

func readReport(path string) (*Report, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var report Report
	if err := json.Unmarshal(bytes.TrimPrefix(content, []byte("\ufeff")), &report); err != nil {
		return nil, fmt.Errorf("%w: %w", errNotReport, err)
	}
	if report.Framework.Name != frameworkName || report.Run.Fingerprint == "" {
		return nil, errNotReport
	}
	for name, file := range report.Files {
		if file == nil || !file.hasValidMutants() {
			return nil, fmt.Errorf("the entry for %s is invalid: a mutant has an unknown status or a location outside the source", name)
		}
	}
	return &report, nil
}

func (f *File) hasValidMutants() bool {
	lineCount := f.countLines()
	return !slices.ContainsFunc(f.Mutants, func(m *Mutant) bool {
		if m == nil || !slices.Contains(statuses, m.Status) {
			return true
		}
		start, end := m.getLocation().Start, m.getLocation().End
		return start.Line < 1 || start.Line > end.Line || end.Line > lineCount || start.Column < 1 || end.Column < 1
	})
}
