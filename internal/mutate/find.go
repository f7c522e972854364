package mutate

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/evalvet/evalvet/internal/change"
	"github.com/evalvet/evalvet/internal/mutate/load"
	"github.com/evalvet/evalvet/internal/mutate/mutant"
	"github.com/evalvet/evalvet/internal/mutate/mutant/exclusion"
	"github.com/evalvet/evalvet/internal/mutate/mutant/operator"
	"github.com/evalvet/evalvet/internal/mutate/mutationreport"
	"github.com/evalvet/evalvet/internal/mutate/revision"
	"github.com/evalvet/evalvet/internal/mutate/runner"
	"github.com/evalvet/evalvet/internal/settings"
)

// findMutants returns the mutants of the selected files, and reports the files that have none as omissions.
func (r *moduleRun) findMutants(ctx context.Context, packages []*load.Package) (mutants []*mutant.Mutant, err error) {
	finder := &operator.Finder{IsUsedExternally: r.newConstantUseCheck(ctx)}
	finder.Operators, err = parseOperators(r.moduleSettings)
	if err != nil {
		return nil, err
	}
	if r.getProtection() == mutationreport.StaticProtection {
		finder.DestructiveSlice = exclusion.FindDestructiveSlice(packages)
	}
	for _, pkg := range packages {
		for _, file := range pkg.Files {
			changed, isSelected := r.selectedFiles[file.Path]
			if !isSelected {
				continue
			}
			path := r.sandbox.RestorePaths(file.Path)
			target := r.newTarget(file, path)
			if err := pkg.LoadImports(ctx, listRestoredImports(target.Reverts)); err != nil {
				return nil, err
			}
			previousCount, keys := len(mutants), keyGenerator{}
			for _, m := range finder.Find(file, target) {
				if r.pass == comparisonPass {
					for _, key := range keys.generateKeys(m, path, revision.Successor{}) {
						r.matchedKills[m] = cmp.Or(r.matchedKills[m], r.baseKills[key])
					}
				}
				if r.isInScope(m, changed) {
					mutants = append(mutants, m)
				}
			}
			if len(mutants) == previousCount && changed.Path != "" && r.pass == selectionPass {
				r.addOmission(path, reasonNoMutants)
			}
		}
	}
	if r.ID != "" {
		mutants = slices.DeleteFunc(mutants, func(m *mutant.Mutant) bool { return m.ID != r.ID })
	}
	return mutants, nil
}

// isInScope reports whether this run tests m, which is in the changed file.
func (r *moduleRun) isInScope(m *mutant.Mutant, changed change.File) bool {
	if r.Change == nil {
		return true
	}
	line := m.File.Line(m.Pos)
	isChanged := m.Operator == mutant.Revert || changed.Touches(line, line)
	if r.pass == selectionPass {
		return isChanged
	}
	return !isChanged && m.IgnoreReason == "" && r.matchedKills[m] != nil
}

// newTarget returns what to mutate in file, whose path in the checkout is checkoutPath.
func (r *moduleRun) newTarget(file *load.File, checkoutPath string) operator.Target {
	diff := r.diffs[checkoutPath]
	target := operator.Target{Name: path.Join(file.Package.ImportPath, filepath.Base(checkoutPath)), Reverts: diff.Reverts, EditedStrings: diff.EditedStrings}
	if r.Change != nil && r.pass == selectionPass {
		target.IncludesLines = r.selectedFiles[file.Path].Touches
	}
	return target
}

func listRestoredImports(reverts []revision.Revert) []string {
	var importPaths []string
	for _, revert := range reverts {
		for _, code := range revert.Code {
			for _, restored := range code.Imports {
				importPaths = append(importPaths, restored.Path)
			}
		}
	}
	return importPaths
}

// parseOperators validates mutate.operators.
func parseOperators(file settings.File) ([]mutant.Operator, error) {
	var operators []mutant.Operator
	for _, name := range file.Mutate.Operators {
		if !slices.Contains(mutant.ListOperators(), mutant.Operator(name)) {
			return nil, fmt.Errorf("%s: mutate.operators: unknown operator %q: the operators are %s", filepath.Join(file.Dir, settings.FileName), name, mutant.ListOperators())
		}
		operators = append(operators, mutant.Operator(name))
	}
	return operators, nil
}

// addReportEntry adds m to the report as pending or ignored, and returns its entry.
func (r *moduleRun) addReportEntry(m *mutant.Mutant) *mutationreport.Mutant {
	file, name := m.File, r.formatPath(r.sandbox.RestorePaths(m.File.Path))
	if r.report.Files[name] == nil {
		r.report.Files[name] = &mutationreport.File{Language: "go", Source: string(file.Source)}
	}
	edit := m.GetFullEdit()
	entry := &mutationreport.Mutant{
		ID: m.ID, Operator: string(m.Operator), Location: locateEdit(edit), Replacement: edit.Text, Advice: m.Advice, Status: runner.Pending,
	}
	if m.DisplayText != edit.Text {
		entry.DisplayText = &m.DisplayText
	}
	if edit.Pos != m.Pos {
		entry.DisplayLocation = locateEdit(m.Edit)
	}
	if m.IgnoreReason != "" {
		entry.Status, entry.Reason = runner.Ignored, m.IgnoreReason
	}
	r.report.Files[name].Mutants = append(r.report.Files[name].Mutants, entry)
	return entry
}

func locateEdit(edit mutant.Edit) mutationreport.Location {
	file := edit.File
	return mutationreport.Location{
		Start: mutationreport.PositionAt(file.Source, file.Line(edit.Pos), file.Offset(edit.Pos)),
		End:   mutationreport.PositionAt(file.Source, file.Line(edit.End), file.Offset(edit.End)),
	}
}

// updateFingerprint hashes what identifies the job, so that shards of different jobs are not merged.
func (r *moduleRun) updateFingerprint(mutants []*mutant.Mutant) {
	if len(mutants) == 0 {
		return // a module in which only tests changed may have a run in some shards only
	}
	tags, testFlags := slices.Concat(r.moduleSettings.Tags, r.Tags), slices.Concat(r.moduleSettings.Mutate.TestFlags, r.TestFlags)
	fmt.Fprintf(r.digest, "%q %q %g\n", tags, testFlags, r.report.Run.MinScore)
	for i, m := range mutants {
		fmt.Fprintln(r.digest, m.ID)
		if i == 0 || m.File != mutants[i-1].File {
			r.digest.Write(m.File.Source)
		}
	}
	if r.Shard.Count > 0 {
		for _, pkg := range r.graph.Main {
			r.digest.Write(concatenateFiles(slices.Concat(pkg.Sources(), pkg.Tests())))
		}
	}
}

// formatRerunFlags returns the arguments with which a command with --id tests a mutant as this run does.
func (o Options) formatRerunFlags() string {
	var words []string
	if len(o.Tags) > 0 {
		words = append(words, "--tags", strings.Join(o.Tags, ","))
	}
	if o.Timeout > 0 {
		words = append(words, "--timeout", time.Duration(o.Timeout).String())
	}
	if len(o.TestFlags) > 0 {
		words = append(append(words, "--"), o.TestFlags...)
	}
	for i, word := range words {
		words[i] = mutationreport.QuoteShellWord(word)
	}
	return strings.Join(words, " ")
}
