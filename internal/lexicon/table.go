package lexicon

import "slices"

// A Table is a read-only list of words. It is a slice, not a map, because a
// slice literal needs no initialization at startup and the lists are short.
// The methods that take a name compare with the result of [Split], so they match
// only lower-case entries.
type Table []string

// Contains reports whether word is an entry of t.
func (t Table) Contains(word string) bool { return slices.Contains(t, word) }

// ContainsAny reports whether at least one of words is an entry of t.
func (t Table) ContainsAny(words []string) bool { return slices.ContainsFunc(words, t.Contains) }

// ContainsAll reports whether all of words are entries of t.
func (t Table) ContainsAll(words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !t.Contains(word) })
}

// MatchesAnyWord reports whether any word of name is an entry of t.
func (t Table) MatchesAnyWord(name string) bool { return t.ContainsAny(Split(name)) }

// MatchesFirstWord reports whether the first word of name is an entry of t.
func (t Table) MatchesFirstWord(name string) bool { return t.Contains(FirstWord(name)) }

// MatchesLastWord reports whether the last word of name is an entry of t.
func (t Table) MatchesLastWord(name string) bool { return t.Contains(LastWord(name)) }

// With returns a new table that has the entries of t and words.
func (t Table) With(words ...string) Table { return slices.Concat(t, words) }
