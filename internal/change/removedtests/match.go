package removedtests

import (
	"cmp"
	"slices"
	"strings"
)

// The similarity thresholds for treating two bodies as one test.
const (
	minSimilarityForDuplicate  = 0.95
	minSimilarityForRename     = 0.72
	minSimilarityForLongerName = 0.55 // if the new name is the old one with more words
	minSimilarityForMove       = 0.35 // if the name stays
	minShareForTableConversion = 0.2  // of a row's weight, since its data are often rewritten
	// A smaller body, such as {true, false}, resembles too many others to be matched if both its name and
	// its location change.
	minWeightForMove = 3.0
)

// The bonuses rank the candidates for one test.
const (
	sameNameBonus     = 0.3
	sameLocationBonus = 0.1
)

// maxCandidates bounds the comparisons for one test, the likeliest first, so
// that a change to thousands of similar tests takes linear time.
const maxCandidates = 200

// matchTests sets the counterpart of every test that exists in both revisions.
func matchTests(before, after []*test) {
	matchByName(before, after)
	added := newAddedTestIndex()
	if anyUnmatched(before) {
		added.add(after)
	}
	for level := before; len(level) > 0; {
		var pairs []pair
		var next []*test
		added.linkExactMatches(level)
		for _, t := range level {
			if t.counterpart == nil {
				pairs = append(pairs, added.findCandidates(t)...)
			}
			next = append(next, t.children...)
		}
		linkBest(pairs)
		level = next
	}
}

func anyUnmatched(tests []*test) bool {
	return slices.ContainsFunc(tests, func(t *test) bool { return t.counterpart == nil || anyUnmatched(t.children) })
}

type pair struct {
	before, after *test
	score         float64
}

func linkBest(pairs []pair) {
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(b.score, a.score) })
	for _, p := range pairs {
		if p.before.counterpart == nil && p.after.counterpart == nil {
			p.before.counterpart, p.after.counterpart = p.after, p.before
			matchByName(p.before.children, p.after.children)
		}
	}
}

// matchByName pairs siblings. Among several of the same name, the bodies determine which one was removed.
func matchByName(before, after []*test) {
	type key struct{ directory, suite, name string }
	group := func(tests []*test) map[key][]*test {
		groups := map[key][]*test{}
		for _, t := range tests {
			k := key{t.directory, t.testifySuite, formatAsGoTest(t.name)}
			groups[k] = append(groups[k], t)
		}
		return groups
	}
	afterGroups := group(after)
	for k, oldTests := range group(before) {
		newTests := afterGroups[k]
		var pairs []pair
		for i, old := range oldTests {
			if len(oldTests) == len(newTests) {
				pairs = append(pairs, pair{old, newTests[i], 0})
				continue
			}
			// A test's index shifts by at most the number of tests added or removed.
			shift := min(maxCandidates, max(len(oldTests)-len(newTests), len(newTests)-len(oldTests)))
			for _, t := range newTests[min(max(0, i-shift), len(newTests)):min(i+shift+1, len(newTests))] {
				pairs = append(pairs, pair{old, t, computeSimilarity(old.body.extractFeatures(), t.body.extractFeatures())})
			}
		}
		linkBest(pairs)
	}
}

// formatAsGoTest replaces spaces as go test does.
func formatAsGoTest(name string) string { return strings.ReplaceAll(name, " ", "_") }

// normalizeName returns the same for TestEmptyInput and "empty input".
func normalizeName(t *test) string { return cmp.Or(strings.Join(splitTestName(t), ""), t.name) }

func splitTestName(t *test) []string {
	if t.parent == nil {
		return splitWords(strings.TrimPrefix(t.name, "Test"))
	}
	return splitWords(t.name)
}

// isTableConversion reports whether a test function and a table row in its directory are the same test. A
// row contains no code, so their bodies are never similar: the names must agree, and the row's data must
// occur in the function.
func isTableConversion(function, row *test) bool {
	if function.parent != nil || row.kind != kindRow {
		return false
	}
	root, path := row, splitTestName(row)
	for root.parent != nil {
		root = root.parent
		path = append(path, splitTestName(root)...)
	}
	name, own := splitTestName(function), splitTestName(row)
	namesAgree := len(subtractWords(name, path)) == 0 && 2*len(subtractWords(own, name)) < len(own)
	return root.directory == function.directory && namesAgree &&
		computeSharedWeight(row.body.extractFeatures(), function.body.extractFeatures()) >= minShareForTableConversion*row.body.extractFeatures().total
}

// subtractWords returns those of the words that are not among the others.
func subtractWords(words, others []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(others, word) })
}

// isConsistentRename reports whether the two differ only in that a word of the
// name was replaced throughout, as when the function under test is renamed.
func isConsistentRename(old, t *test) bool {
	if old.parent != nil {
		return false
	}
	findUniqueWords := func(name, other string) []string { return subtractWords(splitWords(name), splitWords(other)) }
	oldFeatures, newFeatures := old.body.extractFeatures().withoutWords(findUniqueWords(old.name, t.name)), t.body.extractFeatures().withoutWords(findUniqueWords(t.name, old.name))
	return len(oldFeatures.weights) < len(old.body.extractFeatures().weights) && len(newFeatures.weights) < len(t.body.extractFeatures().weights) && computeSimilarity(oldFeatures, newFeatures) >= minSimilarityForDuplicate
}

func extendsName(name, old string) bool {
	return len(subtractWords(splitWords(old), splitWords(name))) == 0
}

// A location is a parent test or, for a top-level test, a directory.
type location struct {
	parent    *test
	directory string
}

func getLocation(t *test) location { return location{t.parent, t.directory} }

// getExpectedLocation returns where old would be if it had not moved. No test has the zero location.
func getExpectedLocation(old *test) location {
	if old.parent == nil {
		return getLocation(old)
	}
	return location{parent: old.parent.counterpart}
}

// scoreCandidate reports whether old may have become t. A better match has a higher score.
func scoreCandidate(old, t *test, sameName bool) (score float64, ok bool) {
	sameLocation := getExpectedLocation(old) == getLocation(t)
	score = computeSimilarity(old.body.extractFeatures(), t.body.extractFeatures())
	switch {
	case isTableConversion(old, t) || isTableConversion(t, old):
		ok = true
		score += sameNameBonus
	case sameName:
		ok = sameLocation || score >= minSimilarityForMove
		score += sameNameBonus
	case len(old.children) == 1 && len(t.children) == 0:
		// old only wraps its subtest, which is the better match for t.
	case sameLocation && (score >= minSimilarityForRename || isConsistentRename(old, t)):
		ok = true
	case sameLocation && extendsName(t.name, old.name):
		ok = score >= minSimilarityForLongerName
	case old.parent == nil:
		ok = score >= minSimilarityForRename
	case !sameLocation:
		ok = score >= minSimilarityForRename && (old.body.extractFeatures().total >= minWeightForMove || old.kind == kindSubtest && score >= minSimilarityForDuplicate)
	}
	if sameLocation {
		score += sameLocationBonus
	}
	return score, ok
}
