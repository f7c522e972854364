package change

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Commit is a commit's hash and message.
type Commit struct {
	Hash, Message string
	// Parentless is set at the boundary of a shallow clone, where earlier commits may be missing.
	Parentless bool
}

// Commits returns the commits since the merge base, oldest first.
func (c *Change) Commits(ctx context.Context) ([]Commit, error) {
	return c.readLog(ctx, c.MergeBase+"..HEAD", "--")
}

// History returns up to limit non-merge commits that end at the merge base, oldest first.
func (c *Change) History(ctx context.Context, limit int) ([]Commit, error) {
	return c.readLog(ctx, "--no-merges", "--max-count="+strconv.Itoa(limit), c.MergeBase, "--")
}

func (c *Change) readLog(ctx context.Context, args ...string) ([]Commit, error) {
	out, err := runCommand(newGitCommand(ctx, c.Root, append([]string{"log", "-z", "--reverse", "--no-show-signature",
		"--encoding=UTF-8", "--format=%H%x00%P%x00%B"}, args...)...))
	if err != nil {
		return nil, err
	}
	var commits []Commit
	for fields := range slices.Chunk(splitRecords(out), 3) {
		commits = append(commits, Commit{fields[0], strings.ReplaceAll(fields[2], "\r\n", "\n"), fields[1] == ""})
	}
	return commits, nil
}

// Subject returns the message's first line.
func (c Commit) Subject() string {
	subject, _, _ := strings.Cut(c.Message, "\n")
	return subject
}

// A trailer's value continues over indented lines.
var trailerPattern = regexp.MustCompile(`(?m)^([A-Za-z][A-Za-z -]*):(.*(?:\n[ \t]+\S.*)*)`)

// Trailers returns the value of each "key: value" line, ignoring the case of key. Unlike git it searches
// every paragraph, because a squash merge concatenates messages, and it allows the space in "BREAKING
// CHANGE".
func (c Commit) Trailers(key string) []string {
	var values []string
	for _, match := range trailerPattern.FindAllStringSubmatch(c.Message, -1) {
		if strings.EqualFold(match[1], key) {
			values = append(values, strings.Join(strings.Fields(match[2]), " "))
		}
	}
	return values
}
