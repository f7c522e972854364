package removedtests

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// An addedTestIndex indexes the tests that the change adds. Only these can be a moved or renamed test: a
// duplicate that already existed does not replace a removed test.
type addedTestIndex struct {
	byName, byWord, byFeature map[string][]*test
	// small lists, by directory, the top-level tests that may share only their structure with their old
	// versions.
	small        map[string][]*test
	byExactMatch map[exactMatchKey][]*test
}

// An exactMatchKey is a body together with either the name or the location that it kept.
type exactMatchKey struct {
	body     string
	name     string
	location location
}

func newAddedTestIndex() addedTestIndex {
	return addedTestIndex{map[string][]*test{}, map[string][]*test{}, map[string][]*test{}, map[string][]*test{}, map[exactMatchKey][]*test{}}
}

// linkExactMatches links pure moves and then pure renames by lookup, without computing similarities.
func (a addedTestIndex) linkExactMatches(level []*test) {
	for _, moved := range []bool{true, false} {
		for _, old := range level {
			if old.counterpart != nil {
				continue
			}
			key := exactMatchKey{body: old.body.extractFeatures().String(), name: normalizeName(old)}
			if !moved {
				key.name, key.location = "", getExpectedLocation(old)
			}
			for len(a.byExactMatch[key]) > 0 && old.counterpart == nil {
				linkBest([]pair{{before: old, after: a.byExactMatch[key][0]}})
				a.byExactMatch[key] = a.byExactMatch[key][1:]
			}
		}
	}
}

func (a addedTestIndex) add(tests []*test) {
	for _, t := range tests {
		if t.counterpart == nil {
			name := normalizeName(t)
			a.byName[name] = append(a.byName[name], t)
			for _, word := range splitTestName(t) {
				a.byWord[word] = append(a.byWord[word], t)
			}
			body := t.body.extractFeatures().String()
			for _, key := range []exactMatchKey{{body: body, name: name}, {body: body, location: getLocation(t)}} {
				a.byExactMatch[key] = append(a.byExactMatch[key], t)
			}
			if t.parent == nil && t.body.extractFeatures().total < minWeightForMove {
				a.small[t.directory] = append(a.small[t.directory], t)
			}
			for feature := range t.body.extractFeatures().weights {
				a.byFeature[feature] = append(a.byFeature[feature], t)
			}
		}
		a.add(t.children)
	}
}

// findCandidates returns the added tests that old may have become.
func (a addedTestIndex) findCandidates(old *test) []pair {
	var pairs []pair
	seen := map[*test]bool{}
	consider := func(candidates []*test, sameName bool) {
		for _, t := range candidates {
			if len(seen) == maxCandidates {
				return
			}
			if t.counterpart == nil && !seen[t] {
				seen[t] = true
				if score, ok := scoreCandidate(old, t, sameName); ok {
					pairs = append(pairs, pair{old, t, score})
				}
			}
		}
	}
	consider(a.byName[normalizeName(old)], true)
	for _, feature := range a.selectRareFeatures(old.body.extractFeatures()) {
		consider(a.byFeature[feature], false)
	}
	if old.parent == nil && old.body.extractFeatures().total < minWeightForMove {
		consider(a.small[old.directory], false)
	}
	if old.parent == nil || old.kind == kindRow { // it may have been converted to or from a table row
		for _, word := range slices.SortedFunc(slices.Values(splitTestName(old)), func(x, y string) int { return len(a.byWord[x]) - len(a.byWord[y]) }) {
			consider(a.byWord[word], false)
		}
	}
	return pairs
}

// selectRareFeatures returns the rarest features, up to half of the total weight. A body with none of them
// cannot be similar enough, which avoids comparing all pairs.
func (a addedTestIndex) selectRareFeatures(f *features) []string {
	rarestFirst := slices.SortedFunc(maps.Keys(f.weights), func(x, y string) int {
		return cmp.Or(len(a.byFeature[x])-len(a.byFeature[y]), strings.Compare(x, y))
	})
	sum := 0.0
	for i, feature := range rarestFirst {
		if sum += f.weights[feature]; sum > f.total/2 {
			return rarestFirst[:i+1]
		}
	}
	return rarestFirst
}
