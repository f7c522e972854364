// Package plain has no judge, so it may fall back freely.
package plain

import (
	"context"
	"log"

	"llm"
)

func selectModel(task string) (string, error) { return task, nil }

func chat(ctx context.Context, client llm.Client) string {
	model, err := selectModel("chat")
	if err != nil {
		model = "cheap"
	}
	reply, err := client.Complete(ctx, model, "")
	if err != nil {
		log.Print(err)
	}
	return reply
}
