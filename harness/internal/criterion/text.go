package criterion

import (
	"fmt"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/evalvet/evalvet/harness/internal/render"
	"github.com/evalvet/evalvet/harness/suite"
)

// normalizeText removes invisible differences: line endings, and whether an
// accent is its own code point.
func normalizeText(text string, ignoreCase bool) string {
	if ignoreCase {
		text = cases.Fold().String(text)
	}
	return norm.NFC.String(lineEndingReplacer.Replace(text))
}

var lineEndingReplacer = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func isSameText(a, b string, ignoreCase bool) bool {
	return normalizeText(strings.TrimSpace(a), ignoreCase) == normalizeText(strings.TrimSpace(b), ignoreCase)
}

func bindEquals(b *binding) Func {
	expected, ignoreCase := b.renderer.Text("value", b.Value), b.IgnoreCase
	return b.gradeReplies(func(text string) (Verdict, error) {
		isEqual := isSameText(text, expected, ignoreCase)
		return newVerdict(isEqual, "the answer %s %.200q", choose(isEqual, "is", "is not"), expected)
	})
}

// A search looks for a text or a pattern.
type search struct {
	matches                    func(string) bool
	foundReason, missingReason string
}

func newSearch(spec suite.Criterion, renderer *render.Renderer) search {
	if spec.Type == suite.Contains || spec.Type == suite.FileContains {
		value := renderer.NonEmpty("value", spec.Value)
		if render.IsTemplate(spec.Value) {
			// A cell's padding is invisible in a spreadsheet.
			value = strings.TrimSpace(value)
		}
		expected := normalizeText(value, spec.IgnoreCase)
		matches := func(text string) bool { return strings.Contains(normalizeText(text, spec.IgnoreCase), expected) }
		return search{matches, fmt.Sprintf("contains %.200q", value), fmt.Sprintf("does not contain %.200q", value)}
	}
	source := renderer.Pattern("value", spec.Value)
	pattern, err := renderer.CompilePattern(choose(spec.IgnoreCase, "(?i)", "") + normalizeText(source, false))
	renderer.AddError("value", err)
	matches := func(text string) bool {
		return pattern.MatchString(normalizeText(strings.TrimRight(text, "\r\n"), false))
	}
	return search{matches, fmt.Sprintf("matches /%.200s/", source), fmt.Sprintf("does not match /%.200s/", source)}
}

// grade searches text, which the verdict's reason calls name.
func (s search) grade(name, text string) (Verdict, error) {
	found := s.matches(text)
	return newVerdict(found, "%s %s", name, choose(found, s.foundReason, s.missingReason))
}

func bindReplySearch(b *binding) Func {
	s := newSearch(b.Criterion, b.renderer)
	return b.gradeReplies(func(text string) (Verdict, error) { return s.grade("the answer", text) })
}
