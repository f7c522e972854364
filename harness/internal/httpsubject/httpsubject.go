// Package httpsubject calls a deployed agent over HTTP, with a route's handling
// of credentials, rate limits and retries.
package httpsubject

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/theory/jsonpath"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/dataset"
	"github.com/evalvet/evalvet/harness/internal/render"
	"github.com/evalvet/evalvet/harness/internal/route"
	"github.com/evalvet/evalvet/harness/internal/transport"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/suite"
	"github.com/evalvet/evalvet/internal/process"
)

const (
	defaultTimeout  = 10 * time.Minute
	sessionIDHeader = "X-Session-Id"
)

var defaultBody = map[string]any{"prompt": "{{.prompt}}", "messages": "{{.messages}}", "session_id": "{{.session_id}}"}

// An Endpoint is an HTTP subject. It is safe for concurrent use.
type Endpoint struct {
	spec       suite.HTTP
	timeout    time.Duration
	client     *route.Client
	transport  transport.Client
	answerPath *jsonpath.Path
}

// New returns the endpoint of a subject, and its problems under key.
func New(s *suite.Suite, routes *route.Table, key suite.Key, subject suite.Subject) (*Endpoint, suite.Problems) {
	spec := subject.HTTP
	e := &Endpoint{spec: spec, timeout: subject.Timeout.Or(defaultTimeout), transport: transport.New()}
	literalURL, _, _ := strings.Cut(spec.URL, "{{")
	var problems suite.Problems
	e.client, problems = routes.AddEndpoint(key, suite.Route{
		BaseURL: literalURL, Headers: spec.Headers, AllowInsecureHTTP: spec.AllowInsecureHTTP, RequestsPerMinute: spec.RequestsPerMinute, MaxRetries: spec.MaxRetries,
		Timeout: suite.Duration(e.timeout + time.Minute), // sendOnce applies the timeout, so that it is not retried
	})
	if query := spec.AnswerPath; query != "" {
		if !strings.HasPrefix(query, "$") {
			query = "$." + query
		}
		var err error
		e.answerPath, err = jsonpath.Parse(query)
		if err != nil {
			problems = append(problems, s.Problem(key.Dot("answer_path"), "%v; an example is $.choices[0].message.content", err))
		}
	}
	return e, problems
}

// A Request is the rendered request of one turn.
type Request struct {
	url    string
	header http.Header
	body   []byte
}

// Bind renders the request for the last message of transcript. Values stay data:
// they are percent-encoded in the URL and JSON-encoded in the body.
func (e *Endpoint) Bind(renderer *render.Renderer, sessionID string, transcript []chat.Message) Request {
	messages := make(dataset.List, len(transcript))
	for i, message := range transcript {
		messages[i] = dataset.Row{"role": string(message.Role), "content": message.Content}
	}
	renderer.AddColumns(dataset.Row{"prompt": transcript[len(transcript)-1].Content, "messages": messages, "session_id": sessionID})

	request := Request{url: renderer.URL("subject.http.url", e.spec.URL), header: e.client.Header()}
	for name, source := range e.spec.Headers {
		if !render.IsTemplate(source) {
			continue
		}
		// Variables are expanded first, so a case's value cannot name one.
		key := suite.Key("subject.http.headers").Dot(name)
		value := renderer.Text(key, request.header.Get(name))
		if strings.ContainsFunc(value, unicode.IsControl) {
			renderer.AddError(key, errors.New("must be one line, with no control characters"))
		}
		request.header.Set(name, value)
	}
	setDefault(request.header, sessionIDHeader, sessionID)
	if e.spec.Method != http.MethodGet {
		body := e.spec.Body
		if body == nil {
			body = defaultBody
		}
		var err error
		request.body, err = json.Marshal(renderer.TypedTree("subject.http.body", body))
		renderer.AddError("subject.http.body", err)
		setDefault(request.header, "Content-Type", "application/json")
	}
	return request
}

func setDefault(header http.Header, name, value string) {
	if header.Get(name) == "" {
		header.Set(name, value)
	}
}

// A CrashError reports that the subject received the request and failed on it.
type CrashError struct{ Message string }

func (e *CrashError) Error() string { return e.Message }

// An InvalidResponseError reports a successful response without an answer.
type InvalidResponseError struct{ Message string }

func (e *InvalidResponseError) Error() string { return e.Message }

// crashStatuses come from the application itself. All others, such as 401, 404,
// 429 and 503, concern the request's set-up or the infrastructure in front of it.
var crashStatuses = []int{http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity, http.StatusInternalServerError}

// Send returns the subject's answer, and the record of the call. A
// [*chat.CallError] means that the subject could not be reached.
func (e *Endpoint) Send(ctx context.Context, request Request) (answer string, call record.Call, err error) {
	var body []byte
	var wasDelivered bool
	attempts, err := e.client.Retry(ctx, func(ctx context.Context) (err error) {
		body, wasDelivered, err = e.sendOnce(ctx, request)
		return err
	})
	if callErr, isCallError := errors.AsType[*chat.CallError](err); isCallError {
		wasDropped := callErr.Status == 0 && wasDelivered
		if wasDropped || slices.Contains(crashStatuses, callErr.Status) {
			err = &CrashError{callErr.Error()}
		}
	}
	if err == nil {
		answer, err = e.extractAnswer(body)
	}
	call = record.Call{Provider: string(suite.HTTPSubject), Retries: attempts.RetryCount}
	if err != nil {
		call.Error = err.Error()
	}
	return answer, call, err
}

func (e *Endpoint) sendOnce(ctx context.Context, request Request) (body []byte, wasDelivered bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, e.timeout)
	defer cancel()
	var wasWritten atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn:      func(string) { wasWritten.Store(false) }, // the transport redials if an idle connection was closed
		WroteRequest: func(info httptrace.WroteRequestInfo) { wasWritten.Store(info.Err == nil) },
	})
	var content io.Reader
	if request.body != nil {
		content = bytes.NewReader(request.body)
	}
	httpRequest, err := http.NewRequestWithContext(ctx, cmp.Or(e.spec.Method, http.MethodPost), request.url, content)
	if err != nil {
		return nil, false, &chat.CallError{Message: err.Error(), Retry: chat.ShouldNotRetry}
	}
	httpRequest.Header = request.header
	_, body, err = e.transport.Send(httpRequest)
	if err != nil && wasWritten.Load() && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = &process.TimeoutError{Timeout: e.timeout}
	}
	return body, wasWritten.Load(), err
}

func (e *Endpoint) extractAnswer(body []byte) (string, error) {
	body = bytes.TrimPrefix(body, []byte("\uFEFF"))
	if e.answerPath == nil {
		return strings.TrimRight(string(body), "\r\n"), nil
	}
	var document any
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	if decoder.Decode(&document) != nil || decoder.More() {
		return "", &InvalidResponseError{"the response is not one JSON value: " + transport.Excerpt(string(body))}
	}
	matches := slices.DeleteFunc(e.answerPath.Select(document), func(match any) bool { return match == nil })
	if len(matches) != 1 {
		return "", &InvalidResponseError{fmt.Sprintf("answer_path %s matches %d values of the response, not 1: %s", e.spec.AnswerPath, len(matches), transport.Excerpt(string(body)))}
	}
	if text, isText := matches[0].(string); isText {
		return text, nil
	}
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(matches[0])
	return strings.TrimSuffix(encoded.String(), "\n"), err
}
