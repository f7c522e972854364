package protocol

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/evalvet/evalvet/harness/chat"
)

//evalvet:seams
var seams = struct{ lookup func(chat.Provider) Protocol }{Lookup}

func TestTableDescribesEveryProvider(t *testing.T) {
	assert.Len(t, protocols, len(chat.Providers()))
	for _, provider := range chat.Providers() {
		protocol := seams.lookup(provider)
		assert.NotEmpty(t, protocol.RouteKeys, provider)
		assert.NotEmpty(t, protocol.Validate(nil), "a %s route with no keys must be invalid", provider)
		assert.Equal(t, provider != chat.Scripted, protocol.CommandEnv != nil, provider)
	}
}
