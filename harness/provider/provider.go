// Package provider links every vendor's SDK. A program that needs only one
// builds faster with that one's package, such as provider/openai.
package provider

import (
	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/provider/anthropic"
	"github.com/evalvet/evalvet/harness/provider/bedrock"
	"github.com/evalvet/evalvet/harness/provider/openai"
)

// All returns the dialer of every provider, for harness.Options.Providers.
// A scripted route needs none.
func All() chat.Dialers {
	return chat.Dialers{chat.Anthropic: anthropic.Dial, chat.Bedrock: bedrock.Dial, chat.OpenAI: openai.Dial}
}
