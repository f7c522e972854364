package taint

// A solver memoizes queries and computes their fixed point. A query that depends on
// itself, through a loop or recursion, gets its partial result, and the outermost
// query is repeated until no result grows.
type solver struct {
	cache     map[queryKey]*cacheEntry
	iteration int
	// finalIteration is the last iteration whose results are final.
	finalIteration int
	depth          int
	// cost is the work done for the outermost query. budget bounds it.
	cost, budget       int
	hasCycle, hasGrown bool
}

type queryKey struct {
	// target is an expression, a function, a variable, a write or a symbol key.
	target any
	// kind distinguishes queries about one target.
	kind  stepKind
	index int
	path  accessPath
}

type cacheEntry struct {
	origins    originSet
	iteration  int
	inProgress bool
}

// Budgets, in values traced plus origins found. A value whose query exceeds its
// budget is unknown. Only interpreters and other tree-walking code reach them.
const (
	routeBudget     = 200_000
	candidateBudget = 1_000
)

func newSolver() *solver { return &solver{cache: map[queryKey]*cacheEntry{}, budget: routeBudget} }

// consumeBudget adds cost to the current query, and reports whether it is within the budget.
func (s *solver) consumeBudget(cost int) bool {
	if s.depth == 0 {
		return true
	}
	s.cost += cost
	return s.cost <= s.budget
}

// limitExceededKey keeps the origin of an abandoned query distinct from other unknown origins.
const limitExceededKey = "limit exceeded"

func newLimitExceededSet() originSet {
	return newOriginSet(fromUnknown, limitExceededKey, "more code than evalvet can follow")
}

func (o origin) isLimitExceeded() bool { return o.Key == limitExceededKey }

func (s *solver) solveQuery(key queryKey, compute func() originSet) originSet {
	if s.depth > 0 {
		return s.evaluateQuery(key, compute)
	}
	s.cost = 0
	for {
		s.iteration++
		s.hasCycle, s.hasGrown = false, false
		origins := s.evaluateQuery(key, compute)
		if !s.hasCycle || !s.hasGrown || s.cost > s.budget {
			s.finalIteration = s.iteration
			return origins
		}
	}
}

// evaluateQuery calls compute at most once in each iteration.
func (s *solver) evaluateQuery(key queryKey, compute func() originSet) originSet {
	entry := s.cache[key]
	switch {
	case entry == nil:
		entry = &cacheEntry{}
		s.cache[key] = entry
	case entry.iteration == s.iteration || entry.iteration <= s.finalIteration:
		s.hasCycle = s.hasCycle || entry.inProgress
		return entry.origins
	}
	entry.iteration, entry.inProgress = s.iteration, true
	s.depth++
	origins := entry.origins.union(compute())
	s.depth--
	s.hasGrown = s.hasGrown || len(origins) > len(entry.origins)
	entry.origins, entry.inProgress = origins, false
	return origins
}
