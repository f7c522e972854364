package rule

import "strings"

// An ID names a rule, as in "proseparity", or one of its checks, as in "proseparity/links".
type ID string

// NewID returns the ID of a rule's check, or of the rule if checkName is empty.
func NewID(ruleName, checkName string) ID {
	if checkName == "" {
		return ID(ruleName)
	}
	return ID(ruleName + "/" + checkName)
}

// RuleName returns the part of id before the slash.
func (id ID) RuleName() string {
	name, _, _ := strings.Cut(string(id), "/")
	return name
}

// Covers reports whether id is other, or is the rule to which other belongs.
func (id ID) Covers(other ID) bool { return id == other || string(id) == other.RuleName() }

// ListIDs returns the IDs of the rule's checks or, if it has none, its own.
func (r Rule) ListIDs() []ID {
	if len(r.Checks) == 0 {
		return []ID{ID(r.Name())}
	}
	ids := make([]ID, len(r.Checks))
	for i, check := range r.Checks {
		ids[i] = NewID(r.Name(), check.Name)
	}
	return ids
}

// CategoryOf returns the category of the findings of the check with the given name, which may be empty.
func (r Rule) CategoryOf(checkName string) Category {
	for _, check := range r.Checks {
		if check.Name == checkName && check.Category != "" {
			return check.Category
		}
	}
	return r.Category
}
