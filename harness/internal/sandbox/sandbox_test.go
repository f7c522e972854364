package sandbox

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/harness/suite"
	"github.com/evalvet/evalvet/internal/process"
)

func TestWithoutLandlockOnlyExplicitNoneIsAccepted(t *testing.T) {
	_, err := selectBackend(t.Context(), suite.Sandbox{}, process.Support{})
	assert.ErrorContains(t, err, "sandbox: none")
	backend, err := selectBackend(t.Context(), suite.Sandbox{Mode: suite.NoSandbox}, process.Support{})
	require.NoError(t, err)
	assert.Equal(t, "none", backend.Describe().Kind)
}

func TestCredentialNames(t *testing.T) {
	for name, expected := range map[string]bool{
		".env": true, ".env.local": true, ".envrc": true, "prod.env": true, ".aws": true, ".netrc": true, "credentials.toml": true, ".git": true,
		"env.py": false, "environment.yml": false, "credentials.py": false, ".github": false, "config": false,
	} {
		assert.Equal(t, expected, getCredentialNamePattern().MatchString(name), name)
	}
}
