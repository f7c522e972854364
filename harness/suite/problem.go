package suite

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Key is the path to a value in a suite, such as tasks[0].criteria[1].value.
type Key string

// Dot returns the key of a value inside k.
func (k Key) Dot(name string) Key {
	if k == "" || name == "" {
		return k + Key(name)
	}
	return k + "." + Key(name)
}

// At returns the key of an item of the list under name.
func (k Key) At(name string, i int) Key { return Key(fmt.Sprintf("%s[%d]", k.Dot(name), i)) }

func (k Key) parent() Key { return k[:max(0, strings.LastIndexAny(string(k), ".["))] }

// source records where a suite's values were written.
type source struct {
	file  string
	lines map[Key]int
	// overridden contains the keys that [Suite.Override] set.
	overridden []Key
	// problems are the decoding errors, which the decoded values do not show.
	problems Problems
}

// A Position is where a value was written. It is zero in a suite built in Go.
type Position struct {
	File string
	Line int
}

// overrideFile represents the command line in a [Position].
const overrideFile = "-D"

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Position returns where the key was written or, if it was not, the nearest
// enclosing key.
func (s *Suite) Position(key Key) Position {
	for at := key; at != ""; at = at.parent() {
		if slices.Contains(s.source.overridden, at) {
			return Position{File: overrideFile}
		}
	}
	for key != "" && s.source.lines[key] == 0 {
		key = key.parent()
	}
	return Position{s.source.file, s.source.lines[key]}
}

// A Problem is a reason that a suite cannot run.
type Problem struct {
	Position
	Key     Key
	Message string
}

func (p Problem) String() string {
	parts := []string{p.Position.String(), string(p.Key), p.Message}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}

// Problem returns a problem with the value at key.
func (s *Suite) Problem(key Key, format string, args ...any) Problem {
	return Problem{s.Position(key), key, fmt.Sprintf(format, args...)}
}

// Problems is an error that lists every problem, one per line.
type Problems []Problem

func (p Problems) Error() string {
	lines := make([]string, len(p))
	for i, problem := range p {
		lines[i] = problem.String()
	}
	return strings.Join(lines, "\n")
}

// Err returns the problems in the order of their lines, each once, or nil if
// there are none.
func (p Problems) Err() error {
	if len(p) == 0 {
		return nil
	}
	return slices.Compact(Problems(slices.SortedFunc(slices.Values(p), func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.String(), b.String()))
	})))
}
