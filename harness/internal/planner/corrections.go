package planner

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/harness/dataset"
	"github.com/evalvet/evalvet/harness/internal/render"
)

// A regrade uses the dataset as it is now. A stored case whose row is gone is
// matched with the row that has the same id and gives the subject the same input,
// so corrections survive inserted and reordered rows, and an answer is never
// graded against the expected value of another question.

// A changedCase is a stored case that the dataset no longer contains verbatim.
type changedCase struct {
	rowNumber int
	id        string
	// candidateCount counts the matching rows, unless isExact reports one at the same row number.
	candidateCount int
	isExact        bool
}

// findCorrections fills the corrections of every task. Memory grows by 8 bytes
// for each row, and by the size of each corrected row.
func (b *builder) findCorrections() error {
	currentHashes := map[*Task][]uint64{}
	for _, task := range b.Tasks {
		if hashes, isReadable := b.readCaseHashes(task); isReadable {
			currentHashes[task] = hashes
		}
	}
	changedCases := map[*Task]map[uint64][]*changedCase{}
	for trial, err := range b.SourceRun.Trials() {
		if err != nil {
			return err
		}
		task := b.FindTask(trial.Task)
		hashes, isReadable := currentHashes[task]
		if _, isUnchanged := slices.BinarySearch(hashes, Case{Vars: trial.Vars}.Hash()); isUnchanged || !isReadable {
			continue
		}
		if changedCases[task] == nil {
			changedCases[task] = map[uint64][]*changedCase{}
		}
		key := task.computeInputKey(trial.Vars)
		index, isListed := slices.BinarySearchFunc(changedCases[task][key], trial.Row, compareRowNumber)
		if !isListed {
			changedCases[task][key] = slices.Insert(changedCases[task][key], index, &changedCase{rowNumber: trial.Row, id: trial.Case})
		}
	}
	for _, task := range b.Tasks {
		if changedCases[task] != nil {
			if err := b.matchChangedCases(task, changedCases[task]); err != nil {
				return err
			}
		}
	}
	return nil
}

func compareRowNumber(c *changedCase, rowNumber int) int { return c.rowNumber - rowNumber }

// readCaseHashes returns the sorted hashes of the task's current rows.
func (b *builder) readCaseHashes(task *Task) (hashes []uint64, isReadable bool) {
	if !task.isActive() || b.options.KeepStoredCases {
		return nil, false
	}
	for c, err := range b.readCases(task) {
		if errors.Is(err, fs.ErrNotExist) {
			b.Warnings = append(b.Warnings, fmt.Sprintf("task %s: %s does not exist, so the stored cases are used", task.ID, b.resolveDatasetPath(task)))
			return nil, false
		}
		if err != nil {
			b.addProblem(task.key.Dot("dataset"), "%v", err)
			return nil, false
		}
		hashes = append(hashes, c.Hash())
		task.scan.selectedCaseDigest += hashes[len(hashes)-1]
	}
	slices.Sort(hashes)
	return hashes, true
}

// computeInputKey hashes the row's id and the columns that the conversation depends on.
func (t *Task) computeInputKey(row dataset.Row) uint64 {
	id := strings.TrimSpace(row.Text("id"))
	columns := t.inputColumns
	if columns.hasAllColumns() && id != "" {
		// Go code may read any column, so only the id and the named columns can identify the case.
		columns = maps.Clone(columns)
		delete(columns, render.AllColumns)
	}
	return hash64(fmt.Sprint(id, " ", columns.hashValues(row), " ", t.answerColumns.hashValues(row)))
}

func (b *builder) matchChangedCases(task *Task, changedByKey map[uint64][]*changedCase) error {
	task.corrections = map[int]dataset.Row{}
	for c, err := range b.readCases(task) {
		if err != nil {
			return err
		}
		group := changedByKey[task.computeInputKey(c.Vars)]
		// Among rows with equal inputs, only the row number tells which is which.
		index, isExact := slices.BinarySearchFunc(group, c.RowNumber, compareRowNumber)
		if !isExact && (len(group) != 1 || group[0].isExact) {
			continue
		}
		changed := group[min(index, len(group)-1)]
		changed.candidateCount++
		changed.isExact = isExact
		task.corrections[changed.rowNumber] = c.Vars
	}
	var unmatched []*changedCase
	for _, group := range changedByKey {
		for _, changed := range group {
			if !changed.isExact && changed.candidateCount != 1 {
				delete(task.corrections, changed.rowNumber)
				unmatched = append(unmatched, changed)
			}
		}
	}
	if len(unmatched) > 0 {
		first := slices.MinFunc(unmatched, func(a, b *changedCase) int { return a.rowNumber - b.rowNumber })
		b.Warnings = append(b.Warnings, fmt.Sprintf("task %s: no row of the dataset has the id and input of %s, such as %q, so the stored values are used",
			task.ID, formatCount(len(unmatched), "stored case"), first.id))
	}
	return nil
}
