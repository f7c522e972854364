package configkeys

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/evalvet/evalvet/analyzers/internal/configtype"
	"github.com/evalvet/evalvet/internal/configkey"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// formatHint returns the end of the message about an unknown key.
func (m *match) formatHint(unknown keyRef) string {
	if key := findSimilarKey(unknown); key != "" {
		return fmt.Sprintf("; did you mean %q?", key)
	}
	if locations := m.listOtherLocations(unknown); len(locations) == 1 {
		return "; it belongs " + locations[0]
	}
	const maxListedKeys = 8
	if keys := unknown.object.Keys; len(keys) > 0 && len(keys) <= maxListedKeys {
		var names []string
		for _, key := range keys {
			names = append(names, unknown.object.FormatKey(key))
		}
		return ", which has " + strings.Join(names, ", ")
	}
	return ""
}

// findSimilarKey returns the key of which unknown is a misspelling or an earlier name, or "".
func findSimilarKey(unknown keyRef) string {
	const maxKeyLength = 100
	if len(unknown.key) > maxKeyLength {
		return ""
	}
	words := lexicon.Split(unknown.key)
	letters := strings.Join(words, "")
	best, minDistance := "", maxKeyLength
	for _, key := range unknown.object.Keys {
		keyWords := lexicon.Split(key.Name)
		keyLetters := strings.Join(keyWords, "")
		distance := levenshtein.ComputeDistance(letters, keyLetters)
		// The key may be the field's name in Go, or its name for another decoder.
		namesSameField := strings.EqualFold(letters, key.Field.Name) || slices.Contains(configkey.ListKeys(key.Field.Tag), unknown.key)
		if namesSameField {
			distance = 0
		}
		isMisspelling := distance <= min(2, len(letters)/4) || distance == 2 && len(letters) > 4 && isAnagram(letters, keyLetters)
		if (isMisspelling || extendsName(keyWords, words) || extendsName(words, keyWords)) && distance < minDistance {
			best, minDistance = unknown.object.FormatKey(key), distance
		}
	}
	return best
}

func isAnagram(a, b string) bool {
	return slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b))))
}

// extendsName reports whether long is short with at most one more word, as max_workers is for workers.
func extendsName(long, short []string) bool {
	return len(short) > 0 && len(long) <= len(short)+1 && !isGenericKey(strings.Join(short, "")) && lexicon.Table(long).ContainsAll(short)
}

// listOtherLocations returns where the same config does have the unknown key.
func (m *match) listOtherLocations(unknown keyRef) []string {
	if isGenericKey(unknown.key) {
		return nil
	}
	var locations []string
	for _, section := range m.index.ListSections([]configtype.Root{m.section.Root}) {
		switch {
		case section.Key(unknown.key) == nil:
		case len(section.Path) == 0:
			locations = append(locations, "at the top level")
		default:
			locations = append(locations, fmt.Sprintf("under %q", strings.Join(section.Path, ".")))
		}
	}
	return locations
}
