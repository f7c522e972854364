// Package transport is the HTTP client under every SDK and HTTP subject, so that
// all of them fail in the same way.
package transport

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"time"

	"github.com/evalvet/evalvet/harness/chat"
)

const maxResponseBytes = 64 << 20

// A Client converts every unsuccessful response to an error.
type Client struct {
	http *http.Client
	// Header replaces the request's headers of the same names.
	Header http.Header
}

// New returns a client that follows no redirect, which would send the request and
// its key to another endpoint.
func New() Client {
	const idleConnections = 1024 // The default of 2 would redial for most workers.
	return Client{http: &http.Client{
		Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: idleConnections, IdleConnTimeout: time.Minute},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// Send returns a 2xx response and its body. A failed connection and any other
// status are a [*chat.CallError].
func (c Client) Send(request *http.Request) (*http.Response, []byte, error) {
	maps.Copy(request.Header, c.Header)
	response, err := c.http.Do(request)
	if err != nil {
		return nil, nil, &chat.CallError{Message: err.Error(), MayBeBilled: !isConnectError(err)}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxResponseBytes+1))
	switch {
	case err != nil:
		return nil, nil, &chat.CallError{Message: "reading the response: " + err.Error(), MayBeBilled: true}
	case len(body) > maxResponseBytes:
		return nil, nil, fmt.Errorf("the response is over the limit of %d MiB", maxResponseBytes>>20)
	case response.StatusCode >= http.StatusMultipleChoices:
		return nil, nil, newCallError(response, body)
	}
	return response, body, nil
}

// Do implements the SDKs' HTTPClient interfaces. It also rejects a 2xx response
// that is not JSON, or in which a gateway reports an upstream error.
func (c Client) Do(request *http.Request) (*http.Response, error) {
	response, body, err := c.Send(request)
	switch {
	case err != nil:
		return nil, err
	case !json.Valid(body):
		return nil, errors.New("the response is not JSON; check the route's base_url: " + Excerpt(string(body)))
	case containsError(body):
		return nil, newCallError(response, body)
	}
	// Some gateways mislabel their JSON, which the SDKs then reject.
	response.Header.Set("Content-Type", "application/json")
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

// isConnectError reports whether the request never left this machine.
func isConnectError(err error) bool {
	netErr, isNetError := errors.AsType[*net.OpError](err)
	return isNetError && (netErr.Op == "dial" || netErr.Op == "proxyconnect")
}
