package planner

import (
	"maps"
	"slices"

	"github.com/evalvet/evalvet/harness/dataset"
	"github.com/evalvet/evalvet/harness/internal/render"
	"github.com/evalvet/evalvet/harness/suite"
)

// A columnSet maps each column that some templates refer to, to the key of one of them.
type columnSet map[string]suite.Key

var allColumns = columnSet{render.AllColumns: ""}

// collectColumns returns the columns of the templates that bind renders.
// qualifyKey converts the renderer's relative keys to keys of the suite.
func (p *Plan) collectColumns(qualifyKey func(suite.Key) suite.Key, bind func(*render.Renderer)) columnSet {
	renderer := p.templates.NewRenderer(nil)
	renderer.UsedColumns = map[string]suite.Key{}
	bind(renderer)
	columns := columnSet{}
	for name, key := range renderer.UsedColumns {
		columns[name] = qualifyKey(key)
	}
	return columns
}

// resolveColumns finds the columns that the task's conversations and criteria depend on.
func (b *builder) resolveColumns(task *Task) {
	task.inputColumns = b.collectColumns(prefixKeys(task.key.Dot("simulation")), func(renderer *render.Renderer) { task.BindSimulation(renderer) })
	task.answerColumns = columnSet{}
	for _, variant := range task.Variants {
		withoutAnswers := *variant
		withoutAnswers.Transcript, withoutAnswers.Subject.Recorded = "", ""
		maps.Copy(task.inputColumns, b.collectColumns(variant.Key, func(renderer *render.Renderer) { withoutAnswers.validate(renderer) }))
		maps.Copy(task.answerColumns, b.collectColumns(variant.Key, func(renderer *render.Renderer) {
			renderer.Text("transcript", variant.Transcript)
			renderer.Text("subject.recorded", variant.Subject.Recorded)
		}))
	}
	for _, c := range task.EnabledCriteria {
		c.columns = b.collectColumns(prefixKeys(c.key), func(renderer *render.Renderer) { c.Bind(renderer) })
		if c.Type == suite.Custom {
			c.columns[render.AllColumns] = c.key // Go code gets the whole row
		}
	}
	if slices.ContainsFunc(task.Variants, func(variant *Variant) bool { return variant.Subject.Func != "" }) {
		task.inputColumns[render.AllColumns] = task.key
	}
}

// listColumns returns the columns that define the task's cases: all that it uses, except for stored answers.
func (t *Task) listColumns() columnSet {
	columns := maps.Clone(t.inputColumns)
	for _, c := range t.EnabledCriteria {
		maps.Copy(columns, c.columns)
	}
	return columns
}

func (s columnSet) hasAllColumns() bool {
	_, found := s[render.AllColumns]
	return found
}

// hashValues hashes the values that row has in the set's columns.
func (s columnSet) hashValues(row dataset.Row) uint64 {
	if s.hasAllColumns() {
		return Case{Vars: row}.Hash()
	}
	var sum uint64
	for name := range s {
		sum += hash64(name + "=" + row.Text(name))
	}
	return sum
}

// removePresent removes the columns that row has.
func (s columnSet) removePresent(row dataset.Row) {
	maps.DeleteFunc(s, func(name string, _ suite.Key) bool { return name == render.AllColumns || row.Value(name) != nil })
}

// reportAbsentColumns rejects an optional column that no row has, which is likely a typo.
func (b *builder) reportAbsentColumns(task *Task, absent columnSet) {
	for name, key := range absent {
		if !task.scan.missingColumns[name] {
			b.addProblem(key, "column %q not found in any case", name)
		}
	}
}
