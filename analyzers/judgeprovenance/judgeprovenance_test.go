package judgeprovenance_test

import (
	"path"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"github.com/evalvet/evalvet/analyzers/judgeprovenance"
	"github.com/evalvet/evalvet/internal/rule"
	"github.com/evalvet/evalvet/internal/rule/ruletest"
)

func TestStoredTypes(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/stores.txtar")
	require.NoError(t, err)
	files, err := txtar.FS(archive)
	require.NoError(t, err)
	// Each package is a separate project, because a report in one would cover the others.
	for _, file := range archive.Files {
		dir := path.Dir(file.Name)
		t.Run(dir, func(t *testing.T) { ruletest.New(t, files, "judging", dir).Check(judgeprovenance.Rule) })
	}
}

func TestSinglePackageNeedsNoProjectPass(t *testing.T) {
	diagnostics := ruletest.Archive(t, "stores").RunRule(rule.Rule{Analyzer: judgeprovenance.Analyzer})
	require.Len(t, diagnostics, 3)
	require.ElementsMatch(t, []string{"single/single.go", "indirect/indirect.go", "named/named.go"}, []string{diagnostics[0].Position.File, diagnostics[1].Position.File, diagnostics[2].Position.File})
}

func TestReportInAnotherPackageRecordsModel(t *testing.T) {
	require.Len(t, ruletest.Archive(t, "stores").RunRule(judgeprovenance.Rule), 3, "only the findings within one package remain")
}

func TestInternalReporter(t *testing.T) {
	ruletest.Archive(t, "internal").Check(judgeprovenance.Rule)
}

func TestModelKeyInJudgePackage(t *testing.T) {
	require.Empty(t, ruletest.Archive(t, "evidence").RunRule(judgeprovenance.Rule))
}

func TestWriterOfCommand(t *testing.T) {
	ruletest.Archive(t, "command").Check(judgeprovenance.Rule)
}

func TestGraderNameIsNotAModel(t *testing.T) {
	ruletest.Archive(t, "grader_names").Check(judgeprovenance.Rule)
}
