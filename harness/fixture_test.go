package harness_test

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/harness"
	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/suite"
	"github.com/evalvet/evalvet/internal/process"
)

// routes is line 1 of a fixture's suites. Its dialers open no connection.
const routes = `routes: {gateway: {provider: openai, base_url: "http://127.0.0.1/v1", max_retries: 0}, claude: {provider: anthropic, base_url: "http://127.0.0.1", max_retries: 0}}`

// roles is a usual line 2 and 3.
const roles = `
subject: {route: gateway, model: open}
evaluation: {route: claude, model: pinned}`

const passingVerdict = `{"score": 1, "reason": "fine"}`

// A fixture runs suites in a directory of its own, against models that are functions.
type fixture struct {
	*testing.T
	dir     string
	options harness.Options
	// stubs contains models by name. Any other returns a passing verdict as a judge, and otherwise "hello".
	stubs map[string]func(chat.Request) (chat.Response, error)

	mu       sync.Mutex
	requests []chat.Request
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{T: t, dir: t.TempDir(), stubs: map[string]func(chat.Request) (chat.Response, error){}}
	dial := func(context.Context, chat.Endpoint) (chat.Client, error) { return f.handleRequest, nil }
	f.options.Providers = chat.Dialers{chat.OpenAI: dial, chat.Anthropic: dial}
	return f
}

func (f *fixture) handleRequest(_ context.Context, request chat.Request) (chat.Response, error) {
	f.mu.Lock()
	f.requests = append(f.requests, request)
	f.mu.Unlock()
	switch {
	case f.stubs[request.Model] != nil:
		return f.stubs[request.Model](request)
	case request.Schema != nil:
		return newResponse(passingVerdict), nil
	}
	return newResponse("hello"), nil
}

func newResponse(text string) chat.Response {
	return chat.Response{Text: text, Usage: &chat.Usage{InputTokens: 10, CachedInputTokens: 5, OutputTokens: 2}}
}

// stubReplies makes a model return texts in order, and then repeat the last one.
func (f *fixture) stubReplies(model string, texts ...string) {
	f.stubs[model] = func(chat.Request) (chat.Response, error) {
		return newResponse(texts[min(len(f.requestsFor(model)), len(texts))-1]), nil
	}
}

func (f *fixture) stubError(model string, status int) {
	f.stubs[model] = func(chat.Request) (chat.Response, error) {
		return chat.Response{}, &chat.CallError{Status: status, Message: "no"}
	}
}

func (f *fixture) stubEcho(model string) {
	f.stubs[model] = func(request chat.Request) (chat.Response, error) { return newResponse(getLastMessage(request)), nil }
}

func getLastMessage(request chat.Request) string {
	return request.Messages[len(request.Messages)-1].Content
}

// requestsFor returns the requests that a model received.
func (f *fixture) requestsFor(model string) []chat.Request {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(f.requests), func(request chat.Request) bool { return request.Model != model })
}

func (f *fixture) resolvePath(name string) string { return filepath.Join(f.dir, name) }

func (f *fixture) writeFile(name, content string) string {
	require.NoError(f, os.MkdirAll(filepath.Dir(f.resolvePath(name)), 0o777))
	require.NoError(f, os.WriteFile(f.resolvePath(name), []byte(content), 0o777))
	return f.resolvePath(name)
}

func (f *fixture) readFile(name string) string {
	content, err := os.ReadFile(f.resolvePath(name))
	require.NoError(f, err)
	return string(content)
}

func (f *fixture) loadSuite(body string) (*harness.Plan, error) {
	if !process.ProbeConfinement().Files && !strings.Contains(body, "sandbox:") {
		body += "\nsandbox: none"
	}
	return harness.Load(f.Context(), f.writeFile("suite.yaml", routes+body), f.options)
}

func (f *fixture) planSuite(body string) *harness.Plan {
	f.Helper()
	plan, err := f.loadSuite(body)
	require.NoError(f, err)
	return plan
}

// getPlanError returns the error of planning the suite, without the directory's name.
func (f *fixture) getPlanError(body string) string {
	f.Helper()
	_, err := f.loadSuite(body)
	require.Error(f, err)
	require.Empty(f, f.requests)
	return f.trimDirectory(err.Error())
}

func (f *fixture) trimDirectory(text string) string {
	return strings.ReplaceAll(text, f.dir+string(filepath.Separator), "")
}

func (f *fixture) runSuite(body string) (*record.Run, []*record.Trial) {
	f.Helper()
	return f.runPlan(f.planSuite(body), "run", harness.RunOptions{})
}

func (f *fixture) runPlan(plan *harness.Plan, dir string, options harness.RunOptions) (*record.Run, []*record.Trial) {
	f.Helper()
	run, err := plan.Run(f.Context(), f.resolvePath(dir), options)
	require.NoError(f, err)
	return run, readTrials(f.T, run)
}

func (f *fixture) runSingleTrial(body string) *record.Trial {
	f.Helper()
	_, trials := f.runSuite(body)
	require.Len(f, trials, 1)
	return trials[0]
}

func readTrials(t *testing.T, run *record.Run) []*record.Trial {
	var trials []*record.Trial
	for trial, err := range run.Trials() {
		require.NoError(t, err)
		trials = append(trials, trial)
	}
	slices.SortFunc(trials, func(a, b *record.Trial) int { return a.Index - b.Index })
	return trials
}

// formatTask returns a suite's last line: one task, with a prompt and these criteria.
func formatTask(criteria string) string {
	return "\ntasks: [{id: t, prompt: hi, criteria: [" + criteria + "]}]"
}

const (
	judgedCriterion = `{type: llm_judge, rubric: Is polite.}`
	containsHello   = `{type: contains, value: hello}`
)

func listOutcomes(results []record.Result) []record.Outcome {
	var all []record.Outcome
	for _, result := range results {
		all = append(all, result.Outcome)
	}
	return all
}

// formatCalls returns each call as "role model (why)".
func formatCalls(trial *record.Trial) []string {
	var all []string
	for _, c := range trial.Calls {
		all = append(all, strings.TrimSuffix(string(c.Role)+" "+c.Model+" ("+c.ChosenBy+")", " ()"))
	}
	return all
}

func newEvaluator(model string) suite.Evaluator {
	return suite.Evaluator{Route: "claude", Model: model}
}

func requireShell(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs sh")
	}
}
