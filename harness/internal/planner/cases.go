package planner

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/evalvet/evalvet/harness/dataset"
	"github.com/evalvet/evalvet/harness/record"
)

// A Case is one row of a task.
type Case struct {
	Task *Task
	// ID is the row's id column, or else its row number.
	ID   string
	Tags []string
	Vars dataset.Row
	// RowNumber counts from 1 within the task.
	RowNumber int
	// FirstTrialIndex is the [record.Trial.Index] of the case's first trial.
	FirstTrialIndex int

	// lineNumber is 0 for a case that is not read from a file.
	lineNumber int
}

// Name identifies the case within its suite.
func (c Case) Name() string { return c.Task.ID + "/" + c.ID }

// Hash returns the hash of the case's columns. It is the same for nil and empty
// Vars, because the log omits both.
func (c Case) Hash() uint64 {
	if len(c.Vars) == 0 {
		return 0
	}
	return hash64(c.Vars.String())
}

func (c Case) hasTag(tag string) bool { return slices.Contains(c.Tags, tag) }

func (c Case) matchesID(id string) bool { return id == c.Task.ID || id == c.Name() }

// A Selection filters the cases of a plan. harness.Selection documents its fields.
type Selection struct {
	Tags   []string
	IDs    []string
	Sample int
	Seed   int64
	Shard  record.Shard
}

func (s Selection) matchesFilters(c Case) bool {
	matchesTags := len(s.Tags) == 0 || slices.ContainsFunc(s.Tags, c.hasTag)
	return matchesTags && (len(s.IDs) == 0 || slices.ContainsFunc(s.IDs, c.matchesID))
}

// computeSampleKey returns the case's sort key in a seeded shuffle. It does not
// depend on other cases, so adding rows changes little of a sample.
func (s Selection) computeSampleKey(c Case) uint64 {
	return hash64(strconv.FormatInt(s.Seed, 10) + "/" + c.Name())
}

// Cases yields the selected cases of the plan's shard, streaming each dataset.
// An error ends the sequence.
func (p *Plan) Cases() iter.Seq2[Case, error] {
	return func(yield func(Case, error) bool) {
		for selected, err := range p.readSelectedCases() {
			if err == nil && !selected.isInShard {
				continue
			}
			if err == nil {
				err = p.checkDatasetUnchanged(selected.Task)
			}
			if !yield(selected.Case, err) || err != nil {
				return
			}
		}
	}
}

type selectedCase struct {
	Case
	isInShard bool
}

// readSelectedCases yields the selected cases of all shards. Cases are assigned
// to shards round-robin, each with all its variants and repeats.
func (p *Plan) readSelectedCases() iter.Seq2[selectedCase, error] {
	return func(yield func(selectedCase, error) bool) {
		shard := p.options.Selection.Shard
		selectedCount, trialCount := 0, 0
		for _, task := range p.Tasks {
			if task.scan.isUnreadable {
				continue
			}
			for c, err := range p.readCases(task) {
				if err != nil {
					yield(selectedCase{}, err)
					return
				}
				if !p.isSelected(c) {
					continue
				}
				c.FirstTrialIndex = trialCount
				if !yield(selectedCase{c, selectedCount%shard.Count == shard.Index-1}, nil) {
					return
				}
				selectedCount++
				trialCount += task.countTrialsPerCase()
			}
		}
	}
}

func (p *Plan) isSelected(c Case) bool {
	selection := p.options.Selection
	return selection.matchesFilters(c) && (selection.Sample == 0 || selection.computeSampleKey(c) <= p.maxSampleKey)
}

// readCases yields all cases of a task. A task with neither a dataset nor
// inline cases has one case without columns.
func (p *Plan) readCases(task *Task) iter.Seq2[Case, error] {
	return func(yield func(Case, error) bool) {
		records := dataset.ReadWithColumns(p.resolveDatasetPath(task), task.Columns)
		if task.Dataset == "" {
			records = convertInlineCases(task.Cases)
		}
		rowNumber := 0
		for entry, err := range records {
			rowNumber++
			c := Case{Task: task, ID: strings.TrimSpace(entry.Row.Text("id")), Tags: mergeTags(task.Tags, entry.Row), Vars: entry.Row, RowNumber: rowNumber, lineNumber: entry.Line}
			if c.ID == "" {
				c.ID = strconv.Itoa(rowNumber)
			}
			if !yield(c, err) {
				return
			}
		}
	}
}

func convertInlineCases(cases []map[string]string) iter.Seq2[dataset.Record, error] {
	if len(cases) == 0 {
		cases = []map[string]string{{}}
	}
	return func(yield func(dataset.Record, error) bool) {
		for _, values := range cases {
			row := dataset.Row{}
			for column, value := range values {
				row[column] = value
			}
			if !yield(dataset.Record{Row: row}, nil) {
				return
			}
		}
	}
}

func (p *Plan) resolveDatasetPath(task *Task) string {
	if task.Dataset == "" || filepath.IsAbs(task.Dataset) {
		return task.Dataset
	}
	return filepath.Join(p.Suite.Dir, task.Dataset)
}

// checkDatasetUnchanged returns an error if the dataset's size or modification
// time differs from what planning saw.
func (p *Plan) checkDatasetUnchanged(task *Task) error {
	if task.Dataset == "" {
		return nil
	}
	path := p.resolveDatasetPath(task)
	current, err := os.Stat(path)
	if err != nil {
		return err
	}
	planned := task.scan.fileInfo
	if planned.Size() != current.Size() || !planned.ModTime().Equal(current.ModTime()) {
		return fmt.Errorf("%s changed after it was planned", path)
	}
	return nil
}

// mergeTags returns the task's tags followed by those of the row's tags column,
// without duplicates.
func mergeTags(taskTags []string, row dataset.Row) []string {
	tags := slices.Clone(taskTags)
	addTag := func(text string) {
		tag := strings.TrimSpace(text)
		if tag != "" && !slices.Contains(tags, tag) {
			tags = append(tags, tag)
		}
	}
	if list, isList := row.Value("tags").(dataset.List); isList {
		for _, tag := range list {
			addTag(fmt.Sprint(tag))
		}
		return tags
	}
	for tag := range strings.FieldsFuncSeq(row.Text("tags"), func(r rune) bool { return r == ',' || r == ';' }) {
		addTag(tag)
	}
	return tags
}

func hash64(text string) uint64 {
	sum := sha256.Sum256([]byte(text))
	return binary.BigEndian.Uint64(sum[:])
}
