package planner

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/harness/record"
)

// buildManifest returns what a run records before its first trial.
func (b *builder) buildManifest() record.Manifest {
	fileName := filepath.Base(cmp.Or(b.Suite.Position("").File, "suite"))
	manifest := record.Manifest{Name: cmp.Or(b.Suite.Name, strings.TrimSuffix(fileName, filepath.Ext(fileName))), Routes: b.groupRoutesByRole(), Sandbox: b.describeSandbox()}
	manifest.Columns = map[string][]string{}
	manifest.Plan.Shard = b.options.Selection.Shard
	manifest.Plan.Trials, manifest.Plan.TotalTrials = b.countTrials()
	instrument, experiment := map[string]record.Parts{}, map[string]record.Parts{}
	for _, task := range b.Tasks {
		if !task.isActive() {
			continue
		}
		instrument[task.ID], experiment[task.ID] = b.buildInstrumentParts(task), b.buildExperimentParts(task)
		manifest.Plan.Tasks = append(manifest.Plan.Tasks, record.Task{ID: task.ID, Rows: task.scan.rowCount})
		if columns := task.listColumns(); !columns.hasAllColumns() {
			manifest.Columns[task.ID] = append([]string{}, slices.Sorted(maps.Keys(columns))...)
		}
		if manifest.Plan.Variants == nil {
			for _, variant := range task.Variants {
				manifest.Plan.Variants = append(manifest.Plan.Variants, variant.Variant)
			}
		}
	}
	manifest.Instrument, manifest.Experiment = record.NewFingerprint(instrument), record.NewFingerprint(experiment)
	if b.SourceRun != nil {
		return b.inheritSourceManifest(manifest)
	}
	return manifest
}

func (b *builder) countTrials() (shardCount, totalCount int) {
	for _, task := range b.Tasks {
		shardCount += task.scan.shardCaseCount * task.countTrialsPerCase()
		totalCount += task.scan.selectedCaseCount * task.countTrialsPerCase()
		if max(totalCount, task.scan.rowCount) > record.MaxTrials {
			b.addProblem(task.key, "a run is limited to %d trials, and a task to as many rows", record.MaxTrials)
		}
	}
	return shardCount, totalCount
}

func (p *Plan) groupRoutesByRole() map[record.Role]*record.RoleRoutes {
	targetsByRole := map[record.Role][]record.Target{}
	for _, task := range p.Tasks {
		for _, use := range p.listRouteUses(task) {
			if task.isActive() && !slices.Contains(targetsByRole[use.role], use.target) {
				targetsByRole[use.role] = append(targetsByRole[use.role], use.target)
			}
		}
	}
	suiteEvaluators := map[record.Role]*Evaluator{record.Judge: p.resolveSuiteJudge(), record.Simulator: p.resolveSuiteSimulator()}
	routes := map[record.Role]*record.RoleRoutes{}
	for _, role := range record.Roles() {
		targets, defaultIndex := targetsByRole[role], 0
		routes[role] = nil
		if evaluator := suiteEvaluators[role]; evaluator != nil {
			routes[role] = &record.RoleRoutes{Target: evaluator.Route.Target(), Unused: true}
			defaultIndex = max(0, slices.Index(targets, evaluator.Route.Target()))
		}
		if len(targets) > 0 {
			routes[role] = &record.RoleRoutes{Target: targets[defaultIndex], Others: slices.Concat(targets[:defaultIndex], targets[defaultIndex+1:])}
		}
	}
	return routes
}
