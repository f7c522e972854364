package drift

import (
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/evalvet/evalvet/harness"
	"github.com/evalvet/evalvet/harness/record"
)

type caseKey struct {
	task string
	row  int
}

// sampleRun writes a run to directory that has all trials of a random sample of run's cases.
func sampleRun(run *record.Run, selection harness.Selection, directory string) (*record.Run, error) {
	if selection.Sample < 0 {
		return nil, fmt.Errorf("invalid sample size %d: must not be negative", selection.Sample)
	}
	trialCounts := map[string][]int32{}
	for _, task := range run.Plan.Tasks {
		trialCounts[task.ID] = make([]int32, task.Rows)
	}
	for trial, err := range run.Trials() {
		if err != nil {
			return nil, err
		}
		trialCounts[trial.Task][trial.Row-1]++
	}
	var cases []caseKey
	for _, task := range run.Plan.Tasks {
		for index, trialCount := range trialCounts[task.ID] {
			if trialCount > 0 {
				cases = append(cases, caseKey{task.ID, index + 1})
			}
		}
	}
	rand.New(rand.NewPCG(uint64(selection.Seed), 0)).Shuffle(len(cases), func(i, j int) { cases[i], cases[j] = cases[j], cases[i] })
	manifest, isSampled := run.Manifest, map[caseKey]bool{}
	manifest.Plan.Trials = 0
	for _, c := range cases[:min(len(cases), selection.Sample)] {
		isSampled[c] = true
		manifest.Plan.Trials += int(trialCounts[c.task][c.row-1])
	}
	writer, err := record.Create(directory, manifest)
	if err != nil {
		return nil, err
	}
	copyErr := copyTrials(writer, run, isSampled)
	sample, err := writer.Close()
	return sample, errors.Join(copyErr, err)
}

func copyTrials(writer *record.Writer, run *record.Run, isSampled map[caseKey]bool) error {
	for trial, err := range run.Trials() {
		if err == nil && isSampled[caseKey{trial.Task, trial.Row}] {
			err = writer.Append(trial)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
