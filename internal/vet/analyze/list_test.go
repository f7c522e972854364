package analyze

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"
)

// The go command ends the import stack of an error with the package itself if it finds a shorter stack later.
func TestMissingPackageDoesNotGetTheFileOfItsImporter(t *testing.T) {
	const importsMissing = "import _ \"example.com/missing\"\n"
	checksum := " h1:" + strings.Repeat("A", 43) + "=\n"
	b, _ := createBuild(t, map[string]string{
		"app/go.mod":           "module example.com/app\ngo 1.27\nrequire example.com/missing v1.0.0\n",
		"app/go.sum":           "example.com/missing v1.0.0" + checksum + "example.com/missing v1.0.0/go.mod" + checksum,
		"app/a.go":             "package app\nimport _ \"example.com/app/sub\"\n" + importsMissing,
		"app/sub/sub.go":       "package sub\nimport _ \"example.com/app/sub/deep\"\n",
		"app/sub/deep/deep.go": "package deep\n" + importsMissing,
	})
	roots, err := runGoList(t.Context(), b, nil)
	require.NoError(t, err)
	packagesByID := map[string]*packages.Package{}
	for pkg := range packages.Postorder(roots) {
		packagesByID[pkg.ID] = pkg
	}
	require.Contains(t, packagesByID, "example.com/missing")
	assert.NotEmpty(t, packagesByID["example.com/missing"].Errors)
	assert.Empty(t, packagesByID["example.com/missing"].GoFiles)
}
