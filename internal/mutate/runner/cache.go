package runner

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/evalvet/evalvet/internal/cache"
	"github.com/evalvet/evalvet/internal/mutate/gotool"
	"github.com/evalvet/evalvet/internal/mutate/instrument"
)

// A cacheEntry holds the outcomes of one test binary. Its key covers the binary's
// source and flags, and it is valid only while all of Inputs have the same digests.
type cacheEntry struct {
	// Inputs holds what any run of the binary read, with or without a mutant.
	Inputs map[input]string
	// Outcomes is keyed by [getMutantKey].
	Outcomes map[string]outcome
}

// hints are what earlier runs learned about a package's tests. They only order the work, so they outlast changes.
type hints struct {
	Tests []string
	// Killers maps mutant IDs to tests.
	Killers map[string]string
}

// A resultCache loads and saves the entries and hints of one job.
type resultCache struct {
	store  cache.Cache
	hasher *inputHasher

	mutex    sync.Mutex
	binaries map[*gotool.Package]*cachedBinary
}

func newResultCache(job Job, env environment, moduleDir string) *resultCache {
	c := &resultCache{store: job.Cache, binaries: map[*gotool.Package]*cachedBinary{}}
	if job.Cache != (cache.Cache{}) {
		c.hasher = newInputHasher(job, env, moduleDir)
	}
	return c
}

// A cachedBinary is the part of the cache for one test binary.
type cachedBinary struct {
	cache *resultCache
	pkg   *gotool.Package
	key   cache.Key
	// dependencies are the packages that the key covers.
	dependencies []*gotool.Package

	mutex sync.Mutex
	// isCacheable is false if the binary's build or its baseline has inputs that are not known.
	isCacheable bool
	// hasPassed is set once the baseline has passed, in this run or in the one that stored the entry.
	hasPassed bool
	isDirty   bool
	inputs    map[input]bool
	outcomes  map[string]outcome
	// impureMutants started a program or used the network.
	impureMutants map[*mutantState]bool
	hints         hints
	// previousTests is nil if there were no hints.
	previousTests []string
}

// open returns what is cached for the test binary of pkg.
func (c *resultCache) open(pkg *gotool.Package) *cachedBinary {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.binaries[pkg] != nil {
		return c.binaries[pkg]
	}
	b := &cachedBinary{cache: c, pkg: pkg, inputs: map[input]bool{}, outcomes: map[string]outcome{}, impureMutants: map[*mutantState]bool{}}
	c.binaries[pkg], b.hints.Killers = b, map[string]string{}
	if c.hasher != nil {
		c.load(getHintsKey(pkg), &b.hints)
		b.previousTests = b.hints.Tests
		b.key, b.dependencies, b.isCacheable = c.hasher.hashBinary(pkg)
		b.mergeStoredEntry()
	}
	return b
}

func (c *resultCache) load(key cache.Key, value any) bool {
	data, ok := c.store.Get(key)
	return ok && json.Unmarshal(data, value) == nil
}

func (c *resultCache) save(key cache.Key, value any) {
	data, _ := json.Marshal(value) // entries and hints always encode
	c.store.Put(key, data)
}

func getHintsKey(pkg *gotool.Package) cache.Key {
	return cache.NewHasher("hints", pkg.ImportPath).Sum()
}

// getMutantKey identifies m in a given source. The entry's key or its inputs cover the content of the file.
func getMutantKey(m *mutantState) string {
	key := cache.NewHasher(m.File.Package.ImportPath, filepath.Base(m.File.Path), fmt.Sprint(m.File.Offset(m.Pos), m.File.Offset(m.End), m.IsDestructive), m.Text).Sum()
	return hex.EncodeToString(key[:16])
}

// mergeStoredEntry adds the stored entry, if it is valid. Another job may have stored it during this one.
func (b *cachedBinary) mergeStoredEntry() {
	var entry cacheEntry
	if !b.isCacheable || !b.cache.load(b.key, &entry) || entry.Inputs == nil {
		return
	}
	for input, expected := range entry.Inputs {
		if digest, isStable := b.cache.hasher.hashInput(input); !isStable || digest != expected {
			return
		}
	}
	b.hasPassed = true
	for input := range entry.Inputs {
		b.inputs[input] = true
	}
	for key, stored := range entry.Outcomes {
		if _, exists := b.outcomes[key]; !exists {
			b.outcomes[key] = stored
		}
	}
}

func (b *cachedBinary) isKnownToPass() bool {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.hasPassed
}

func (b *cachedBinary) getOutcome(m *mutantState) (outcome, bool) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if len(b.outcomes) == 0 {
		return outcome{}, false
	}
	o, ok := b.outcomes[getMutantKey(m)]
	return o, ok
}

func (b *cachedBinary) storeOutcome(m *mutantState, o outcome) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if o.Status == "" {
		delete(b.hints.Killers, m.ID)
	}
	// The key does not cover a package that only the mutant imports.
	if b.isCacheable && !b.impureMutants[m] && m.AddedImports == "" {
		b.outcomes[getMutantKey(m)], b.isDirty = o, true
	}
}

// getKiller returns the test that killed m most recently, or "".
func (b *cachedBinary) getKiller(m *mutantState) string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.hints.Killers[m.ID]
}

func (b *cachedBinary) storeKiller(m *mutantState, test string) {
	// Mutant IDs change with their code, so old ones accumulate.
	const maxKillerCount = 50_000
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if len(b.hints.Killers) >= maxKillerCount {
		clear(b.hints.Killers)
	}
	b.hints.Killers[m.ID], b.isDirty = test, true
}

// isNewTest reports whether an earlier run saw the binary without the named test.
func (b *cachedBinary) isNewTest(name string) bool {
	_, isKnown := slices.BinarySearch(b.previousTests, name)
	return b.previousTests != nil && !isKnown
}

// recordBaseline adds the inputs of the baseline run. isComplete is false if it failed or skipped tests.
func (b *cachedBinary) recordBaseline(run runResult, tests []*test, isComplete bool) {
	b.recordInputs(run, nil)
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.hints.Tests, b.hasPassed, b.isDirty = slices.Sorted(slices.Values(listNames(tests))), isComplete, true
	b.isCacheable = b.isCacheable && isComplete && run.hasEvent(instrument.InputsTracked)
	if b.isCacheable && b.cache.hasher.mayListEnvironment(b.dependencies) {
		b.inputs[wholeEnvironment] = true
	}
}

// recordInputs adds what run read. m is nil for a run with no mutant.
func (b *cachedBinary) recordInputs(run runResult, m *mutantState) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	switch {
	case !b.isCacheable:
	case !run.hasEvent(instrument.ExternalAccess):
		for _, input := range b.cache.hasher.listInputs(run, b.pkg.Dir) {
			b.inputs[input] = true
		}
	case m == nil:
		b.isCacheable = false
	default:
		b.impureMutants[m] = true
	}
}

func (b *cachedBinary) saveIfDirty() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if !b.isDirty {
		return
	}
	b.isDirty = false
	b.cache.save(getHintsKey(b.pkg), b.hints)
	if !b.isCacheable || !b.hasPassed {
		return
	}
	b.mergeStoredEntry()
	entry := cacheEntry{Inputs: map[input]string{}, Outcomes: b.outcomes}
	for input := range b.inputs {
		entry.Inputs[input], b.isCacheable = b.cache.hasher.hashInput(input)
		if !b.isCacheable {
			return
		}
	}
	b.cache.save(b.key, entry)
}

// discard deletes the entries of batch, which has a failing or flaky test.
func (c *resultCache) discard(batch []*testBinary) {
	for _, b := range batch {
		b.cached.mutex.Lock()
		if b.cached.isCacheable {
			c.save(b.cached.key, cacheEntry{})
		}
		b.cached.isCacheable = false
		b.cached.mutex.Unlock()
	}
}

// saveInBackground saves new results periodically, so that even a killed run keeps most of them. stop saves the rest.
func (c *resultCache) saveInBackground() (stop func()) {
	const interval = time.Second
	if c.hasher == nil {
		return func() {}
	}
	stopped := make(chan struct{})
	var saver sync.WaitGroup
	saver.Go(func() {
		for isRunning := true; isRunning; {
			select {
			case <-time.After(interval):
			case <-stopped:
				isRunning = false
			}
			c.mutex.Lock()
			binaries := slices.Collect(maps.Values(c.binaries))
			c.mutex.Unlock()
			for _, b := range binaries {
				b.saveIfDirty()
			}
		}
		c.store.Trim()
	})
	return func() {
		close(stopped)
		saver.Wait()
	}
}
