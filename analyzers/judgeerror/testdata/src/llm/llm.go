package llm

import (
	"context"
	"encoding/json"
)

type Client interface {
	Complete(ctx context.Context, model, prompt string) (string, error)
}

func Into(reply string, target any) error { return json.Unmarshal([]byte(reply), target) }

type Panel struct {
	Client     Client
	JudgeModel string
}

func (p Panel) Ask(ctx context.Context, prompt string) (string, error) {
	return p.Client.Complete(ctx, p.JudgeModel, prompt)
}
