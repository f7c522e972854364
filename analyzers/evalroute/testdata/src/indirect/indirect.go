// Package indirect reaches consumers through function values and interfaces.
package indirect

import (
	"helpers"
	"judge"
	"route"
)

type R = route.Route

func grade(r R)  { judge.New(r) }
func ignore(r R) {}

func values() {
	g, i := grade, ignore
	g(route.Subject()) // want `subject's route: route.Subject → grade → r → judge.New$`
	i(route.Subject())
}

type hooks struct{ onGrade, onStart func(R) }

func fields() {
	h := hooks{onGrade: grade, onStart: ignore}
	h.onGrade(route.Subject()) // want `subject's route: route.Subject → grade → r → judge.New$`
	h.onStart(route.Subject())
}

func pick() (func(R), func(R)) { return ignore, grade }

func picked() {
	i, g := pick()
	i(route.Subject())
	g(route.Subject()) // want `subject's route: route.Subject → grade → r → judge.New$`
}

func gradeSecond(_, r R) { judge.New(r) }

func twoParameters() {
	g := gradeSecond
	g(route.Subject(), route.Pinned())
	g(route.Pinned(), route.Subject()) // want `subject's route: route.Subject → gradeSecond → r → judge.New$`
}

func callWith[T any](f func(T), v T) { f(v) }

func generic() {
	callWith(func(r R) { judge.New(r) }, route.Subject()) // want `subject's route: route.Subject → callWith → v → r → judge.New$`
}

func neverCalled() func(R) {
	return func(r R) { judge.New(r) } // want `not known to be an evaluation route: the caller of a function literal → r → judge.New$`
}

func callbacks() {
	helpers.Each([]R{route.Subject()}, ignore)
	helpers.Each([]R{route.Subject()}, grade) // want `subject's route: route.Subject → grade → r → judge.New$`
}

type panel struct{ route R }

func (p panel) run()        { judge.New(p.route) } // want `subject's route: route.Subject → p.route → judge.New$`
func (p panel) use(r R)     { judge.New(r) }
func (p panel) discard(r R) {}
func (p panel) current() R  { return p.route }
func (p panel) echo(r R) R  { return r }

type runner interface {
	run()
	use(R)
	discard(R)
}

func throughInterface() {
	var r runner = panel{route.Subject()}
	r.run()
	r.use(route.Subject()) // want `subject's route: route.Subject → panel.use → r → judge.New$`
	r.discard(route.Subject())
}

func methodValues() {
	good, bad := panel{route.Pinned()}, panel{route.Subject()}
	a, b, echo := good.current, bad.current, bad.echo
	judge.New(a())
	judge.New(b()) // want `subject's route: route.Subject → p.route → b → b\(\) → judge.New$`
	judge.New(echo(route.Pinned()))
	judge.New(echo(route.Subject())) // want `subject's route: route.Subject → r → echo → echo\(\) → judge.New$`
	use := good.use
	use(route.Subject()) // want `subject's route: route.Subject → panel.use → r → judge.New$`
}

type holder interface{ current() R }

type wrapped struct{ panel }

type delegating struct{ holder }

func embedded() {
	var good, bad holder = wrapped{panel{route.Pinned()}}, wrapped{panel{route.Subject()}}
	judge.New(good.current())
	judge.New(bad.current()) // want `subject's route: route.Subject → p.route → bad → bad.current\(\) → judge.New$`
	judge.New(holder(delegating{good}).current())
	judge.New(holder(delegating{bad}).current()) // want `subject's route: route.Subject → p.route → bad → holder\(delegating\{…\}\).current\(\) → judge.New$`
}

// Where nothing says which type is meant, each that implements the interface counts, and no other.
type chooser interface {
	choose() R
	sealed()
}

type pinned struct{}

func (pinned) choose() R { return route.Pinned() }
func (pinned) sealed()   {}

type unrelated struct{}

func (unrelated) choose() R { return route.Subject() }

func anyChooser(c chooser) { judge.New(c.choose()) }

func chooserOf() chooser

func ofUnknownType() { judge.New(chooserOf().choose()) }

type keeper interface{ kept() R }

type box[T any] struct{ route R }

func (b box[T]) kept() R { return b.route }

var _ = box[int]{route.Subject()}

func anyKeeper(k keeper) { judge.New(k.kept()) } // want `subject's route: route.Subject → b.route → k → k.kept\(\) → judge.New$`

func curried(a R) func(R) func() R {
	return func(b R) func() R { return func() R { return b } }
}

func pairOf() func(R) panel { return func(r R) panel { return panel{r} } }

func later() {
	judge.New(curried(route.Subject())(route.Pinned())())
	judge.New(curried(route.Pinned())(route.Subject())()) // want `subject's route: route.Subject → b → curried\(\) → curried\(\)\(\) → curried\(\)\(\)\(\) → judge.New$`
	judge.New(pairOf()(route.Pinned()).route)
	judge.New(pairOf()(route.Subject()).route) // want `subject's route: route.Subject → r → pairOf\(\) → pairOf\(\)\(\) → pairOf\(\)\(route.Subject\(\)\).route → judge.New$`
}

func effects() {
	set := func(to *R, r R) { *to = r }
	a, b := route.Pinned(), route.Pinned()
	set(&a, route.Pinned())
	set(&b, route.Subject())
	judge.New(a)
	judge.New(b) // want `subject's route: route.Subject → r → set → b → judge.New$`
}
