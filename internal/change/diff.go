package change

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/sourcegraph/go-diff/diff"
)

// A comparison runs git diff against a private index that also lists the untracked files.
type comparison struct{ root, index, mergeBase string }

func (r repository) listChangedFiles(ctx context.Context, mergeBase string) ([]File, error) {
	tempDir, err := os.MkdirTemp("", "evalvet-index-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(tempDir)
	c := comparison{r.root, filepath.Join(tempDir, "index"), mergeBase}
	if err := copyIndex(r.index, c.index); err != nil {
		return nil, err
	}
	largeFiles, err := c.addUntracked(ctx)
	if err != nil {
		return nil, err
	}
	out, err := runCommand(c.newDiffCommand(ctx, "--raw", "--numstat", "-z"))
	if err != nil {
		return nil, err
	}
	files := parseSummary(splitRecords(out))
	if err := c.findChangedLines(ctx, files); err != nil {
		return nil, err
	}
	return append(files, largeFiles...), nil
}

// copyIndex preserves the modification time, which git uses to detect racily clean entries.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, content, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

func (c comparison) newGitCommand(ctx context.Context, args ...string) *exec.Cmd {
	cmd := newGitCommand(ctx, c.root, append([]string{"-c", "diff.autoRefreshIndex=true", "-c", "core.ignoreStat=false",
		"-c", "core.bigFileThreshold=" + strconv.Itoa(maxComparedSize)}, args...)...)
	cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+c.index, "GIT_LITERAL_PATHSPECS=1")
	return cmd
}

// addUntracked is git add --intent-to-add, except that it writes no object. Git always reads an entry
// without timestamps from disk, so the hash is irrelevant. It returns the large data files instead of adding
// them, because git would hash each one to detect renames.
func (c comparison) addUntracked(ctx context.Context) (largeFiles []File, err error) {
	out, err := runCommand(c.newGitCommand(ctx, "ls-files", "-z", "--others", "--exclude-standard"))
	if err != nil || len(out) == 0 {
		return nil, err
	}
	var entries bytes.Buffer
	for _, path := range splitRecords(out) {
		switch {
		case strings.HasSuffix(path, "/"): // a nested repository
		case isLargeDataFile(filepath.Join(c.root, path)):
			largeFiles = append(largeFiles, File{Path: path, Status: Added, Binary: true})
		default:
			fmt.Fprintf(&entries, "100644 %s\t%s\x00", c.mergeBase, path)
		}
	}
	cmd := c.newGitCommand(ctx, "update-index", "-z", "--index-info")
	cmd.Stdin = &entries
	_, err = runCommand(cmd)
	return largeFiles, err
}

// maxComparedSize is the size above which a data file counts as binary, and is not read.
const maxComparedSize = 4 << 20

func isLargeDataFile(name string) bool {
	if filepath.Ext(name) == ".go" {
		return false
	}
	info, err := os.Lstat(name)
	return err == nil && info.Size() > maxComparedSize
}

// newDiffCommand sets explicitly every option that the user's git config could change.
func (c comparison) newDiffCommand(ctx context.Context, args ...string) *exec.Cmd {
	return c.newGitCommand(ctx, append([]string{"diff", "--no-color", "--no-ext-diff", "--no-textconv", "--no-relative",
		"--src-prefix=a/", "--dst-prefix=b/", "--find-renames", "-l5000", "-O" + os.DevNull, "--ignore-submodules=all",
		"--diff-algorithm=myers", "--indent-heuristic", "--inter-hunk-context=0", "--ignore-cr-at-eol", c.mergeBase}, args...)...)
}

// parseSummary reads the records of --raw, then those of --numstat, which has dashes for a binary file.
func parseSummary(records []string) []File {
	var files []File
	next := func() (record string) {
		record, records = records[0], records[1:]
		return record
	}
	for len(records) > 0 && strings.HasPrefix(records[0], ":") {
		letter, path := strings.Fields(next())[4][0], next()
		file := File{Path: path, OldPath: path, Status: Modified}
		switch letter {
		case 'A':
			file.Status, file.OldPath = Added, ""
		case 'D':
			file.Status = Deleted
		case 'R':
			file.Status, file.Path = Renamed, next()
		}
		files = append(files, file)
	}
	addedLineCounts := map[string]string{}
	for len(records) > 0 {
		fields := strings.SplitN(next(), "\t", 3)
		path := fields[2]
		if path == "" {
			_, path = next(), next()
		}
		addedLineCounts[path] = fields[0]
	}
	for i, file := range files {
		files[i].Binary = addedLineCounts[file.Path] == "-"
		lineCount, _ := strconv.Atoi(addedLineCounts[file.Path])
		if lineCount > 0 && file.Status == Added {
			files[i].Lines = []Range{{1, lineCount}}
		}
	}
	return files
}

// findChangedLines reads the patches of modified files. It skips added files, which may be large datasets
// and whose lines are known from the summary.
func (c comparison) findChangedLines(ctx context.Context, files []File) error {
	lines := map[string][]Range{}
	if err := c.readPatch(ctx, lines, "--diff-filter=ad", "--"); err != nil {
		return err
	}
	// Attributes such as "*.go -diff" make git treat a text file as binary.
	var mislabelled []File
	for i, file := range files {
		name := filepath.Join(c.root, file.Path)
		if file.Binary && file.Status != Deleted && !isLargeDataFile(name) && isText(name) {
			files[i].Binary, mislabelled = false, append(mislabelled, file)
		}
	}
	for chunk := range slices.Chunk(mislabelled, pathsPerCommand/2) {
		args := []string{"--text", "--"}
		for _, file := range chunk {
			args = append(args, file.Path, cmp.Or(file.OldPath, file.Path))
		}
		if err := c.readPatch(ctx, lines, args...); err != nil {
			return err
		}
	}
	for i, file := range files {
		files[i].Lines = append(file.Lines, lines[file.Path]...)
	}
	return nil
}

func (c comparison) readPatch(ctx context.Context, lines map[string][]Range, args ...string) error {
	out, err := runCommand(c.newDiffCommand(ctx, append([]string{"--unified=0"}, args...)...))
	if err != nil {
		return err
	}
	patches, err := diff.ParseMultiFileDiff(extractHeaders(out))
	if err != nil {
		return fmt.Errorf("reading git's diff: %w", err)
	}
	for _, patch := range patches {
		path := strings.TrimPrefix(patch.NewName, "b/")
		for _, hunk := range patch.Hunks {
			if first := int(hunk.NewStartLine); hunk.NewLines > 0 {
				lines[path] = append(lines[path], Range{first, first + int(hunk.NewLines) - 1})
			}
		}
	}
	return nil
}

// extractHeaders drops the content of the hunks. Without context lines the headers suffice, and the parser
// would take a removed "-- a" above an added "++ b" for a file header.
func extractHeaders(patch []byte) []byte {
	var headers []byte
	inHunks := false
	for line := range bytes.Lines(patch) {
		startsHunk := bytes.HasPrefix(line, []byte("@@"))
		inHunks = startsHunk || inHunks && !bytes.HasPrefix(line, []byte("diff --git "))
		if startsHunk || !inHunks {
			headers = append(headers, line...)
		}
	}
	return headers
}

// isText applies git's heuristic: no NUL among the first 8000 bytes.
func isText(name string) bool {
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, 8000))
	return err == nil && !bytes.Contains(start, []byte{0})
}
