// Package mutantruntime is compiled into the code under test. It activates
// mutants, records coverage, and stops a process that exceeds its step limit.
//
// It is built with the language version of the user's module, so it uses no
// recent feature. Its counters are deliberately not synchronized: locks would
// hide the data races that tests look for, and a lost update only makes more tests run.
package mutantruntime

import (
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// The instrumenter substitutes these values. The configuration is a file because tests clear their environment.
const (
	ConfigFile  = "CONFIG_FILE"
	LogFile     = "LOG_FILE"
	siteCount   = 1
	mutantCount = 1
)

var (
	// Active is indexed by mutant number.
	Active [mutantCount]bool
	// Recording is set while coverage is written to the log.
	Recording bool
	// Package testruntime sets these hooks. BeforeTest reports whether the test is omitted.
	BeforeTest         func(test string) bool
	BeforeParallelTest func()

	isActiveSite                        [siteCount]bool
	stepCount, stepLimit, clockInterval int64
	cpuGracePeriod, cpuDeadline         time.Duration
	activeSites                         []int64
	// countsVisits logs the visitCounts of activeSites after each test.
	countsVisits bool

	visitCounts [siteCount]int64
	probeCounts [mutantCount]int32
	// pointEpochs holds the epoch in which each coverage point was last logged. Points of sites are even, and those of mutants odd.
	pointEpochs [2 * (siteCount + mutantCount)]int32
	// epoch advances whenever a test starts, pauses or ends.
	epoch           int32 = 1
	loggedStepCount int64
)

func init() {
	config = readConfig()
	Recording = GetNumber("record") != 0
	if Recording {
		// This opens the log now, because tests count allocations and open files.
		WriteEvent('S', 0, "")
	}
	stepLimit, cpuGracePeriod = GetNumber("stepLimit"), time.Duration(GetNumber("cpuGracePeriod"))
	for _, mutant := range GetNumbers("mutants") {
		Active[mutant] = true
	}
	activeSites, countsVisits = GetNumbers("sites"), GetNumber("countVisits") != 0
	for _, site := range activeSites {
		isActiveSite[site] = true
	}
}

// Off reports whether the original code runs at site.
//
//go:norace
//go:noinline
func Off(site int) bool {
	if isActiveSite[site] {
		visitCounts[site]++
		Step()
		return false
	}
	if Recording {
		logPoint(2 * site)
		visitCounts[site]++
		logStepCount(visitCounts[site])
	}
	return true
}

// Probe records which of mutants would change a value at the call site. It returns false.
//
//go:norace
//go:noinline
func Probe(changesValue func(mutant int) bool, mutants ...int) bool {
	// In a hot loop it is cheaper to assume that the mutant changes the value, and run it.
	const maxProbeCount = 1 << 16
	for _, mutant := range mutants {
		if pointEpochs[2*mutant+1] == epoch {
			continue
		}
		probeCounts[mutant]++
		if probeCounts[mutant] > maxProbeCount || !preservesValue(changesValue, mutant) {
			logPoint(2*mutant + 1)
		}
	}
	return false
}

// preservesValue returns false if the mutated expression panics.
func preservesValue(changesValue func(mutant int) bool, mutant int) bool {
	defer func() { _ = recover() }()
	return !changesValue(mutant)
}

// Step counts one loop iteration.
//
//go:norace
//go:noinline
func Step() {
	stepCount++
	if stepCount > stepLimit {
		handleStepLimit()
	}
}

//go:norace
func handleStepLimit() {
	if Recording {
		stepLimit = 2 * stepCount
		logStepCount(stepCount)
		return
	}
	if cpuDeadline == 0 {
		cpuDeadline = GetCPUTime() + cpuGracePeriod
	}
	if cpuGracePeriod == 0 || GetCPUTime() >= cpuDeadline {
		logActiveVisitCounts("")
		WriteEvent('X', 0, "")
		if isTestGoroutine() {
			WriteEvent('Y', 0, "")
		}
		os.Exit(1)
	}
	// Reading the clock costs more than a fast iteration, but a slow loop must read it soon.
	if clockInterval < 1<<11 {
		clockInterval = 2*clockInterval + 1
	}
	stepLimit = stepCount + clockInterval
}

// isTestGoroutine reports whether the caller runs a test or is the main goroutine, so that the process cannot end before it returns.
func isTestGoroutine() bool {
	buffer := make([]byte, 1<<16)
	stack := string(buffer[:runtime.Stack(buffer, false)])
	return strings.Contains(stack, "\ntesting.tRunner(") || strings.HasPrefix(stack, "goroutine 1 ")
}

// logStepCount logs an upper bound of count, each time that count has doubled.
//
//go:norace
func logStepCount(count int64) {
	if count > loggedStepCount {
		loggedStepCount = 2 * count
		WriteEvent('W', loggedStepCount, "")
	}
}

// Start is called first in each test function. It reports whether the function must return at once.
func Start(test string) bool {
	if BeforeTest != nil && BeforeTest(test) {
		return true
	}
	if Recording {
		startEpoch('B', test)
	}
	return false
}

// Resume records that test continues after its call of Parallel.
func Resume(test string) {
	if BeforeParallelTest != nil {
		BeforeParallelTest()
	}
	Enter(test)
}

// Enter records that a parallel subtest of test continues, and returns test.
func Enter(test string) string {
	if Recording {
		startEpoch('E', test)
	}
	return test
}

// Leave records that test ends or pauses.
func Leave(test string) {
	if Recording {
		startEpoch('L', test)
	} else if countsVisits {
		logActiveVisitCounts(test)
	}
}

//go:norace
func logActiveVisitCounts(test string) {
	for _, site := range activeSites {
		if count := visitCounts[site]; count > 0 {
			visitCounts[site] = 0
			WriteEvent('V', count, strconv.FormatInt(site, 10)+" "+test)
		}
	}
}

//go:norace
func startEpoch(kind byte, test string) {
	visitCounts, probeCounts = [siteCount]int64{}, [mutantCount]int32{}
	WriteEvent(kind, time.Now().UnixNano(), test)
	epoch++
	stepCount, stepLimit, loggedStepCount = 0, 0, 0
}

//go:norace
func logPoint(point int) {
	if pointEpochs[point] != epoch {
		pointEpochs[point] = epoch
		WriteEvent('M', int64(point), "")
	}
}
