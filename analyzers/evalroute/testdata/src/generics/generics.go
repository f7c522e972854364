// Package generics passes routes through type parameters.
package generics

import (
	"cmp"
	"encoding/json"
	"iter"
	"judge"
	"maps"
	"route"
	"slices"
	"sync"
)

type R = route.Route

type routes []R

func ofAnApproximateSlice[S ~[]R](all S) { all[0] = route.Subject() }
func ofAnExactSlice[S []R](all S)        { all[0] = route.Subject() }
func ofANamedSlice[S routes](all S)      { all[0] = route.Subject() }

func ofAPointer[S interface {
	comparable
	*R
}](to S) {
	*to = route.Subject()
}

func constraintsThatAreReferences() {
	a, b, c, d := []R{route.Pinned()}, []R{route.Pinned()}, routes{route.Pinned()}, route.Pinned()
	ofAnApproximateSlice(a)
	ofAnExactSlice(b)
	ofANamedSlice(c)
	ofAPointer(&d)
	judge.New(a[0]) // want `subject's route: route.Subject → a → judge.New$`
	judge.New(b[0]) // want `subject's route: route.Subject → b → judge.New$`
	judge.New(c[0]) // want `subject's route: route.Subject → c → judge.New$`
	judge.New(d)    // want `subject's route: route.Subject → d → judge.New$`
}

func callExact[F func(R) R](f F) R { return f(route.Subject()) }

type transform func(R) R

func callNamed[F transform](f F) R { return f(route.Subject()) }

func constraintsThatAreFunctions() {
	judge.New(callExact(func(r R) R { return r }))            // want `subject's route: route.Subject → r → f → f\(\) → callExact\(\) → judge.New$`
	judge.New(callNamed(transform(func(r R) R { return r }))) // want `subject's route: route.Subject → r → f → f\(\) → callNamed\(\) → judge.New$`
	judge.New(callNamed(transform(func(R) R { return route.Pinned() })))
}

func everyArgumentMayBeChosen() {
	judge.New(cmp.Or(route.Subject(), route.Pinned())) // want `subject's route: route.Subject → cmp.Or\(\) → judge.New$`
	judge.New(cmp.Or(nil, route.Pinned()))
	judge.New(slices.Insert([]R{}, 0, nil, route.Pinned())[0]) // want `unset.*: nil → slices.Insert\(\) → judge.New$`
}

func keysAndValuesStayApart() {
	m := map[R]R{route.Subject(): route.Pinned()}
	for key, value := range maps.Clone(m) {
		judge.New(key) // want `subject's route: route.Subject → m → maps.Clone\(\) → key → judge.New$`
		judge.New(value)
	}
	for key, value := range maps.All(m) {
		judge.New(key) // want `subject's route: route.Subject → m → maps.All\(\) → key → judge.New$`
		judge.New(value)
	}
	for key := range maps.Keys(m) {
		judge.New(key) // want `subject's route: route.Subject → m → maps.Keys\(\) → key → judge.New$`
	}
	for key, value := range maps.Collect(pairs()) {
		judge.New(key) // want `subject's route: route.Subject → pairs\(\) → maps.Collect\(\) → key → judge.New$`
		judge.New(value)
	}
}

func pairs() iter.Seq2[R, R] {
	return func(yield func(R, R) bool) { yield(route.Subject(), route.Pinned()) }
}

func aResultOfAFunctionThatIsWrapped() {
	agent, grader := sync.OnceValues(func() (R, R) { return route.Subject(), route.Pinned() })()
	judge.New(agent) // want `subject's route: route.Subject → sync.OnceValues\(\) → sync.OnceValues\(\)\(\) → agent → judge.New$`
	judge.New(grader)
}

//evalvet:consumer judge
func atPosition(index int) {}

func aResultThatIsNoTypeParameter() {
	atPosition(slices.Index([]R{route.Pinned()}, route.Subject())) // want `not known.*: slices.Index\(\) → generics.atPosition$`
}

type decoded struct {
	Any    R
	Direct route.Direct
}

func aDecoderLeavesAnInterfaceWithNoTag(data []byte) {
	var d decoded
	json.Unmarshal(data, &d)
	judge.New(d.Any)
	judge.New(d.Direct) // want `not known.*: json.Unmarshal\(\) → d.Direct → judge.New$`
}
