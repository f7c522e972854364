package harness_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/harness/record"
)

func startEndpoint(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestHTTPSubjectKeepsValuesAsData(t *testing.T) {
	const text = `a "b" & ${AGENT_KEY} /../{{.x}}?c=d#e`
	t.Setenv("AGENT_KEY", "sk-agent-0123")
	url := startEndpoint(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		assert.JSONEq(t, fmt.Sprintf(`{"input": {"text": %q, "count": 3, "label": "n=3"}, "history": [{"role": "user", "content": %[1]q}], "stream": false}`, text), string(body))
		assert.Equal(t, []string{"/users/" + text, text, "Bearer sk-agent-0123", "sk-agent-0123 " + text, "application/json"},
			[]string{r.URL.Path, r.URL.Query().Get("q"), r.Header.Get("Authorization"), r.Header.Get("X-User"), r.Header.Get("Content-Type")})
		fmt.Fprint(w, `{"data": [{"text": "hello sk-agent-0123"}]}`)
	})
	f := newFixture(t)
	f.writeFile("rows.jsonl", fmt.Sprintf(`{"q": %q, "n": 3}`, text))
	trial := f.runSingleTrial(`
subject:
  http:
    url: "` + url + `/users/{{.q}}?q={{.prompt}}"
    headers: {Authorization: "Bearer ${AGENT_KEY}", X-User: "${AGENT_KEY} {{.q}}"}
    body: {input: {text: "{{.prompt}}", count: "{{.n}}", label: "n={{.n}}"}, history: "{{.messages}}", stream: false}
    answer_path: data[0].text` + formatRowsTask("prompt: '{{.q}}'", containsHello))
	assert.Equal(t, "hello [redacted]", trial.Output, trial.Error)
	assert.NotContains(t, f.readFile("run/run.json")+f.readFile("run/results.jsonl"), "sk-agent")
}

func TestHTTPSubjectGetsOneSessionPerTrial(t *testing.T) {
	var mutex sync.Mutex
	turnCounts := map[string]int{}
	url := startEndpoint(t, func(w http.ResponseWriter, r *http.Request) {
		var body struct {
			Prompt    string
			SessionID string `json:"session_id"`
		}
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&body))
		assert.Equal(t, body.SessionID, r.Header.Get("X-Session-Id"))
		mutex.Lock()
		defer mutex.Unlock()
		turnCounts[body.SessionID]++
		fmt.Fprintln(w, body.Prompt, turnCounts[body.SessionID])
	})
	run, trials := newFixture(t).runSuite(roles + "\nbudget: {tokens: 999}\nrepeats: 3\ntasks: [{id: t, subject: {http: {url: '" + url + "'}}, messages: [a, b], criteria: [{type: equals, value: b 2}]}]")
	assert.Equal(t, record.Counts{Passed: 3}, run.Counts)
	assert.Equal(t, 2, turnCounts[trials[0].Calls[0].SessionID])
}

func TestHTTPSubjectFailureAttribution(t *testing.T) {
	respond := func(status int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After-Ms", "1")
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		}
	}
	for name, c := range map[string]struct {
		handler      http.HandlerFunc
		reason       record.FailureReason
		requestCount int32
	}{
		"status 500":     {respond(500, ""), record.Crash, 2},
		"status 422":     {respond(422, ""), record.Crash, 1},
		"dropped":        {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, record.Crash, 2},
		"not JSON":       {respond(200, "<html>"), record.InvalidOutput, 1},
		"null answer":    {respond(200, `{"answer": null}`), record.InvalidOutput, 1},
		"status 503":     {respond(503, ""), record.ProviderError, 2},
		"status 429":     {respond(429, ""), record.ProviderError, 2},
		"status 401":     {respond(401, ""), record.ProviderError, 1},
		"redirect":       {respond(307, ""), record.ProviderError, 1},
		"numeric answer": {respond(200, `{"answer": 1.50}`), "", 1},
	} {
		t.Run(name, func(t *testing.T) {
			var requestCount atomic.Int32
			url := startEndpoint(t, func(w http.ResponseWriter, r *http.Request) {
				requestCount.Add(1)
				_, _ = io.Copy(io.Discard, r.Body)
				c.handler(w, r)
			})
			trial := newFixture(t).runSingleTrial("\nsubject: {http: {url: '" + url + "', answer_path: $.answer, max_retries: 1}}" + formatTask(`{type: equals, value: "1.50"}`))
			assertFailure(t, trial, c.reason.Outcome(), c.reason)
			assert.Equal(t, c.requestCount, requestCount.Load())
			assert.EqualValues(t, c.requestCount-1, trial.Calls[0].Retries)
		})
	}
}

func TestHTTPSubjectTimeoutFailsAndOutageErrors(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer server.Close()
	body := "\nsubject: {timeout: 3s, http: {url: '" + server.URL + "', method: GET, max_retries: 0}}" + formatTask(lacksSecret)
	assertFailure(t, newFixture(t).runSingleTrial(body), record.Failed, record.Timeout)
	server.Close()
	assertFailure(t, newFixture(t).runSingleTrial(body), record.Errored, record.ProviderError)
}

func TestPlanRejectsInvalidHTTPSubject(t *testing.T) {
	t.Setenv("AGENT_KEY", "sk-agent-0123")
	t.Setenv("UNSET_KEY", "")
	for keys, expected := range map[string]string{
		`url: "http://agent.invalid/", headers: {Authorization: "${AGENT_KEY}"}`: "allow_insecure_http",
		`url: "http://127.0.0.1/", headers: {Authorization: "${UNSET_KEY}"}`:     "subject.http.headers.Authorization: the environment variable UNSET_KEY is not set",
		`url: "http://127.0.0.1{{.a}}"`:                                          "templates only in its path and query",
		`answer_path: a`:                                                         "subject.http.url: must be an http",
		`url: "http://127.0.0.1/", answer_path: "$["`:                            "subject.http.answer_path: ",
		`url: "http://127.0.0.1/", body: {q: "{{.none}}"}`:                       `subject.http.body: column "none" not found`,
		`url: "http://127.0.0.1/", headers: {X-A: "{{.a}}"}`:                     "subject.http.headers.X-A: must be one line",
	} {
		f := newFixture(t)
		f.writeFile("rows.jsonl", `{"a": "x\r\nX-Admin: 1"}`)
		require.Contains(t, f.getPlanError("\nsubject: {http: {"+keys+"}}"+formatRowsTask("prompt: hi", containsHello)), expected)
	}
}
