package configkeys

import "github.com/evalvet/evalvet/internal/lexicon"

func (m *match) computeScore() int { return m.knownCount - len(m.unknownKeys) - m.conflictCount }

func (m *match) countDifferences() int { return len(m.unknownKeys) + len(m.missingKeys) }

func (m *match) isBetterThan(other *match) bool {
	if m.computeScore() != other.computeScore() {
		return m.computeScore() > other.computeScore()
	}
	return m.countDifferences() < other.countDifferences()
}

// evidence counts the keys for and against a match.
type evidence struct {
	distinctive int
	// foreign counts the conflicts, and the unknown keys that resemble no key of the config.
	foreign, topForeign int
}

// countEvidence does not count a misspelled or misplaced key against the match.
func (m *match) countEvidence() evidence {
	counts := evidence{distinctive: len(m.distinctiveKeys), foreign: m.conflictCount}
	isExample := m.sample.form.isExample()
	seen := map[string]bool{}
	for _, unknown := range m.unknownKeys {
		if seen[unknown.formatPath()] {
			continue
		}
		seen[unknown.formatPath()] = true
		switch similarKey := findSimilarKey(unknown); {
		case similarKey != "":
			if isExample && len(lexicon.Split(similarKey)) > 1 {
				counts.distinctive++
			}
		case !isExample || len(m.listOtherLocations(unknown)) == 0:
			counts.foreign++
			if len(unknown.path) == 0 {
				counts.topForeign++
			}
		}
	}
	return counts
}

// An example with more than maxStaleKeys foreign keys, several at its top level,
// probably shows another format, unless it has minKnownPerStaleKey known keys for each of those.
const (
	maxStaleKeys        = 2
	minKnownPerStaleKey = 4
)

// isConfident reports whether the sample is certainly meant to show the matched type.
func (m *match) isConfident() bool {
	counts := m.countEvidence()
	known, topKnown, isRoot := m.knownCount, m.topKnownCount, len(m.section.Path) == 0
	switch {
	case m.sample.reference != nil && m.sample.reference.covers(m.section):
		return topKnown >= counts.topForeign
	case m.sample.form == jsonSchema:
		isMostlyKnown := known >= 2 && topKnown > counts.topForeign && known > 2*counts.foreign
		listsHalfOfKeys := 2*topKnown >= len(m.section.Keys)-1
		isSpecific := counts.distinctive > 0 || counts.foreign == 0 && known > len(m.missingKeys)
		return isRoot && isMostlyKnown && listsHalfOfKeys && isSpecific
	case m.sample.form == keyTable:
		// The parameters of a tool or an API often share a few names with a config.
		minKnown := 2
		if m.sample.listsParameters {
			minKnown = 4
		}
		listsWholeSection := isRoot || 2*topKnown > len(m.section.Keys)
		isMostlyKnown := known > 2*counts.foreign || known == 2*counts.foreign && listsWholeSection
		return isMostlyKnown && counts.distinctive > 0 && known >= max(minKnown, len(m.unknownKeys)) && m.conflictCount == 0
	case counts.topForeign > 1 && counts.foreign > maxStaleKeys && known < minKnownPerStaleKey*counts.topForeign:
		return false
	case counts.foreign == 0:
		return counts.distinctive > 0 || known >= 2
	case counts.topForeign == 0:
		return counts.distinctive > 0 && (known > counts.foreign || isRoot && counts.foreign == 1)
	}
	isSpecific := counts.distinctive >= 2 || counts.distinctive == 1 && isRoot
	return isSpecific && topKnown > counts.topForeign && known > counts.foreign
}
