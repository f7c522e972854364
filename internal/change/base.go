package change

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
)

// baseBranchVariables name the target branch of a pull request.
var baseBranchVariables = []string{
	"GITHUB_BASE_REF",                     // GitHub, Gitea and Forgejo Actions
	"CI_MERGE_REQUEST_TARGET_BRANCH_NAME", // GitLab
	"BITBUCKET_PR_DESTINATION_BRANCH",     // Bitbucket Pipelines
	"BUILDKITE_PULL_REQUEST_BASE_BRANCH",  // Buildkite
	"SYSTEM_PULLREQUEST_TARGETBRANCH",     // Azure Pipelines
	"CHANGE_TARGET",                       // Jenkins
	"CI_COMMIT_TARGET_BRANCH",             // Woodpecker
	"CI_DEFAULT_BRANCH",                   // GitLab, outside a merge request
}

// findMergeBase returns the name of base, or of the default if base is empty, and its merge base with HEAD.
func (r repository) findMergeBase(ctx context.Context, base string) (name, hash string, err error) {
	if nullHash.MatchString(base) {
		return "", "", errors.New("the base is all zeros, which CI systems pass for the first push of a new branch; omit --base to compare with the default branch")
	}
	name, tip, err := r.resolveFirstCommit(ctx, listBaseCandidates(base))
	if err != nil {
		return "", "", err
	}
	if tip == "" {
		return "", "", r.newMissingBaseError(ctx, base)
	}
	out, err := runCommand(newGitCommand(ctx, r.root, "merge-base", tip, "HEAD"))
	switch {
	case isNegativeResult(err) && r.shallow:
		return "", "", fmt.Errorf("this shallow clone lacks the merge base of %s and HEAD; run: git fetch --unshallow origin%s", name, actionsCheckoutHint)
	case isNegativeResult(err):
		return "", "", fmt.Errorf("%s and HEAD have no commit in common; pass another --base", name)
	}
	return name, strings.TrimSpace(string(out)), err
}

const actionsCheckoutHint = "\n(in GitHub Actions, give actions/checkout `fetch-depth: 0`)"

func getCIBaseBranch() string {
	for _, name := range baseBranchVariables {
		if branch := os.Getenv(name); branch != "" {
			return strings.TrimPrefix(branch, "refs/heads/")
		}
	}
	return ""
}

// listBaseCandidates returns the revisions that base may denote, in order of preference. A CI checkout has
// remote-tracking branches but no local ones.
func listBaseCandidates(base string) []string {
	switch branch := getCIBaseBranch(); {
	case strings.HasPrefix(base, "HEAD"):
		return []string{base}
	case base != "":
		return []string{base, "origin/" + base}
	case branch != "":
		return []string{"origin/" + branch, branch}
	}
	return []string{"origin/HEAD", "origin/main", "origin/master", "origin/trunk", "main", "master", "trunk"}
}

// resolveFirstCommit returns the first of the revisions that names a commit, and its hash.
func (r repository) resolveFirstCommit(ctx context.Context, revisions []string) (name, hash string, err error) {
	for _, revision := range revisions {
		out, err := runCommand(newGitCommand(ctx, r.root, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}"))
		if !isNegativeResult(err) {
			return revision, strings.TrimSpace(string(out)), err
		}
	}
	return "", "", nil
}

var (
	branchName = regexp.MustCompile(`^[\pL\pN_][\pL\pN_./+-]*$`)
	nullHash   = regexp.MustCompile(`^0{40,64}$`)
	commitHash = regexp.MustCompile(`^[0-9a-f]{40,64}$`)
)

// newMissingBaseError says how to fetch a base that the repository lacks.
func (r repository) newMissingBaseError(ctx context.Context, base string) error {
	if _, head, err := r.resolveFirstCommit(ctx, []string{"HEAD"}); err == nil && head == "" {
		return errors.New("this repository has no commit yet, so there is no base to compare with")
	}
	if base == "" {
		base = getCIBaseBranch()
	}
	fetch, clone, hint := "git fetch origin", "this repository", ""
	if r.shallow {
		fetch, clone, hint = "git fetch --unshallow origin", "this shallow clone", actionsCheckoutHint
	}
	unknown := fmt.Errorf("the base %q is not a commit of this repository", base)
	switch branch := strings.TrimPrefix(base, "origin/"); {
	case base == "":
		return fmt.Errorf("%s has no default branch; pass --base, or run: %s '+refs/heads/*:refs/remotes/origin/*' && git remote set-head origin --auto%s", clone, fetch, hint)
	case !r.shallow && !r.hasOrigin(ctx):
		return unknown
	case commitHash.MatchString(base):
		fetch += " HEAD " + base
	case branchName.MatchString(branch):
		fetch += fmt.Sprintf(" +%s:refs/remotes/origin/%[1]s", branch)
	case !r.shallow:
		return unknown
	}
	return fmt.Errorf("the base %q is not in %s; run: %s%s", base, clone, fetch, hint)
}

func (r repository) hasOrigin(ctx context.Context) bool {
	return newGitCommand(ctx, r.root, "remote", "get-url", "origin").Run() == nil
}
