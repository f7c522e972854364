package forge

// PullRequest is, for instance, PR #1.
type PullRequest struct {
	// Commits are those of this PR.
	Commits []Commit
}

// Commit is intended to grow. // want `"intended to grow"`
type Commit struct {
	// Files are those that this commit changes.
	Files []string
}
