package snapshot

import (
	"go/build/constraint"
	"maps"
	"slices"

	"github.com/evalvet/evalvet/internal/lexicon"
)

// A constraint with more tags is assumed to be satisfiable, since the search is exponential.
const maxTags = 12

// IsNeverBuilt reports whether the file's build constraint is false for every platform and every plausible
// set of tags.
func (f *File) IsNeverBuilt() bool {
	for _, group := range f.Comments {
		if f.Package.IsValid() && group.Pos() > f.Package {
			break
		}
		for _, comment := range group.List {
			if expr, err := constraint.Parse(comment.Text); err == nil && !isSatisfiable(expr) {
				return true
			}
		}
	}
	return false
}

func isSatisfiable(expr constraint.Expr) bool {
	seen := map[string]bool{}
	expr.Eval(func(tag string) bool { // Eval visits every tag, without short-circuiting
		seen[tag] = true
		return false
	})
	tags := slices.Collect(maps.Keys(seen))
	if len(tags) > maxTags {
		return true
	}
	for set := range 1 << len(tags) {
		isSet := func(tag string) bool {
			return !lexicon.DisablingBuildTags.Contains(tag) && set>>slices.Index(tags, tag)&1 == 1
		}
		if expr.Eval(isSet) {
			return true
		}
	}
	return false
}
