package diagnostic

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/evalvet/evalvet/internal/gomodule"
)

// toRepositoryPath converts a path from the working directory to one from the
// repository's root, by which a code host matches a finding to a file. A GitHub
// job's workspace is the root if the checkout has no .git.
func toRepositoryPath(file string) string {
	workingDirectory, err := os.Getwd()
	if err != nil {
		return file
	}
	root := cmp.Or(gomodule.FindAncestor(workingDirectory, ".git"), os.Getenv("GITHUB_WORKSPACE"), workingDirectory)
	path, err := filepath.Rel(root, filepath.Join(workingDirectory, file))
	if err != nil || !filepath.IsLocal(path) {
		return file
	}
	return filepath.ToSlash(path)
}
