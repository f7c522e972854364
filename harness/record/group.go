package record

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/harness/dataset"
	"github.com/evalvet/evalvet/harness/stats"
)

// MaxGroups is the most tags, or values of a column, for which rates are computed.
const MaxGroups = 1000

// A Group covers the cases of one variant that have one tag, or one value in a column.
type Group struct {
	Name string `json:"name"`
	Figures
}

// GroupBy returns, for each variant's ID, its figures by the values of a dataset
// column. A case whose value is a JSON list is in the group of each element.
func (r *Run) GroupBy(column string) (map[string][]Group, error) {
	if !slices.ContainsFunc(r.Plan.Tasks, func(task Task) bool { return r.HasColumn(task.ID, column) }) {
		return nil, fmt.Errorf("no case of %s has the column %q", r.Dir, column)
	}
	summarizer := newSummarizer(&r.Manifest)
	summarizer.groups.listNames = func(trial *Trial) []string {
		list, isList := trial.Vars.Value(column).(dataset.List)
		if !isList {
			return []string{strings.TrimSpace(trial.Vars.Text(column))}
		}
		var names []string
		for _, element := range list {
			names = append(names, fmt.Sprint(element))
		}
		return names
	}
	for trial, err := range r.Trials() {
		if err != nil {
			return nil, err
		}
		summarizer.addOutcome(trial)
	}
	if summarizer.groups.isOverLimit() {
		return nil, fmt.Errorf("the column %q has more than %d distinct values", column, MaxGroups)
	}
	groups := map[string][]Group{}
	for id, variant := range summarizer.variants {
		groups[id] = summarizer.groups.summarize(variant)
	}
	return groups, nil
}

// A groupIndex numbers each distinct set of group names, so that a case stores only a number.
type groupIndex struct {
	listNames func(*Trial) []string
	names     map[string]bool
	// sets is indexed by set number. Set 0 is empty.
	sets       [][]string
	setNumbers map[string]uint32
}

func newTagIndex() groupIndex {
	return groupIndex{listNames: func(trial *Trial) []string { return trial.Tags }, names: map[string]bool{}, sets: [][]string{nil}, setNumbers: map[string]uint32{}}
}

func (g *groupIndex) isOverLimit() bool { return len(g.names) > MaxGroups }

// add counts the trial in each of its groups, and returns the number of their set.
func (g *groupIndex) add(trial *Trial, variant *variantTotals) uint32 {
	names := g.listNames(trial)
	if len(names) == 0 || g.isOverLimit() {
		return 0
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	for _, name := range names {
		if variant.groups[name] == nil {
			variant.groups[name], g.names[name] = new(totals), true
		}
		variant.groups[name].add(trial)
	}
	key := strings.Join(names, "\x00")
	if g.setNumbers[key] == 0 {
		g.setNumbers[key], g.sets = uint32(len(g.sets)), append(g.sets, names)
	}
	return g.setNumbers[key]
}

func (g *groupIndex) summarize(variant *variantTotals) []Group {
	if len(variant.groups) == 0 || g.isOverLimit() {
		return nil
	}
	samples := map[string]*stats.Sample{}
	for name := range variant.groups {
		samples[name] = new(stats.Sample)
	}
	for _, task := range variant.tasks {
		for _, c := range task.cases {
			for _, name := range g.sets[c.groupSet] {
				samples[name].Add(c.tally)
			}
		}
	}
	var groups []Group
	for _, name := range slices.Sorted(maps.Keys(samples)) {
		groups = append(groups, Group{name, variant.groups[name].computeFigures(samples[name])})
	}
	return groups
}
