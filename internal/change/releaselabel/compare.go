package releaselabel

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/internal/change/snapshot"
	"github.com/evalvet/evalvet/internal/configkey"
	"github.com/evalvet/evalvet/internal/goast"
)

// A keyEdit is a change to what one key means.
type keyEdit struct {
	owner *typeDecl
	key   key
	pos   token.Pos
	// description completes "the key ...".
	description string
	// rewording is set if only the key's description changed.
	rewording bool
}

// A comparison finds the edits to config keys and to evaluators' parameters in the changed packages.
type comparison struct {
	before, after            *revision
	directories              []string
	config                   classifier
	oldDefaults, newDefaults *defaultIndex
	// redefined are the package-level names whose value or type changed.
	redefined map[string]bool
	// structsByKey indexes the structs of the changed packages by the lower-case names of their keys.
	structsByKey map[string][]*typeDecl
	compared     map[[2]ast.Expr]bool
	edited       map[*ast.Field][]string
	edits        []keyEdit
}

func newComparison(revisions *snapshot.Pair, isIncluded func(file string) bool) *comparison {
	before, after := newRevision(revisions, revisions.Before), newRevision(revisions, revisions.After)
	c := &comparison{
		before: before, after: after, directories: revisions.Directories,
		config:      classifier{before, isIncluded, map[*typeDecl]bool{}},
		oldDefaults: newDefaultIndex(before), newDefaults: newDefaultIndex(after),
		redefined: map[string]bool{}, compared: map[[2]ast.Expr]bool{}, edited: map[*ast.Field][]string{},
	}
	c.findRedefined()
	return c
}

func (c *comparison) compareKeys() []keyEdit {
	for _, dir := range c.findAffectedDirectories() {
		embedded := listEmbeddedTypes(c.before.loadPackage(dir))
		for _, old := range c.before.loadPackage(dir).structs {
			// A key may move between a struct and one that it embeds, so only the outer one is compared.
			if !embedded[old.Name.Name] {
				c.compareDeclared(old)
			}
		}
	}
	return c.edits
}

func listEmbeddedTypes(p *packageIndex) map[string]bool {
	names := map[string]bool{}
	for _, d := range p.structs {
		for _, field := range d.Type.(*ast.StructType).Fields.List {
			if tags := configkey.ParseField(goast.FieldTag(field)); tags.Inline || len(field.Names) == 0 && tags.Key == "" {
				if embedded, ok := goast.StripIndirection(field.Type).(*ast.Ident); ok && hasTags(d) {
					names[embedded.Name] = true
				}
			}
		}
	}
	return names
}

func hasTags(d *typeDecl) bool {
	return slices.ContainsFunc(d.Type.(*ast.StructType).Fields.List, func(field *ast.Field) bool { return field.Tag != nil })
}

// compareDeclared compares a struct with the one of the same name or else with its successor.
func (c *comparison) compareDeclared(old *typeDecl) {
	if current := c.after.loadPackage(old.file.Dir()).types[old.Name.Name]; current != nil {
		typ, _ := c.after.resolveType(current.definition())
		if _, isStruct := typ.expr.(*ast.StructType); isStruct {
			c.compareStructs(old, old.definition(), typ)
		}
		return
	}
	var u usage
	c.config.collectUsage(&u, old, c.before.loadPackage(old.file.Dir()).files)
	if !u.hasTaggedParent { // otherwise the parent's key leads to its successor, or is reported
		c.compareStructs(old, old.definition(), c.findSuccessor(old))
	}
}

// findSuccessor returns the new struct, or the struct of the same name in another changed package, that has
// the most of old's keys and at least half of them.
func (c *comparison) findSuccessor(old *typeDecl) (best fileExpr) {
	if c.structsByKey == nil {
		c.structsByKey = map[string][]*typeDecl{}
		for _, dir := range c.directories {
			for _, d := range c.after.loadPackage(dir).structs {
				for _, k := range c.after.listKeys(d.definition()) {
					c.structsByKey[strings.ToLower(k.name)] = append(c.structsByKey[strings.ToLower(k.name)], d)
				}
			}
		}
	}
	oldKeys, scores := c.before.listKeys(old.definition()), map[*typeDecl]int{}
	bestScore := len(oldKeys) - 1
	for _, k := range oldKeys {
		for _, d := range c.structsByKey[strings.ToLower(k.name)] {
			hasSameName := d.Name.Name == old.Name.Name
			if hasSameName && scores[d] == 0 {
				scores[d]++
			}
			scores[d] += 2
			if scores[d] > bestScore && (hasSameName || c.before.loadPackage(d.file.Dir()).types[d.Name.Name] == nil) {
				best, bestScore = d.definition(), scores[d]
			}
		}
	}
	return best
}

func (c *comparison) compareStructs(owner *typeDecl, oldType, newType fileExpr) {
	if c.compared[[2]ast.Expr{oldType.expr, newType.expr}] {
		return
	}
	c.compared[[2]ast.Expr{oldType.expr, newType.expr}] = true
	oldKeys, keys := c.before.listKeys(oldType), c.after.listKeys(newType)
	byName := map[string]key{}
	for _, k := range slices.Backward(keys) {
		byName[k.name] = k
	}
	findCounterpart := func(old key) (key, bool) {
		if k, ok := byName[old.name]; ok {
			return k, true
		}
		if i := slices.IndexFunc(keys, func(k key) bool { return k.matchesKey(old) }); i >= 0 {
			return keys[i], true
		}
		return key{}, false
	}
	renamed := map[string]string{}
	for _, previous := range oldKeys {
		if current, ok := findCounterpart(previous); ok {
			renamed[previous.ident.Name] = current.ident.Name
		}
	}
	// In a struct with tags, a field with none is internal to the program.
	tagged := slices.ContainsFunc(oldKeys, func(k key) bool { return len(k.namesByTag) > 0 })
	for _, previous := range oldKeys {
		current, kept := findCounterpart(previous)
		if kept {
			c.compareKey(owner, previous, current, keys, renamed)
			continue
		}
		sameFieldIndex := slices.IndexFunc(keys, func(k key) bool { return k.ident.Name == previous.ident.Name })
		switch {
		case sameFieldIndex >= 0:
			current = keys[sameFieldIndex]
			c.addEdit(keyEdit{owner: owner, key: previous, pos: current.ident.Pos(), description: "is renamed to " + current.name})
		case tagged && len(previous.namesByTag) == 0:
		case newType.expr != nil:
			c.addEdit(keyEdit{owner: owner, key: previous, pos: newType.expr.Pos(), description: "is removed"})
		default:
			c.addEdit(keyEdit{owner: owner, key: previous, pos: previous.ident.Pos(), description: "is removed"})
		}
	}
}

func (c *comparison) compareKey(owner *typeDecl, previous, current key, siblings []key, renamed map[string]string) {
	addEdit := func(pos token.Pos, format string, args ...any) {
		c.addEdit(keyEdit{owner: owner, key: previous, pos: pos, description: fmt.Sprintf(format, args...)})
	}
	if oldName, newName := current.findRenamedTag(previous); newName != "" {
		addEdit(current.ident.Pos(), "is renamed from %s to %s", oldName, newName)
	} else if oldName != "" {
		addEdit(current.ident.Pos(), "is no longer read from %s", oldName)
	}
	if from, to := c.compareTypes(owner, previous, current); from != to {
		addEdit(current.ident.Pos(), "changes its type from %s to %s", from, to)
		return
	}
	if pos, from, to := c.compareDefaults(owner, previous, current); from != to {
		addEdit(pos, "changes its default %s", formatValueChange(from, to))
	}
	if from, to := compareDescriptions(previous, current, siblings, renamed); from != to {
		c.addEdit(keyEdit{owner, previous, current.ident.Pos(), "changes its description " + formatTextChange(from, to), true})
	}
}

// compareTypes returns two equal texts unless the key's shape changed. It recurses into a key of struct type.
func (c *comparison) compareTypes(owner *typeDecl, previous, current key) (from, to string) {
	redefined := containsIdent(previous.typ.expr, c.isRedefined)
	if previous.field == current.field && !redefined {
		return "", ""
	}
	from, to = types.ExprString(previous.typ.expr), types.ExprString(current.typ.expr)
	switch oldShape, newShape := c.before.formatShape(previous.typ), c.after.formatShape(current.typ); {
	case oldShape == newShape:
		oldElement, decl := c.before.resolveElementType(previous.typ)
		newElement, _ := c.after.resolveElementType(current.typ)
		c.compareStructs(cmp.Or(decl, owner), oldElement, newElement)
		return "", ""
	case redefined && goast.BaseName(stripContainers(previous.typ.expr)) == goast.BaseName(stripContainers(current.typ.expr)):
		return oldShape, newShape
	}
	return from, to
}

func stripContainers(typ ast.Expr) ast.Expr {
	for getElementType(goast.StripIndirection(typ)) != nil {
		typ = getElementType(goast.StripIndirection(typ))
	}
	return goast.StripIndirection(typ)
}

// addEdit records e if its struct is config, once however many structs embed the key.
func (c *comparison) addEdit(e keyEdit) {
	if id := e.key.name + " " + e.description; !slices.Contains(c.edited[e.key.field], id) && c.config.isConfig(e.owner) {
		c.edited[e.key.field] = append(c.edited[e.key.field], id)
		c.edits = append(c.edits, e)
	}
}
