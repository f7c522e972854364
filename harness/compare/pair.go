package compare

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/harness/internal/pairing"
	"github.com/evalvet/evalvet/harness/record"
)

// A scoredCase is all that is kept of a case's trials.
type scoredCase struct {
	pairing.Case
	key uint64
	row int32
}

type taskRow struct {
	task string
	row  int
}

// pairCases matches cases by their keys, so rows may move between runs. Cases with
// equal keys are matched in their order.
func pairCases(baseline, candidate Side) (Comparison, *pairing.Comparison, error) {
	comparison := Comparison{Unfinished: !baseline.Run.Complete || !candidate.Run.Complete, sides: &[2]Side{baseline, candidate}}
	comparison.Baseline, comparison.Candidate = baseline.String(), candidate.String()
	computeKey := newKeyFunction(baseline.Run, candidate.Run)
	before, beforeCount, err := baseline.loadCases(computeKey)
	if err != nil {
		return comparison, nil, err
	}
	after, afterCount, err := candidate.loadCases(computeKey)
	if err != nil {
		return comparison, nil, err
	}
	paired := &pairing.Comparison{BaselineCount: beforeCount, CandidateCount: afterCount}
	sharedCount, flips := 0, map[taskRow]Flip{}
	for task, baselineCases := range before {
		joinByKey(baselineCases, after[task], func(first, second scoredCase) {
			sharedCount++
			flip := Flip{Baseline: first.Tally, Candidate: second.Tally, Task: task, BaselineRow: int(first.row), CandidateRow: int(second.row)}
			if !paired.Add(first.Case, second.Case) {
				comparison.Unscored++
			} else if flip.Change() != 0 {
				flips[taskRow{task, flip.CandidateRow}] = flip
			}
		})
	}
	if sharedCount == 0 {
		return comparison, nil, fmt.Errorf("%s and %s share no case: cases match by their task, their id and the columns that the task uses", baseline, candidate)
	}
	comparison.Unshared = beforeCount + afterCount - 2*sharedCount
	comparison.OppositeVerdicts, comparison.IdenticalConversations = paired.CountOppositeVerdicts()
	comparison.Flips, err = nameFlips(flips, candidate.Run)
	return comparison, paired, err
}

// newKeyFunction returns the function that gives a case the same key in both runs.
// It hashes the id and the columns that either run's task uses, so that editing a
// note or adding a column does not unpair a case, while changing its question does.
func newKeyFunction(baseline, candidate *record.Run) func(*record.Trial) uint64 {
	if baseline == candidate {
		return func(trial *record.Trial) uint64 { return uint64(trial.Row) }
	}
	keyColumns := map[string][]string{}
	for _, task := range baseline.Plan.Tasks {
		var columns []string
		for _, run := range []*record.Run{baseline, candidate} {
			usedColumns, isKnown := run.Columns[task.ID]
			if !isKnown {
				usedColumns = run.ListColumns(task.ID)
			}
			columns = append(columns, usedColumns...)
		}
		keyColumns[task.ID] = slices.DeleteFunc(append(columns, "id"), func(column string) bool {
			return !baseline.HasColumn(task.ID, column) || !candidate.HasColumn(task.ID, column)
		})
	}
	seed := maphash.MakeSeed()
	return func(trial *record.Trial) uint64 {
		columns := keyColumns[trial.Task]
		if len(columns) == 0 {
			return trial.CaseHash
		}
		var hash maphash.Hash
		hash.SetSeed(seed)
		for _, column := range columns {
			maphash.WriteComparable(&hash, strings.TrimSpace(trial.Vars.Text(column)))
			hash.WriteByte(0)
		}
		return hash.Sum64()
	}
}

// loadCases returns each task's cases in the order of their keys, and their number.
func (s Side) loadCases(computeKey func(*record.Trial) uint64) (map[string][]scoredCase, int, error) {
	tasks := map[string][]scoredCase{}
	for _, task := range s.Run.Plan.Tasks {
		tasks[task.ID] = make([]scoredCase, task.Rows)
	}
	for trial, err := range s.Run.Trials() {
		if err != nil {
			return nil, 0, err
		}
		if trial.Variant != s.Variant {
			continue
		}
		c := &tasks[trial.Task][trial.Row-1]
		c.key, c.row = computeKey(trial), int32(trial.Row)
		trial.Outcome.AddTo(&c.Tally)
		if trial.Outcome == record.Errored {
			continue
		}
		c.Judging.AddJudges(trial.HashJudges())
		if verdict := s.Run.CombineVerdicts(trial); verdict != record.Errored {
			c.Judging.AddVerdict(trial.HashConversation(), verdict == record.Passed)
		}
	}
	caseCount := 0
	for id, cases := range tasks {
		cases = slices.DeleteFunc(cases, func(c scoredCase) bool { return c.row == 0 })
		slices.SortFunc(cases, func(a, b scoredCase) int { return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.row, b.row)) })
		tasks[id], caseCount = cases, caseCount+len(cases)
	}
	return tasks, caseCount, nil
}

func joinByKey(a, b []scoredCase, visit func(a, b scoredCase)) {
	for len(a) > 0 && len(b) > 0 {
		switch cmp.Compare(a[0].key, b[0].key) {
		case -1:
			a = a[1:]
		case 1:
			b = b[1:]
		default:
			visit(a[0], b[0])
			a, b = a[1:], b[1:]
		}
	}
}

// nameFlips returns the flips with their cases' names, the worst first.
func nameFlips(flips map[taskRow]Flip, candidate *record.Run) ([]Flip, error) {
	named := make([]Flip, 0, len(flips))
	for trial, err := range candidate.Trials() {
		if err != nil {
			return nil, err
		}
		key := taskRow{trial.Task, trial.Row}
		if flip, isFlipped := flips[key]; isFlipped {
			flip.Case = trial.Name()
			named = append(named, flip)
			delete(flips, key)
		}
		if len(flips) == 0 {
			break
		}
	}
	slices.SortFunc(named, func(a, b Flip) int { return cmp.Or(cmp.Compare(a.Change(), b.Change()), cmp.Compare(a.Case, b.Case)) })
	return named, nil
}
