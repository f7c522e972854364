package harness_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/harness"
	"github.com/evalvet/evalvet/harness/record"
)

const agentSuite = `
subject: {command: [sh, agent.sh]}
workspace: {template: "{{.repo}}", setup: [[./setup]]}
tasks: [{id: t, cases: [{repo: one}, {repo: two}], prompt: hi, criteria: [` + containsHello + `]}]`

func newAgentFixture(t *testing.T) *fixture {
	requireShell(t)
	f := newFixture(t)
	f.writeFile("agent.sh", "echo hello")
	f.writeFile("setup", "#!/bin/sh")
	f.writeFile("one/a/main.go", "old")
	f.writeFile("one/z.go", "")
	f.writeFile("two/main.go", "old")
	require.NoError(t, os.Symlink("main.go", f.resolvePath("two/link")))
	return f
}

func TestExperimentCoversSubjectFiles(t *testing.T) {
	const scripts, templates = "script_contents", "workspace.template_contents"
	original := newAgentFixture(t).planSuite(agentSuite).Manifest()
	for name, c := range map[string]struct {
		edit    func(*fixture)
		differs string
	}{
		"another checkout": {func(*fixture) {}, ""},
		"the agent":        {func(f *fixture) { f.writeFile("agent.sh", "echo bye") }, scripts},
		"the set-up":       {func(f *fixture) { f.writeFile("setup", "#!/bin/sh\ntrue") }, scripts},
		"a nested file":    {func(f *fixture) { f.writeFile("one/a/main.go", "new") }, templates},
		"a later case's":   {func(f *fixture) { f.writeFile("two/main.go", "new") }, templates},
		"a moved file":     {func(f *fixture) { require.NoError(f, os.Rename(f.resolvePath("one/a"), f.resolvePath("one/b"))) }, templates},
		"a link": {func(f *fixture) {
			require.NoError(f, os.Symlink("other.go", f.resolvePath("new")))
			require.NoError(f, os.Rename(f.resolvePath("new"), f.resolvePath("two/link")))
		}, templates},
		"git's own files": {func(f *fixture) { f.writeFile("one/.git/index", "1"); f.writeFile("two/.git", "gitdir: /here") }, ""},
		"a stored run": {func(f *fixture) {
			f.runPlan(f.planSuite(roles+formatTask(containsHello)), "one/runs/first", harness.RunOptions{})
		}, ""},
		"a run.json": {func(f *fixture) { f.writeFile("one/data/run.json", "{}") }, templates},
	} {
		t.Run(name, func(t *testing.T) {
			f := newAgentFixture(t)
			c.edit(f)
			edited := f.planSuite(agentSuite).Manifest()
			assert.Equal(t, original.Instrument, edited.Instrument)
			if differences := original.Experiment.Differences(edited.Experiment); c.differs == "" {
				assert.Empty(t, differences)
			} else if assert.Len(t, differences, 1) {
				assert.Contains(t, differences[0], "task t: variants[default]."+c.differs+": ")
			}
		})
	}
}

func TestResumeAndMergeRejectEditedSubject(t *testing.T) {
	f := newAgentFixture(t)
	shard := func(index int, dir string) error {
		f.options.Select.Shard = record.Shard{Index: index, Count: 2}
		_, err := f.planSuite(agentSuite).Run(t.Context(), f.resolvePath(dir), harness.RunOptions{Resume: true})
		return err
	}
	require.NoError(t, shard(1, "first"))
	require.NoError(t, shard(2, "second"))
	_, err := record.Merge(f.resolvePath("whole"), f.resolvePath("first"), f.resolvePath("second"))
	require.NoError(t, err)

	f.writeFile("agent.sh", "echo bye")
	assert.ErrorContains(t, shard(1, "first"), "script_contents")
	require.NoError(t, shard(2, "edited"))
	_, err = record.Merge(f.resolvePath("mixed"), f.resolvePath("first"), f.resolvePath("edited"))
	assert.ErrorContains(t, err, "script_contents")
}

func TestOnlySelectedTemplatesAreHashed(t *testing.T) {
	f := newAgentFixture(t)
	f.options.Select.IDs = []string{"t/1"}
	before := f.planSuite(agentSuite).Manifest().Experiment
	f.writeFile("two/main.go", "new")
	assert.Equal(t, before, f.planSuite(agentSuite).Manifest().Experiment)
}

func TestRegradeResumesOnlyFromItsSource(t *testing.T) {
	f := newFixture(t)
	regrade := func(source *record.Run, dir string) error {
		plan, err := harness.LoadRegrade(t.Context(), source, f.resolvePath("suite.yaml"), harness.Options{Providers: f.options.Providers})
		require.NoError(t, err)
		_, err = plan.Run(t.Context(), f.resolvePath(dir), harness.RunOptions{Resume: true})
		return err
	}
	run := func(index int, dir string) *record.Run {
		f.options.Select.Shard = record.Shard{Index: index, Count: 2}
		run, _ := f.runPlan(f.planSuite(roles+formatJudgedCases(2)), dir, harness.RunOptions{})
		return run
	}
	first, second, again := run(1, "first"), run(2, "second"), run(1, "again")
	require.NoError(t, regrade(first, "a"))
	require.NoError(t, regrade(first, "a"))
	assert.ErrorContains(t, regrade(again, "a"), "it regrades another run")

	require.NoError(t, regrade(second, "b"))
	_, err := record.Merge(f.resolvePath("regraded"), f.resolvePath("a"), f.resolvePath("b"))
	require.NoError(t, err)
	whole, err := record.Merge(f.resolvePath("whole"), first.Dir, second.Dir)
	require.NoError(t, err)
	assert.NoError(t, regrade(whole, "regraded"))
}

func TestExperimentExcludesLimitsRouteNamesAndEnvValues(t *testing.T) {
	experiment := func(subject, more string) record.Fingerprint {
		f := newFixture(t)
		f.options.Overrides = []string{"routes.alias={provider: openai, base_url: 'http://127.0.0.1/v1'}"}
		return f.planSuite("\nsubject: {model: m, command: [go], env: {A: private}, " + subject + "}" + more + formatTask(containsHello)).Manifest().Experiment
	}
	base := experiment("route: gateway", "")
	assert.Equal(t, base, experiment("route: alias, timeout: 1s, max_output_bytes: 9", "\nworkspace: {timeout: 1s}"))
	assert.NotContains(t, fmt.Sprint(base), "private")
}

func TestInstrumentCoversNestedSchema(t *testing.T) {
	hashes := map[string]bool{}
	for _, schema := range []string{"{}", "{properties: {a: {}}}", "{properties: {b: {}}}", "{const: null}", "{const: ''}"} {
		hashes[newFixture(t).planSuite(roles+formatTask("{type: json_schema, schema: {items: "+schema+"}}")).Manifest().Instrument.Hash] = true
	}
	assert.Len(t, hashes, 5)
}

func TestInstrumentCoversSchemaFile(t *testing.T) {
	f, hashes := newFixture(t), map[string]bool{}
	for _, schema := range []string{"{}", `{"type": "array"}`} {
		f.writeFile("schema.json", schema)
		hashes[f.planSuite(roles+formatTask("{type: json_schema, file: schema.json}")).Manifest().Instrument.Hash] = true
	}
	assert.Len(t, hashes, 2)
}

func TestSharedFileIsHashedOnce(t *testing.T) {
	instrument := func(cases string) record.Fingerprint {
		f := newFixture(t)
		f.writeFile("answer.txt", "42")
		return f.planSuite(roles + "\ntasks: [{id: t, cases: [" + cases + "], prompt: hi, criteria: [{type: reference, file: answer.txt}]}]").Manifest().Instrument
	}
	assert.Equal(t, instrument("{}"), instrument("{}, {}"))
}

func TestScriptOfLaterVariantIsHashed(t *testing.T) {
	plan := newAgentFixture(t).planSuite("\nvariants: [{id: a, subject: {route: gateway, model: m}}, {id: b, subject: {command: [sh, agent.sh]}}]" + formatTask(containsHello))
	assert.Contains(t, plan.Manifest().Experiment.Tasks["t"], "variants[b].script_contents")
}
