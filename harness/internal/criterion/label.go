package criterion

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/evalvet/evalvet/harness/suite"
)

// bindLabel implements label and choice. They differ for an answer that names
// several labels: choice takes the one that it states as its answer, and label does
// so only if the labels are single letters or digits, which prose also uses as words.
func bindLabel(b *binding) Func {
	expected := normalizeLabel(b.renderer.NonEmpty("value", b.Value))
	labels := make([]string, len(b.Labels))
	for i, label := range b.Labels {
		labels[i] = normalizeLabel(label)
	}
	if len(labels) == 0 {
		return b.gradeReplies(func(text string) (Verdict, error) {
			answer := normalizeLabel(text)
			isEqual := answer == expected || isSingleCharacter(expected) && strings.HasPrefix(strings.TrimPrefix(answer, "("), expected+")")
			return newVerdict(isEqual, "the answer %s the label %q", choose(isEqual, "is", "is not"), expected)
		})
	}
	if expected != "" && !slices.Contains(labels, expected) {
		b.renderer.AddError("value", fmt.Errorf("%q is not among the labels", expected))
	}
	isChoice := b.Type == suite.Choice || !slices.ContainsFunc(labels, func(label string) bool { return !isSingleCharacter(label) })
	getClassName := func(label string) string { return b.Labels[slices.Index(labels, label)] }
	return b.gradeReplies(func(text string) (Verdict, error) {
		named := []string{normalizeLabel(text)}
		isBareLabel := slices.Contains(labels, named[0])
		if !isBareLabel {
			named = findLabels(text, labels, isChoice)
		}
		verdict := Verdict{Expected: getClassName(expected), Reason: fmt.Sprintf("the answer names %q, and the label is %q", named, expected)}
		if len(named) == 1 {
			verdict.Predicted = getClassName(named[0])
		}
		if verdict.Predicted == verdict.Expected {
			verdict.Score = 1
		}
		if len(named) == 0 {
			verdict.Reason = fmt.Sprintf("the answer names no label, and the label is %q", expected)
		} else if isBareLabel && verdict.Score == 1 {
			verdict.Reason = fmt.Sprintf("the answer is the label %q", expected)
		}
		return verdict, nil
	})
}

func isSingleCharacter(label string) bool { return utf8.RuneCountInString(label) == 1 }

// normalizeLabel removes case, and the quotes, emphasis and period around a label.
func normalizeLabel(text string) string {
	return strings.TrimRight(strings.TrimLeft(normalizeText(text, true), " \t\n\"'`*"), " \t\n\"'`*.!")
}
