package planner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/harness/internal/render"
	"github.com/evalvet/evalvet/harness/suite"
)

// A datasetScan summarizes a task's cases. It retains none of them.
type datasetScan struct {
	fileInfo     fs.FileInfo
	isUnreadable bool
	rowCount     int
	// selectedCaseCount covers all shards, and shardCaseCount only the plan's.
	selectedCaseCount, shardCaseCount int
	// selectedCaseDigest depends on the order of the cases.
	selectedCaseDigest uint64
	// ruleTagSets contains each combination of the judge rules' tags that some case has.
	ruleTagSets map[string][]string
	// reportedErrors deduplicates an error that recurs in many rows.
	reportedErrors map[string]bool
	// missingColumns contains the required columns that some case lacks.
	missingColumns map[string]bool
}

// isActive reports whether the task will run, or would if its dataset were readable.
func (t *Task) isActive() bool { return t.scan.selectedCaseCount > 0 || t.scan.isUnreadable }

// scanDatasets reads each dataset twice: to validate every row, and to count
// the selected rows, which depend on the sample keys of all tasks.
func (b *builder) scanDatasets(ctx context.Context) error {
	selection := b.options.Selection
	unmatchedTags, unmatchedIDs := slices.Clone(selection.Tags), slices.Clone(selection.IDs)
	var sampleKeys []uint64
	for _, task := range b.Tasks {
		b.validateDataset(ctx, task, func(c Case) {
			unmatchedTags, unmatchedIDs = slices.DeleteFunc(unmatchedTags, c.hasTag), slices.DeleteFunc(unmatchedIDs, c.matchesID)
			if selection.Sample > 0 && selection.matchesFilters(c) {
				sampleKeys = append(sampleKeys, selection.computeSampleKey(c))
			}
		})
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	b.maxSampleKey = math.MaxUint64
	if selection.Sample < len(sampleKeys) {
		slices.Sort(sampleKeys)
		b.maxSampleKey = sampleKeys[selection.Sample-1]
	}
	if err := b.digestSelectedCases(); err != nil {
		return err
	}
	switch {
	case len(b.problems) > 0:
	case len(unmatchedTags) > 0:
		return fmt.Errorf("no case has the tag %q", unmatchedTags[0])
	case len(unmatchedIDs) > 0:
		return fmt.Errorf("no task or case has the id %q; a case is written TASK/CASE", unmatchedIDs[0])
	case !slices.ContainsFunc(b.Tasks, (*Task).isActive):
		return errors.New("no case has both one of the tags and one of the ids")
	}
	return nil
}

func (b *builder) digestSelectedCases() error {
	for selected, err := range b.readSelectedCases() {
		if err != nil {
			return err
		}
		scan := &selected.Task.scan
		scan.selectedCaseCount++
		scan.selectedCaseDigest = hash64(fmt.Sprint(scan.selectedCaseDigest, selected.RowNumber, selected.Hash()))
		if selected.isInShard {
			scan.shardCaseCount++
		}
		b.hashSubjectFiles(selected.Case)
	}
	return nil
}

func (b *builder) validateDataset(ctx context.Context, task *Task, visitCase func(Case)) {
	task.scan.fileInfo, _ = os.Stat(b.resolveDatasetPath(task)) // readCases reports a missing file
	var idHashes []uint64
	absentColumns := task.listColumns()
	maps.Copy(absentColumns, task.answerColumns)
	for c, err := range b.readCases(task) {
		if err != nil || ctx.Err() != nil {
			b.reportUnreadableDataset(task, errors.Join(err, ctx.Err()))
			return
		}
		task.scan.rowCount++
		idHashes = append(idHashes, hash64(c.ID))
		absentColumns.removePresent(c.Vars)
		b.validateCase(c)
		visitCase(c)
	}
	if task.scan.rowCount == 0 {
		b.reportUnreadableDataset(task, fmt.Errorf("%s has no rows", b.resolveDatasetPath(task)))
		return
	}
	b.reportAbsentColumns(task, absentColumns)
	slices.Sort(idHashes)
	for i := 1; i < len(idHashes); i++ {
		if idHashes[i] == idHashes[i-1] {
			b.reportDuplicateID(task, idHashes[i])
			break
		}
	}
}

// reportUnreadableDataset also reports the template errors that do not depend on a row.
func (b *builder) reportUnreadableDataset(task *Task, err error) {
	b.addProblem(task.key.Dot("dataset"), "%v", err)
	task.scan.isUnreadable = true
	b.validateCase(Case{Task: task})
}

func (b *builder) reportDuplicateID(task *Task, idHash uint64) {
	var locations []string
	for c, err := range b.readCases(task) {
		if err != nil || hash64(c.ID) != idHash {
			continue
		}
		locations = append(locations, b.formatLocation(c))
		if len(locations) == 2 {
			b.addProblem(task.key.Dot("dataset"), "two cases have the id %q: %s", c.ID, strings.Join(locations, " and "))
			return
		}
	}
}

func (p *Plan) formatLocation(c Case) string {
	if c.lineNumber > 0 {
		return fmt.Sprintf("%s:%d", p.resolveDatasetPath(c.Task), c.lineNumber)
	}
	return fmt.Sprintf("case %d", c.RowNumber)
}

// validateCase binds everything that a trial of the case would bind, and runs none of it.
func (b *builder) validateCase(c Case) {
	task := c.Task
	if task.scan.ruleTagSets == nil {
		task.scan.ruleTagSets, task.scan.reportedErrors, task.scan.missingColumns = map[string][]string{}, map[string]bool{}, map[string]bool{}
	}
	ruleTags := b.filterRuleTags(c.Tags)
	task.scan.ruleTagSets[strings.Join(ruleTags, "\x00")] = ruleTags

	var templateDirectories []string
	if b.SourceRun == nil {
		for _, variant := range task.Variants {
			renderer := b.NewRenderer(c)
			subject := variant.validate(renderer)
			templateDirectories = append(templateDirectories, subject.TemplateDirectory)
			for _, command := range subject.listPrograms() {
				addPaths(&b.namedPaths.ofSubjects, command.NamedPaths)
			}
			b.reportRenderErrors(c, renderer, variant.Key)
		}
		renderer := b.NewRenderer(c)
		task.BindSimulation(renderer)
		b.reportRenderErrors(c, renderer, prefixKeys(task.key.Dot("simulation")))
	}
	for _, criterion := range task.EnabledCriteria {
		renderer := b.NewRenderer(c)
		bound := criterion.Bind(renderer)
		if criterion.Runs() {
			addPaths(&b.namedPaths.ofGraders, bound.NamedPaths)
		} else {
			addPaths(&b.namedPaths.references, bound.Files)
		}
		for _, path := range bound.Files {
			renderer.AddError("file", criterion.fileDigest.addFile(path))
			containsPath := func(directory string) bool { return isInsideDirectory(path, directory) }
			if criterion.Type == suite.Reference && slices.ContainsFunc(templateDirectories, containsPath) {
				renderer.AddError("file", errors.New("the reference is inside the workspace's template, where the subject would see it"))
			}
		}
		b.reportRenderErrors(c, renderer, prefixKeys(criterion.key))
	}
}

// hashSubjectFiles is called only for selected cases, because each may have its own large template.
func (b *builder) hashSubjectFiles(c Case) {
	for _, variant := range c.Task.Variants {
		if !variant.UsesWorkspace() {
			continue
		}
		renderer := b.NewRenderer(c)
		subject := variant.Bind(renderer)
		for _, command := range append(subject.SetupCommands, subject.listPrograms()...) {
			for _, path := range command.Files {
				renderer.AddError(command.Key, variant.scriptDigest.addFile(path))
			}
		}
		if subject.TemplateDirectory != "" {
			renderer.AddError("workspace.template", variant.templateDigest.addDirectory(subject.TemplateDirectory))
		}
		b.reportRenderErrors(c, renderer, variant.Key)
	}
}

func prefixKeys(prefix suite.Key) func(suite.Key) suite.Key {
	return func(key suite.Key) suite.Key { return prefix.Dot(string(key)) }
}

// reportRenderErrors reports each error once for a task. qualifyKey converts
// the renderer's relative keys to keys of the suite.
func (b *builder) reportRenderErrors(c Case, renderer *render.Renderer, qualifyKey func(suite.Key) suite.Key) {
	scan := &c.Task.scan
	hasNoRows := scan.isUnreadable || c.Task.Dataset == "" && c.Task.Cases == nil
	for _, fieldError := range renderer.Errors {
		key := qualifyKey(fieldError.Key)
		errorID := string(key)
		if missing, isMissing := errors.AsType[*render.MissingColumnError](fieldError.Err); isMissing {
			errorID += " " + missing.Name
			scan.missingColumns[missing.Name] = true
		}
		switch {
		case scan.reportedErrors[errorID]:
		case scan.isUnreadable && renderer.HasMissingColumn(fieldError.Key):
		case hasNoRows:
			b.addProblem(key, "%v", fieldError.Err)
		default:
			b.addProblem(key, "%v (%s)", fieldError.Err, b.formatLocation(c))
		}
		scan.reportedErrors[errorID] = true
	}
}
