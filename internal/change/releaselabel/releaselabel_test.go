package releaselabel_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/internal/change"
	"github.com/evalvet/evalvet/internal/change/changetest"
	"github.com/evalvet/evalvet/internal/change/guard"
	"github.com/evalvet/evalvet/internal/change/releaselabel"
	"github.com/evalvet/evalvet/internal/settings"
)

func TestChanges(t *testing.T) {
	changetest.Run(t, func(t *testing.T, c *change.Change) (guard.Result, error) {
		file, err := settings.Load(c.Root)
		require.NoError(t, err)
		return releaselabel.Check(t.Context(), c, "", file)
	})
}
