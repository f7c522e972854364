package seams_test

import (
	"testing"

	pkg "seams"
)

//evalvet:seams
var external = map[string]any{
	"exported": pkg.Exported,
	"hidden":   pkg.Hidden,
	"plain":    pkg.Plain, // want `stale entry in external: Plain does not`
}

func TestExternal(t *testing.T) { t.Log(external) }
