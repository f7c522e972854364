package planner

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/harness/record"
)

// RestoreCase returns the case of a stored trial, with any corrections of its
// dataset. Its Task is nil if the suite has no such task.
func (p *Plan) RestoreCase(trial *record.Trial) Case {
	c := Case{Task: p.FindTask(trial.Task), ID: trial.Case, Tags: trial.Tags, Vars: trial.Vars, RowNumber: trial.Row}
	if c.Task == nil {
		return c
	}
	if corrected, isCorrected := c.Task.corrections[trial.Row]; isCorrected {
		c.Vars, c.Tags = corrected, mergeTags(c.Task.Tags, corrected)
	}
	return c
}

// IsVersion1 reports whether the run was graded by the first release, which stored no failure reasons.
func IsVersion1(run *record.Run) bool {
	for _, parts := range run.Instrument.Tasks {
		return parts[gradingVersionPart] == ""
	}
	return false
}

// CanReuseVerdict reports whether a regrade takes the criterion's verdict from a
// trial of the source run. current is the trial's case after corrections.
func (p *Plan) CanReuseVerdict(c *Criterion, stored *record.Trial, current Case) bool {
	return p.options.ReuseVerdicts && c.isUnchanged && !IsVersion1(p.SourceRun) && p.hasSameInputs(c, stored, current)
}

func (p *Plan) hasSameInputs(c *Criterion, stored *record.Trial, current Case) bool {
	hasSameJudge := !c.Judged() || slices.Equal(p.filterRuleTags(stored.Tags), p.filterRuleTags(current.Tags))
	columns := c.columns
	if c.Judged() && p.options.Selector != nil {
		columns = allColumns // Go code gets the whole row
	}
	return hasSameJudge && columns.hashValues(stored.Vars) == columns.hashValues(current.Vars)
}

// workspacePartPattern matches the parts of an experiment whose subject or set-up can create files.
var workspacePartPattern = regexp.MustCompile(`\]\.(subject\.(command|preset|func|mcp_servers)|workspace\.(template|setup))$`)

// hasLostWorkspace reports whether the stored trials' workspaces could contain
// anything. If not, criteria can run again in an empty one.
func hasLostWorkspace(experiment record.Parts) bool {
	for name, value := range experiment {
		if workspacePartPattern.MatchString(name) || strings.HasSuffix(name, ".subject.tools") && strings.Contains(value, `"command":`) {
			return true
		}
	}
	return false
}

// scanSourceRun finds the datasets' corrections, and validates the criteria against the stored cases.
func (b *builder) scanSourceRun() error {
	for _, storedTask := range b.SourceRun.Plan.Tasks {
		task := b.FindTask(storedTask.ID)
		if task == nil {
			b.addProblem("tasks", "the stored run has the task %q, and the suite does not", storedTask.ID)
			continue
		}
		task.scan.selectedCaseCount = 1 // marks it active; the manifest takes its counts from the source
		task.HasLostWorkspace = hasLostWorkspace(b.SourceRun.Experiment.Tasks[task.ID])
	}
	if err := b.findCorrections(); err != nil {
		return err
	}
	for trial, err := range b.SourceRun.Trials() {
		if err != nil {
			return err
		}
		c := b.RestoreCase(trial)
		if c.Task == nil {
			continue
		}
		b.validateCase(c)
		if _, isCorrected := c.Task.corrections[trial.Row]; isCorrected && c.Task.HasLostWorkspace {
			b.checkWorkspaceInputs(trial, c)
		}
	}
	return nil
}

// checkWorkspaceInputs rejects a correction that a criterion needs the deleted workspace to apply.
func (b *builder) checkWorkspaceInputs(stored *record.Trial, current Case) {
	scan := &current.Task.scan
	for _, c := range current.Task.EnabledCriteria {
		errorID := string(c.key) + " corrected"
		if c.UsesWorkspace && !scan.reportedErrors[errorID] && !b.hasSameInputs(c, stored, current) {
			scan.reportedErrors[errorID] = true
			b.addProblem(c.key, "a column that this criterion uses has changed in the case %s, and it needs the workspace, which is not stored: disable it, or run the suite again", current.Name())
		}
	}
}

// inheritSourceManifest copies what produced the transcripts from the source
// run: the experiment and the simulated user.
func (b *builder) inheritSourceManifest(manifest record.Manifest) record.Manifest {
	source := b.SourceRun.Manifest
	experiment := maps.Clone(source.Experiment.Tasks)
	for _, task := range b.Tasks {
		storedParts, parts := source.Instrument.Tasks[task.ID], manifest.Instrument.Tasks[task.ID]
		if parts == nil {
			continue
		}
		maps.Copy(parts, storedParts.Under(simulationPrefix))
		for _, c := range task.EnabledCriteria {
			b.compareWithStored(task, c, storedParts, parts)
		}
		// A regrade is resumed and merged only with the same version of the dataset.
		experiment[task.ID] = maps.Collect(maps.All(experiment[task.ID]))
		experiment[task.ID]["regraded_cases"] = fmt.Sprintf("%016x", task.scan.selectedCaseDigest)
		if task.HasLostWorkspace {
			manifest.Sandbox = source.Sandbox
		}
	}
	manifest.Instrument, manifest.RegradedFrom = record.NewFingerprint(manifest.Instrument.Tasks), source.Instrument.Hash
	manifest.Plan, manifest.Experiment, manifest.SourceStarted = source.Plan, record.NewFingerprint(experiment), source.Started
	manifest.Routes[record.Subject], manifest.Routes[record.Simulator] = source.Routes[record.Subject], source.Routes[record.Simulator]
	return manifest
}

// compareWithStored determines whether the criterion would give the stored verdicts again.
func (b *builder) compareWithStored(task *Task, c *Criterion, storedParts, parts record.Parts) {
	prefix := c.partPrefix()
	isKept := c.UsesWorkspace && task.HasLostWorkspace
	if imageID, hasImage := storedParts[prefix+imagePart]; hasImage && isKept {
		parts[prefix+imagePart] = imageID // the command does not run again
	}
	before, after := storedParts.Under(prefix), parts.Under(prefix)
	c.WasNegated = before[prefix+"negate"] == "true"
	// These keys apply to a verdict, and do not affect it.
	for _, key := range []string{"weight", "threshold", "negate"} {
		delete(before, prefix+key)
		delete(after, prefix+key)
	}
	c.isUnchanged = maps.Equal(before, after)
	if isKept && !c.isUnchanged {
		b.addProblem(c.key, "this criterion or its judge is new or has changed, and it needs the workspace, which is not stored: restore it, disable it, or run the suite again")
	}
}
