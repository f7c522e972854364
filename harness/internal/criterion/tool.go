package criterion

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/suite"
)

func bindToolCalled(b *binding) Func {
	spec, renderer := b.Criterion, b.renderer
	tool := renderer.NonEmpty("tool", spec.Tool)
	arguments := renderer.Tree("arguments", spec.Arguments)
	maxCount := suite.Or(spec.Count, suite.Or(spec.MaxCount, math.MaxInt))
	minCount := suite.Or(spec.Count, suite.Or(spec.MinCount, min(1, maxCount)))
	return func(_ context.Context, e Evidence) (Verdict, error) {
		var names []string
		matchCount, remainingOrder := 0, spec.Order
		for _, message := range e.Transcript {
			if message.IsExample {
				continue
			}
			for _, call := range message.ToolCalls {
				names = append(names, call.Name)
				if call.Name == tool && (len(spec.Arguments) == 0 || hasArguments(call, arguments)) {
					matchCount++
				}
				if len(remainingOrder) > 0 && call.Name == remainingOrder[0] {
					remainingOrder = remainingOrder[1:]
				}
			}
		}
		calls := choose(len(names) > 0, strings.Join(names, ", "), "none")
		if tool == "" || len(remainingOrder) > 0 {
			inOrder := len(remainingOrder) == 0
			return newVerdict(inOrder, "the calls %s the order %s; they were: %.500s", choose(inOrder, "follow", "do not follow"), strings.Join(spec.Order, ", "), calls)
		}
		return newVerdict(minCount <= matchCount && matchCount <= maxCount, "matching calls of %s: %d; all calls: %.500s", tool, matchCount, calls)
	}
}

func hasArguments(call chat.ToolCall, expected any) bool {
	actual, err := parseJSON(call.Arguments)
	return err == nil && isSuperset(actual, expected)
}

// isSuperset reports whether actual contains everything in expected. An object may have more keys.
func isSuperset(actual, expected any) bool {
	switch expected := expected.(type) {
	case string:
		return isValue(actual, expected, false)
	case map[string]any:
		object, ok := actual.(map[string]any)
		return ok && containsAll(object, expected, isSuperset)
	case []any:
		list, ok := actual.([]any)
		return ok && slices.EqualFunc(list, expected, isSuperset)
	}
	text, err := json.Marshal(expected)
	return err == nil && isValue(actual, string(text), false)
}
