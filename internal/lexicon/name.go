package lexicon

// A Name is an identifier that has been split, for several tests on its words.
type Name []string

// ParseName splits identifier with [Split].
func ParseName(identifier string) Name { return Split(identifier) }

// Has reports whether any word of n is in table.
func (n Name) Has(table Table) bool { return table.ContainsAny(n) }

// HasWord reports whether word is one of the words of n.
func (n Name) HasWord(word string) bool { return Table(n).Contains(word) }

// StartsWith reports whether the first word of n is in table.
func (n Name) StartsWith(table Table) bool { return len(n) > 0 && table.Contains(n[0]) }

// EndsWith reports whether the last word of n is in table.
func (n Name) EndsWith(table Table) bool { return len(n) > 0 && table.Contains(n[len(n)-1]) }

// Last returns the name that consists of the last word of n.
func (n Name) Last() Name { return n[max(0, len(n)-1):] }
