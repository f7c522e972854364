package gomodule

import (
	"os"
	"path/filepath"

	"golang.org/x/mod/modfile"
)

// A Workspace is a parsed go.work file.
type Workspace struct {
	// Modules are the directories that its use directives name.
	Modules []string
	// Replacements are the directories that its replace directives name.
	Replacements []string
}

// FindWorkspace returns the path of the go.work file that applies in directory, or "". It honours GOWORK.
func FindWorkspace(directory string) string {
	switch configured := os.Getenv("GOWORK"); configured {
	case "off":
		return ""
	case "", "auto":
		if root := FindAncestor(directory, "go.work"); root != "" {
			return filepath.Join(root, "go.work")
		}
		return ""
	default:
		return configured
	}
}

// ReadWorkspace parses the go.work file at path.
func ReadWorkspace(path string) (Workspace, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return Workspace{}, err
	}
	file, err := modfile.ParseWork(path, content, nil)
	if err != nil {
		return Workspace{}, err
	}
	directory := filepath.Dir(path)
	workspace := Workspace{Replacements: listLocalReplacements(directory, file.Replace)}
	for _, use := range file.Use {
		workspace.Modules = append(workspace.Modules, resolvePath(directory, use.Path))
	}
	return workspace, nil
}
