package mutate

import (
	"bytes"
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/internal/change"
	"github.com/evalvet/evalvet/internal/gomodule"
	"github.com/evalvet/evalvet/internal/mutate/revision"
	"github.com/evalvet/evalvet/internal/mutate/sandbox"
)

var testingTypePattern = regexp.MustCompile(`\btesting\.(T|TB|F)\b`)

func isGoSource(slashPath string) bool {
	return path.Ext(slashPath) == ".go" && !isOutsideBuild(slashPath)
}

// isTestCode reports whether source is a test file, or has helpers for the tests of other packages.
func isTestCode(source revision.Source) bool {
	return isTestFile(source.Path) || bytes.Contains(source.Content, []byte(`"testing"`)) && testingTypePattern.Match(source.Content)
}

// findWeakenedTests returns the names of the base's tests that may detect less now, by absolute directory.
func (s *session) findWeakenedTests(ctx context.Context) (map[string][]string, error) {
	files := slices.DeleteFunc(slices.Clone(s.Change.Files), func(file change.File) bool {
		return !isGoSource(file.Path) && !isGoSource(file.OldPath)
	})
	base, head, err := s.readRevisions(ctx, files)
	if err != nil {
		return nil, err
	}
	isOtherCode := func(source revision.Source) bool { return !isGoSource(source.Path) || !isTestCode(source) }
	base, head = slices.DeleteFunc(base, isOtherCode), slices.DeleteFunc(head, isOtherCode)
	editedData, err := s.findEditedTestData(ctx)
	if err != nil {
		return nil, err
	}
	dirs, err := s.findDependentTestDirs(ctx, base)
	if err != nil {
		return nil, err
	}
	// A new file may have a TestMain.
	for _, source := range head {
		dirs = append(dirs, path.Dir(source.Path))
	}
	dirs = slices.AppendSeq(dirs, maps.Keys(editedData))
	slices.Sort(dirs)
	isChanged := map[string]bool{}
	for _, file := range files {
		isChanged[file.Path] = true
	}
	// A test in an unchanged file may use a changed helper.
	for _, dir := range slices.Compact(dirs) {
		for absolutePath := range listGoFiles(s.Change.Abs(dir), false) {
			source := revision.Source{Path: path.Join(dir, filepath.Base(absolutePath))}
			if source.Content, err = os.ReadFile(absolutePath); err != nil && isTestFile(source.Path) {
				return nil, err
			}
			if !isChanged[source.Path] && isTestCode(source) {
				base, head = append(base, source), append(head, source)
			}
		}
	}
	testsByDir := map[string][]string{}
	for dir, tests := range revision.FindWeakenedTests(base, head, editedData) {
		moduleDir := gomodule.FindRoot(s.Change.Abs(dir))
		if moduleDir != "" && (sandbox.Contains(s.Dir, moduleDir) || sandbox.Contains(moduleDir, s.Dir)) {
			testsByDir[s.Change.Abs(dir)] = tests
		}
	}
	return testsByDir, nil
}

// findDependentTestDirs returns the directories of sources, and of the test code that may import a helper among them, directly or not.
func (s *session) findDependentTestDirs(ctx context.Context, sources []revision.Source) ([]string, error) {
	var dirs, helperDirs []string
	addSource := func(source revision.Source) {
		dir := path.Dir(source.Path)
		dirs = append(dirs, dir)
		if !isTestFile(source.Path) && !slices.Contains(helperDirs, dir) {
			helperDirs = append(helperDirs, dir)
		}
	}
	for _, source := range sources {
		addSource(source)
	}
	if len(helperDirs) == 0 {
		return dirs, nil
	}
	names, err := change.ListFiles(ctx, s.Change.Abs("."))
	if err != nil {
		return nil, err
	}
	var candidates []revision.Source
	for _, name := range names {
		if isGoSource(name) {
			// The go command reports an unreadable file later.
			content, _ := os.ReadFile(s.Change.Abs(name))
			if source := (revision.Source{Path: name, Content: content}); isTestCode(source) {
				candidates = append(candidates, source)
			}
		}
	}
	for i := 0; i < len(helperDirs); i++ {
		for _, source := range candidates {
			if bytes.Contains(source.Content, []byte(revision.GetImportSuffix(helperDirs[i])+`"`)) {
				addSource(source)
			}
		}
	}
	return dirs, nil
}

// findEditedTestData returns the files under testdata that were deleted or lost a line, by the
// directory that contains testdata. Their paths are relative to that directory.
func (s *session) findEditedTestData(ctx context.Context) (map[string][]string, error) {
	files := slices.DeleteFunc(slices.Clone(s.Change.Files), func(file change.File) bool { return !strings.Contains("/"+file.OldPath, "/testdata/") })
	base, head, err := s.readRevisions(ctx, slices.DeleteFunc(slices.Clone(files), func(file change.File) bool { return file.Binary }))
	if err != nil {
		return nil, err
	}
	indexByPath := func(sources []revision.Source) map[string][]byte {
		contents := map[string][]byte{}
		for _, source := range sources {
			contents[source.Path] = source.Content
		}
		return contents
	}
	baseContents, headContents := indexByPath(base), indexByPath(head)
	pathsByDir := map[string][]string{}
	for _, file := range files {
		parent, name, _ := strings.Cut("/"+file.OldPath, "/testdata/")
		if dir := path.Join(".", parent); !isOutsideBuild(dir) && (file.Binary || revision.LosesLines(baseContents[file.OldPath], headContents[file.Path])) {
			pathsByDir[dir] = append(pathsByDir[dir], "testdata/"+name)
		}
	}
	return pathsByDir, nil
}
