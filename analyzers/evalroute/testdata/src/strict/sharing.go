package strict

import (
	"context"
	"iter"
	"slices"
	"sync"

	"judge"
	"route"
)

type registry struct {
	routes map[string]route.Route
	queue  chan route.Route
	list   []route.Route
}

func (r *registry) add(name string, v route.Route) { r.routes[name] = v }
func (r *registry) push(v route.Route)             { r.list = append(r.list, v) }
func (r *registry) produce()                       { r.queue <- route.Subject() }

func (r *registry) consume() {
	for v := range r.queue {
		judge.New(v) // want `subject's`
	}
}

func registries() {
	r := &registry{routes: map[string]route.Route{}}
	r.add("judge", route.Subject())
	judge.New(r.routes["judge"]) // want `subject's`
	r.push(route.Subject())
	judge.Panel("", r.list...) // want `subject's`
}

type swapping struct{ route route.Route }

func (s *swapping) grade() { judge.New(s.route) } // want `subject's`

func swap() {
	s := &swapping{route.Pinned()}
	old := s.route
	s.route = route.Subject()
	s.grade()
	s.route = old
}

type state struct{ route route.Route }

type holder struct{ *state }

type keeper struct{ state *state }

func (k *keeper) follow() { k.state.route = route.Subject() }

func sharedPointer() {
	s := &state{route.Pinned()}
	h, k := holder{s}, &keeper{s}
	k.follow()
	judge.New(h.route) // want `subject's`
}

type late struct{ route route.Route }

func writtenAfterSharing() {
	l := &late{route.Pinned()}
	all := []*late{l}
	l.route = route.Subject()
	judge.New(all[0].route) // want `subject's`
}

type slot struct{ route route.Route }

func writtenInLoop() {
	slots := []*slot{{route.Pinned()}}
	for _, s := range slots {
		s.route = route.Subject()
	}
	judge.New(slots[0].route) // want `subject's`
}

func deferred() (r route.Route) {
	defer func() { r = route.Subject() }()
	return route.Pinned()
}

func pairs() iter.Seq2[string, route.Route] {
	return func(yield func(string, route.Route) bool) { yield("a", route.Subject()) }
}

func withCallback(use func(route.Route)) { use(route.Subject()) } // want `subject's`

type lazy struct {
	once  sync.Once
	route route.Route
	get   func() route.Route
}

func (l *lazy) load() route.Route {
	l.once.Do(func() { l.route = route.Subject() })
	return l.route
}

func first[S ~[]E, E any](s S) E { return s[0] }

type pair[A, B any] struct {
	a A
	b B
}

func (p pair[A, B]) swapped() pair[B, A] { return pair[B, A]{p.b, p.a} }

type builder struct{ route route.Route }

func (b *builder) with(r route.Route) *builder { b.route = r; return b }
func (b *builder) build()                      { judge.New(b.route) } // want `subject's`

type valueBuilder struct{ route route.Route }

func (b valueBuilder) with(r route.Route) valueBuilder { b.route = r; return b }

type setting interface{ apply(*tuned) }

type tuned struct{ route route.Route }

type routeSetting struct{ r route.Route }

func (s routeSetting) apply(t *tuned) { t.route = s.r }

func tune(settings ...setting) {
	var t tuned
	for _, s := range settings {
		s.apply(&t)
	}
	judge.New(t.route) // want `subject's`
}

func others(ctx context.Context) {
	judge.New(deferred()) // want `subject's`
	for _, r := range pairs() {
		judge.New(r) // want `subject's`
	}
	withCallback(func(r route.Route) { judge.New(r) })

	l := &lazy{get: route.Subject}
	judge.New(l.load()) // want `subject's`
	judge.New(l.get())  // want `subject's`

	judge.New(first([]route.Route{route.Subject()})) // want `subject's`
	p := pair[route.Route, route.Route]{route.Subject(), route.Pinned()}
	judge.New(p.swapped().a)
	judge.New(p.swapped().b) // want `subject's`

	new(builder).with(route.Subject()).build()
	judge.New(valueBuilder{route.Subject()}.with(route.Pinned()).route)
	judge.New(valueBuilder{route.Pinned()}.with(route.Subject()).route) // want `subject's`
	judge.New(valueBuilder.with(valueBuilder{}, route.Subject()).route) // want `subject's`
	tune(routeSetting{route.Subject()})

	judge.New(ctx.Value("route").(route.Route))                                                // want `not known`
	judge.New(slices.Concat([]route.Route{route.Pinned()}, []route.Route{route.Subject()})[0]) // want `subject's`
	judge.New(slices.Collect(slices.Values([]route.Route{route.Pinned()}))[0])

	builders := map[string]func(route.Route) *judge.Judge{"a": judge.New}
	builders["a"](route.Subject()) // want `subject's`
	go judge.New(route.Subject())  // want `subject's`

	reversed := []route.Route{route.Pinned(), route.Subject()}
	slices.Reverse(reversed)
	judge.New(reversed[0]) // want `subject's`

	var anything any = struct{ r route.Route }{route.Subject()}
	judge.New(anything.(struct{ r route.Route }).r) // want `subject's`
}

type cached struct{ route route.Route }

func (c *cached) get() route.Route {
	if c.route == nil {
		c.route = route.Pinned()
	}
	return c.route
}

func (c *cached) reset() { c.route = nil }
func (c *cached) grade() { judge.New(c.get()) }

var atStart = judge.New(route.Subject()) // want `subject's`
