package mutationreport

import (
	_ "embed"
	"html/template"
	"io"
	"maps"
	"slices"

	"github.com/evalvet/evalvet/internal/mutate/runner"
)

//go:embed page.html
var pageSource string

type page struct {
	Headline             string
	Passed               bool
	Notes                []string
	Survivors, Uncovered []pageExcerpt
	Sections             []section
	Files                []pageFile
}

// A pageExcerpt is adjacent entries with the source around them.
type pageExcerpt struct {
	Position, Title, Tests string
	Lines                  []pageLine
}

type pageFile struct {
	Path                           string
	Detected, Survived, NotReached int
	Lines                          []pageLine
}

type pageLine struct {
	Number int
	Text   string
	// Status is the most severe status of Mutants.
	Status  runner.Status
	Mutants []pageMutant
	// FollowsGap is set if the excerpt omits the lines before this one.
	FollowsGap bool
}

type pageMutant struct {
	FileMutant
	StatusLabel, Hint, Rerun string
	Original, Mutated        []string
}

var statusesBySeverity = []runner.Status{runner.Survived, runner.NoCoverage, runner.Pending, runner.Timeout, runner.Killed, runner.Ignored, runner.CompileError}

// contextLineCount is the number of lines shown before and after an undetected mutant.
const contextLineCount = 3

// WriteHTML writes a page that shows the undetected mutants in their context, and
// then each file with all its mutants. It has no script and loads nothing.
func (r *Report) WriteHTML(w io.Writer) error {
	p := page{Headline: r.Headline(), Passed: r.Passed(), Notes: r.formatNotes(), Sections: r.buildSections()}
	for _, group := range r.groupUndetected() {
		if len(group.survivors) > 0 {
			merged := entry{region: "in " + group.name}
			for _, e := range group.survivors {
				merged.mutants = append(merged.mutants, e.mutants...)
			}
			p.Survivors = append(p.Survivors, pageExcerpt{merged.formatPosition(), merged.formatTitle(), formatCoveringTests(merged), r.buildExcerptLines(merged)})
		}
		for _, e := range group.uncovered {
			p.Uncovered = append(p.Uncovered, pageExcerpt{Position: e.formatPosition(), Title: e.formatUncovered(), Lines: r.buildExcerptLines(e)})
		}
	}
	for _, path := range slices.Sorted(maps.Keys(r.Files)) {
		mutants, counts := r.listFileMutants(path), Counts{}
		for _, m := range mutants {
			counts[m.Status]++
		}
		lines := r.buildLines(r.Files[path], 1, r.Files[path].countLines(), mutants)
		p.Files = append(p.Files, pageFile{path, counts.Detected(), counts[runner.Survived], counts[runner.NoCoverage], lines})
	}
	return template.Must(template.New("page").Parse(pageSource)).Execute(w, p)
}

// buildExcerptLines returns the lines that are within contextLineCount of a mutant of e.
func (r *Report) buildExcerptLines(e entry) []pageLine {
	file := e.mutants[0].file
	lines := r.buildLines(file, max(1, e.getFirstLine()-contextLineCount), min(file.countLines(), e.getLastLine()+contextLineCount), e.mutants)
	var excerpt []pageLine
	for i, line := range lines {
		context := lines[max(0, i-contextLineCount):min(len(lines), i+contextLineCount+1)]
		if slices.ContainsFunc(context, func(other pageLine) bool { return len(other.Mutants) > 0 }) {
			line.FollowsGap = len(excerpt) > 0 && excerpt[len(excerpt)-1].Number < line.Number-1
			excerpt = append(excerpt, line)
		}
	}
	return excerpt
}

// buildLines returns the lines of file from first to last, with mutants, which are on those lines.
func (r *Report) buildLines(file *File, first, last int, mutants []FileMutant) []pageLine {
	lines := make([]pageLine, last-first+1)
	for i := range lines {
		lines[i] = pageLine{Number: first + i, Text: file.getLine(first + i)}
	}
	bySeverity := slices.Clone(mutants)
	slices.SortStableFunc(bySeverity, func(a, b FileMutant) int {
		return slices.Index(statusesBySeverity, a.Status) - slices.Index(statusesBySeverity, b.Status)
	})
	for _, m := range bySeverity {
		view := pageMutant{FileMutant: m, StatusLabel: statusLabels[m.Status]}
		view.Original, view.Mutated = m.computeDiff()
		if m.isUndetected() {
			view.Hint, view.Rerun = m.formatHint(), r.formatRerunCommand(m)
		}
		line := &lines[m.getLine()-first]
		line.Mutants = append(line.Mutants, view)
		line.Status = line.Mutants[0].Status
	}
	return lines
}
