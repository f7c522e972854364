// Package order shows which writes a read may see.
package order

import (
	"errors"

	"judge"
	"route"
)

type R = route.Route

func afterPanic(bad bool) {
	r := route.Pinned()
	if bad {
		r = route.Subject()
		panic(r)
	}
	judge.New(r)
}

func afterAnotherCall(bad bool) {
	r := route.Pinned()
	if bad {
		r = route.Subject()
		println(r)
	}
	judge.New(r) // want `subject's route: route.Subject → r → judge.New$`
}

func unreachable() {
	r := route.Pinned()
	goto end
	r = route.Subject()
end:
	judge.New(r)
}

func loopVariables(subjects []R) {
	key, value := route.Pinned(), route.Pinned()
	for key, value = range map[R]R{route.Subject(): route.Subject()} {
	}
	judge.New(key)   // want `subject's route: route.Subject → key → judge.New$`
	judge.New(value) // want `subject's route: route.Subject → value → judge.New$`

	key, value = route.Subject(), route.Subject()
	for key, value = range map[R]R{route.Pinned(): route.Pinned()} {
		judge.New(key)
		judge.New(value)
	}
	judge.New(key)   // want `subject's route: route.Subject → key → judge.New$`
	judge.New(value) // want `subject's route: route.Subject → value → judge.New$`
}

func sameStatement() {
	r := route.Pinned()
	_, r = judge.New(r), route.Subject()
}

func inConditions() {
	r := route.Pinned()
	if s := route.Subject(); judge.New(s) != nil { // want `subject's route: route.Subject → s → judge.New$`
		judge.New(r)
	}
}

func closureSeesOnlyWhatIsLeft() {
	r := route.Subject()
	r = route.Pinned()
	func() { judge.New(r) }()
}

func besideAClosure(run func(func(), *judge.Judge, func())) {
	r := route.Pinned()
	run(func() {}, judge.New(r), func() {})
	r = route.Subject()
}

func follow(r *R) { *r = route.Subject() }

func look(r *R) { r = new(route.Subject()) }

func goroutines() {
	a, b, c := route.Pinned(), route.Pinned(), route.Pinned()
	go follow(&a)
	follow(&b)
	a, b = route.Pinned(), route.Pinned()
	judge.New(a) // want `subject's route: route.Subject → a → judge.New$`
	judge.New(b)
	look(&c)
	judge.New(c)
}

func aLoanReplacesNothing() {
	r := route.Subject()
	look(&r)
	judge.New(r) // want `subject's route: route.Subject → r → judge.New$`
}

func elements(i int) {
	pair := [2]R{route.Subject(), route.Subject()}
	pair[0] = route.Pinned()
	judge.New(pair[0])
	judge.New(pair[1]) // want `subject's route: route.Subject → pair → judge.New$`
	judge.New(pair[i]) // want `subject's route: route.Subject → pair → judge.New$`

	other := [2]R{route.Subject(), route.Subject()}
	other[i] = route.Pinned()
	judge.New(other[0]) // want `subject's route: route.Subject → other → judge.New$`

	set := map[R]bool{route.Subject(): true}
	set[route.Pinned()] = true
	for r := range set {
		judge.New(r) // want `subject's route: route.Subject → set → r → judge.New$`
	}
}

func replacedParameter(r R) {
	r = route.Pinned()
	judge.New(r)
}

func keptParameter(r R, pin bool) {
	if pin {
		r = route.Pinned()
	}
	judge.New(r)
}

func parameters() {
	replacedParameter(route.Subject())
	keptParameter(route.Subject(), true) // want `subject's route: route.Subject → keptParameter → r → judge.New$`
}

func failing(bad bool) (R, error) {
	if bad {
		return route.Subject(), errors.New("and yet")
	}
	return route.Pinned(), nil
}

func missing(bad bool) (R, bool) {
	if bad {
		return nil, false
	}
	return route.Pinned(), true
}

func found() (R, bool)              { return nil, true }
func succeeds() (R, error)          { return nil, nil }
func counted(n int) (R, int)        { return nil, n }
func nothing() R                    { return nil }
func empty() (route.Direct, error)  { return route.Direct{}, errors.New("none") }
func filled() (route.Direct, error) { return route.Direct{URL: "a"}, errors.New("none") }
func forwarded() (R, bool)          { return found() }

func overwritten() (r R) {
	r = route.Subject()
	return route.Pinned()
}

func results() {
	a, _ := failing(true)
	judge.New(a) // want `subject's route: route.Subject → failing\(\) → a → judge.New$`
	b, _ := missing(true)
	judge.New(b)
	c, _ := found()
	judge.New(c) // want `unset.*: nil → found\(\) → c → judge.New$`
	d, _ := succeeds()
	judge.New(d) // want `unset.*: nil → succeeds\(\) → d → judge.New$`
	e, _ := counted(1)
	judge.New(e)         // want `unset.*: nil → counted\(\) → e → judge.New$`
	judge.New(nothing()) // want `unset.*: nil → nothing\(\) → judge.New$`
	f, _ := empty()
	judge.New(f)
	g, _ := filled()
	judge.New(g) // want `not known to be an evaluation route: route.Direct\{…\} → filled\(\) → g → judge.New$`
	h, _ := forwarded()
	judge.New(h) // want `unset.*: nil → found\(\) → forwarded\(\) → h → judge.New$`
	judge.New(overwritten())
}

func tested() {
	a, b := nothing(), nothing()
	if a != nil {
		judge.New(a)
	}
	judge.New(b) // want `unset.*: nil → nothing\(\) → b → judge.New$`
}

func worstFirst(n int) {
	a, b := route.Pinned(), R(route.Direct{})
	if n > 0 {
		a, b = route.Direct{}, nil
	}
	judge.New(a) // want `not known`
	judge.New(b) // want `unset`
	if n > 1 {
		b = route.Subject()
	}
	judge.New(b) // want `subject's`
}
