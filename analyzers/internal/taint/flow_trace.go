package taint

import (
	"go/ast"
	"go/token"
	"iter"
	"slices"
)

// A flowTrace lists the names through which a value passed, in order. It is a rope,
// so concatenation copies neither operand. A nil *flowTrace is empty.
type flowTrace struct {
	Names []string
	// site is the position at which the value was transferred, if that is in this package.
	site token.Pos

	left, right *flowTrace
	concatCount int
}

const (
	// maxTraceNames bounds the length of a message. The middle of a longer trace is elided.
	maxTraceNames = 16
	// maxConcatCount bounds the size of a rope, which can otherwise double in each step.
	maxConcatCount = 256
)

func newTraceStep(name string) *flowTrace {
	if name == "" {
		return nil
	}
	return &flowTrace{Names: []string{name}}
}

func newTransferStep(site ast.Node) *flowTrace { return &flowTrace{site: site.Pos()} }

func (t *flowTrace) concat(suffix *flowTrace) *flowTrace {
	switch {
	case t == nil:
		return suffix
	case suffix == nil:
		return t
	}
	rope := &flowTrace{left: t, right: suffix, concatCount: t.concatCount + suffix.concatCount + 1}
	if rope.concatCount > maxConcatCount {
		return rope.flatten()
	}
	return rope
}

func (t *flowTrace) leaves() iter.Seq[*flowTrace] {
	return func(yield func(*flowTrace) bool) {
		for stack := []*flowTrace{t}; len(stack) > 0; {
			top := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			switch {
			case top == nil:
			case top.concatCount > 0:
				stack = append(stack, top.right, top.left)
			case !yield(top):
				return
			}
		}
	}
}

func (t *flowTrace) listNames() []string {
	var names []string
	for leaf := range t.leaves() {
		names = append(names, leaf.Names...)
	}
	names = slices.Compact(names)
	if len(names) > maxTraceNames {
		return slices.Concat(names[:maxTraceNames/2-1], []string{"…"}, names[len(names)-maxTraceNames/2:])
	}
	return names
}

// flatten returns the trace as a single leaf with no positions, which a fact can store.
func (t *flowTrace) flatten() *flowTrace { return &flowTrace{Names: t.listNames()} }
