package library

import (
	"judge"
	"route"
)

func Grade(r route.Route) { judge.New(r) }

type Config struct{ Agent, Grader route.Route }

func Defaults() Config { return Config{Agent: route.Subject(), Grader: route.Pinned()} }

func Run(c Config) { judge.New(c.Grader) }

type Runner struct {
	Extra route.Route
	route route.Route
}

type Option func(*Runner)

func WithRoute(r route.Route) Option { return func(x *Runner) { x.route = r } }

func New(options ...Option) *Runner {
	r := &Runner{route: route.Pinned()}
	for _, apply := range options {
		apply(r)
	}
	return r
}

func (r *Runner) Start() {
	judge.New(r.route)
	judge.New(r.Extra)
}

type Holder struct{ route route.Route }

func NewHolder() *Holder               { return &Holder{route.Subject()} }
func (h *Holder) Route() route.Route   { return h.route }
func (h *Holder) Grade()               { judge.New(h.route) } // want `subject's`
func Getter() func() route.Route       { return route.Subject }
func Same(r route.Route) route.Route   { return r }
func Fallback(route.Route) route.Route { return route.Pinned() }

var Shared = route.Pinned()

func UseShared() { judge.New(Shared) }
