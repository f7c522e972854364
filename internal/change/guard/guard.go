// Package guard contains what the merge guards share: their result type, and
// the commit trailers that waive a finding.
package guard

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/internal/change"
	"github.com/evalvet/evalvet/internal/diagnostic"
)

// A Result is the output of a guard.
type Result struct {
	// Findings fail the guard.
	Findings []diagnostic.Finding
	// Waived are listed with their reason, but do not fail it.
	Waived []diagnostic.Finding
	// Advice says how to fix the findings.
	Advice []string
}

// AddWaived records finding as waived for reason.
func (r *Result) AddWaived(finding diagnostic.Finding, reason string) {
	finding.Message += "; waived: " + reason
	r.Waived = append(r.Waived, finding)
}

// Sort orders the findings by position.
func (r *Result) Sort() {
	r.Findings, r.Waived = diagnostic.Sorted(r.Findings), diagnostic.Sorted(r.Waived)
}

// Waivers are the trailers "KEY: NAME — reason" of a change's commits.
type Waivers struct {
	all []waiver
	// Warnings say why a trailer that the author wrote may have had no effect.
	Warnings []string
}

type waiver struct{ name, reason string }

// ReadWaivers collects the trailers with the given key.
func ReadWaivers(commits []change.Commit, key string) Waivers {
	var waivers Waivers
	for _, commit := range commits {
		if commit.Parentless {
			waivers.Warnings = append(waivers.Warnings, ShallowCloneWarning)
		}
		for _, value := range commit.Trailers(key) {
			parsed := parseTrailer(value)
			if len(parsed) == 0 {
				waivers.Warnings = append(waivers.Warnings, fmt.Sprintf("The trailer \"%s: %s\" waives nothing: it needs a name, a dash and a reason.", key, value))
			}
			waivers.all = append(waivers.all, parsed...)
		}
	}
	waivers.Warnings = slices.Compact(waivers.Warnings)
	return waivers
}

// ShallowCloneWarning applies if a commit of the change is [change.Commit.Parentless].
const ShallowCloneWarning = "This shallow clone may lack commits of the change, so their trailers were not read; run: git fetch --unshallow"

var reasonSeparator = regexp.MustCompile(`\s*[—–]\s*|\s+--?\s+`)

// parseTrailer returns every interpretation of a trailer's value, because the
// name of a subtest or a heading may itself contain a dash or a comma.
func parseTrailer(value string) []waiver {
	var waivers []waiver
	for _, separator := range reasonSeparator.FindAllStringIndex(value, -1) {
		names, reason := value[:separator[0]], value[separator[1]:]
		if names == "" || reason == "" {
			continue
		}
		for _, name := range append([]string{names}, strings.Split(names, ",")...) {
			waivers = append(waivers, waiver{strings.Trim(name, " `\"'"), reason})
		}
	}
	return waivers
}

// FindReason returns the reason of the first waiver whose name satisfies matches.
func (w Waivers) FindReason(matches func(name string) bool) (reason string, ok bool) {
	for _, waiver := range w.all {
		if waiver.name != "" && matches(waiver.name) {
			return waiver.reason, true
		}
	}
	return "", false
}
