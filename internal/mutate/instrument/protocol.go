package instrument

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A CoveragePoint identifies an event of a run: a site is reached, or a mutant would change a value.
type CoveragePoint int

func getSitePoint(site int) CoveragePoint { return CoveragePoint(2 * site) }

func getMutantPoint(mutant int) CoveragePoint { return CoveragePoint(2*mutant + 1) }

// A RuntimeConfig configures the runtime for one run of a test binary.
type RuntimeConfig struct {
	// RecordsCoverage is for a run with no mutant.
	RecordsCoverage bool
	// Switches activates mutants, no two of which may share a site.
	Switches []*Switch
	// The process exits once it has exceeded StepLimit and then used CPUGracePeriod of CPU time.
	StepLimit      int64
	CPUGracePeriod time.Duration
	// CountsVisits logs what [Switch.CountVisits] reads.
	CountsVisits bool
	// DeadlockCheckDelay, if positive, is when the process checks whether a test is blocked forever.
	DeadlockCheckDelay time.Duration
	// IgnoresCgo makes the scheduler detect deadlocks from then on. It is valid only if no C code calls Go, and may crash the process.
	IgnoresCgo bool

	// Layout enables snapshots of shared state, and OmittedTests.
	Layout *DataLayout
	// Snapshots precede every test while they fit into SnapshotBudget, and each test in SnapshotTests.
	SnapshotBudget time.Duration
	SnapshotTests  []string
	// LogsWords fills in [Snapshot.Words].
	LogsWords bool
	// OmittedTests return as soon as they start.
	OmittedTests []string
}

// Encode returns the content of [RuntimePaths.ConfigFile].
func (c RuntimeConfig) Encode() []byte {
	var mutants, sites []int
	for _, s := range c.Switches {
		mutants, sites = append(mutants, s.number), append(sites, s.sites...)
	}
	encoded := fmt.Appendf(nil, "stepLimit %d\ncpuGracePeriod %d\ndeadlockCheckDelay %d\n", c.StepLimit, c.CPUGracePeriod, c.DeadlockCheckDelay)
	encoded = appendLine(appendLine(encoded, "mutants", mutants...), "sites", sites...)
	if c.RecordsCoverage {
		encoded = appendLine(encoded, "record", 1)
	}
	if c.IgnoresCgo {
		encoded = appendLine(encoded, "ignoreCgo", 1)
	}
	if c.CountsVisits {
		encoded = appendLine(encoded, "countVisits", 1)
	}
	if c.LogsWords {
		encoded = appendLine(encoded, "logWords", 1)
	}
	if c.Layout != nil {
		encoded = appendLine(encoded, "snapshotBudget", int64(c.SnapshotBudget))
		encoded = appendLine(appendLine(encoded, "snapshotTests", c.SnapshotTests...), "omittedTests", c.OmittedTests...)
		encoded = appendLine(appendLine(encoded, "variables", c.Layout.variables...), "anonymousData", c.Layout.anonymousData...)
	}
	return append(encoded, '\n')
}

func appendLine[T any](encoded []byte, key string, values ...T) []byte {
	encoded = append(encoded, key...)
	for _, value := range values {
		encoded = fmt.Append(append(encoded, ' '), value)
	}
	return append(encoded, '\n')
}

// An EventKind is the type of a line of the runtime's log.
type EventKind byte

// The kinds of event, with the meaning of [Event.Value] and [Event.Text].
const (
	ProcessStarted    EventKind = 'S'
	TestStarted       EventKind = 'B' // the time in nanoseconds, and the test
	TestResumed       EventKind = 'E' // likewise
	TestLeft          EventKind = 'L' // likewise
	PointCovered      EventKind = 'M' // the CoveragePoint
	StepCount         EventKind = 'W' // an upper bound of the steps since the last test event
	SiteVisited       EventKind = 'V' // the number of visits since the last such event; the site, a space, and the test
	StepLimitExceeded EventKind = 'X'
	TestStalled       EventKind = 'Y' // the goroutine that exceeded the step limit is a test's, or the main one
	Deadlocked        EventKind = 'D'
	SnapshotTaken     EventKind = 'G' // see [Event.ParseSnapshot]

	// InputsTracked says that the process logs the following events.
	InputsTracked  EventKind = 'T'
	VariableRead   EventKind = 'e' // the name of an environment variable
	PathStatted    EventKind = 's' // the path
	PathOpened     EventKind = 'o' // the path
	DirChanged     EventKind = 'c' // the new working directory
	ExternalAccess EventKind = 'I' // the process started a program or used the network
)

// An Event is a line of the log. PID is set if Text is.
type Event struct {
	Kind  EventKind
	Value int64
	PID   int
	Text  string
}

// ParseEvents parses the content of [RuntimePaths.LogFile].
func ParseEvents(log []byte) []Event {
	var events []Event
	for line := range bytes.Lines(log) {
		text, isComplete := strings.CutSuffix(string(line), "\n")
		fields := strings.SplitN(text, " ", 4)
		if !isComplete || len(fields) < 2 {
			continue // the process was killed while it wrote the line
		}
		event := Event{Kind: EventKind(line[0])}
		event.Value, _ = strconv.ParseInt(fields[1], 10, 64)
		if len(fields) == 4 {
			event.PID, _ = strconv.Atoi(fields[2])
			event.Text, _ = strconv.Unquote(fields[3])
		}
		events = append(events, event)
	}
	return events
}

// CountVisits returns how often the mutant executed outside excludedTests, according to events.
func (s *Switch) CountVisits(events []Event, excludedTests []string) (total int64) {
	for _, event := range events {
		if event.Kind != SiteVisited {
			continue
		}
		number, test, _ := strings.Cut(event.Text, " ")
		if site, _ := strconv.Atoi(number); slices.Contains(s.sites, site) && !slices.Contains(excludedTests, test) {
			total += event.Value
		}
	}
	return total
}

// StateKinds is a set of kinds of state that tests share.
type StateKinds int

// The kinds of state.
const (
	// MemoryState is the package variables and background goroutines, all that they reach, the environment and the working directory.
	MemoryState StateKinds = 1 << iota
	// ExternalState is files, other programs and servers.
	ExternalState

	AllState = MemoryState | ExternalState
)

// A Snapshot describes how the shared state has changed since the previous snapshot of the process.
type Snapshot struct {
	// Test is the test that starts next.
	Test    string
	Changed StateKinds
	// Digest is equal in two processes only if the same variables changed to the same structures. It may
	// differ if their layout is random, as that of a sync.Map is.
	Digest uint64
	// Words holds the content of each changed variable and of all that it reaches, by the variable's index.
	Words map[int][]uint64
	// OtherDigest covers the changes that Words lacks, such as those of a large variable or a file.
	OtherDigest uint64
}

// ParseSnapshot decodes a [SnapshotTaken] event, whose value is the snapshot's duration in nanoseconds.
func (e Event) ParseSnapshot() (s Snapshot) {
	header, variables, _ := strings.Cut(e.Text, ";")
	_, _ = fmt.Sscan(header, &s.Test, &s.Changed, &s.Digest, &s.OtherDigest) // the runtime formats it
	s.Words = map[int][]uint64{}
	for variable := range strings.SplitSeq(variables, ";") {
		number, words, _ := strings.Cut(variable, " ")
		index, _ := strconv.Atoi(number)
		for field := range strings.FieldsSeq(words) {
			word, _ := strconv.ParseUint(field, 16, 64)
			s.Words[index] = append(s.Words[index], word)
		}
	}
	return s
}
