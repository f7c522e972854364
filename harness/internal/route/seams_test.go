package route

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/suite"
)

//evalvet:seams
var seams = struct {
	connect func(*Table, context.Context, string, chat.Dialers) suite.Problems
}{(*Table).Connect}

func TestSeamsHandleEveryProvider(t *testing.T) {
	for _, provider := range chat.Providers() {
		spec, remote := suite.Route{Provider: provider}, provider != chat.Scripted
		table := NewTable(&suite.Suite{Routes: map[string]suite.Route{"r": spec}})
		assert.Equal(t, provider == chat.Bedrock, len(readCredentials(spec)) > 0, "only Bedrock has standard variables: %s", provider)
		assert.Equal(t, remote, table.clients["r"].ServesCommands(), provider)
		assert.Equal(t, remote, len(seams.connect(table, t.Context(), "r", nil)) > 0, "it needs a dialer: %s", provider)
	}
}
