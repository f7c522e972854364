package gotool

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParseFlagsGroupsByTarget(t *testing.T) {
	flags, err := parseFlags(`-cover -json '-ldflags=-X a.b=c' -count=1 -u -tags=old`, []string{"x", "y"},
		[]string{"--race", "-test.skip", "Live", "-timeout=1m", "-golden", "dir", "-short", "-benchtime", "1x", "-args", "-run", "own"})
	require.NoError(t, err)
	assert.Equal(t, Flags{
		Build:  []string{"-ldflags=-X a.b=c", "-tags=old", "-tags=x,y", "-race=true"},
		Binary: []string{"-test.count=1", "-golden", "dir", "-test.short=true", "-test.benchtime=1x", "-run", "own"},
		Skip:   "Live", Timeout: time.Minute, Sanitized: true,
	}, flags)
}

func TestLastTrimpathFlagWins(t *testing.T) {
	for arg, expected := range map[string]bool{"-short": true, "-trimpath=false": false, "-trimpath=1": true} {
		flags, err := parseFlags("-trimpath", nil, []string{arg})
		require.NoError(t, err)
		assert.Equal(t, expected, flags.trimsPaths, arg)
	}
}

func TestInvalidFlagsAreRejected(t *testing.T) {
	for arg, expected := range map[string]string{
		"./...": "packages go before the --", "-skip": "requires a value", "-timeout=soon": "invalid duration", "-overlay=o.json": "cannot be used",
	} {
		_, err := parseFlags("", nil, []string{arg})
		assert.ErrorContains(t, err, expected)
	}
}
