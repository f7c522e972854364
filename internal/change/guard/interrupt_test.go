package guard_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/evalvet/evalvet/internal/change/guard"
)

func TestRunInterruptibleReturnsCause(t *testing.T) {
	interrupted := errors.New("interrupted")
	for name, then := range map[string]func(){"check blocks": func() { <-t.Context().Done() }, "check returns": func() {}} {
		ctx, interrupt := context.WithCancelCause(t.Context())
		_, err := guard.RunInterruptible(ctx, func() (guard.Result, error) {
			interrupt(interrupted)
			then()
			return guard.Result{}, nil
		})
		assert.Equal(t, interrupted, err, name)
	}
}
