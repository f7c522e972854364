package options

import (
	"flag"
	"time"
)

type config struct {
	judge, model string
	retries      int
	tags         []string
	headers      map[string]string
	verbose      bool
	timeout      time.Duration
	timeoutSet   bool
	seed         int
	console      bool
	workers      int
	dryRun, old  bool
	limits       struct{ steps int }
}

type Option func(*config)

func WithJudge(name string) Option {
	return func(c *config) { c.judge = name } // want `WithJudge has no effect: it sets judge, which nothing reads`
}

func Retries(n int) Option {
	return func(c *config) {
		if n > 0 {
			c.retries = n // want `Retries has no effect`
		}
	}
}

func WithTags(tags ...string) Option {
	return func(c *config) { c.tags = append(c.tags, tags...) } // want `WithTags has no effect`
}

func WithHeader(key, value string) Option {
	return func(c *config) {
		if c.headers == nil {
			c.headers = map[string]string{}
		}
		c.headers[key] = value // want `WithHeader has no effect`
	}
}

func WithVerbose() Option {
	return func(c *config) { c.verbose = true } // want `WithVerbose has no effect`
}

func (c *config) SetSteps(n int) { c.limits.steps = n } // want `SetSteps has no effect`

func (c *config) flags() {
	flag.BoolVar(&c.dryRun, "dry-run", false, "call no model") // want `the flag dry-run has no effect`
	flag.BoolVar(&c.old, "old", false, "deprecated")
}

type Grader[T any] struct {
	name      string
	threshold float64
	scale     T
}

func NewGrader(name string, threshold float64) *Grader[int] {
	return &Grader[int]{
		name:      name,
		threshold: threshold, // want `the parameter threshold of NewGrader has no effect`
	}
}

// What follows is right.

func (g *Grader[T]) SetScale(scale T) { g.scale = scale }

func scaleOf(g *Grader[string]) string { return g.scale }

func WithModel(name string) Option { return func(c *config) { c.model = name } }

func WithTimeout(d time.Duration) Option {
	return func(c *config) { c.timeout, c.timeoutSet = d, true }
}

func WithSeed(n int) Option { return func(c *config) { c.seed = n } }

func WithConsole(on bool) Option { return func(c *config) { c.console = on } }

func WithWorkers(n int) Option { return func(c *config) { c.workers = n } }

type runner struct{ config }

func (r runner) run() (string, time.Duration, *int) {
	if r.retries == 0 {
		r.retries = 3
	}
	for r.workers > 0 {
		r.workers--
	}
	return r.model, r.timeout, &r.seed
}

type key struct{ shard int }

func (k *key) SetShard(n int) { k.shard = n }

var cache map[key]string
