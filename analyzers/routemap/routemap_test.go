package routemap_test

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/analyzers/routemap"
	"github.com/evalvet/evalvet/internal/rule/ruletest"
)

func TestMapOfEachDirectoryMatchesGoldenFile(t *testing.T) {
	project := ruletest.Archive(t, "project").Project(routemap.Summaries()...)
	for _, dir := range []string{"declared", "inferred", "scoring", "empty"} {
		m, err := routemap.New(project, func(file string) (string, bool) { return strings.CutPrefix(file, dir+"/") })
		require.NoError(t, err)
		for extension, write := range map[string]func(io.Writer) error{".txt": m.WriteText, ".mmd": m.WriteMermaid} {
			var actual strings.Builder
			require.NoError(t, write(&actual))
			golden := "testdata/" + dir + extension
			if os.Getenv("UPDATE_GOLDEN") != "" {
				require.NoError(t, os.WriteFile(golden, []byte(actual.String()), 0o666))
			}
			expected, err := os.ReadFile(golden)
			require.NoError(t, err)
			assert.Equal(t, string(expected), actual.String(), golden)
		}
	}
}

func TestProposalsAddNoFalseFinding(t *testing.T) {
	project := ruletest.Archive(t, "project").Project(routemap.Summaries()...)
	m, err := routemap.New(project, func(file string) (string, bool) { return strings.CutPrefix(file, "proposals/") })
	require.NoError(t, err)
	var actual []string
	for _, proposal := range m.ListProposals() {
		actual = append(actual, fmt.Sprint(proposal.Position.Line, " ", proposal.Directive))
	}
	assert.Equal(t, []string{"4 evalvet:subject", "5 evalvet:evaluation", "13 evalvet:consumer judge model"}, actual)
}
