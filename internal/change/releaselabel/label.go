package releaselabel

import (
	"context"
	"regexp"
	"slices"

	"github.com/evalvet/evalvet/internal/change"
)

// These follow Conventional Commits 1.0.0, which requires an upper-case footer.
var (
	breakingSubject = regexp.MustCompile(`^\s*\w+(\([^()]*\))?!:`)
	breakingFooter  = regexp.MustCompile(`(?m)^BREAKING[ -]CHANGE:\s*\S`)
	// A fixed list of types excludes the "package: summary" style of many Go projects.
	conventionalSubject = regexp.MustCompile(`(?i)^\s*(feat|fix|chore|docs|refactor|perf|test|ci|build|style|revert)(\([^()]*\))?!?: `)
)

func isBreaking(c change.Commit) bool {
	return breakingSubject.MatchString(c.Subject()) || breakingFooter.MatchString(c.Message)
}

func isConventional(c change.Commit) bool {
	return conventionalSubject.MatchString(c.Subject()) || isBreaking(c)
}

// listMessages returns the change's commits, and the title of its pull request as one more.
func listMessages(ctx context.Context, c *change.Change, title string) ([]change.Commit, error) {
	commits, err := c.Commits(ctx)
	return append(commits, change.Commit{Message: title}), err
}

// UsesConventionalCommits reports whether the change does, or a third of the commits just before it.
func UsesConventionalCommits(ctx context.Context, c *change.Change, title string) (bool, error) {
	own, err := listMessages(ctx, c, title)
	if err != nil || slices.ContainsFunc(own, isConventional) {
		return true, err
	}
	history, err := c.History(ctx, 50)
	total := len(history)
	return 3*(total-len(slices.DeleteFunc(history, isConventional))) >= total && total > 0, err
}
