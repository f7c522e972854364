// Package modelserver is a loopback server for the harness's tests. It implements
// Chat Completions, the Messages API and Bedrock's form of it.
package modelserver

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// A Request is a request that the server received.
type Request struct {
	Path, Query, Model, Body string
	Header                   http.Header
}

// Judging reports whether the request asks for a verdict.
func (r Request) Judging() bool { return strings.Contains(r.Body, "json_schema") }

// A Server answers with what its function returns, for 10 input tokens, 5 of
// them cached, and 2 output tokens.
type Server struct {
	URL string

	mu       sync.Mutex
	requests []Request
}

// Start starts a server that stops with the test.
func Start(t testing.TB, buildReply func(Request) string) *Server {
	s := &Server{}
	s.URL = Serve(t, func(w http.ResponseWriter, r Request) {
		s.mu.Lock()
		s.requests = append(s.requests, r)
		s.mu.Unlock()
		Reply(w, r, buildReply(r))
	})
	return s
}

// Requests returns the requests received so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Serve starts a server that records no requests, and returns its URL.
func Serve(t testing.TB, handle func(http.ResponseWriter, Request)) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var fields struct{ Model string }
		body, err := io.ReadAll(r.Body)
		if err == nil {
			err = json.Unmarshal(body, &fields)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		if model, isBedrock := strings.CutPrefix(r.URL.Path, "/model/"); isBedrock {
			fields.Model = strings.TrimSuffix(model, "/invoke")
		}
		handle(w, Request{r.URL.Path, r.URL.RawQuery, fields.Model, string(body), r.Header})
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// Reply writes text as the answer, in the request's protocol.
func Reply(w http.ResponseWriter, r Request, text string) {
	type object = map[string]any
	body := object{
		"model": r.Model + "-served", "content": []object{{"type": "text", "text": text}}, "stop_reason": "end_turn",
		"usage": object{"input_tokens": 5, "cache_read_input_tokens": 5, "output_tokens": 2},
	}
	if strings.HasSuffix(r.Path, "/chat/completions") {
		body = object{
			"model": r.Model + "-served", "choices": []object{{"message": object{"role": "assistant", "content": text}, "finish_reason": "stop"}},
			"usage": object{"prompt_tokens": 10, "prompt_tokens_details": object{"cached_tokens": 5}, "completion_tokens": 2},
		}
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(body) // the client may have been killed
}
