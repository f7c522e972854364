package vet

import (
	"context"
	"fmt"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/internal/rule"
	"github.com/evalvet/evalvet/internal/vet/analyze"
)

// A ProjectView is a whole project, of which the patterns name some part.
type ProjectView struct {
	*rule.Project
	// Locate returns the path of a project file from the working directory, and
	// whether the patterns include the file.
	Locate func(file string) (path string, isTargeted bool)

	project *project
}

// LoadProject returns the project of the packages that options name, with the
// results of the summary analyzers. If only some of its code loads, it returns
// both that part and an error.
func LoadProject(ctx context.Context, options Options, summaries ...*analysis.Analyzer) (*ProjectView, error) {
	workingDirectory, targets, err := resolveTargets(ctx, options)
	if err != nil {
		return nil, err
	}
	projects, err := findProjects(ctx, targets, options)
	if err != nil {
		return nil, err
	}
	if len(projects) > 1 {
		return nil, fmt.Errorf("the packages are in separate modules, %s and %s: name one at a time", projects[0].root, projects[1].root)
	}
	p := projects[0]
	loaded, err := p.load(ctx, func(*rule.Selection) analyze.Passes { return analyze.Passes{Summaries: summaries} })
	if err != nil {
		return nil, err
	}
	locate := func(file string) (string, bool) {
		path := p.absolutePath(file)
		return relativePath(workingDirectory, path), p.isTargeted(path)
	}
	return &ProjectView{loaded.Project, locate, p}, joinLoadErrors(loaded.errors)
}
