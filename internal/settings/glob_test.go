package settings_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/evalvet/evalvet/internal/settings"
)

func TestGlobsSelectNamesAtAnyDepthAndWholeDirectories(t *testing.T) {
	const file = "svc/gen/api.pb.go"
	for _, glob := range []settings.Glob{"*.pb.go", "gen", "gen/", "svc/gen", "./svc", "/svc", "svc/**", "**/gen/*.go", file} {
		assert.True(t, glob.Matches(file), glob)
	}
	for _, glob := range []settings.Glob{"ge", "/gen", "./gen", "svc/*.go", "gen/api.pb.go"} {
		assert.False(t, glob.Matches(file), glob)
	}
}
