package analyzers_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/evalvet/evalvet/analyzers/aliasfield"
	"github.com/evalvet/evalvet/analyzers/proseparity"
	"github.com/evalvet/evalvet/analyzers/routeseam"
)

// go vet and golangci-lint type-check a package together with its tests, as analysistest does.
func TestFindingsAreTheSameWithTypeCheckedTests(t *testing.T) {
	if testing.Short() {
		t.Skip("loads the standard library from source")
	}
	for analyzer, packages := range map[*analysis.Analyzer][]string{
		aliasfield.Analyzer:  {"aliases"},
		proseparity.Analyzer: {"links"},
		routeseam.Analyzer:   {"seams", "unused"},
	} {
		dir, err := filepath.Abs(analyzer.Name + "/testdata")
		require.NoError(t, err)
		analysistest.Run(t, dir, analyzer, packages...)
	}
}
