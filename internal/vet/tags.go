package vet

import (
	"bytes"
	"context"
	"fmt"
	"go/build/constraint"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/internal/lexicon"
	"github.com/evalvet/evalvet/internal/rule"
	"github.com/evalvet/evalvet/internal/settings"
	"github.com/evalvet/evalvet/internal/vet/analyze"
)

// ProposeSettings returns a settings file that sets the build tags without which
// some code is not checked. It is empty if there are none, or if a settings file applies already.
func (v *ProjectView) ProposeSettings(ctx context.Context) (Overlay, error) {
	p := v.project
	if p.selections[p.root].Dir != "" {
		return nil, nil
	}
	candidates, err := p.findOptionalTags(ctx)
	if err != nil {
		return nil, err
	}
	var tags []string
	for _, tag := range candidates {
		// A tag such as "ignore" or "tools" marks files that are not meant to be compiled together.
		if p.loadsWithTags(ctx, append(slices.Clip(tags), tag)) {
			tags = append(tags, tag)
		}
	}
	if len(tags) == 0 {
		return nil, ctx.Err()
	}
	content := fmt.Sprintf("# Files with these build tags are checked only if the tags are set.\ntags: [%s]\n", strings.Join(tags, ", "))
	return Overlay{p.absolutePath(settings.FileName): []byte(content)}, nil
}

// findOptionalTags returns the custom tags that include a non-test file and exclude no file.
func (p *project) findOptionalTags(ctx context.Context) ([]string, error) {
	isOptional := map[string]bool{}
	for _, name := range p.files.goFiles {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		if err := classifyFileTags(p.absolutePath(name), isOptional); err != nil {
			return nil, err
		}
	}
	platforms, err := exec.CommandContext(ctx, "go", "tool", "dist", "list").Output()
	if err != nil {
		return nil, fmt.Errorf("running go tool dist list: %w", err)
	}
	predefinedTags := append(strings.FieldsFunc(string(platforms), func(r rune) bool { return r == '/' || r < ' ' }),
		"ignore", "unix", "cgo", "gc", "gccgo", "race", "msan", "asan")
	maps.DeleteFunc(isOptional, func(tag string, isOptional bool) bool {
		return !isOptional || slices.Contains(predefinedTags, tag) || strings.Contains(tag, ".")
	})
	return slices.Sorted(maps.Keys(isOptional)), nil
}

// findEvalTags returns the tags, such as eval or llmjudge, that keep code or tests of the listed modules out of the build.
// Evals often have one, because they cost money to run. It returns nil if the user has chosen the tags.
func (p *project) findEvalTags(listing *analyze.Listing) ([]string, error) {
	if len(listing.BuildContext().BuildTags) > 0 {
		return nil, nil
	}
	isListed := map[string]bool{}
	for _, pkg := range listing.Roots {
		for _, path := range pkg.GoFiles {
			isListed[path] = true
		}
	}
	isOptional := map[string]bool{}
	for _, name := range p.files.goFiles {
		path := p.absolutePath(name)
		if isListed[path] || !isInBuild(listing.Build, path) || p.isExcluded(path) {
			continue
		}
		if err := classifyFileTags(path, isOptional); err != nil {
			return nil, err
		}
	}
	maps.DeleteFunc(isOptional, func(tag string, isOptional bool) bool { return !isOptional || !lexicon.IsEvalTag(tag) })
	return slices.Sorted(maps.Keys(isOptional)), nil
}

// classifyFileTags calls classifyTags for the build constraint of the file at path.
func classifyFileTags(path string, isOptional map[string]bool) error {
	content, err := os.ReadFile(path)
	header, _, _ := bytes.Cut(content, []byte("\npackage "))
	for line := range strings.Lines(string(header)) {
		if expression, err := constraint.Parse(strings.TrimSpace(line)); err == nil {
			classifyTags(expression, true, isOptional)
		}
	}
	return err
}

// classifyTags sets isOptional for each tag of expression. A tag that is negated anywhere is not optional.
func classifyTags(expression constraint.Expr, isPositive bool, isOptional map[string]bool) {
	switch expression := expression.(type) {
	case *constraint.TagExpr:
		previous, isKnown := isOptional[expression.Tag]
		isOptional[expression.Tag] = isPositive && (previous || !isKnown)
	case *constraint.NotExpr:
		classifyTags(expression.X, !isPositive, isOptional)
	case *constraint.AndExpr:
		classifyTags(expression.X, isPositive, isOptional)
		classifyTags(expression.Y, isPositive, isOptional)
	case *constraint.OrExpr:
		classifyTags(expression.X, isPositive, isOptional)
		classifyTags(expression.Y, isPositive, isOptional)
	}
}

func (p *project) loadsWithTags(ctx context.Context, tags []string) bool {
	tagged := *p
	tagged.builds = slices.Clone(p.builds)
	for i := range tagged.builds {
		tagged.builds[i].Tags = tags
	}
	loaded, err := tagged.load(ctx, func(*rule.Selection) analyze.Passes { return analyze.Passes{} })
	return err == nil && len(loaded.errors) == 0
}
