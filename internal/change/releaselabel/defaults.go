package releaselabel

import (
	"cmp"
	"go/ast"
	"go/token"
	"path"
	"regexp"
	"slices"
	"strconv"

	"github.com/evalvet/evalvet/internal/change/snapshot"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// A fallback is a value that a key takes when the user omits it.
type fallback struct {
	// text is empty if the value is computed.
	text string
	pos  token.Pos
	// consumer is the function that applies the value. It is empty if the struct's own package sets a
	// default.
	consumer string
}

// A defaultIndex contains the fallbacks in the files scanned so far.
type defaultIndex struct {
	revision *revision
	scanned  map[*snapshot.File]bool
	byField  map[*ast.Ident][]fallback
	// byKey contains those of calls like viper.SetDefault("judge.model", x), by the path's last part.
	byKey map[string][]fallback
	// functions are the names of those scanned.
	functions map[string]bool
}

func newDefaultIndex(s *revision) *defaultIndex {
	return &defaultIndex{s, map[*snapshot.File]bool{}, map[*ast.Ident][]fallback{}, map[string][]fallback{}, map[string]bool{}}
}

var defaultMarker = regexp.MustCompile(`\+(?:kubebuilder:)?default:?=(.+)`)

// listFallbacks returns a key's fallbacks, including those of its tags.
func (d *defaultIndex) listFallbacks(k key) []fallback {
	all := slices.Concat(d.byField[k.ident], d.byKey[k.name])
	add := func(text string, ok bool) {
		if ok && !(constValue{text: text}).isZero() && text != "" {
			all = append(all, fallback{text: text, pos: k.ident.Pos()})
		}
	}
	for _, tag := range lexicon.DefaultValueTags {
		add(k.tag.Lookup(tag))
	}
	add(k.lookupSchemaOption("default"))
	if marker := defaultMarker.FindStringSubmatch(k.field.Doc.Text()); marker != nil {
		add(marker[1], true)
	}
	return all
}

// listDirectories returns the directories that declare the fields found so far.
func (d *defaultIndex) listDirectories() []string {
	var directories []string
	for field := range d.byField {
		directories = append(directories, path.Dir(d.revision.Path(field.Pos())))
	}
	return directories
}

func (d *defaultIndex) scan(files []*snapshot.File) {
	for _, file := range files {
		if d.scanned[file] || file.IsNeverBuilt() {
			continue
		}
		d.scanned[file] = true
		for _, decl := range file.Decls {
			scanner{found: d, localScope: d.revision.newLocalScope(decl, file)}.scanDeclaration(decl)
		}
	}
}

// compareDefaults returns two equal texts unless the key lost a default or got its first.
func (c *comparison) compareDefaults(owner *typeDecl, previous, current key) (pos token.Pos, from, to string) {
	if _, from, to := c.findChangedDefault(previous, current); from == to || !c.config.isConfig(owner) {
		return token.NoPos, "", ""
	}
	// Unchanged code may give the same default, before or after.
	c.oldDefaults.scan(c.before.Search(previous.ident.Name))
	c.newDefaults.scan(c.after.Search(current.ident.Name))
	pos, from, to = c.findChangedDefault(previous, current)
	return cmp.Or(pos, current.ident.Pos()), from, to
}

func (c *comparison) findChangedDefault(oldKey, newKey key) (pos token.Pos, from, to string) {
	previous, current := c.oldDefaults.listFallbacks(oldKey), c.newDefaults.listFallbacks(newKey)
	// A tag contains a string without quotes.
	unquote := func(f fallback) string {
		if text, err := strconv.Unquote(f.text); err == nil {
			return text
		}
		return f.text
	}
	count := func(all []fallback, text string) (n int) {
		for _, f := range all {
			if unquote(f) == text {
				n++
			}
		}
		return n
	}
	findSurplus := func(others, all []fallback) (fallback, bool) {
		i := slices.IndexFunc(all, func(f fallback) bool { return f.text != "" && count(others, unquote(f)) < count(all, unquote(f)) })
		if i < 0 {
			return fallback{}, false
		}
		return all[i], true
	}
	lost, anyLost := findSurplus(current, previous)
	gained, anyGained := findSurplus(previous, current)
	// A fallback that is added or removed together with its function does not affect other uses.
	switch {
	case anyLost && anyGained:
		return gained.pos, lost.text, gained.text
	case anyLost && len(current) == 0 && (lost.consumer == "" || c.newDefaults.functions[lost.consumer]):
		return token.NoPos, lost.text, "none"
	case anyGained && len(previous) == 0 && (gained.consumer == "" || c.oldDefaults.functions[gained.consumer]):
		return gained.pos, "none", gained.text
	}
	return token.NoPos, "", ""
}
