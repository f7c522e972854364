package releaselabel

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"go/ast"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/internal/change"
	"github.com/evalvet/evalvet/internal/change/snapshot"
	"github.com/evalvet/evalvet/internal/diagnostic"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// An embedding is a variable with a go:embed directive.
type embedding struct {
	variable string
	file     *snapshot.File
	// patterns are relative to the repository root.
	patterns []string
}

func (p *packageIndex) listEmbeddings() []embedding {
	var embeddings []embedding
	for _, file := range p.files {
		for _, decl := range file.Decls {
			decl, ok := decl.(*ast.GenDecl)
			if !ok {
				continue
			}
			for _, spec := range decl.Specs {
				spec, ok := spec.(*ast.ValueSpec)
				if !ok || cmp.Or(spec.Doc, decl.Doc) == nil {
					continue
				}
				e := embedding{variable: spec.Names[0].Name, file: file}
				for _, comment := range cmp.Or(spec.Doc, decl.Doc).List {
					for _, pattern := range goast.ParseEmbedDirective(comment.Text) {
						e.patterns = append(e.patterns, path.Join(file.Dir(), pattern))
					}
				}
				if len(e.patterns) > 0 {
					embeddings = append(embeddings, e)
				}
			}
		}
	}
	return embeddings
}

// An embeddedEdit is a file that an embedding contained, and the file that replaces it.
type embeddedEdit struct {
	embedding
	// newPath is empty if nothing replaces the file.
	oldPath, newPath string
}

// listEmbeddedEdits returns the embedded files that were edited or deleted, or that a directive no longer names.
func (c *comparison) listEmbeddedEdits(gitChange *change.Change) []embeddedEdit {
	edits := map[string]embeddedEdit{}
	embeddingsByDir := map[string][]embedding{}
	for _, file := range gitChange.Files {
		if file.OldPath == "" || file.Binary || snapshot.IsForeign(file.OldPath) || !lexicon.PromptFileExtensions.Contains(path.Ext(file.OldPath)) {
			continue
		}
		for dir := file.OldPath; dir != "."; {
			dir = path.Dir(dir)
			if _, isListed := embeddingsByDir[dir]; !isListed {
				embeddingsByDir[dir] = c.before.loadPackage(dir).listEmbeddings()
			}
			for _, e := range embeddingsByDir[dir] {
				if slices.ContainsFunc(e.patterns, func(pattern string) bool { return goast.MatchesEmbedPattern(pattern, file.OldPath) }) {
					edit := embeddedEdit{e, file.OldPath, file.Path}
					if file.Status == change.Deleted {
						edit.newPath = ""
					}
					edits[file.OldPath] = edit
				}
			}
		}
	}
	for _, dir := range c.directories {
		current := c.after.loadPackage(dir).listEmbeddings()
		for _, e := range c.before.loadPackage(dir).listEmbeddings() {
			i := slices.IndexFunc(current, func(other embedding) bool { return other.variable == e.variable })
			if i >= 0 && e.patterns[0] != current[i].patterns[0] && isRegularFile(gitChange.Abs(current[i].patterns[0])) {
				edits[e.patterns[0]] = embeddedEdit{e, e.patterns[0], current[i].patterns[0]}
			}
		}
	}
	return slices.SortedFunc(maps.Values(edits), func(a, b embeddedEdit) int { return strings.Compare(a.oldPath, b.oldPath) })
}

func isRegularFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// compareEmbeddedFiles reports the changes to the embedded prompts and rubrics of evaluators.
func (c *comparison) compareEmbeddedFiles(ctx context.Context, gitChange *change.Change, isExcluded func(file string) bool) ([]diagnostic.Finding, error) {
	edits := c.listEmbeddedEdits(gitChange)
	var oldPaths []string
	for _, edit := range edits {
		oldPaths = append(oldPaths, edit.oldPath)
	}
	baseContents, err := gitChange.ReadBase(ctx, oldPaths)
	if err != nil {
		return nil, err
	}
	var findings []diagnostic.Finding
	for _, edit := range edits {
		previous, wasFile := baseContents[edit.oldPath]
		role := c.inferEmbeddedRole(edit, string(previous))
		if !wasFile || !role.IsEvaluator() || isExcluded(edit.oldPath) {
			continue
		}
		line, description := 1, "is removed"
		if edit.newPath != "" {
			current, err := gitChange.ReadFile(ctx, edit.newPath)
			if err != nil {
				return nil, err
			}
			if slices.Equal(strings.Fields(string(previous)), strings.Fields(string(current))) {
				continue
			}
			line, description = findFirstChangedLine(previous, current), "changes "+formatTextChange(string(previous), string(current))
		}
		file := gitChange.Rel(cmp.Or(edit.newPath, edit.oldPath))
		findings = append(findings, diagnostic.Finding{
			Rule: Rule, File: file, Line: line, Column: 1, Message: fmt.Sprintf("the %s's embedded rubric %s %s", role, path.Base(file), description),
		})
	}
	return findings, nil
}

// inferEmbeddedRole tries the file's name, its variable and its content, and then the code that declares or uses the variable.
func (c *comparison) inferEmbeddedRole(edit embeddedEdit, content string) lexicon.Role {
	relative := strings.TrimPrefix(edit.oldPath, edit.file.Dir()+"/")
	if role := findRole(path.Base(relative), relative, edit.variable); role != lexicon.NoRole {
		return role
	}
	// A dataset or a template of an eval suite may quote a judge's prompt.
	isStructured := slices.Contains([]string{".json", ".yaml", ".yml", ".toml", ".xml"}, path.Ext(relative))
	if isStructured && !lexicon.PromptTextNouns.MatchesAnyWord(relative+" "+edit.variable) {
		return lexicon.NoRole
	}
	if role := cmp.Or(inferPromptRole(content), inferFileRole(edit.file)); role != lexicon.NoRole {
		return role
	}
	// A file system may contain the prompts of every role, so only uses that name the file count.
	isWholeVariable := slices.Contains(edit.patterns, edit.oldPath) && len(edit.patterns) == 1
	for _, file := range c.before.loadPackage(edit.file.Dir()).files {
		for _, decl := range file.Decls {
			fn, ok := decl.(*ast.FuncDecl)
			if !ok {
				continue
			}
			role := cmp.Or(findRole(getReceiverType(fn), fn.Name.Name), inferFileRole(file))
			if role.IsEvaluator() && containsIdent(fn, func(name string) bool { return name == edit.variable }) && (isWholeVariable || containsText(fn, path.Base(relative))) {
				return role
			}
		}
	}
	return lexicon.NoRole
}

func containsText(root ast.Node, text string) bool {
	for node := range ast.Preorder(root) {
		if literal, ok := node.(*ast.BasicLit); ok && strings.Contains(literal.Value, text) {
			return true
		}
	}
	return false
}

func findFirstChangedLine(previous, current []byte) int {
	offset, current := 0, bytes.TrimSuffix(current, []byte("\n"))
	for offset < min(len(previous), len(current)) && previous[offset] == current[offset] {
		offset++
	}
	return bytes.Count(current[:offset], []byte("\n")) + 1
}
