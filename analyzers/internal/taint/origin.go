package taint

import (
	"slices"

	"github.com/evalvet/evalvet/analyzers/internal/symbol"
)

// An origin is one possible source of a value. Its fields are exported for encoding/gob.
type origin struct {
	OriginID
	// Trace leads from the origin to the value.
	Trace *flowTrace
}

// OriginID identifies an origin within a set. It is exported only so that gob encodes it.
type OriginID struct {
	Kind originKind
	// Key is that of the annotated object, the function, the field or the variable.
	Key symbol.Key
	// Index and Path select a part of a parameter, if Kind is fromParameter.
	Index int
	Path  accessPath
	Flags flowFlags
	// UnboundDepth is nonzero for a parameter of a function value that no call has
	// bound yet. It is one more than the length of the access path after the result step.
	UnboundDepth int
}

type originKind uint8

const (
	fromSubject    originKind = iota + 1 // annotated as the subject's route
	fromEvaluation                       // annotated as an evaluation route
	fromNil                              // nil or an empty string
	fromUnknown                          // any other expression
	fromParameter                        // the arguments of callers
	fromImporter                         // the writes of importers to an exported field or variable
	fromFunction                         // a function value
	viaField                             // not a source: a field that the value passed through
	viaEvaluator                         // not a source: the value passed through an evaluator's name

	// The subject's route according to names, in decreasing order of confidence:
	namedSubject    // its name says so, or it has an evaluator's sibling
	likelySubject   // counts unless the value also comes viaEvaluator
	runModel        // the unqualified Model of a run's settings; counts if it is also renamed as an evaluator's
	possibleSubject // any unqualified "model"; counts if it is also the fallback of an evaluator's route
)

func (k originKind) isSubject() bool { return k == fromSubject || k.isNameEvidence() }

// isNameEvidence reports whether k is the subject's route according to names.
func (k originKind) isNameEvidence() bool { return k >= namedSubject }

// receiverIndex is the parameter index of a method's receiver.
const receiverIndex = -1

// flowFlags record what happened to a value along its flow. A parameter origin
// carries them until its arguments are known.
type flowFlags uint8

const (
	contextFree       flowFlags = 1 << iota // passed through shared memory, so it may come from any call
	component                               // is only a component of the value
	overridden                              // passed through an annotated object: declared sinks ignore it, and inferred sinks do not
	assignedEvaluator                       // was assigned to an evaluator's name, and is reported there
	zeroChecked                             // is compared with its zero value
	alreadyCalled                           // is a function that was called, so no later call binds its parameters
)

// An originSet keeps the first trace that it is given for each OriginID. It is immutable.
type originSet []origin

func newOriginSet(kind originKind, key symbol.Key, name string) originSet {
	return originSet{{OriginID{Kind: kind, Key: key}, newTraceStep(name)}}
}

// maxOrigins bounds the size of a set. Beyond it one origin of each kind is enough
// to classify a flow, and an omitted parameter makes the value unknown.
const maxOrigins = 128

func (set originSet) union(other originSet) originSet {
	if len(set) == 0 {
		return other
	}
	set = slices.Clip(set)
	for _, o := range other {
		switch {
		case slices.ContainsFunc(set, func(existing origin) bool { return existing.OriginID == o.OriginID }):
		case len(set) < maxOrigins || !set.hasKind(o.Kind):
			set = append(set, o)
		case o.Kind == fromParameter && o.Flags&(overridden|component) == 0 && !set.hasKind(fromUnknown):
			set = append(set, newLimitExceededSet()...)
		}
	}
	return set
}

func (set originSet) hasKind(kind originKind) bool {
	return slices.ContainsFunc(set, func(o origin) bool { return o.Kind == kind })
}

// isProvenEvaluation reports whether directives show that every source of the value is an evaluation route.
func (set originSet) isProvenEvaluation() bool {
	return set.hasKind(fromEvaluation) && !slices.ContainsFunc(set, func(o origin) bool {
		isInput := (o.Kind == fromParameter || o.Kind == fromImporter) && o.Flags&overridden == 0
		return isInput || o.Kind == fromSubject || o.Kind == fromUnknown
	})
}

func (set originSet) withoutKinds(kinds ...originKind) originSet {
	return slices.DeleteFunc(slices.Clone(set), func(o origin) bool { return slices.Contains(kinds, o.Kind) })
}

func (set originSet) extendTraces(suffix *flowTrace) originSet {
	if suffix == nil {
		return set
	}
	set = slices.Clone(set)
	for i, o := range set {
		if o.Kind != viaField && o.Kind != viaEvaluator {
			set[i].Trace = o.Trace.concat(suffix)
		}
	}
	return set
}

// applyFlags adds flags to the origins that carry them, and removes the origins that they exclude.
func (set originSet) applyFlags(flags flowFlags) originSet {
	if flags == 0 {
		return set
	}
	var result originSet
	for _, o := range set {
		switch {
		case o.Kind == fromParameter || o.Kind == fromImporter:
			if flags&alreadyCalled != 0 && o.UnboundDepth > 0 {
				o = o.toContextFree()
			}
			o.Flags |= flags
		case o.Kind == viaField, o.Kind == viaEvaluator:
		case o.Kind > namedSubject && flags&contextFree != 0: // weak evidence, about a value that may be another one
			continue
		case o.Kind.isNameEvidence():
			o.Flags |= flags & assignedEvaluator
		case flags&overridden != 0, flags&zeroChecked != 0 && o.Kind == fromNil:
			continue
		case o.Kind == fromSubject:
			o.Flags |= flags & assignedEvaluator
		case flags&component != 0:
			continue
		}
		result = append(result, o)
	}
	return result
}

// toContextFree returns a parameter origin that stands for the arguments of every call.
func (o origin) toContextFree() origin {
	o.UnboundDepth = 0
	o.Flags |= contextFree
	return o
}

// widenUnboundParameters makes context-free the parameters whose binding call is
// not on path. That call is inside a helper, which cannot bind them.
func (set originSet) widenUnboundParameters(path accessPath) originSet {
	isUnbindable := func(o origin) bool { return o.UnboundDepth > 0 && o.UnboundDepth > path.length() }
	if !slices.ContainsFunc(set, isUnbindable) {
		return set
	}
	set = slices.Clone(set)
	for i, o := range set {
		if isUnbindable(o) {
			set[i] = o.toContextFree()
		}
	}
	return set
}
