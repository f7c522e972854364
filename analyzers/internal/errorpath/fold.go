package errorpath

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/cfg"
)

// A StepKind says what the Node of a [Step] is.
type StepKind uint8

// The kinds of step.
const (
	// Execute is a simple statement, an *ast.ValueSpec, or an operand of a control statement.
	Execute StepKind = iota
	// EnterBranch is an if statement, a switch or a clause whose outcome the failure determines.
	EnterBranch
	// NextCase is a loop around the failed call that continues with another case.
	NextCase
	// Retry is a loop that repeats the failed call, where the code after it also
	// runs on success. Node is nil for a goto.
	Retry
)

// A Step is one event on a path.
type Step struct {
	Kind StepKind
	Node ast.Node
	// IsExclusive is set if a test of the error selects the step. Otherwise
	// the code is shared with the case that the call succeeded.
	IsExclusive bool
	// Branch is that test. It is nil if the whole [Failure] is exclusive.
	Branch ast.Node
}

// An Exit is the end of some paths: the function returns, the error variable is
// overwritten, or control leaves the branch.
type Exit[State any] struct {
	// State is the join of the states of those paths.
	State State
	// IsInBranch is set if the paths end inside a test of the error, so that no
	// shared code and no further iteration runs.
	IsInBranch bool

	position token.Pos
}

// Fold propagates a state along every path, starting from its zero value, and
// returns the exits in source order. transfer applies a step to a state, and
// join merges the states of two paths where they meet.
func Fold[State any](failure *Failure, transfer func(State, Step) State, join func(State, State) State) []Exit[State] {
	if failure.startBlock == nil {
		return nil
	}
	failure.markExclusiveBlocks()
	solver := solver[State]{Failure: failure, transfer: transfer, join: join}
	var initial State
	solver.solve(failure.startBlock, initial)
	slices.SortStableFunc(solver.exits, func(a, b Exit[State]) int { return cmp.Compare(a.position, b.position) })
	return solver.exits
}

type solver[State any] struct {
	*Failure
	transfer func(State, Step) State
	join     func(State, State) State
	exits    []Exit[State]
}

// solve visits each block once, which reaches the fixed point because the graph is acyclic.
func (s *solver[State]) solve(start *cfg.Block, initial State) {
	states := map[*cfg.Block]State{start: initial}
	for _, block := range s.sortBlocks(start) {
		state, isReached := states[block]
		if !isReached {
			continue
		}
		state = s.applyBlock(block, state)
		edges := s.listFailureEdges(block)
		if len(edges) == 0 {
			s.addExit(block, state)
		}
		for _, edge := range edges {
			next := s.applyEdge(edge, state)
			switch previous, isMerge := states[edge.to]; {
			case edge.to == nil:
				s.addExit(block, next)
			case edge.loop != nil && s.exclusive[block] != nil && s.exclusive[edge.to] == nil:
				// Each arm that ends the iteration decides the case's outcome, so
				// a join must not let one arm's handling cover for another's.
				s.solve(edge.to, next)
			case isMerge:
				states[edge.to] = s.join(previous, next)
			default:
				states[edge.to] = next
			}
		}
	}
}

func (s *solver[State]) applyBlock(block *cfg.Block, state State) State {
	step := Step{IsExclusive: s.isAllExclusive || s.exclusive[block] != nil, Branch: s.exclusive[block]}
	apply := func(kind StepKind, node ast.Node) {
		step.Kind, step.Node = kind, node
		state = s.transfer(state, step)
	}
	if isAfterLoop(block) && !step.IsExclusive && s.surroundsCall(block.Stmt) && s.isRetryLoop(block.Stmt) {
		apply(Retry, block.Stmt)
	}
	condition := s.findCondition(block)
	nodes := s.getNodes(block)
	for i, node := range nodes {
		if i < len(nodes)-1 || condition == nil || s.Evaluate(condition) == Unknown {
			apply(Execute, node)
		} else if branch := s.findBranch(block); branch != nil {
			apply(EnterBranch, branch)
		}
		if s.overwritesError(node) {
			break
		}
	}
	return state
}

func (s *solver[State]) applyEdge(edge edge, state State) State {
	switch {
	case edge.isRetryJump:
		return s.transfer(state, Step{Kind: Retry})
	case edge.loop != nil && !s.isRetryLoop(edge.loop):
		return s.transfer(state, Step{Kind: NextCase, Node: edge.loop})
	}
	return state
}

func (s *solver[State]) addExit(block *cfg.Block, state State) {
	exit := Exit[State]{State: state, position: s.Function.Body.End()}
	if len(block.Nodes) > 0 && (len(block.Succs) == 0 || s.scope == nil) {
		exit.position = block.Nodes[len(block.Nodes)-1].Pos()
	}
	branch := s.exclusive[block]
	exit.IsInBranch = branch != nil && exit.position < s.Function.Body.Rbrace
	s.exits = append(s.exits, exit)
}
