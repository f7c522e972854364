package report_test

import (
	"encoding/json"
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/compare"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/report"
	"github.com/evalvet/evalvet/harness/stats"
)

func openStoredRun(t *testing.T) *record.Run {
	run, err := record.Open("../record/testdata/v1")
	require.NoError(t, err)
	return run
}

func renderReport(t *testing.T, run *record.Run, format report.Format) string {
	var text strings.Builder
	require.NoError(t, report.Write(&text, run, format))
	return text.String()
}

func assertGolden(t *testing.T, name, actual string) {
	path := filepath.Join("testdata", name)
	if os.Getenv("UPDATE_GOLDEN") != "" {
		require.NoError(t, os.WriteFile(path, []byte(actual), 0o666))
	}
	expected, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, string(expected), actual)
}

func TestFormats(t *testing.T) {
	for _, name := range []string{"run.txt", "run.md", "run.xml"} {
		assertGolden(t, name, renderReport(t, openStoredRun(t), report.FormatOf(name)))
	}
	page := renderReport(t, openStoredRun(t), report.FormatOf("run.HTML"))
	assertGolden(t, "body.html", regexp.MustCompile(`(?s)<body>.*<section id="cases">`).FindString(page))
	assert.Equal(t, 2, strings.Count(page, "</script>"), "an answer must not end the data block")

	var manifest record.Manifest
	require.NoError(t, json.Unmarshal([]byte(renderReport(t, openStoredRun(t), report.FormatOf("run.json"))), &manifest))
	assert.Equal(t, openStoredRun(t).Counts, manifest.Counts)

	var format report.Format
	assert.ErrorContains(t, format.Set("pdf"), `unknown format "pdf"`)
	for _, known := range []report.Format{"text", "markdown", "json", "junit", "html"} {
		require.NoError(t, format.Set(string(known)))
		assert.Equal(t, string(known), format.String())
	}
	assert.Error(t, report.Write(new(strings.Builder), openStoredRun(t), "pdf"))
}

func TestUnfinishedShardAndUnknownCostAreReported(t *testing.T) {
	run := openStoredRun(t)
	run.Complete, run.Plan.Trials, run.Plan.Shard = false, 12, record.Shard{Index: 1, Count: 2}
	run.Spend[record.Judge] = record.Spend{Calls: 3, Unmetered: 3}
	run.Variants[0].Spend = run.Spend
	run.Warnings = []string{"::error::x ##[error]y"}
	text := renderReport(t, run, report.Text)
	for _, expected := range []string{"warning: the run is unfinished, with 10 of 12 trials", "This is shard 1/2", "The tokens of 3 of the calls were not reported", "unknown, at least $0.00", "warning: : :error::x ## [error]y"} {
		assert.Contains(t, text, expected)
	}
	assert.Contains(t, renderReport(t, run, report.HTML), "Tokens by role")

	var junit struct {
		Errors int `xml:"errors,attr"`
		Cases  []struct {
			Error *struct{} `xml:"error"`
		} `xml:"testsuite>testcase"`
	}
	require.NoError(t, xml.Unmarshal([]byte(renderReport(t, run, report.JUnit)), &junit))
	require.Len(t, junit.Cases, 11)
	assert.Equal(t, 2, junit.Errors)
	assert.NotNil(t, junit.Cases[10].Error)
	assert.Contains(t, renderReport(t, run, report.JUnit), `<testcase classname="evalrun" name="the run finished" time="0">`)
	assert.Contains(t, renderReport(t, run, report.JUnit), "only 10 of 12 trials were run")
}

func TestLongListsAreTruncated(t *testing.T) {
	w, err := record.Create(t.TempDir(), record.Manifest{Plan: record.Plan{Variants: []string{"v"}, Tasks: []record.Task{{ID: "t", Rows: 1}}, Shard: record.Whole(), Trials: 22, TotalTrials: 22}})
	require.NoError(t, err)
	for i := range 22 {
		require.NoError(t, w.Append(&record.Trial{Index: 21 - i, Task: "t", Case: string(rune('v' - i)), Row: 1, Variant: "v", DurationMS: 1500, Outcome: record.Errored, Error: strings.Repeat("é", 241)}))
	}
	run, err := w.Close()
	require.NoError(t, err)
	text := renderReport(t, run, report.Text)
	assert.Regexp(t, `(?s)t/a .*t/t +v +errored +unrecorded +é{240}…\n  2 more are in results.jsonl`, text)
	assert.Contains(t, renderReport(t, run, report.HTML), "not measured")
	assert.Contains(t, renderReport(t, run, report.JUnit), `time="1.500"`)
}

func TestComparison(t *testing.T) {
	side := compare.Side{Run: openStoredRun(t)}
	side.Run.Dir = filepath.ToSlash(side.Run.Dir)
	result, err := compare.Runs(side, side)
	require.NoError(t, err)
	write := func(format report.Format) string {
		var text strings.Builder
		require.NoError(t, report.WriteComparison(&text, result, format))
		return text.String()
	}
	assertGolden(t, "comparison.txt", write(report.Text))
	assert.Contains(t, write(report.JSON), `"case": "capitals/pe"`)
	assert.Error(t, report.WriteComparison(new(strings.Builder), result, report.JUnit))
	page := write(report.HTML)
	assert.Equal(t, 4, strings.Count(page, `"case":"pe"`))
	assert.Equal(t, 4, strings.Count(page, `"case":`), "only the flipped case has its trials in the page")

	flips := slices.Repeat([]compare.Flip{{Baseline: stats.Tally{Passed: 1}, Candidate: stats.Tally{Failed: 1}}}, 101)
	result.Comparisons = []compare.Comparison{{Baseline: "<b>", Unshared: 1, Unfinished: true, Flips: flips}}
	for _, expected := range []string{"no case was scored on both sides", "a run is unfinished", "only one side has them: 1", "# Comparison\n", "list the other 1.", `flipped in against \<b\>`} {
		assert.Contains(t, write(report.Markdown), expected)
	}
	assert.NotContains(t, write(report.Markdown), "only errors")
}

func TestPageListsTrialsAndFlipsInBrowser(t *testing.T) {
	browser, err := exec.LookPath("chromium")
	if err != nil || testing.Short() {
		t.Skip("needs chromium, and is not short")
	}
	path := filepath.Join(t.TempDir(), "report.html")
	require.NoError(t, os.WriteFile(path, []byte(renderReport(t, openStoredRun(t), report.HTML)), 0o666))
	args := []string{"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync", "--user-data-dir=" + t.TempDir()}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	dom, err := exec.Command(browser, append(args, "--dump-dom", "file://"+path)...).Output()
	require.NoError(t, err)
	assert.Contains(t, string(dom), ">1 to 10 of 10<")
	assert.Regexp(t, `(?s)>1 to 1 of 1<.*>better<.*>capitals/pe<.*0 of 2.*contains: the answer does not contain.*2 of 2.*<section id="trials">`, string(dom))
	assert.Contains(t, string(dom), "&lt;/script&gt;&lt;img src=x")
	assert.NotContains(t, string(dom), "<img")
}

func TestLatencyPercentiles(t *testing.T) {
	plan := record.Plan{Variants: []string{"v"}, Tasks: []record.Task{{ID: "t", Rows: 1}}, Shard: record.Whole(), Trials: 100, TotalTrials: 100}
	writer, err := record.Create(t.TempDir(), record.Manifest{Plan: plan})
	require.NoError(t, err)
	for i := range 100 {
		require.NoError(t, writer.Append(&record.Trial{Index: i, Task: "t", Row: 1, Variant: "v", Outcome: record.Passed, SubjectMS: new(int64(2000 - 20*i))}))
	}
	run, err := writer.Close()
	require.NoError(t, err)
	assert.Contains(t, renderReport(t, run, report.Markdown), "| v | 100 | 1s | 1.8s | 1.98s | 2s |")
}

func TestSmallRunHasASmallReport(t *testing.T) {
	run := openStoredRun(t)
	run.Variants, run.Comparisons, run.Counts = run.Variants[1:], nil, record.Counts{Passed: 1}
	run.Variants[0].Tasks, run.Variants[0].PassK = run.Variants[0].Tasks[1:], nil
	run.Routes[record.Simulator].Unused, run.Served = true, nil
	run.Spend = record.SpendByRole{record.Subject: {Calls: 1, CostUSD: new(0.0)}, record.Judge: {Calls: 1, CostUSD: new(1.0), KnownCostUSD: 1}}
	assertGolden(t, "small.txt", renderReport(t, run, report.Text))
}

func TestDamagedLogIsAnErrorInEveryFormatThatReadsIt(t *testing.T) {
	run := openStoredRun(t)
	run.Dir = t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(run.Dir, record.LogFile), []byte("oops\n"), 0o666))
	for _, format := range []report.Format{report.Text, report.Markdown, report.JUnit, report.HTML} {
		assert.ErrorContains(t, report.Write(new(strings.Builder), run, format), "is corrupt", format)
	}
	_, err := compare.Runs(compare.Side{Run: run}, compare.Side{Run: openStoredRun(t)})
	assert.ErrorContains(t, err, "is corrupt")
	_, err = compare.Runs(compare.Side{Run: openStoredRun(t)}, compare.Side{Run: run})
	assert.ErrorContains(t, err, "is corrupt")
}

func TestReportThatCannotBeWrittenIsAnError(t *testing.T) {
	closed, err := os.Create(filepath.Join(t.TempDir(), "report"))
	require.NoError(t, err)
	require.NoError(t, closed.Close())
	for _, format := range []report.Format{report.Text, report.Markdown, report.JSON, report.JUnit, report.HTML} {
		assert.ErrorIs(t, report.Write(closed, openStoredRun(t), format), os.ErrClosed, format)
	}
	for _, format := range []report.Format{report.Text, report.JSON} {
		assert.ErrorIs(t, report.WriteComparison(closed, &compare.Result{Warnings: []string{"w"}}, format), os.ErrClosed, format)
	}
}

func TestRunThatUsedNoTokensHasNoPlotOfThem(t *testing.T) {
	run := openStoredRun(t)
	run.Spend = record.SpendByRole{record.Subject: {Calls: 1, Unmetered: 1}}
	for i := range run.Variants {
		run.Variants[i].Spend = run.Spend
	}
	assert.NotContains(t, renderReport(t, run, report.HTML), "Tokens by role")
}

func TestPageContainsEveryTrial(t *testing.T) {
	data := regexp.MustCompile(`(?s)<script id="data" type="application/x-ndjson">(.*?)</script>`).FindStringSubmatch(renderReport(t, openStoredRun(t), report.HTML))
	require.NotNil(t, data)
	var counts record.Counts
	for line := range strings.Lines(data[1]) {
		var trial record.Trial
		require.NoError(t, json.Unmarshal([]byte(line), &trial))
		counts.Add(trial.Outcome)
	}
	assert.Equal(t, openStoredRun(t).Counts, counts)
}

func TestServedModelsNameStaysText(t *testing.T) {
	run := openStoredRun(t)
	run.Warnings = []string{"answered by <img src=x>\n# big"}
	assert.Contains(t, renderReport(t, run, report.Markdown), `> **Warning:** answered by \<img src=x\> \# big`)
}

func TestRouteTableShowsServedModels(t *testing.T) {
	run := openStoredRun(t)
	judge := run.Routes[record.Judge].Target
	served := func(role record.Role, route, model string) record.Served {
		return record.Served{Role: role, Model: judge.Model, Route: route, Served: []string{model}}
	}
	run.Served = []record.Served{served(record.Judge, judge.Route, "right"), served(record.Judge, "other", "elsewhere"), served(record.Simulator, judge.Route, "user")}
	assert.Regexp(t, `\n  judge +pinned on .* right\n  simulator +pinned on .* user\n`, renderReport(t, run, report.Text))
}

func TestFailureTableIsIndependentOfLogOrder(t *testing.T) {
	for _, order := range [][]int{{0, 1, 2, 3}, {3, 2, 1, 0}, {1, 3, 0, 2}} {
		w, err := record.Create(t.TempDir(), record.Manifest{Plan: record.Plan{Variants: []string{"v"}, Tasks: []record.Task{{ID: "t", Rows: 1}}, Shard: record.Whole(), Trials: 4, TotalTrials: 4}})
		require.NoError(t, err)
		for _, i := range order {
			outcome := []record.Outcome{record.Failed, record.Errored}[i%2]
			require.NoError(t, w.Append(&record.Trial{Index: i, Task: "t", Case: string(rune('a' + i)), Row: 1, Variant: "v", Outcome: outcome}))
		}
		run, err := w.Close()
		require.NoError(t, err)
		assert.Equal(t, []string{"t/b", "t/d", "t/a", "t/c"}, regexp.MustCompile(`t/[a-d]`).FindAllString(renderReport(t, run, report.Text), -1))
	}
}

func TestFreeRunOfOneRoleIsPlottedInTokensAndNotSummed(t *testing.T) {
	run := openStoredRun(t)
	run.Spend = record.SpendByRole{record.Subject: {Calls: 2, Unmetered: 1, Usage: chat.Usage{InputTokens: 7}, CostUSD: new(0.0)}}
	run.Variants[0].Spend, run.Variants[1].Spend = run.Spend, nil
	assert.Regexp(t, `(?s)Tokens by role.*7 tokens`, renderReport(t, run, report.HTML))
	assert.NotContains(t, renderReport(t, run, report.HTML), "0 tokens")
	assert.Regexp(t, `\$0.00\n  The tokens of 1 of the calls were not reported`, renderReport(t, run, report.Text))
}
