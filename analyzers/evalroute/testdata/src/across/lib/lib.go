// Package lib has variables, fields and function values that its importers share.
package lib

import (
	"judge"
	"route"
)

type R = route.Route

type Pair struct{ Agent, Grader R }

var (
	Graded, Vouched R
	Settings        Pair
)

type Options struct{ Inner Pair }

func Run(o *Options) { use(o) }

func use(o *Options) { judge.New(o.Inner.Grader) }

type Visit func(R) *judge.Judge

func Builder() Visit { return judge.New }

func Pointer[T any](v T) *T { return &v }

func Overriding(next func(R) R) func(R) R {
	return func(R) R { return next(route.Subject()) }
}

func None() *Pair { return nil }

func Follow(p *Pair) { p.Grader = route.Subject() } // want `subject's route`

func Hook() func(*Pair) { return Follow }

type Decoder struct{}

func (Decoder) Decode(into any) {}

type Sealed interface{ pick() R }

type Follower struct{}

func (Follower) pick() R { return route.Subject() }

func Grade(s Sealed) { judge.New(s.pick()) } // want `subject's route: route.Subject → s → s.pick\(\) → judge.New$`

var kept R

func Keep(r R)   { kept = r }
func GradeKept() { judge.New(kept) }

type Job struct{ Route R }

type Task struct{ Pair Pair }

func (t Task) run() { judge.New(t.Pair.Grader) }

// Only the fields' writers can say what this gets.
var Hooks = []any{Task.run}
