package suite

import (
	"maps"
	"math"
	"slices"
	"strings"
)

const (
	maxRepeats     = 10_000
	maxConcurrency = 10_000
	maxTurns       = 1_000
)

// Check returns the problems of the suite itself. A plan adds those that
// depend on files and on the environment.
func (s *Suite) Check() Problems {
	c := validator{s, slices.Clone(s.source.problems)}
	for name, route := range s.Routes {
		c.checkRoute(Key("routes").Dot(name), route)
	}
	c.checkEvaluator("evaluation", s.Evaluation)
	c.checkEvaluator("judge", s.Judge)
	c.checkEvaluator("simulator", s.Simulator)
	for i, rule := range s.JudgeRules {
		c.checkEvaluator(Key("").At("judge_rules", i).Dot("judge"), &rule.Judge)
	}
	for name, price := range s.Prices {
		c.checkPrice(Key("prices").Dot(name), price)
	}
	c.checkBudget("budget", s.Budget)
	c.checkSandbox("sandbox", s.Sandbox)
	checkRange(&c, "concurrency", s.Concurrency, 1, maxConcurrency)

	variants, tasks := map[string]bool{}, map[string]bool{}
	for i, variant := range s.Variants {
		c.checkID(Key("").At("variants", i), variant.ID, variants)
	}
	if len(s.Tasks) == 0 {
		c.addProblem("tasks", "the suite has no tasks")
	}
	for i, task := range s.Tasks {
		key := Key("").At("tasks", i)
		c.checkID(key, task.ID, tasks)
		c.checkTask(key, task)
		for _, layered := range s.Layer(i) {
			c.checkSettings(layered, task)
		}
	}
	return c.problems
}

// CheckEvaluator returns the problems of a judge that is defined outside the
// suite, under a key of the caller's choice.
func (s *Suite) CheckEvaluator(key Key, e Evaluator) Problems {
	c := validator{Suite: s}
	c.checkEvaluator(key, &e)
	return c.problems
}

type validator struct {
	*Suite
	problems Problems
}

func (c *validator) addProblem(key Key, format string, args ...any) {
	// A value that failed to decode is unset, which must not be reported again.
	if !slices.ContainsFunc(c.source.problems, func(p Problem) bool { return p.Key == key }) {
		c.problems = append(c.problems, c.Problem(key, format, args...))
	}
}

func checkRange[T int | int64 | float64](c *validator, key Key, value *T, minimum, maximum T) {
	switch {
	case value == nil:
	case !(*value >= minimum): // also NaN
		c.addProblem(key, "must be at least %v, not %v", minimum, *value)
	case *value > maximum:
		c.addProblem(key, "must be at most %v, not %v", maximum, *value)
	}
}

func checkEnum[T ~string](c *validator, key Key, value T, known ...T) bool {
	if !slices.Contains(known, value) {
		c.addProblem(key, "must be one of %s, not %q", joinNames(known), value)
		return false
	}
	return true
}

func (c *validator) checkID(key Key, id string, seen map[string]bool) {
	switch {
	case strings.TrimSpace(id) == "":
		c.addProblem(key.Dot("id"), "is missing")
	case seen[id]:
		c.addProblem(key.Dot("id"), "%q is used twice", id)
	}
	seen[id] = true
}

func (c *validator) checkTask(key Key, t Task) {
	if t.Dataset != "" && t.Cases != nil {
		c.addProblem(key.Dot("cases"), "a task takes dataset or cases, not both")
	}
	if t.Dataset == "" && t.Columns != nil {
		c.addProblem(key.Dot("columns"), "columns requires a dataset")
	}
	if t.Cases != nil && len(t.Cases) == 0 {
		c.addProblem(key.Dot("cases"), "the list is empty")
	}
	c.checkEvaluator(key.Dot("judge"), t.Judge)
	c.checkEvaluator(key.Dot("simulator"), t.Simulator)
	c.checkThreshold(key.Dot("threshold"), t.Threshold)
	c.checkCriteria(key, t.Criteria)
	if t.Simulation == nil {
		if t.Simulator != nil {
			c.addProblem(key.Dot("simulator"), "has no effect on a task without a simulation")
		}
		return
	}
	key = key.Dot("simulation")
	if t.Simulation.Goal == "" {
		c.addProblem(key.Dot("goal"), "is missing")
	}
	checkRange(c, key.Dot("max_turns"), t.Simulation.MaxTurns, 1, maxTurns)
	c.checkBudget(key.Dot("budget"), t.Simulation.Budget)
}

func (c *validator) checkThreshold(key Key, threshold *float64) {
	if threshold != nil && !(0 < *threshold && *threshold <= 1) {
		c.addProblem(key, "must be above 0 and at most 1, not %v", *threshold)
	}
}

func (c *validator) checkSettings(l Layered, t Task) {
	c.checkConversation(l, t)
	checkRange(c, l.Key("repeats"), l.Repeats, 1, maxRepeats)
	if slices.ContainsFunc(l.Workspace.Setup, func(command []string) bool { return len(command) == 0 }) {
		c.addProblem(l.Key("workspace.setup"), "a command is empty")
	}
	c.checkSubject(l)
	c.checkStates(l, t)
}

func (c *validator) rejectKeys(key func(string) Key, what string, names []string) {
	for _, name := range names {
		c.addProblem(key(name), "does not apply to %s", what)
	}
}

func (c *validator) checkEvaluator(key Key, e *Evaluator) {
	if e != nil {
		c.checkModel(key.Dot, e.Route, e.Model)
		c.checkSampling(key.Dot, e.Sampling)
	}
}

func (c *validator) checkModel(key func(string) Key, route, model string) {
	if _, known := c.Routes[route]; route == "" {
		c.addProblem(key("route"), "is missing")
	} else if !known {
		c.addProblem(key("route"), "unknown route %q; the routes are %s", route, joinNames(slices.Sorted(maps.Keys(c.Routes))))
	}
	if model == "" {
		c.addProblem(key("model"), "is missing; no model is ever assumed")
	}
}

func (c *validator) checkSampling(key func(string) Key, s Sampling) {
	checkRange(c, key("temperature"), s.Temperature, 0, 2)
	checkRange(c, key("max_tokens"), s.MaxTokens, 1, math.MaxInt32)
	// These parameters would make the call differ from its record.
	for _, name := range []string{"model", "models", "fallbacks", "messages", "system", "stream"} {
		if _, set := s.Params[name]; set {
			c.addProblem(key("params."+name), "cannot be set: the harness decides and records it")
		}
	}
}

func (c *validator) checkPrice(key Key, p Price) {
	if p.Input == nil || p.Output == nil {
		c.addProblem(key, "needs both input and output")
	}
	for name, amount := range map[string]*float64{"input": p.Input, "output": p.Output, "cached_input": p.CachedInput, "cache_write": p.CacheWrite} {
		checkRange(c, key.Dot(name), amount, 0, math.MaxFloat32)
	}
}

func (c *validator) checkBudget(key Key, b Budget) {
	checkRange(c, key.Dot("tokens"), b.Tokens, 1, math.MaxInt64)
	if b.USD != nil && !(*b.USD > 0) {
		c.addProblem(key.Dot("usd"), "must be above 0, not %v", *b.USD)
	}
}
