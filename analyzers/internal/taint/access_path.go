package taint

import (
	"iter"
	"strconv"
	"strings"

	"github.com/evalvet/evalvet/analyzers/internal/symbol"
)

// An accessPath selects a part of a value. It keeps cfg.Judge.Route distinct from
// cfg.Agent.Route, although both end in the same field. A pointer dereference is
// not a step. The type is a string so that it can be a map key.
type accessPath string

// A step is one element of an accessPath. Its first byte is its stepKind.
type step string

type stepKind = byte

const (
	fieldKind   stepKind = '.'
	elementKind stepKind = '[' // of a slice, array, map, channel or iterator; a constant index may follow
	keyKind     stepKind = 'k' // of a map
	methodKind  stepKind = 'm'
	resultKind  stepKind = '(' // a result of a function
	effectKind  stepKind = '!' // what a function writes through a parameter

	anyElement = step(elementKind)
	anyKey     = step(keyKind)
	modelEntry = anyElement + `"model"`

	stepTerminator = "\x00"
	// maxPathLength bounds the access paths of recursive types.
	maxPathLength = 8
)

func newFieldStep(key symbol.Key) step  { return step(fieldKind) + step(key) }
func newMethodStep(key symbol.Key) step { return step(methodKind) + step(key) }
func newResultStep(index int) step      { return step(resultKind) + step(strconv.Itoa(index)) }
func newEffectStep(index int) step      { return step(effectKind) + step(strconv.Itoa(index)) }

func (s step) hasKind(kind stepKind) bool { return s != "" && s[0] == kind }
func (s step) key() symbol.Key            { return symbol.Key(s[1:]) }
func (s step) toPath() accessPath         { return accessPath(s) + stepTerminator }

// index returns the number in a result, effect or element step, or 0 if there is none.
func (s step) index() int {
	index, _ := strconv.Atoi(string(s[1:]))
	return index
}

// mayOverlap reports whether two steps from one value may select the same part.
// Fields are compared by name, so that a value can be converted to another struct type.
func (s step) mayOverlap(other step) bool {
	switch {
	case s.hasKind(fieldKind) && other.hasKind(fieldKind):
		return s.key().Name() == other.key().Name()
	case s.hasKind(elementKind) && other.hasKind(elementKind):
		return s == other || s == anyElement || other == anyElement
	}
	return s == other
}

// cutFirst returns the first step, which is empty if p is, and the remaining steps.
func (p accessPath) cutFirst() (step, accessPath) {
	first, rest, _ := strings.Cut(string(p), stepTerminator)
	return step(first), accessPath(rest)
}

// cutLast returns all steps but the last, and the last step.
func (p accessPath) cutLast() (accessPath, step) {
	steps := strings.TrimSuffix(string(p), stepTerminator)
	offset := strings.LastIndex(steps, stepTerminator) + 1
	return p[:offset], step(steps[offset:])
}

// cutPrefix returns the rest of p after prefix, if each step of prefix may overlap that of p.
func (p accessPath) cutPrefix(prefix accessPath) (accessPath, bool) {
	for _, expected := range prefix.steps() {
		first, rest := p.cutFirst()
		if !first.mayOverlap(expected) {
			return "", false
		}
		p = rest
	}
	return p, true
}

func (p accessPath) length() int { return strings.Count(string(p), stepTerminator) }

// steps yields each step with its byte offset in p.
func (p accessPath) steps() iter.Seq2[int, step] {
	return func(yield func(int, step) bool) {
		for offset := 0; offset < len(p); {
			first, rest := p[offset:].cutFirst()
			if !yield(offset, first) {
				return
			}
			offset = len(p) - len(rest)
		}
	}
}

// findLast returns the last step of that kind, or an empty step.
func (p accessPath) findLast(kind stepKind) (last step) {
	for _, s := range p.steps() {
		if s.hasKind(kind) {
			last = s
		}
	}
	return last
}

func (p accessPath) hasKind(kind stepKind) bool { return p.findLast(kind) != "" }

// widenIndex removes the index of a leading element step, since slicing and appending change indices.
func (p accessPath) widenIndex() accessPath {
	if first, rest := p.cutFirst(); first.hasKind(elementKind) {
		return anyElement.toPath() + rest
	}
	return p
}
