package seams

import (
	"route"
	"testing"
)

var Hidden = hidden

//evalvet:seams
var seams = []any{
	direct,
	generic[int],
	(*client).url,
	client{}.key,
	func(k route.Kind) { wrapped(k) },
	struct {
		name string
		fn   any
	}{name: "table", fn: inTable},
	plain, // want `stale entry in seams: plain does not dispatch on a route`
}

func all() []any { return seams }

func TestSeams(t *testing.T) { t.Log(all()) }
