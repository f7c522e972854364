package runner

import (
	"cmp"
	"context"
	"go/ast"
	"math"
	"slices"
	"sync"

	"github.com/evalvet/evalvet/internal/mutate/instrument"
)

// A group of mutants shares one whole run. At most one, the primary mutant, changes the state at the
// checkpoint or executes after it, and the run must get there in the state that this mutant leaves alone.
// The others take part because they might change random values, and only there could mutants mask each other.

// A groupMember is a mutant that has passed the prefix of a checkpoint alone.
type groupMember struct {
	*mutantState
	isPrimary    bool
	declarations []ast.Node
	// checkpointState and visitCount are the state that it left in that run, and how often it executed.
	checkpointState instrument.Snapshot
	visitCount      int64
	maxGroupSize    int
}

// listDeclarations returns the top-level declarations that contain the mutant's switches.
func (m *mutantState) listDeclarations() (declarations []ast.Node) {
	for _, edit := range m.Switches {
		var outermost ast.Node
		for cursor := range edit.Cursor.Enclosing((*ast.FuncDecl)(nil), (*ast.GenDecl)(nil)) {
			outermost = cursor.Node()
		}
		declarations = append(declarations, outermost)
	}
	return declarations
}

// A groupQueue holds the mutants that wait for a shared run.
type groupQueue struct {
	mutex   sync.Mutex
	members []groupMember
}

func (q *groupQueue) addMembers(members []groupMember) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.members = append(q.members, members...)
}

// takeGroup removes and returns at most one member from each declaration, where one is likeliest to undo another. Only the first may be primary.
func (q *groupQueue) takeGroup() (group []groupMember) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	// Each primary member needs a run anyway.
	if i := slices.IndexFunc(q.members, func(member groupMember) bool { return member.isPrimary }); i >= 0 {
		q.members[0], q.members[i] = q.members[i], q.members[0]
	}
	isTaken, maxSize := map[ast.Node]bool{}, math.MaxInt
	q.members = slices.DeleteFunc(q.members, func(member groupMember) bool {
		hasConflict := len(group) > 0 && member.isPrimary || slices.ContainsFunc(member.declarations, func(d ast.Node) bool { return isTaken[d] })
		if hasConflict || len(group) >= min(maxSize, member.maxGroupSize) {
			return false
		}
		group, maxSize = append(group, member), min(maxSize, member.maxGroupSize)
		for _, declaration := range member.declarations {
			isTaken[declaration] = true
		}
		return true
	})
	return group
}

func (r *runner) canShareRuns() bool { return r.AllowsSharedRuns && !r.isStrict && r.canSelectTests() }

// runSharedBinaries is the phase for mutants whose state a reduced run cannot compare, because tests leave random values.
func (r *runner) runSharedBinaries(ctx context.Context, mutants []*mutantState) error {
	if !r.canShareRuns() {
		return nil
	}
	for _, b := range r.binaries {
		candidates := filter(mutants, func(m *mutantState) bool {
			return m.isRunnable() && slices.Contains(m.pendingBinaries, b) && b.canCompareState(m)
		})
		c := b.findCheckpoint()
		if c == nil || len(filter(candidates, c.isReachedOnlyInPrefix)) <= r.Workers {
			continue
		}
		if err := r.shareRuns(ctx, c, candidates); err != nil {
			return err
		}
	}
	return nil
}

// findGroupMembers runs the prefix of c with each of candidates alone. It returns none if the states there cannot be compared.
func (r *runner) findGroupMembers(ctx context.Context, c *checkpoint, candidates []*mutantState, poolSize int) (members []groupMember, err error) {
	const initialRunCount = 4
	if isComparable, err := r.measureCheckpoint(ctx, c, initialRunCount); !isComparable {
		return nil, err
	}
	var mutex sync.Mutex
	var states []instrument.Snapshot
	err = r.newWorkerPool(poolSize, "comparing shared state", len(candidates)).forEach(ctx, candidates, func(ctx context.Context, w worker, m *mutantState) error {
		run, err := r.runPartially(ctx, w, m, c.selection, runOptions{oversubscription: poolSize / r.Workers, adjust: c.stopAtCheckpoint})
		if err != nil || !run.passed() {
			return err
		}
		member := groupMember{
			mutantState: m, declarations: m.listDeclarations(), maxGroupSize: math.MaxInt,
			checkpointState: c.getState(run.runResult), visitCount: m.mutantSwitch.CountVisits(run.events, nil),
		}
		mutex.Lock()
		defer mutex.Unlock()
		members = append(members, member)
		if c.isReachedOnlyInPrefix(m) {
			states = append(states, member.checkpointState)
		}
		return nil
	})
	if err == nil {
		err = r.completeRandomWords(ctx, c, states)
	}
	for i, member := range members {
		members[i].isPrimary = !c.isReachedOnlyInPrefix(member.mutantState) || !c.isSameState(c.expected, member.checkpointState)
	}
	slices.SortFunc(members, func(a, b groupMember) int { return cmp.Compare(a.ID, b.ID) })
	return members, err
}

// shareRuns leaves the candidates that it does not pass to the later phases.
func (r *runner) shareRuns(ctx context.Context, c *checkpoint, candidates []*mutantState) error {
	poolSize := r.Workers
	if c.binary.isIOBound() {
		poolSize = r.MaxIOWorkers
	}
	members, err := r.findGroupMembers(ctx, c, candidates, poolSize)
	if err != nil {
		return err
	}
	queue := &groupQueue{members: members}
	return r.newWorkerPool(poolSize, "running groups of mutants", 0).forEach(ctx, make([]struct{}, poolSize), func(ctx context.Context, w worker, _ struct{}) error {
		for group := queue.takeGroup(); len(group) > 0; group = queue.takeGroup() {
			if len(group) == 1 {
				continue
			}
			run, err := r.runGroup(ctx, w, c, group, poolSize/r.Workers)
			if err != nil {
				return err
			}
			queue.addMembers(r.applyGroupResult(c, group, run))
		}
		return nil
	})
}

func (r *runner) runGroup(ctx context.Context, w worker, c *checkpoint, group []groupMember, oversubscription int) (mutantRun, error) {
	return r.runMutant(ctx, w, group[0].mutantState, c.binary.selectAll(), runOptions{oversubscription: oversubscription, adjust: func(request *runRequest) {
		for _, member := range group[1:] {
			request.config.Switches = append(request.config.Switches, member.mutantSwitch)
		}
		request.config.StepLimit *= int64(len(group))
		c.addSnapshots(request)
	}})
}

// applyGroupResult passes the members that acted in run as they do alone, and returns those to queue again.
func (r *runner) applyGroupResult(c *checkpoint, group []groupMember, run mutantRun) []groupMember {
	// Such a member could mask the first in the slow tests.
	executesLate := func(member groupMember) bool {
		return member.mutantSwitch.CountVisits(run.events, nil) != member.mutantSwitch.CountVisits(run.events, c.lateTests)
	}
	state, undecided := c.getState(run.runResult), group
	if run.passed() && c.isSameState(state, group[0].checkpointState) && !slices.ContainsFunc(group[1:], executesLate) {
		undecided = nil
		for _, member := range group {
			// Another member may have kept this one from executing, which the state shows only for the primary one.
			if !member.isPrimary && member.mutantSwitch.CountVisits(run.events, nil) != member.visitCount {
				undecided = append(undecided, member)
				continue
			}
			c.binary.cached.recordInputs(run.runResult, member.mutantState)
			member.hasSharedRun = true
			r.markPassed(member.mutantState, c.binary)
		}
	} else if group[0].isPrimary && state.Test != "" {
		// The primary member is the likeliest cause, and only a run of its own can kill it.
		return group[1:]
	}
	// Halving isolates a member that fails.
	for i := range undecided {
		undecided[i].maxGroupSize = len(group) / 2
	}
	return undecided
}
