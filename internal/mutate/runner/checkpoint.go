package runner

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/evalvet/evalvet/internal/mutate/instrument"
)

// A checkpoint is the start of the test that follows the fast first tests of a binary, its prefix. Those
// may leave random values, such as timestamps, so the state there is compared in its other words only.
type checkpoint struct {
	binary *testBinary
	// selection is the prefix, which starts with firstTest, and nextTest, which starts at the checkpoint.
	selection           *selection
	firstTest, nextTest string
	// lateTests names the tests that run, or continue, after the checkpoint.
	lateTests []string
	// expected is the state in a run with no mutant, and randomWords holds the words that differ in other such runs.
	expected    instrument.Snapshot
	randomWords map[wordIndex]bool
}

// A wordIndex locates an element of [instrument.Snapshot.Words].
type wordIndex struct{ variable, offset int }

// findCheckpoint returns nil unless b is slow, and starts with tests that take a small part of its time.
func (b *testBinary) findCheckpoint() *checkpoint {
	tests, prefixTime, count := b.coverage.tests, b.getOverhead(), 0
	for ; count < len(tests) && prefixTime+tests[count].elapsed < b.elapsed/8; count++ {
		prefixTime += tests[count].elapsed
	}
	if b.elapsed <= slowBinaryTime || count == 0 || count == len(tests) || !tests[count].canReturnEarly() {
		return nil
	}
	c := &checkpoint{
		binary: b, selection: b.selectTests(tests[:count+1]), firstTest: tests[0].name, nextTest: tests[count].name, randomWords: map[wordIndex]bool{},
		lateTests: listNames(filter(tests, func(t *test) bool { return t.index >= count || !t.isSequential() })),
	}
	if c.selection.isWholeBinary() {
		return nil // the names are too long for -run
	}
	return c
}

// addSnapshots makes request log the state at the checkpoint, and the visits of its mutants.
func (c *checkpoint) addSnapshots(request *runRequest) {
	config := &request.config
	config.Layout, config.SnapshotTests = c.binary.executable.layout, []string{c.firstTest, c.nextTest}
	config.LogsWords, config.CountsVisits = true, true
	request.timeout += 4 * c.binary.coverage.snapshotTime
}

// stopAtCheckpoint is addSnapshots for a run of c.selection, which then ends with the prefix.
func (c *checkpoint) stopAtCheckpoint(request *runRequest) {
	c.addSnapshots(request)
	request.config.OmittedTests = []string{c.nextTest}
}

// measureCheckpoint runs the prefix runCount times with no mutant, and adds to c.randomWords.
// It reports whether a run passed, and those words explain all differences between the runs.
func (r *runner) measureCheckpoint(ctx context.Context, c *checkpoint, runCount int) (bool, error) {
	var mutex sync.Mutex
	areAllComparable := true
	err := r.newWorkerPool(r.Workers, "comparing shared state", runCount).forEach(ctx, make([]struct{}, runCount), func(ctx context.Context, w worker, _ struct{}) error {
		request := c.selection.newPartialRequest(r.Tool.Flags)
		c.stopAtCheckpoint(&request)
		run, err := c.binary.execute(ctx, w, request, false)
		if err != nil || !run.passed() {
			return err
		}
		mutex.Lock()
		defer mutex.Unlock()
		if c.expected.Test == "" {
			c.expected = c.getState(run)
		}
		differing, isComparable := c.findDifferingWords(c.expected, c.getState(run))
		areAllComparable = areAllComparable && isComparable
		for _, index := range differing {
			c.randomWords[index] = true
		}
		return nil
	})
	return err == nil && c.expected.Test != "" && areAllComparable, err
}

// completeRandomWords measures c again, about twice for each of states that more random words could explain.
// A word with few possible values is often equal in the first runs by chance.
func (r *runner) completeRandomWords(ctx context.Context, c *checkpoint, states []instrument.Snapshot) error {
	const maxRunCount = 32
	for runCount := 0; runCount < maxRunCount; runCount += r.Workers {
		states = filter(states, func(state instrument.Snapshot) bool {
			_, isComparable := c.findDifferingWords(c.expected, state)
			return isComparable && !c.isSameState(c.expected, state)
		})
		if runCount >= 2*len(states) {
			break
		}
		if _, err := r.measureCheckpoint(ctx, c, r.Workers); err != nil {
			return err
		}
	}
	return nil
}

// getState returns what run changed before the checkpoint, or the zero value if it did not get there.
func (c *checkpoint) getState(run runResult) instrument.Snapshot {
	return run.findSnapshotAfter(c.firstTest)
}

// findDifferingWords reports false unless a and b are states at the checkpoint that differ only in the values of words.
func (c *checkpoint) findDifferingWords(a, b instrument.Snapshot) (differing []wordIndex, isComparable bool) {
	hasEqualLength := func(a, b []uint64) bool { return len(a) == len(b) }
	if a.Test != c.nextTest || b.Test != a.Test || a.OtherDigest != b.OtherDigest || !maps.EqualFunc(a.Words, b.Words, hasEqualLength) {
		return nil, false
	}
	for variable, words := range a.Words {
		for offset, word := range words {
			if word != b.Words[variable][offset] {
				differing = append(differing, wordIndex{variable, offset})
			}
		}
	}
	return differing, true
}

// isSameState reports whether a and b differ only in random words.
func (c *checkpoint) isSameState(a, b instrument.Snapshot) bool {
	differing, isComparable := c.findDifferingWords(a, b)
	return isComparable && !slices.ContainsFunc(differing, func(index wordIndex) bool { return !c.randomWords[index] })
}

// isReachedOnlyInPrefix reports whether the baseline ran the code of m in no other test, nor at start-up.
func (c *checkpoint) isReachedOnlyInPrefix(m *mutantState) bool {
	coverage, points := &c.binary.coverage, m.getReachedPoints()
	return !coverage.isCoveredAtStartup(points) && !slices.ContainsFunc(coverage.findCoveringTests(points), func(t *test) bool { return slices.Contains(c.lateTests, t.name) })
}
