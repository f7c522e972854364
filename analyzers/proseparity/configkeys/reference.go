package configkeys

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	extension "github.com/yuin/goldmark/v2/extension/ast"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/configtype"
	"github.com/evalvet/evalvet/internal/directive"
	"github.com/evalvet/evalvet/internal/markdown"
	"github.com/evalvet/evalvet/internal/rule"
)

// A reference is a section that is declared to document every key of a type.
type reference struct {
	doc      *markdown.Document
	position rule.Position
	blocks   []ast.Node
	// sections are the type, then those nested in it.
	sections      []configtype.Section
	sectionsByKey sectionsByKey
}

// findReferences returns the reference sections, and a diagnostic for each directive that names no struct.
func findReferences(project *rule.Project, index *configtype.Index) (references []*reference, diagnostics []rule.Diagnostic) {
	for _, doc := range project.Docs {
		for _, marker := range doc.Directives() {
			if marker.Err != nil || marker.Kind != directive.Reference {
				continue
			}
			position, name := getPositionAt(doc, marker.Offset), marker.Args[0]
			switch roots := resolveRoots(project, index, name, doc.Path); len(roots) {
			case 0:
				if project.UnresolvedNames[name[strings.LastIndex(name, ".")+1:]] {
					continue // a package that did not load may declare it
				}
				diagnostics = append(diagnostics, newDiagnostic(position, "this section is marked as the reference for %s, but the project has no such struct with keys", name))
			case 1:
				sections := index.ListSections(roots)
				references = append(references, &reference{doc, position, marker.Section(), sections, indexSections(sections)})
			default:
				diagnostics = append(diagnostics, newDiagnostic(position, "%s may be %s or %s: write more of its import path", name, roots[0].Shape.Struct, roots[1].Shape.Struct))
			}
		}
	}
	return references, diagnostics
}

// resolveRoots resolves PKG.Type, where PKG is a package's name or the end of its
// path. Of several, those whose directories are nearest to the document count.
func resolveRoots(project *rule.Project, index *configtype.Index, name, doc string) []configtype.Root {
	qualifier, typeName, qualified := strings.CutLast(name, ".")
	if !qualified {
		return nil
	}
	var roots []configtype.Root
	maxShared := 0
	for _, pkg := range project.Packages {
		id, shared := pkg.Path+"."+typeName, countSharedDirectories(pkg.Dir, doc)
		matchesQualifier := pkg.Name == qualifier || strings.HasSuffix("/"+pkg.Path, "/"+qualifier)
		if !matchesQualifier || index.Object(id, codec.JSON) == nil || shared < maxShared {
			continue
		}
		if shared > maxShared {
			roots, maxShared = nil, shared
		}
		roots = append(roots, configtype.Root{Shape: configtype.Shape{Struct: id}, Codec: inferCodec(index, id), IsConfig: true})
	}
	return roots
}

func countSharedDirectories(a, b string) int {
	first, second := strings.Split(a, "/"), strings.Split(b, "/")
	n := 0
	for n < min(len(first), len(second)) && first[n] == second[n] {
		n++
	}
	return n
}

// inferCodec returns the codec that reads a struct, YAML before others. If no call
// shows it, the struct's tags do.
func inferCodec(index *configtype.Index, id string) codec.Codec {
	sections := slices.DeleteFunc(index.ListSections(index.Roots), func(section configtype.Section) bool { return section.ID != id })
	if i := slices.IndexFunc(sections, func(section configtype.Section) bool { return section.Codec.ReadsYAML() }); i >= 0 {
		return sections[i].Codec
	}
	if len(sections) > 0 {
		return sections[0].Codec
	}
	for _, field := range index.Object(id, codec.JSON).Fields {
		switch tag := field.Tag; {
		case tag.Get("yaml") != "":
			return codec.YAML
		case tag.Get("toml") != "":
			return codec.TOML
		case tag != "" && tag.Get("json") == "":
			return codec.Map
		}
	}
	return codec.JSON
}

// findEnclosingReference returns the smallest reference section that contains a block, or nil.
func findEnclosingReference(references []*reference, block ast.Node) *reference {
	var smallest *reference
	for _, r := range references {
		if slices.Contains(r.blocks, block) && (smallest == nil || len(r.blocks) < len(smallest.blocks)) {
			smallest = r
		}
	}
	return smallest
}

func (r *reference) covers(section configtype.Section) bool {
	return slices.ContainsFunc(r.sections, func(own configtype.Section) bool { return own.Object == section.Object })
}

// reportOmittedKeys reports the keys, nested ones too, that the section does not
// mention. A nested type that has a reference section of its own is checked there.
func (r *reference) reportOmittedKeys(index *configtype.Index, all []*reference) []rule.Diagnostic {
	mentioned := r.collectMentionedNames()
	seen := map[string]bool{}
	for _, other := range all {
		seen[other.sections[0].ID] = true
	}
	var diagnostics []rule.Diagnostic
	var visit func(object *configtype.Object, prefix string)
	visit = func(object *configtype.Object, prefix string) {
		for _, key := range object.Keys {
			inner := index.Object(key.Field.Shape.Struct, object.Codec)
			switch name := object.FormatKey(key); {
			case object.HasUnmarshaler && key.Field.Tag == "":
			case !mentioned[name] && !(object.Codec.FoldsCase() && mentioned[strings.ToLower(name)]):
				diagnostics = append(diagnostics, newDiagnostic(r.position, "this reference for %s leaves out the key %q", r.sections[0].Name, prefix+name))
			case inner != nil && !inner.HasUnmarshaler && !seen[inner.ID]:
				seen[inner.ID] = true
				visit(inner, prefix+name+".")
			}
		}
	}
	visit(r.sections[0].Object, "")
	return diagnostics
}

var (
	wordPattern = regexp.MustCompile(`[\pL\d_][\pL\d_-]*`)
	// In plain prose "model" is a word, but max_steps and maxSteps are keys.
	compoundName = regexp.MustCompile(`_|\p{Ll}\p{Lu}`)
)

// collectMentionedNames returns the words that the section formats as names.
func (r *reference) collectMentionedNames() map[string]bool {
	mentioned := map[string]bool{}
	add := func(text []byte, keep func(i int, word []byte) bool) {
		for i, w := range wordPattern.FindAll(text, -1) {
			if keep == nil || keep(i, w) {
				mentioned[string(w)], mentioned[strings.ToLower(string(w))] = true, true
			}
		}
	}
	for _, block := range r.blocks {
		_ = ast.Walk(block, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // the visitor never fails
			if !entering {
				return ast.WalkContinue, nil
			}
			switch n := n.(type) {
			case *ast.CodeBlock:
				add(lineComment.ReplaceAllFunc(getText(r.doc, n), extractCommentedKey), nil)
			case *ast.Heading:
				add(getText(r.doc, n), nil)
			case *extension.TableRow:
				add(getText(r.doc, n.FirstChild()), nil)
			case *ast.Paragraph, *extension.TableCell:
				inList := n.Parent().Kind() == ast.KindListItem
				add(getText(r.doc, n), func(i int, w []byte) bool { return inList && i == 0 || compoundName.Match(w) })
			case *ast.CodeSpan:
				add(n.Value.Bytes(r.doc.Source), nil)
			case *ast.Text:
				if kind := n.Parent().Kind(); kind == ast.KindStrong || kind == ast.KindEmphasis {
					add(n.Value.Bytes(r.doc.Source), nil)
				}
			}
			return ast.WalkContinue, nil
		})
	}
	return mentioned
}

// extractCommentedKey returns the part of a comment that may be a key that is commented out.
func extractCommentedKey(text []byte) []byte { return text[:bytes.LastIndexByte(text, ':')+1] }
