package equivalence

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/evalvet/evalvet/internal/mutate/load"
)

// A relation is a set of the possible results of comparing two values.
type relation uint8

const (
	less relation = 1 << iota
	equal
	greater
	unordered // one value is NaN

	anyRelation = less | equal | greater | unordered
	unequal     = anyRelation &^ equal
)

var relations = map[token.Token]relation{
	token.EQL: equal, token.NEQ: unequal, token.LSS: less, token.LEQ: less | equal, token.GTR: greater, token.GEQ: greater | equal,
}

// swapOperands returns the relation of y to x, given that of x to y.
func (r relation) swapOperands() relation {
	return r&^(less|greater) | (r&less)<<2 | (r&greater)>>2
}

// A constraint says how x compares with y. If one of them is constant, it is y.
type constraint struct {
	x, y     *term
	relation relation
}

// A conjunction is a list of constraints that all hold.
type conjunction []constraint

// A pathCondition is a disjunction of conjunctions. It is empty in unreachable code.
// Dropping a constraint is always sound: fewer mutants are then proved equivalent.
type pathCondition []conjunction

// These limits bound the work for one condition.
const (
	maxConjunctions   = 16
	maxConstraints    = 32
	maxConditionBytes = 512
)

func unconstrained() pathCondition { return pathCondition{nil} }

// constrain returns the path condition in which x has relation r to y. Either term may be nil.
func constrain(x *term, r relation, y *term) pathCondition {
	if x == nil || y == nil {
		return unconstrained()
	}
	// The canonical order puts a constant or nil second, and sorts other terms by key.
	if x.constant != nil || y.constant == nil && (x.key == nilKey || y.key != nilKey && x.key > y.key) {
		x, r, y = y, r.swapOperands(), x
	}
	if !load.HasBasicInfo(x.valueType, types.IsFloat) {
		r &^= unordered
	}
	switch {
	case x.constant != nil && compareConstants(x.constant, y.constant)&r != 0:
		return unconstrained()
	case x.constant != nil:
		return nil
	case y.key == `""`:
		return constrain(x.length(), r, y.length())
	case y.constant != nil && y.constant.Kind() == constant.String && r&less == 0 && r != equal:
		return pathCondition{{{x, y, r}}}.and(constrain(x.length(), greater, newIntTerm(0)))
	case r == equal && x.length() != nil && (y.constant != nil || y.key == nilKey):
		return pathCondition{{{x, y, r}}}.and(constrain(x.length(), equal, y.length()))
	}
	return unconstrained().and(pathCondition{{{x, y, r}}})
}

func compareConstants(a, b constant.Value) relation {
	switch {
	case constant.Compare(a, token.EQL, b):
		return equal
	case a.Kind() != constant.Bool && constant.Compare(a, token.LSS, b):
		return less
	}
	return greater
}

func (p pathCondition) and(other pathCondition) pathCondition {
	if len(p)*len(other) > maxConjunctions {
		return p
	}
	var result pathCondition
	for _, left := range p {
		for _, right := range other {
			combined := slices.Concat(left[max(0, len(left)-maxConstraints):], right)
			if !slices.ContainsFunc(right, combined.contradicts) {
				result = append(result, combined)
			}
		}
	}
	return result
}

func (p pathCondition) or(other pathCondition) pathCondition {
	if len(p)+len(other) > maxConjunctions {
		return unconstrained()
	}
	return slices.Concat(p, other)
}

// invalidate returns p without the constraints on the terms that writes invalidates.
func (p pathCondition) invalidate(writes writeSet) pathCondition {
	var result pathCondition
	for _, original := range p {
		remaining := slices.DeleteFunc(slices.Clone(original), func(c constraint) bool { return writes.invalidates(c.x) || writes.invalidates(c.y) })
		if !slices.ContainsFunc(result, func(other conjunction) bool { return slices.Equal(remaining, other) }) {
			result = append(result, remaining)
		}
	}
	return result
}

// contradicts reports whether no value of member.x satisfies member, which is in c, and the other constraints on it.
func (c conjunction) contradicts(member constraint) bool {
	possible := member.relation
	var bounds []constraint
	for _, other := range c {
		if other.x.key != member.x.key {
			continue
		}
		if other.y.key == member.y.key {
			possible &= other.relation
		}
		if other.y.constant != nil {
			bounds = append(bounds, other)
		}
	}
	if possible == 0 || member.y.constant == nil {
		return possible == 0 || c.contradictsAfterSubstitution(member)
	}
	violatesBound := func(value constant.Value) bool {
		return slices.ContainsFunc(bounds, func(bound constraint) bool { return compareConstants(value, bound.y.constant)&bound.relation == 0 })
	}
	if !load.HasBasicInfo(member.x.valueType, types.IsInteger) {
		return slices.ContainsFunc(bounds, func(bound constraint) bool { return bound.relation == equal && violatesBound(bound.y.constant) })
	}
	if member.x.isLength || load.HasBasicInfo(member.x.valueType, types.IsUnsigned) {
		bounds = append(bounds, constraint{member.x, newIntTerm(0), equal | greater})
	}
	// If any integer satisfies all bounds, then one within 1 of a bound does.
	for _, bound := range bounds {
		for _, offset := range [...]int64{-1, 0, 1} {
			if !violatesBound(constant.BinaryOp(bound.y.constant, token.ADD, constant.MakeInt64(offset))) {
				return false
			}
		}
	}
	return true
}

// contradictsAfterSubstitution is like contradicts for a member with two variable terms, of which c may equate one with a constant.
func (c conjunction) contradictsAfterSubstitution(member constraint) bool {
	for _, known := range c {
		if known.relation != equal || known.y.constant == nil || !load.HasBasicInfo(known.x.valueType, types.IsInteger) {
			continue
		}
		substituted := constraint{member.x, known.y, member.relation}
		if known.x.key == member.x.key {
			substituted = constraint{member.y, known.y, member.relation.swapOperands()}
		} else if known.x.key != member.y.key {
			continue
		}
		if append(slices.Clip(c), substituted).contradicts(substituted) {
			return true
		}
	}
	return false
}

// refutes reports whether c and condition cannot both hold.
func (c conjunction) refutes(condition pathCondition) bool {
	return len(pathCondition{c}.and(condition)) == 0
}

// provesEqual reports whether c implies that x equals y. It follows one step of equalities on each side.
func (c conjunction) provesEqual(x, y *term) bool {
	if x == nil || y == nil {
		return false
	}
	if load.HasBasicInfo(x.valueType, types.IsString) && c.provesEmpty(x) && c.provesEmpty(y) {
		return true
	}
	for _, a := range c.findEqualTerms(x) {
		for _, b := range c.findEqualTerms(y) {
			if a.key == b.key || c.refutes(constrain(a, unequal, b)) {
				return true
			}
		}
	}
	return false
}

func (c conjunction) findEqualTerms(x *term) []*term {
	terms := []*term{x}
	for _, member := range c {
		switch {
		case member.relation != equal:
		case member.x.key == x.key:
			terms = append(terms, member.y)
		case member.y.key == x.key && x.inputs != nil:
			terms = append(terms, member.x)
		}
	}
	return terms
}

func (c conjunction) provesEmpty(x *term) bool { return c.provesEqual(x.length(), newIntTerm(0)) }

// provesSelectable reports whether selecting the field with indexPath in x dereferences no nil pointer.
func (c conjunction) provesSelectable(x *term, indexPath []int) bool {
	if x == nil {
		return false
	}
	return c.hasEvaluated(formatDereferenceKey(x, indexPath)) || len(indexPath) == 1 && c.refutes(constrain(x, equal, newZeroTerm(x.valueType)))
}

// hasEvaluated reports whether a term of c contains the dereference with key.
func (c conjunction) hasEvaluated(key string) bool {
	return slices.ContainsFunc(c, func(member constraint) bool {
		return slices.Contains(member.x.dereferences, key) || slices.Contains(member.y.dereferences, key)
	})
}
