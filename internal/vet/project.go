package vet

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/evalvet/evalvet/internal/gomodule"
	"github.com/evalvet/evalvet/internal/rule"
	"github.com/evalvet/evalvet/internal/vet/analyze"
)

// A project is the modules below one root, which are checked as a whole, and
// the targets in it whose findings are reported.
type project struct {
	options Options
	root    string
	targets []target
	builds  []analyze.Build
	files   fileList
	// selections has an entry for the root and for each module, by directory.
	selections map[string]*rule.Selection
	// rulesByName are the rules that are enabled in any module.
	rulesByName map[string]rule.Rule
}

func findProjects(ctx context.Context, targets []target, options Options) ([]*project, error) {
	var projects []*project
	for _, t := range targets {
		root := t.directory
		var builds []analyze.Build
		if module := gomodule.FindRoot(t.directory); module != "" {
			build, err := findBuild(module)
			if err != nil {
				return nil, err
			}
			root, builds = build.RootDirectory(), []analyze.Build{build}
		}
		index := slices.IndexFunc(projects, func(p *project) bool { return p.root == root })
		if index < 0 {
			index = len(projects)
			projects = append(projects, &project{options: options, root: root, selections: map[string]*rule.Selection{}})
		}
		projects[index].targets = append(projects[index].targets, t)
		projects[index].addBuilds(builds...)
	}
	for _, p := range projects {
		if err := p.discoverModules(ctx); err != nil {
			return nil, err
		}
		if err := p.loadModuleSettings(); err != nil {
			return nil, err
		}
	}
	return projects, nil
}

// findBuild returns the build of the module in directory: its workspace if that
// uses the module, else the module alone, which the go command would refuse to list.
func findBuild(directory string) (analyze.Build, error) {
	if path := gomodule.FindWorkspace(directory); path != "" {
		workspace, err := gomodule.ReadWorkspace(path)
		if err != nil {
			return analyze.Build{}, err
		}
		if slices.Contains(workspace.Modules, directory) {
			return analyze.Build{Modules: workspace.Modules, Workspace: path}, nil
		}
	}
	return analyze.Build{Modules: []string{directory}}, nil
}

func (p *project) addBuilds(builds ...analyze.Build) {
	for _, build := range builds {
		if !slices.ContainsFunc(p.builds, func(known analyze.Build) bool { return known.Modules[0] == build.Modules[0] }) {
			p.builds = append(p.builds, build)
		}
	}
}

var errNoModule = errors.New("there is no go.mod file")

// discoverModules lists the project's files, and adds the nested modules that the targets include.
func (p *project) discoverModules(ctx context.Context) error {
	rootSelection, err := loadSelection(p.root, p.root, p.options)
	if err != nil {
		return err
	}
	p.selections[p.root] = rootSelection
	p.files, err = listFiles(ctx, p.root)
	if err != nil {
		return err
	}
	for _, name := range p.files.moduleDirectories {
		directory := p.absolutePath(name)
		isTargeted := slices.ContainsFunc(p.targets, func(t target) bool { return t.containsDirectory(directory) })
		if isTargeted && !rootSelection.Excludes(directory) {
			build, err := findBuild(directory)
			if err != nil {
				return err
			}
			p.addBuilds(build)
		}
	}
	if len(p.builds) == 0 {
		return fmt.Errorf("%s: %w in or above %s", p.targets[0].pattern, errNoModule, p.root)
	}
	return nil
}

// loadModuleSettings sets the selection of each module, the tags of each build, and rulesByName.
func (p *project) loadModuleSettings() error {
	for i, build := range p.builds {
		// A workspace is one build, so it has the tags of all its modules.
		var tags []string
		for _, directory := range append([]string{build.RootDirectory()}, build.Modules...) {
			if p.selections[directory] == nil {
				selection, err := loadSelection(directory, p.root, p.options)
				if err != nil {
					return err
				}
				p.selections[directory] = selection
			}
			tags = append(tags, p.selections[directory].Tags...)
		}
		slices.Sort(tags)
		p.builds[i].Tags = slices.Compact(tags)
	}
	p.rulesByName = map[string]rule.Rule{}
	for _, directory := range slices.Backward(slices.Sorted(maps.Keys(p.selections))) {
		for _, r := range p.selections[directory].Rules {
			p.rulesByName[r.Name()] = r
		}
	}
	return nil
}

func (p *project) absolutePath(name string) string { return filepath.Join(p.root, name) }

// findSelection returns the selection of the module that contains the file or directory.
func (p *project) findSelection(path string) *rule.Selection {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if selection := p.selections[path]; selection != nil {
			return selection
		}
	}
	return p.selections[p.root]
}

func (p *project) isExcluded(path string) bool {
	return p.selections[p.root].Excludes(path) || p.findSelection(path).Excludes(path)
}

func (p *project) isTargeted(file string) bool {
	return slices.ContainsFunc(p.targets, func(t target) bool { return t.containsFile(file) })
}
