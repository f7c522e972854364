package modelserver

import (
	"net/http"
	"net/http/httptest"
	"os"
)

// BlockExternalNetwork sends every non-loopback request of the process to a proxy that
// rejects it, in case a bug or a mutant drops a route's URL. Call it before the first
// request, because Go reads the proxy variables once. It returns the variables that it
// set, for programs that do not inherit them.
func BlockExternalNetwork() map[string]string {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "tests call only loopback servers", http.StatusForbidden)
	}))
	variables := map[string]string{"HTTP_PROXY": proxy.URL, "HTTPS_PROXY": proxy.URL, "NO_PROXY": "localhost", "AWS_EC2_METADATA_DISABLED": "true"}
	for name, value := range variables {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	return variables
}
