package mutationreport

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/evalvet/evalvet/internal/mutate/mutant"
	"github.com/evalvet/evalvet/internal/mutate/runner"
)

// The phrases in this file are shared by the text, Markdown and HTML formats.

// formatTitle returns the first line of an entry of survivors.
func (e entry) formatTitle() string {
	return strings.TrimSpace(fmt.Sprintf("%s survived %s", formatCount(len(e.mutants), "mutant"), e.region))
}

// maxShownMutants is the number of diffs in an entry with several lines.
const maxShownMutants = 3

// selectShown returns the mutants whose diffs represent the entry, and a phrase for the others, which may be empty.
func (e entry) selectShown() (shown []FileMutant, remainder string) {
	if e.region == "" || len(e.mutants) <= maxShownMutants+1 {
		return e.mutants, ""
	}
	var lines []string
	for _, run := range splitRuns(e.mutants, FileMutant.getLine) {
		if len(shown) < maxShownMutants {
			shown, run = append(shown, run[0]), run[1:]
		}
		if len(run) > 0 {
			lines = append(lines, strconv.Itoa(run[0].getLine()))
		}
	}
	noun := "lines"
	if len(lines) == 1 {
		noun = "line"
	}
	return shown, fmt.Sprintf("and %d more, on %s %s", len(e.mutants)-len(shown), noun, strings.Join(lines, ", "))
}

// formatHint returns what to do about an undetected mutant, or "" if its diff says it all.
func (m FileMutant) formatHint() string {
	switch {
	case m.KilledInBaseBy != "":
		return shortenTestName(m.KilledInBaseBy) + " killed this before the change"
	case m.Operator == string(mutant.Revert):
		return "this is the code before the change, so no test pins the change"
	case m.Advice != "":
		return "test " + m.Advice
	}
	return ""
}

// SurvivorLine describes the mutant with id in one line, or returns "" if there is none.
func (r *Report) SurvivorLine(id string) string {
	for m := range r.Mutants() {
		if m.ID == id {
			return fmt.Sprintf("%s: survived %s", m.formatPosition(), m.formatEdit())
		}
	}
	return ""
}

// formatEdit returns the mutant's first line as a prepositional phrase.
func (m FileMutant) formatEdit() string {
	if _, mutated := m.computeDiff(); len(mutated) > 0 {
		return "with `" + strings.TrimSpace(mutated[0]) + "`"
	}
	return "without this statement"
}

func (r *Report) formatRerunCommand(m FileMutant) string {
	dir := path.Dir(m.Path)
	if !strings.HasPrefix(dir, "..") && dir != "." {
		dir = "./" + dir
	}
	command := "evalvet mutate --id " + m.ID
	if m.Operator == string(mutant.Revert) {
		command += " --base " + r.Run.MergeBase
	}
	return strings.TrimSpace(command + " " + QuoteShellWord(dir) + " " + r.Run.Rerun)
}

// QuoteShellWord quotes text for a POSIX shell, if necessary.
func QuoteShellWord(text string) string {
	isSpecial := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("./_-=,:", r)
	}
	if text != "" && !strings.ContainsFunc(text, isSpecial) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

var majorVersionPattern = regexp.MustCompile(`/v\d+\.`)

// shortenTestName turns IMPORTPATH.NAME into PACKAGE.NAME.
func shortenTestName(name string) string {
	return path.Base(majorVersionPattern.ReplaceAllString(name, "."))
}

const maxListedTests = 3

// formatCoveringTests lists the tests that run any mutant of entries.
func formatCoveringTests(entries ...entry) string {
	isListed := map[string]bool{}
	var tests []string
	for _, e := range entries {
		for _, m := range e.mutants {
			for _, test := range m.CoveredBy {
				if !isListed[test] {
					isListed[test], tests = true, append(tests, shortenTestName(test))
				}
			}
		}
	}
	slices.Sort(tests)
	if len(tests) > maxListedTests+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(tests[:maxListedTests], ", "), len(tests)-maxListedTests)
	}
	return strings.Join(tests, ", ")
}

// formatUncovered describes an entry that no test reaches, after its position.
func (e entry) formatUncovered() string {
	first := e.mutants[0]
	subject := e.region
	if subject == "" {
		subject = strings.TrimSpace(first.file.getLine(first.getLine()))
	}
	details := formatCount(len(e.mutants), "mutant")
	if i := slices.IndexFunc(e.mutants, func(m FileMutant) bool { return m.KilledInBaseBy != "" }); i >= 0 {
		details += "; " + shortenTestName(e.mutants[i].KilledInBaseBy) + " reached it before the change"
	}
	return fmt.Sprintf("%s (%s)", subject, details)
}

// A section is a titled list that follows the undetected mutants.
type section struct {
	Title string
	Lines []string
}

func buildUncoveredSection(groups []declarationGroup) []section {
	var lines []string
	for _, group := range groups {
		for _, e := range group.uncovered {
			lines = append(lines, e.formatPosition()+": "+e.formatUncovered())
		}
	}
	return appendSection(nil, "No test reaches these lines", lines)
}

func appendSection(sections []section, title string, lines []string) []section {
	if len(lines) == 0 {
		return sections
	}
	return append(sections, section{title, lines})
}

// buildSections returns the lists of what does not need a test, or was not tested.
func (r *Report) buildSections() []section {
	mutants := slices.Collect(r.Mutants())
	listReasons := func(status runner.Status) []string {
		var lines []string
		// Adjacent lines with one reason, such as those under one directive, are one item.
		for _, run := range splitRuns(filterByStatus(mutants, status), func(m FileMutant) [2]string { return [2]string{m.Path, m.Reason} }) {
			lines = append(lines, fmt.Sprintf("%s: %s (%s)", formatLines(run), run[0].Reason, formatCount(len(run), "mutant")))
		}
		return lines
	}
	sections := appendSection(nil, "Timed out, which counts as detected", listReasons(runner.Timeout))
	sections = appendSection(sections, "Ignored", listReasons(runner.Ignored))
	sections = appendSection(sections, "Did not compile, which does not count", listReasons(runner.CompileError))
	sections = appendSection(sections, "Not mutated", r.formatOmissions())
	if changed := r.Run.ChangedTests; changed != nil {
		sections = appendSection(sections, "Changed tests that could not be compared with the base", changed.NotCompared)
	}
	if len(r.Run.Withheld) > 0 {
		sections = appendSection(sections, "Withheld from the tests (mutate.pass_env passes one on)", []string{strings.Join(r.Run.Withheld, ", ")})
	}
	return sections
}

// formatLines returns the path and the lines of mutants, which are in one file, as in "a.go:4, 7".
func formatLines(mutants []FileMutant) string {
	var lines []string
	for _, run := range splitRuns(mutants, FileMutant.getLine) {
		lines = append(lines, strconv.Itoa(run[0].getLine()))
	}
	return mutants[0].Path + ":" + strings.Join(lines, ", ")
}

func (r *Report) formatOmissions() []string {
	var lines []string
	for _, omission := range r.Run.NotMutated {
		// A file with no new code has mutants if changed tests no longer detect them.
		if r.Files[omission.File] == nil {
			lines = append(lines, omission.File+": "+omission.Reason)
		}
	}
	return lines
}

var protectionNotes = map[Protection]string{
	KernelProtection: "Protection: Landlock confined the tests' writes and signals.",
	StaticProtection: "Protection: static exclusion. The kernel cannot confine tests here, so mutants that could remove or overwrite files or signal processes were not run.",
	NoProtection:     "Protection: none. The kernel cannot confine tests here, and mutate.destructive is set.",
}

// formatNotes returns sentences on how the run was done.
func (r *Report) formatNotes() []string {
	var notes []string
	if changed := r.Run.ChangedTests; changed != nil && changed.StillDetected > 0 {
		notes = append(notes, fmt.Sprintf("Changed tests: the score omits %s that they killed in the base and that the tests still detect.", formatCount(changed.StillDetected, "mutant")))
	}
	if note := protectionNotes[r.Run.Protection]; note != "" {
		notes = append(notes, note)
	}
	return notes
}
