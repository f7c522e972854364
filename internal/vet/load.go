package vet

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/evalvet/evalvet/internal/cache"
	"github.com/evalvet/evalvet/internal/markdown"
	"github.com/evalvet/evalvet/internal/rule"
	"github.com/evalvet/evalvet/internal/vet/analyze"
)

// A loadedProject is a project after its packages have been analyzed.
type loadedProject struct {
	*rule.Project
	// findings are those of single packages, before suppression.
	findings []finding
	// errors say why some code is missing.
	errors analyze.Errors
	// failedPackages were not analyzed, and partialPackages were despite errors. Both are import paths.
	failedPackages, partialPackages []string
	// packageDirectories are absolute.
	packageDirectories []string
}

func (p *project) load(ctx context.Context, selectPasses func(*rule.Selection) analyze.Passes) (*loadedProject, error) {
	passesBySelection := map[*rule.Selection]analyze.Passes{}
	for _, selection := range p.selections {
		passes := selectPasses(selection)
		key, err := hashPasses(passes, selection)
		if err != nil {
			return nil, err
		}
		passes.Key = key
		passesBySelection[selection] = passes
	}
	progress := cmp.Or(p.options.Progress, &Progress{})
	store := cache.Open("lint")
	defer store.Trim()
	config := analyze.Config{
		Root: p.root, Store: store, WorkerCount: runtime.GOMAXPROCS(0),
		OnPackageDone: func() { progress.analyzedCount.Add(1) },
		PassesFor:     func(directory string) analyze.Passes { return passesBySelection[p.findSelection(directory)] },
	}

	// Listing mostly waits for the go command, so the other I/O runs concurrently.
	loaded := &loadedProject{Project: &rule.Project{FS: os.DirFS(p.root), JSONFiles: p.removeExcluded(p.files.jsonFiles), OtherFiles: p.files.otherFiles}}
	listings := make([]buildListing, len(p.builds))
	var group errgroup.Group
	group.SetLimit(config.WorkerCount + 1)
	for i, build := range p.builds {
		build.Overlay = p.options.overlay
		group.Go(func() error {
			listings[i] = p.listBuild(ctx, build, store)
			return nil
		})
	}
	group.Go(func() (err error) {
		loaded.Docs, loaded.errors = p.readDocs()
		config.ProgramKey, err = cache.HashProgram()
		return err
	})
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
		return nil, err
	}

	for _, listed := range listings {
		if listed.err == nil {
			progress.listedCount.Add(int64(listed.listing.CountOwnPackages()))
		}
	}
	for _, listed := range listings {
		if listed.err != nil {
			names, scanErr := p.scanUnlistedBuild(listed.build)
			loaded.MarkPartial(names)
			loaded.HasUnanalyzedCode = true
			loaded.errors = loaded.errors.With(fmt.Errorf("%s: %w", listed.build.RootDirectory(), listed.err), scanErr)
			continue
		}
		results, err := analyze.Run(ctx, listed.listing, config)
		if err != nil {
			return nil, err
		}
		for _, result := range results {
			p.addResult(loaded, listed.build, result)
		}
	}
	slices.SortStableFunc(loaded.Packages, func(a, b *rule.Package) int { return cmp.Compare(a.Path, b.Path) })
	if len(loaded.errors) > 0 {
		loaded.errors = loaded.errors.With(describePackages("not analyzed", loaded.failedPackages),
			describePackages("analyzed without the types of the code above", loaded.partialPackages))
		return loaded, nil
	}
	return loaded, p.verifyTargetsMatch(loaded)
}

// hashPasses covers all settings, so that no rule's setting can be left out of the key.
func hashPasses(passes analyze.Passes, selection *rule.Selection) (cache.Key, error) {
	encodedSettings, err := json.Marshal(selection.Settings)
	hasher := cache.NewHasher().Bytes(encodedSettings)
	for _, analyzer := range slices.Concat(passes.Reporters, passes.Summaries) {
		hasher.Strings(analyzer.Name)
	}
	return hasher.Sum(), err
}

func (p *project) addResult(loaded *loadedProject, build analyze.Build, result analyze.Result) {
	directory := p.absolutePath(result.Dir)
	isChecked := !result.HasEvalTests || slices.ContainsFunc(result.FailedEvalTests, func(path string) bool { return !p.isExcluded(path) })
	if (p.isExcluded(directory) || !isChecked) && len(result.Errors) > 0 {
		return
	}
	result.AddTo(loaded.Project)
	loaded.packageDirectories = append(loaded.packageDirectories, directory)
	loaded.errors = loaded.errors.With(result.Errors...)
	label := result.Path
	if result.HasEvalTests {
		label = "the tests of " + strings.TrimSuffix(result.Path, "_test")
	}
	if !result.IsAnalyzed {
		loaded.failedPackages = append(loaded.failedPackages, label)
	} else if len(result.Errors) > 0 {
		loaded.partialPackages = append(loaded.partialPackages, label)
	}
	for _, diagnostic := range result.Diagnostics {
		if result.HasEvalTests && (!strings.HasSuffix(diagnostic.Position.File, "_test.go") || loaded.hasFinding(diagnostic)) {
			continue
		}
		f := p.newFinding(p.rulesByName[diagnostic.Rule], diagnostic.Diagnostic)
		f.build = build
		for _, edit := range diagnostic.Fix {
			edit.File = p.absolutePath(edit.File)
			f.fix = append(f.fix, edit)
		}
		loaded.findings = append(loaded.findings, f)
	}
}

// hasFinding detects the repeated diagnostics of the rules that read every test file.
func (l *loadedProject) hasFinding(diagnostic analyze.Diagnostic) bool {
	return slices.ContainsFunc(l.findings, func(f finding) bool {
		return f.projectPosition == diagnostic.Position && f.Message == diagnostic.Message
	})
}

const maxListedPackages = 10

// describePackages returns an error that lists importPaths, or nil if there are none.
func describePackages(status string, importPaths []string) error {
	if len(importPaths) == 0 {
		return nil
	}
	slices.Sort(importPaths)
	list := strings.Join(importPaths[:min(len(importPaths), maxListedPackages)], ", ")
	if len(importPaths) > maxListedPackages {
		list += fmt.Sprintf(" and %d more", len(importPaths)-maxListedPackages)
	}
	return fmt.Errorf("%s: %s", status, list)
}

var errNothingToCheck = errors.New("matches no packages or docs that are not excluded")

// verifyTargetsMatch rejects a pattern under which nothing was checked, which would appear clean.
func (p *project) verifyTargetsMatch(loaded *loadedProject) error {
	matchedPatterns := map[string]bool{}
	for _, t := range p.targets {
		hasPackage := slices.ContainsFunc(loaded.packageDirectories, func(directory string) bool {
			return t.containsDirectory(directory) && !p.isExcluded(directory)
		})
		hasDocument := slices.ContainsFunc(loaded.Docs, func(document *markdown.Document) bool {
			return t.containsFile(p.absolutePath(document.Path))
		})
		if hasPackage || hasDocument && len(loaded.packageDirectories) > 0 {
			matchedPatterns[t.pattern] = true
		}
	}
	for _, t := range p.targets {
		if !matchedPatterns[t.pattern] {
			return fmt.Errorf("%s %w", t.pattern, errNothingToCheck)
		}
	}
	return nil
}
