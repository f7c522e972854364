//go:build go1.24

package testruntime

import (
	"fmt"
	"math/bits"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/evalvet/evalvet/internal/mutate/instrument/mutantruntime"
)

// The kinds of shared state, as in package instrument.
const (
	memoryState = 1 << iota
	externalState
)

// A component is the digest of one part of the shared state, such as a package variable.
type component struct {
	kind int
	// digest covers everything that is reachable from the component.
	digest digest
	// words is the input of digest. It is nil if that is unavailable, or not requested.
	words []uint64
}

// A digest is a non-cryptographic hash that is equal in all processes.
type digest uint64

func (d *digest) addWord(word uint64) {
	*d = digest(bits.RotateLeft64(uint64(*d)^word, 29)*0x9e3779b97f4a7c15 + 1)
}

func (d *digest) addString(text string) {
	for i := range len(text) {
		d.addWord(uint64(text[i]))
	}
	d.addWord(uint64(len(text)))
}

// parallelPhase names the snapshot that is taken when the sequential tests have ended.
const parallelPhase = "(parallel)"

// A snapshotter logs, before a test, which shared state has changed since its previous snapshot.
type snapshotter struct {
	mutex sync.Mutex
	// With a budget, it takes snapshots while their CPU time is below that plus a tenth of the run.
	// Otherwise it takes them before the tests in snapshotTests.
	budget, spent               time.Duration
	snapshotTests, omittedTests map[string]bool
	startTime, previousTime     time.Time
	previous                    []component
	isStopped                   bool
	heap                        heapHasher
	// watchedDirs are the directories in which tests usually leave files.
	watchedDirs []string
	// writtenFileCount counts the files elsewhere that tests have written.
	writtenFileCount int
}

func init() {
	variables := mutantruntime.GetNumbers("variables")
	if len(variables) == 0 {
		return
	}
	workingDir, _ := syscall.Getwd()
	homeDir, _ := syscall.Getenv("HOME")
	s := &snapshotter{
		budget:        time.Duration(mutantruntime.GetNumber("snapshotBudget")),
		snapshotTests: toSet(mutantruntime.GetStrings("snapshotTests")),
		omittedTests:  toSet(mutantruntime.GetStrings("omittedTests")),
		startTime:     time.Now(),
		heap:          newHeapHasher(variables, mutantruntime.GetNumbers("anonymousData"), inputs.tempDir),
		watchedDirs:   []string{inputs.tempDir, homeDir, workingDir},
	}
	s.heap.keepsWords = mutantruntime.GetNumber("logWords") != 0
	mutantruntime.BeforeTest = func(test string) bool {
		s.logSnapshot(test)
		return s.omittedTests[test]
	}
	mutantruntime.BeforeParallelTest = func() { s.logSnapshot(parallelPhase) }
}

func toSet(values []string) map[string]bool {
	set := map[string]bool{}
	for _, value := range values {
		set[value] = true
	}
	return set
}

func (s *snapshotter) logSnapshot(test string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	isWithinBudget := s.budget > 0 && (s.spent < s.budget+time.Since(s.startTime)/10 || test == parallelPhase)
	if s.isStopped || !isWithinBudget && !s.snapshotTests[test] {
		return
	}
	startTime, startCPUTime := time.Now(), mutantruntime.GetCPUTime()
	current, ok := s.heap.hashMemory()
	// The state between parallel tests depends on scheduling.
	s.isStopped = !ok || test == parallelPhase
	if !ok {
		return
	}
	current = append(current, hashEnvironment(), hashCMemory(), s.hashExternalState())
	changes := formatChanges(s.previous, current)
	s.previous, s.previousTime = current, startTime
	s.spent += mutantruntime.GetCPUTime() - startCPUTime
	mutantruntime.WriteEvent('G', int64(time.Since(startTime)), test+" "+changes)
}

// formatChanges returns the fields of an instrument.Snapshot that follow the test.
func formatChanges(previous, current []component) string {
	var kinds int
	var all, others digest
	var words []byte
	for i, c := range current[:len(previous)] {
		if c.digest == previous[i].digest {
			continue
		}
		kinds |= c.kind
		all.addWord(uint64(c.digest) + uint64(i))
		if c.words == nil {
			others.addWord(uint64(c.digest) + uint64(i))
			continue
		}
		words = strconv.AppendInt(append(words, ';'), int64(i), 10)
		for _, word := range c.words {
			words = strconv.AppendUint(append(words, ' '), word, 16)
		}
	}
	return fmt.Sprintf("%d %d %d%s", kinds, all, others, words)
}

func hashEnvironment() component {
	var d digest
	workingDir, _ := syscall.Getwd()
	for _, text := range append(slices.Sorted(slices.Values(syscall.Environ())), workingDir) {
		d.addString(text)
	}
	return component{kind: memoryState, digest: d}
}

// hashCMemory changes with each call of C, whose memory no dump shows. It is never equal in two processes.
func hashCMemory() component {
	d := digest(syscall.Getpid())
	d.addWord(uint64(runtime.NumCgoCall()))
	return component{kind: memoryState, digest: d}
}

// hashExternalState uses package syscall, because package os would log its paths as inputs of the tests.
func (s *snapshotter) hashExternalState() component {
	// File times lag behind the clock by up to one tick of the kernel.
	const clockTick = 10 * time.Millisecond
	logged, externalAccessCount := inputs.takeLogged()
	for input := range logged {
		var info syscall.Stat_t
		isFile := input.kind != variableRead && syscall.Stat(input.name, &info) == nil && info.Mode&syscall.S_IFMT == syscall.S_IFREG
		if isFile && s.previous != nil && time.Unix(info.Mtim.Unix()).After(s.previousTime.Add(-clockTick)) {
			s.writtenFileCount++
		}
	}
	var d digest
	for _, dir := range s.watchedDirs {
		hashTree(&d, dir)
	}
	// The effects of a program or a server are unknown, so they are never equal in two processes.
	d.addWord(uint64(syscall.Getpid()))
	d.addWord(uint64(externalAccessCount + s.writtenFileCount))
	return component{kind: externalState, digest: d}
}

// hashTree adds the metadata of the first entries under root, in breadth-first order.
func hashTree(d *digest, root string) {
	const maxEntryCount = 1000
	paths := []string{root}
	for i := 0; i < min(len(paths), maxEntryCount); i++ {
		var info syscall.Stat_t
		if syscall.Lstat(paths[i], &info) != nil {
			continue
		}
		d.addString(paths[i])
		d.addWord(uint64(info.Mode))
		if info.Mode&syscall.S_IFMT != syscall.S_IFDIR {
			d.addWord(uint64(info.Mtim.Nano() + info.Size))
			continue
		}
		for _, name := range listDirectory(paths[i]) {
			if name != ".git" {
				paths = append(paths, paths[i]+"/"+name)
			}
		}
	}
}

func listDirectory(path string) (names []string) {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer syscall.Close(fd)
	for buffer := make([]byte, 4096); ; {
		n, _ := syscall.ReadDirent(fd, buffer)
		if n <= 0 {
			return slices.Sorted(slices.Values(names))
		}
		_, _, names = syscall.ParseDirent(buffer[:n], -1, names)
	}
}
