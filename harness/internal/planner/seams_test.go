package planner

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/suite"
)

//evalvet:seams
var seams = []func(routeUse) string{routeUse.explainIncompatibleCommand}

func TestCommandCompatibilityCoversEveryProvider(t *testing.T) {
	for _, explain := range seams {
		for _, provider := range chat.Providers() {
			use := routeUse{target: record.Target{Route: "r", Provider: string(provider)}, servesCommands: provider != chat.Scripted}
			use.command = suite.Program{Preset: suite.ClaudeCode}
			assert.Equal(t, provider == chat.Anthropic || provider == chat.Bedrock, explain(use) == "", provider)
			use.command = suite.Program{Command: []string{"agent"}}
			assert.Equal(t, provider != chat.Scripted, explain(use) == "", provider)
		}
	}
}
