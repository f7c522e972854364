package revision

import (
	"cmp"
	"go/token"
	"maps"
	"slices"
)

// A declarationPair is one declaration in both revisions. base is nil if it was added, and head if it was deleted.
type declarationPair struct {
	base, head *declaration
	// localRenames maps a new name of a local variable, parameter or label to its name in the base.
	localRenames map[string]string
	// gaps are the parts that differ.
	gaps []gap
	// candidates become reverts unless their code has moved.
	candidates []candidate
}

const (
	// minNamesakeSimilarity applies to declarations with the same name in different packages.
	minNamesakeSimilarity = 0.5
	// minRenameSimilarity applies to declarations with different names.
	minRenameSimilarity = 0.75
)

// A matcher pairs declarations in rounds of decreasing certainty.
type matcher struct {
	comparison *Comparison
	// base and head are the declarations that are still unmatched.
	base, head []*declaration
}

func (c *Comparison) matchDeclarations(base, head []*declaration) {
	isType := func(d *declaration) bool { return d.keyword == token.TYPE }
	isNotType := func(d *declaration) bool { return !isType(d) }
	// Types come first, because the key of a method depends on whether its receiver was renamed.
	for _, isOtherKind := range []func(*declaration) bool{isNotType, isType} {
		m := matcher{c, slices.DeleteFunc(slices.Clone(base), isOtherKind), slices.DeleteFunc(slices.Clone(head), isOtherKind)}
		m.matchAll()
	}
}

func (m *matcher) matchAll() {
	getKey := func(d *declaration) declarationKey {
		return declarationKey{d.dir, d.keyword, m.comparison.getBaseName(d.receiver), d.name}
	}
	type keyWithText struct {
		declarationKey
		text string
	}
	// Files with different build constraints, and init functions, repeat a key.
	matchByKey(m, 0, func(d *declaration) keyWithText { return keyWithText{getKey(d), d.getText()} })
	matchByKey(m, 0, func(d *declaration) keyWithText { return keyWithText{getKey(d), d.file.path} })
	matchByKey(m, 0, func(d *declaration) keyWithText {
		key := getKey(d)
		if key.keyword == token.CONST {
			key.keyword = token.VAR
		}
		return keyWithText{key, ""}
	})
	matchByKey(m, minNamesakeSimilarity, func(d *declaration) declarationKey {
		return declarationKey{"", d.keyword, m.comparison.getBaseName(d.receiver), d.name}
	})
	// The remaining declarations are compared without their own names.
	for _, d := range slices.Concat(m.base, m.head) {
		d.getTree().computeHashes(func(n *node) string {
			if n.name == d.name {
				return "_"
			}
			return m.comparison.getBaseName(n.name)
		})
	}
	matchByKey(m, 0, func(d *declaration) uint64 { return d.tree.hash })
	matchByKey(m, minRenameSimilarity, func(d *declaration) declarationKey { return declarationKey{dir: d.dir, keyword: d.keyword} })
	// A short function in which every name changed has few leaves in common with its original.
	for _, d := range slices.Concat(m.base, m.head) {
		locals := collectLocalNames(d.tree)
		d.tree.computeHashes(func(n *node) string {
			if n.name == d.name || locals[n.name] && !n.isMember() {
				return "_"
			}
			return m.comparison.getBaseName(n.name)
		})
	}
	matchByKey(m, 0, func(d *declaration) uint64 { return d.tree.hash })

	for _, d := range m.base {
		m.comparison.deleted[d.declarationKey] = d
		m.comparison.pairs = append(m.comparison.pairs, &declarationPair{base: d})
	}
	for _, d := range m.head {
		m.comparison.pairs = append(m.comparison.pairs, &declarationPair{head: d})
	}
}

// matchByKey pairs unmatched declarations with equal keys. If minSimilarity is
// positive, it chooses the most similar one above that, and otherwise the first.
func matchByKey[K comparable](m *matcher, minSimilarity float64, getKey func(*declaration) K) {
	baseByKey := map[K][]*declaration{}
	for _, d := range m.base {
		key := getKey(d)
		baseByKey[key] = append(baseByKey[key], d)
	}
	isMatched := map[*declaration]bool{}
	for _, head := range m.head {
		key := getKey(head)
		candidates := baseByKey[key]
		if len(candidates) == 0 {
			continue
		}
		if minSimilarity > 0 {
			best, bestSimilarity := -1, minSimilarity
			for i, base := range candidates {
				if similarity := computeSimilarity(base.getTree(), head.getTree()); similarity > bestSimilarity {
					best, bestSimilarity = i, similarity
				}
			}
			if best < 0 {
				continue
			}
			candidates[0], candidates[best] = candidates[best], candidates[0]
		}
		baseByKey[key] = candidates[1:]
		isMatched[candidates[0]], isMatched[head] = true, true
		m.comparison.addPair(candidates[0], head)
	}
	m.base = slices.DeleteFunc(m.base, func(d *declaration) bool { return isMatched[d] })
	m.head = slices.DeleteFunc(m.head, func(d *declaration) bool { return isMatched[d] })
}

func (c *Comparison) addPair(base, head *declaration) {
	base.successor.Path = head.file.path
	if base.name != head.name {
		c.renames[head.name] = base.name
	}
	if base.dir != head.dir {
		c.movedNames[base.name] = true
	}
	if base.getText() == head.getText() {
		return
	}
	if base.keyword == token.TYPE {
		maps.Copy(c.renames, findMemberRenames(base.getTree(), head.getTree()))
	}
	c.pairs = append(c.pairs, &declarationPair{base: base, head: head})
}

// getBaseName returns the name in the base of a package-level, field or method name.
func (c *Comparison) getBaseName(name string) string { return cmp.Or(c.renames[name], name) }
