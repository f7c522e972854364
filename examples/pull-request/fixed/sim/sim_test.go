package sim

import (
	"testing"

	"example.test/runner/route"
)

//evalvet:seams
var seams = []func(route.Route) int{maxTurns}

func TestSeamsHandleEveryRoute(t *testing.T) {
	for _, seam := range seams {
		for _, r := range []route.Route{route.Vendor{}, route.Gateway{}} {
			if seam(r) <= 0 {
				t.Errorf("%T leaves no turn", r)
			}
		}
	}
}

func TestGatewayDialogsAreShorter(t *testing.T) {
	for r, turns := range map[route.Route]int{route.Vendor{}: 8, route.Gateway{}: 4} {
		if got, want := New(r), (User{Route: r, MaxTurns: turns}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}
