package transport

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/harness/chat"
)

func sendRequest(t *testing.T, handler http.HandlerFunc) (*http.Response, error) {
	server := httptest.NewServer(handler)
	defer server.Close()
	request, err := http.NewRequest(http.MethodPost, server.URL, nil)
	require.NoError(t, err)
	return New().Do(request)
}

func newHandler(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if header != nil {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func TestErrorResponses(t *testing.T) {
	for expected, handler := range map[chat.CallError]http.HandlerFunc{
		{Status: 429, Message: "slow down", RetryAfter: 2 * time.Second}:                             newHandler(429, `{"error": {"message": "slow down"}}`, "Retry-After", "2"),
		{Status: 404, Message: `{"detail": "no"}`}:                                                   newHandler(404, `{"detail": "no"}`),
		{Status: 502, Message: "<html>"}:                                                             newHandler(502, " <html>\n"),
		{Status: 500, Message: "Internal Server Error"}:                                              newHandler(500, ""),
		{Status: 400, Message: "long…"}:                                                              newHandler(400, "long "+strings.Repeat("k", 1000)),
		{Status: 401, Message: "…"}:                                                                  newHandler(401, `{"error": {"message": "`+strings.Repeat("k", 1001)+`"}}`),
		{Status: 300, Message: "{}"}:                                                                 newHandler(300, "{}"),
		{Status: 307, Message: "a redirect to /other is not followed; correct the route's base_url"}: newHandler(307, "", "Location", "/other"),
		{Message: "reading the response: unexpected EOF", MayBeBilled: true}:                         newHandler(200, "{", "Content-Length", "9"),
	} {
		_, err := sendRequest(t, handler)
		assert.Equal(t, &expected, err)
	}
	_, err := sendRequest(t, newHandler(200, "<html>"))
	assert.EqualError(t, err, "the response is not JSON; check the route's base_url: <html>")
	_, err = sendRequest(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	assert.True(t, err.(*chat.CallError).Transient())
	assert.ErrorContains(t, err, "EOF")
}

func TestMislabelledJSONIsAccepted(t *testing.T) {
	response, err := sendRequest(t, newHandler(200, "{}", "Content-Type", "text/plain"))
	require.NoError(t, err)
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	assert.Equal(t, []string{"application/json", "{}"}, []string{response.Header.Get("Content-Type"), string(body)})
}

func TestRetryAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for value, expected := range map[string]time.Duration{
			"1.5": 1500 * time.Millisecond, "-1": 0, "soon": 0, "1e30": 24 * time.Hour,
			time.Now().Add(time.Minute).UTC().Format(http.TimeFormat):  time.Minute,
			time.Now().Add(-time.Minute).UTC().Format(http.TimeFormat): 0,
		} {
			assert.Equal(t, expected, parseRetryAfter(http.Header{"Retry-After": {value}}), value)
		}
		assert.Equal(t, time.Second, parseRetryAfter(http.Header{"Retry-After": {"1"}, "Retry-After-Ms": {"0"}}))
		assert.Equal(t, 24*time.Hour, parseRetryAfter(http.Header{"Retry-After-Ms": {"1e30"}}))
		assert.Equal(t, 20*time.Millisecond, parseRetryAfter(http.Header{"Retry-After": {"1"}, "Retry-After-Ms": {"20"}}))
	})
}

func TestOversizedResponseIsRejected(t *testing.T) {
	_, err := sendRequest(t, func(w http.ResponseWriter, _ *http.Request) {
		for chunk := make([]byte, 1<<20); ; {
			if _, err := w.Write(chunk); err != nil {
				return
			}
		}
	})
	assert.EqualError(t, err, "the response is over the limit of 64 MiB")
}

func TestRetryPolicy(t *testing.T) {
	for name, c := range map[string]struct {
		handler     http.HandlerFunc
		isTransient bool
	}{
		"error in a 200":        {newHandler(200, `{"error": {"message": "upstream failed"}}`), true},
		"error string in a 200": {newHandler(200, `{"error": "upstream failed"}`), true},
		"502 in a 200":          {newHandler(200, `{"error": {"code": 502}}`), true},
		"401 in a 200":          {newHandler(200, `{"error": {"code": 401}}`), false},
		"quota code":            {newHandler(429, `{"error": {"code": "insufficient_quota"}}`), false},
		"quota type":            {newHandler(429, `{"error": {"code": "429", "type": "insufficient_quota"}}`), false},
		"x-should-retry: true":  {newHandler(400, "", "X-Should-Retry", "true"), true},
		"x-should-retry: false": {newHandler(500, "", "X-Should-Retry", "false"), false},
	} {
		_, err := sendRequest(t, c.handler)
		var callErr *chat.CallError
		require.ErrorAs(t, err, &callErr, name)
		assert.Equal(t, c.isTransient, callErr.Transient(), name)
	}
	for _, body := range []string{`{"error": null}`, `{"error": {}}`, `{"error": false}`, `{"text": "error"}`} {
		_, err := sendRequest(t, newHandler(200, body))
		assert.NoError(t, err, body)
	}
}
