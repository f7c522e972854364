package record

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Run is a stored run as it was when it was opened. Its trials stay on disk.
type Run struct {
	Dir string
	Manifest

	// size is the length of the log, without a partially written last line.
	size int64
	// lastRetry holds, for each retried trial, the Retry of the line that counts.
	lastRetry map[int]int
	// logged is indexed by [Trial.Index].
	logged []bool
	// columns holds the names of the columns that some case has, by task.
	columns map[string]map[string]bool
}

// Open reads the run in dir, which may be unfinished or still running. The
// summary is computed from the log, not taken from run.json.
func Open(dir string) (*Run, error) {
	manifest, err := readManifest(dir)
	if err != nil {
		return nil, err
	}
	r := &Run{Dir: dir, Manifest: manifest, lastRetry: map[int]int{}, logged: make([]bool, manifest.Plan.TotalTrials)}
	if err := r.indexLog(); err != nil {
		return nil, err
	}
	summary := newSummarizer(&r.Manifest)
	for trial, err := range r.readLines() {
		if err != nil {
			return nil, err
		}
		summary.addCalls(trial)
		if r.isReplaced(trial) {
			if trial.Outcome == Errored {
				summary.retries.Trials++
			}
			continue
		}
		if r.logged[trial.Index] {
			return nil, fmt.Errorf("%s is corrupt: it contains trial %d twice", r.logPath(), trial.Index)
		}
		r.logged[trial.Index] = true
		summary.addOutcome(trial)
		r.addColumns(trial)
	}
	r.Summary = summary.buildSummary()
	return r, nil
}

func (r *Run) addColumns(trial *Trial) {
	if r.columns[trial.Task] == nil {
		setEntry(&r.columns, trial.Task, map[string]bool{})
	}
	columns := r.columns[trial.Task]
	for name := range trial.Vars {
		columns[name] = true
	}
}

// ListColumns returns the sorted names of the columns that some case of the task has.
func (r *Run) ListColumns(task string) []string { return slices.Sorted(maps.Keys(r.columns[task])) }

// HasColumn reports whether some case of the task has the column, in any letter case.
func (r *Run) HasColumn(task, column string) bool {
	return slices.ContainsFunc(r.ListColumns(task), func(name string) bool { return strings.EqualFold(name, column) })
}

// Has reports whether the log holds the trial with this [Trial.Index].
func (r *Run) Has(index int) bool { return r.logged[index] }

// Trials yields each trial once, in the order in which they finished. An error
// ends the sequence.
func (r *Run) Trials() iter.Seq2[*Trial, error] {
	return func(yield func(*Trial, error) bool) {
		for trial, err := range r.readLines() {
			if (err != nil || !r.isReplaced(trial)) && !yield(trial, err) {
				return
			}
		}
	}
}

func (r *Run) isReplaced(t *Trial) bool { return t.Retry < r.lastRetry[t.Index] }

func (r *Run) logPath() string { return filepath.Join(r.Dir, LogFile) }

// indexLog finds where the log's complete lines end, and which trials were retried.
func (r *Run) indexLog() error {
	var last []byte
	err := r.scanLog(1<<62, func(line []byte) bool {
		r.size += int64(len(line))
		last = line
		var header struct{ Index, Retry int }
		if bytes.Contains(line, []byte(`"retry"`)) && json.Unmarshal(line, &header) == nil && header.Retry > 0 {
			r.lastRetry[header.Index] = max(header.Retry, r.lastRetry[header.Index])
		}
		return true
	})
	if !json.Valid(last) {
		r.size -= int64(len(last))
	}
	return err
}

// readLines yields the trial on each line, those that a retry replaced too.
func (r *Run) readLines() iter.Seq2[*Trial, error] {
	return func(yield func(*Trial, error) bool) {
		rows := r.Plan.getRowCounts()
		number := 0
		err := r.scanLog(r.size, func(line []byte) bool {
			number++
			if len(bytes.TrimSpace(line)) == 0 {
				return true
			}
			trial := new(Trial)
			err := json.Unmarshal(line, trial)
			if err == nil && !r.Plan.containsTrial(trial, rows) {
				err = errors.New("the trial is not in the plan of " + ManifestFile)
			}
			if err != nil {
				yield(nil, fmt.Errorf("%s:%d is corrupt: %w; delete the line, and a resumed run repeats its trial", r.logPath(), number, err))
				return false
			}
			return yield(trial, nil)
		})
		if err != nil {
			yield(nil, err)
		}
	}
}

// scanLog calls visit with each line in the first size bytes of the log, until it returns false.
func (r *Run) scanLog(size int64, visit func(line []byte) bool) error {
	file, err := os.Open(r.logPath())
	if errors.Is(err, fs.ErrNotExist) && r.size == 0 {
		return nil // killed before its first trial
	} else if err != nil {
		return err
	}
	defer file.Close()
	for lines := bufio.NewReaderSize(io.LimitReader(file, size), 64<<10); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil && err != io.EOF {
			return err
		}
		if len(line) == 0 || !visit(line) || err == io.EOF {
			return nil
		}
	}
}

func (p Plan) getRowCounts() map[string]int {
	rows := map[string]int{}
	for _, task := range p.Tasks {
		rows[task.ID] = task.Rows
	}
	return rows
}

func (p Plan) containsTrial(t *Trial, rows map[string]int) bool {
	return 0 <= t.Index && t.Index < p.TotalTrials && 1 <= t.Row && t.Row <= rows[t.Task] &&
		slices.Contains(p.Variants, t.Variant) && slices.Contains([]Outcome{Passed, Failed, Errored}, t.Outcome)
}
