// Package expressions moves a route through each kind of expression, beside one that must stay apart.
package expressions

import (
	"judge"
	"route"
)

type R = route.Route

func literals(i int) {
	sparse := []R{route.Pinned(), 3: route.Pinned(), route.Subject()}
	judge.New(sparse[0])
	judge.New(sparse[3])
	judge.New(sparse[4]) // want `subject's route: route.Subject → sparse → judge.New$`

	byRoute := map[R]R{route.Subject(): route.Pinned()}
	for key, value := range byRoute {
		judge.New(key) // want `subject's route: route.Subject → byRoute → key → judge.New$`
		judge.New(value)
	}
	toRoute := map[R]R{route.Pinned(): route.Subject()}
	for key := range toRoute {
		judge.New(key)
	}
}

func slicing() {
	all := []R{route.Pinned(), route.Subject()}
	judge.New(all[1:][0])                      // want `subject's route: route.Subject → all → judge.New$`
	judge.New(append([]R{nil}[:0], all...)[0]) // want `subject's`
	judge.New(append(all, route.Pinned())[0])  // want `subject's route: route.Subject → all → judge.New$`

	part := []R{route.Pinned()}
	part[:][0] = route.Subject()
	judge.New(part[0]) // want `subject's route: route.Subject → part → judge.New$`
}

func builtins() {
	judge.New(*new(route.Subject())) // want `subject's route: route.Subject → judge.New$`
	judge.New(*new(route.Pinned()))
	judge.New(*new(R))
	judge.New(make([]R, 1)[0])

	from, to := []R{route.Subject()}, []R{route.Pinned()}
	copy(from, to)
	judge.New(to[0])
	_ = append(to, from...)
	judge.New(to[0])
}

func assertions() {
	var box any = []R{route.Pinned()}
	box.([]R)[0] = route.Subject()
	judge.New(box.([]R)[0]) // want `subject's route: route.Subject → box → judge.New$`

	switch any(route.Subject()).(type) {
	case R:
	}
	switch r := any(route.Pinned()).(type) {
	case R:
		judge.New(r)
	}
}

func maps(key string) {
	all := map[string]R{}
	all["agent"] = route.Subject()
	all["judge"] = route.Pinned()
	judge.New(all["judge"])
	r, _ := all[key]
	judge.New(r) // want `subject's route: route.Subject → all → r → judge.New$`
}

func first[T any](a, _ T) T       { return a }
func second[A, B any](_ A, b B) B { return b }

func instances() {
	f, g := first[R], second[R, R]
	judge.New(f(route.Pinned(), route.Subject()))
	judge.New(f(route.Subject(), route.Pinned())) // want `subject's route: route.Subject → a → f → f\(\) → judge.New$`
	judge.New(g(route.Subject(), route.Pinned()))
	judge.New(g(route.Pinned(), route.Subject())) // want `subject's route: route.Subject → b → g → g\(\) → judge.New$`
}

func last(_ string, all ...R) R { return all[len(all)-1] }

func two() (R, R) { return route.Subject(), route.Pinned() }

func three() (string, R, R) { return "", route.Pinned(), route.Subject() }

func arguments() {
	judge.New(last("", route.Pinned(), route.Subject())) // want `subject's route: route.Subject → all → last\(\) → judge.New$`
	judge.New(last("", []R{route.Pinned()}...))
	judge.New(last(three())) // want `subject's route: route.Subject → three\(\) → all → last\(\) → judge.New$`
	judge.New(first(two()))  // want `subject's route: route.Subject → two\(\) → a → first\(\) → judge.New$`
	judge.New(second(two()))
	var a, b = two()
	judge.New(a) // want `subject's route: route.Subject → two\(\) → a → judge.New$`
	judge.New(b)
}

func each(yield func(R) bool) { yield(route.Subject()) }

func keyed(yield func(R, R) bool) {
	println(route.Subject())
	yield(route.Subject(), route.Pinned())
}

func valued(yield func(R, R) bool) { yield(route.Pinned(), route.Subject()) }

func iterators() {
	for r := range each {
		judge.New(r) // want `subject's route: route.Subject → r → judge.New$`
	}
	for key, value := range keyed {
		judge.New(key) // want `subject's route: route.Subject → key → judge.New$`
		judge.New(value)
	}
	for key, value := range valued {
		judge.New(key)
		judge.New(value) // want `subject's route: route.Subject → value → judge.New$`
	}
}

type inner struct{ route R }

func (i inner) get() R   { return i.route }
func (i *inner) set(r R) { i.route = r }

type middle struct {
	other inner
	inner
}

type outer struct{ middle }

func embedding() {
	var a, b, c outer
	a.route = route.Subject()
	judge.New(a.middle.inner.route) // want `subject's route: route.Subject → a.middle.inner.route → judge.New$`
	judge.New(a.other.route)
	b.set(route.Subject())
	judge.New(b.get()) // want `subject's route: route.Subject → r → i.route → b.get\(\) → judge.New$`
	judge.New(b.other.get())
	(*inner).set(&c.other, route.Subject())
	judge.New(inner.get(c.other)) // want `subject's route: route.Subject → r → i.route → inner.get\(\) → judge.New$`
	judge.New(c.get())

	get := inner.get
	judge.New(get(inner{route.Pinned()})) // want `not known`
}

type aTypeWithAVeryLongNameIndeed struct{ andAFieldWithAVeryLongNameAsWellToMatchIt R }

func longNames() {
	aVariableToo := aTypeWithAVeryLongNameIndeed{route.Subject()}
	judge.New(aVariableToo.andAFieldWithAVeryLongNameAsWellToMatchIt) // want `subject's route: route.Subject → aVariableToo.andAFieldWithAVeryLongNameAsWellToM… → judge.New$`

	a := route.Subject()
	b := a
	c := b
	d := c
	e := d
	f := e
	g := f
	h := g
	i := h
	j := i
	k := j
	l := k
	m := l
	n := m
	judge.New(n) // want `subject's route: route.Subject → a → b → c → d → e → f → g → h → i → j → k → l → m → n → judge.New$`
	o := n
	judge.New(o) // want `subject's route: route.Subject → a → b → c → d → e → f → … → i → j → k → l → m → n → o → judge.New$`
}

func wrappers() {
	var retry route.Retry
	retry.Inner = route.Subject()
	judge.New(retry) // want `subject's route: route.Subject → retry → judge.New$`
	judge.New(route.Retry{Inner: route.Retry{Inner: route.Pinned()}})
}

func nested() {
	judge.Compare(nil, second(judge.New(route.Subject()), route.Subject())) // want `subject's route: route.Subject → b → second\(\) → judge.Compare$` `route: route.Subject → judge.New$`
}

type viaPointer struct{ route R }

type list interface{ []R }

func head[L list](all L) R { return all[0] }

func set[L []R](all L) { all[0] = route.Subject() }

type named []R

func setNamed[L named](all L) { all[0] = route.Subject() }

func more() {
	judge.New(append([]R{route.Subject()}, []R{route.Pinned()}...)[0]) // want `subject's`
	judge.New([]*viaPointer{{route.Subject()}}[0].route)               // want `subject's`
	judge.New(head([]R{route.Subject()}))                              // want `subject's`
	a, b, c := []R{route.Pinned()}, named{route.Pinned()}, route.Pinned()
	set(a)
	setNamed(b)
	overwrite((&c))
	judge.New(a[0]) // want `subject's`
	judge.New(b[0]) // want `subject's`
	judge.New(c)    // want `subject's`
	judge.Panel("none")
}

func overwrite(r *R) { *r = route.Subject() }
