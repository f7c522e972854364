package mutate

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/internal/change"
	"github.com/evalvet/evalvet/internal/mutate/revision"
)

// collectChangedFiles puts the Go files with changed code into s.unlistedFiles, with only the lines
// whose tokens are new, and reports the other changed files as omissions. Tests are not listed.
func (s *session) collectChangedFiles(ctx context.Context) error {
	s.unlistedFiles, s.diffs = map[string]change.File{}, map[string]revision.FileDiff{}
	files := slices.DeleteFunc(slices.Clone(s.Change.Files), func(file change.File) bool {
		return !strings.HasSuffix(file.Path, ".go") || isTestFile(file.Path)
	})
	base, head, err := s.readRevisions(ctx, slices.DeleteFunc(slices.Clone(files), func(file change.File) bool { return isOutsideBuild(file.Path) }))
	if err != nil {
		return err
	}
	s.comparison = revision.Compare(base, head)
	for _, file := range files {
		path, hadLines := s.Change.Abs(file.Path), len(file.Lines) > 0
		// A file that does not parse has no diff. It stays selected, so that the go command reports the error.
		if diff := s.comparison.GetFileDiff(file.Path); diff != nil {
			file.Lines, s.diffs[path] = intersectLines(file, diff.NewLines), *diff
		}
		switch {
		case file.Status == change.Deleted:
			s.addOmission(path, reasonDeleted)
		case len(file.Lines) > 0 || len(s.diffs[path].Reverts) > 0 || file.Binary:
			s.unlistedFiles[path] = file
		case hadLines:
			s.addOmission(path, reasonNoNewCode)
		default:
			s.addOmission(path, reasonNoNewLines)
		}
	}
	return nil
}

// readRevisions returns the content of files in the merge base and in the working tree.
func (s *session) readRevisions(ctx context.Context, files []change.File) (base, head []revision.Source, err error) {
	var basePaths []string
	for _, file := range files {
		if file.OldPath != "" {
			basePaths = append(basePaths, file.OldPath)
		}
		if file.Status == change.Deleted {
			continue
		}
		// The go command reports an unreadable file later.
		if content, err := os.ReadFile(s.Change.Abs(file.Path)); err == nil {
			head = append(head, revision.Source{Path: file.Path, Content: content})
		}
	}
	contents, err := s.Change.ReadBase(ctx, basePaths)
	if err != nil {
		return nil, nil, err
	}
	for _, path := range basePaths {
		if content, exists := contents[path]; exists {
			base = append(base, revision.Source{Path: path, Content: content})
		}
	}
	return base, head, nil
}

// intersectLines returns those of lines, which are sorted, that git also reports as changed in file.
func intersectLines(file change.File, lines []int) []change.Range {
	var ranges []change.Range
	for _, line := range lines {
		if file.Touches(line, line) {
			ranges = append(ranges, change.Range{First: line, Last: line})
		}
	}
	return ranges
}

func isTestFile(path string) bool { return strings.HasSuffix(path, "_test.go") }

// isOutsideBuild reports whether slashPath, which is relative to the repository, is vendored or test data.
func isOutsideBuild(slashPath string) bool {
	return slices.ContainsFunc(strings.Split(slashPath, "/"), func(name string) bool { return isVendorName(name) || name == "testdata" })
}
