package unregistered

import (
	"fmt"
	"route"
	"slices"
)

type Alias = route.Route

func complete(r Alias) { // want `^complete dispatches on route.Route but the package has no registry: .* var seams = \[\]any\{complete\}, and have a test drive each entry with every route$`
	switch r.(type) {
	case route.Direct, *route.Gateway:
	case route.Hosted:
	}
}

func incomplete(r route.Route) { // want `it also omits Bedrock, Gateway from its type switch on route.Route \(unregistered.go:19\), which has no default`
	switch r.(type) {
	case route.Direct:
	}
}

func withDefault(k route.Kind) { // want `every route$`
	switch k {
	case route.Local:
	default:
	}
}

func enum(k route.Kind) { // want `omits Proxy from its switch`
	switch k {
	case route.Local, route.Cloud:
	}
}

func asserts(r route.Route) bool       { _, ok := r.(route.Hosted); return ok }                      // want `dispatches`
func assertsAny(v any) bool            { _, ok := v.(*route.Gateway); return ok }                    // want `dispatches`
func generic[R route.Route](r R) bool  { _, ok := any(r).(route.Direct); return ok }                 // want `dispatches`
func compares(k route.Kind) bool       { return route.Cloud != k }                                   // want `dispatches`
func comparesValue(r route.Route) bool { return r == route.Direct{} }                                // want `dispatches`
func converts(k route.Kind) bool       { return int(k) == 2 }                                        // want `dispatches`
func contains(k route.Kind) bool       { return slices.Contains([]route.Kind{1}, k) }                // want `dispatches`
func closure() func(route.Kind) bool   { return func(k route.Kind) bool { return k > route.Local } } // want `dispatches`
func printed(r route.Route) bool       { return fmt.Sprintf("%T", r) == "route.Direct" }             // want `printed name`

var literal = func(k route.Kind) bool { return k == route.Local } // want `literal dispatches`

var urls = map[route.Kind]string{route.Local: "a", route.Cloud: "b"} // want `urls omits Proxy of route.Kind, and has no default`

var names = [...]string{route.Local: "a", route.Cloud: "b", route.Proxy: "c"}

var overrides = map[route.Kind]string{route.Local: "a"}

func url(k route.Kind) string  { return urls[k] }  // want `dispatches`
func name(k route.Kind) string { return names[k] } // want `dispatches`

func override(k route.Kind) string { // want `every route$`
	if s, ok := overrides[k]; ok {
		return s
	}
	return "none"
}

func local(k route.Kind) int { // want `omits Cloud, Proxy from its table`
	return map[route.Kind]int{route.Local: 1}[k]
}

func notSeams(r, s route.Route, k, l route.Kind, v any, counts map[route.Kind]int) bool {
	counts[k]++
	_, ok := v.(route.Route)
	return r == nil || r == s || k == l || k == 0 || ok || urls[route.Local] == ""
}
