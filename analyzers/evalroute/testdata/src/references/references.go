// Package references shows what a reference to a variable lets others see and write.
package references

import (
	"judge"
	"route"
)

type R = route.Route

func fillSecond(_, to *R) { *to = route.Subject() }

func onlyTheParameterThatIsWritten() {
	a, b := route.Pinned(), route.Pinned()
	fillSecond(&a, &b)
	judge.New(a)
	judge.New(b) // want `subject's route: route.Subject → b → judge.New$`
}

func fillThenMaybePin(to *R, pin bool) {
	*to = route.Subject()
	if pin {
		*to = route.Pinned()
	}
}

func everyWriteThroughAParameter() {
	r := route.Pinned()
	fillThenMaybePin(&r, false)
	judge.New(r) // want `subject's route: route.Subject → r → judge.New$`
}

func fillAll(all []R)  { all[0] = route.Subject() }
func passOn(all []R)   { fillAll(all) }
func passAddress(p *R) { fillThenMaybePin(&*p, false) }

func throughTwoHelpers() {
	all, r := []R{route.Pinned()}, route.Pinned()
	passOn(all)
	passAddress(&r)
	judge.New(all[0]) // want `subject's route: route.Subject → all → judge.New$`
	judge.New(r)      // want `subject's route: route.Subject → r → judge.New$`
}

func fillCopy(all [1]R) { all[0] = route.Subject() }

func anArrayIsCopied() {
	all := [1]R{route.Pinned()}
	view := all
	view[0] = route.Subject()
	fillCopy(all)
	judge.New(all[0])
}

func repoint(all []R) { all = []R{route.Subject()} }

func assigningToAParameterWritesNothing() {
	all := []R{route.Pinned()}
	repoint(all)
	judge.New(all[0])
}

func anAliasOutlivesAnAssignment() {
	var r R
	p := &r
	r = route.Pinned()
	*p = route.Subject()
	judge.New(r) // want `subject's route: route.Subject → r → judge.New$`
}

func aCallDoesNot() {
	var r R
	fillThenMaybePin(&r, false)
	r = route.Pinned()
	judge.New(r)
}

type view struct{ to *R }

func laterWritesShowThroughAStoredAddress(pin bool) {
	r := route.Pinned()
	v := view{(&r)}
	r = route.Subject()
	if pin {
		r = route.Pinned()
	}
	judge.New(*v.to) // want `subject's route: route.Subject → v.to → judge.New$`
}

func earlierOnesThatWereReplacedDoNot() {
	r := route.Subject()
	r = route.Pinned()
	v := view{&r}
	judge.New(*v.to)
}

func laterWritesThroughAStoredPointer() {
	p := new(R)
	v := view{p}
	*p = route.Subject()
	judge.New(*v.to) // want `subject's route: route.Subject → v.to → judge.New$`
}

type list struct{ all []R }

func replacingAFieldLeavesItsOldSlice() {
	l := &list{[]R{route.Pinned()}}
	kept := l.all
	l.all = []R{route.Subject()}
	judge.New(kept[0])
}

func writingAnElementDoesNot() {
	l := &struct{ routes []R }{[]R{route.Pinned()}}
	kept := l.routes
	l.routes[0] = route.Subject()
	judge.New(kept[0]) // want `subject's route: route.Subject → kept → judge.New$`
}

type copied struct{ r R }

func aCopyDoesNotSeeLaterWrites() {
	p := &copied{route.Pinned()}
	c := *p
	p.r = route.Subject()
	judge.New(c.r)
}

func keysOfAMap() {
	set := map[R]bool{}
	(set[route.Subject()]) = true
	for r := range set {
		judge.New(r) // want `subject's route: route.Subject → set → r → judge.New$`
	}
	for r := range map[R]int{route.Subject(): 1, route.Pinned(): 2} {
		judge.New(r) // want `subject's route: route.Subject → r → judge.New$`
	}
}

func aChannelInAMap(queues map[R]chan R) {
	queues[route.Subject()] <- route.Pinned()
	judge.New(<-queues[route.Pinned()])
}

type pair struct{ agent, grader R }

func appendedStructs() {
	all := append([]pair(nil), pair{route.Subject(), route.Pinned()})
	judge.New(all[0].agent) // want `subject's route: route.Subject → all\[0\].agent → judge.New$`
	judge.New(all[0].grader)
}

func aTypeSwitchVariableIsAssigned(follow bool) {
	switch r := any(route.Subject()).(type) {
	case R:
		r = route.Pinned()
		judge.New(r)
	}
	switch any(follow).(type) {
	case bool:
	}
}

func aLoopReadsItsVariableBeforeItAssignsIt() {
	r := route.Pinned()
	for _, r = range []R{r} {
	}
	all := []R{route.Subject()}
	for _, r = range all {
		r = route.Pinned()
	}
	judge.New(r)
	for r = range map[R]bool{route.Subject(): true} {
		r = route.Pinned()
	}
	judge.New(r)
}

var global R

func follow() { global = route.Subject() }
func pin()    { global = route.Pinned() }

func everyWriteToAGlobal() { judge.New(global) } // want `subject's route: route.Subject → global → judge.New$`

type shared struct{ r R }

var everyShared []*shared

func followAll()            { everyShared[0].r = route.Subject() }
func pinOne()               { everyShared[1].r = route.Pinned() }
func newShared()            { everyShared = append(everyShared, &shared{route.Pinned()}) }
func gradeShared(s *shared) { judge.New(s.r) } // want `subject's route: route.Subject → s.r → judge.New$`

var oneShared = &shared{route.Pinned()}

func aGlobalPointerMayBeAnyOfItsType() { judge.New(oneShared.r) } // want `subject's route: route.Subject → oneShared.r → judge.New$`

func aStructVariableIsNotPointedTo() {
	s := shared{route.Pinned()}
	judge.New(s.r)
}

type outer struct{ inner shared }

func norIsAStructInIt() {
	o := outer{shared{route.Pinned()}}
	judge.New(o.inner.r)
}

type ranged struct{ r R }

func anElementOfANewSliceIsNotNew(other *ranged) {
	for _, p := range append([]*ranged{}, other) {
		p.r = route.Subject()
	}
}

func soItMayBeAny() {
	p := &ranged{route.Pinned()}
	judge.New(p.r) // want `subject's route: route.Subject → p.r → judge.New$`
}

type confined struct{ r R }

func setConfined(c *confined) { c.r = route.Subject() }

func aNewValueStaysApartWhateverIsDoneToIt() {
	c := (&confined{})
	*c = confined{}
	c.r = route.Subject()
	setConfined(c)
	other := &confined{route.Pinned()}
	judge.New(other.r)
}

type relayed struct{ r R }

var someRelayed *relayed

func setRelayed(p *relayed) { p.r = route.Subject() }

func aCopyOfASharedPointerIsShared() {
	p := someRelayed
	setRelayed(p)
	other := &relayed{route.Pinned()}
	judge.New(other.r) // want `subject's route: route.Subject → other.r → judge.New$`
}

type reassigned struct{ r R }

var someReassigned *reassigned

func setReassigned(p *reassigned) {
	if p == nil {
		p = someReassigned
	}
	p.r = route.Subject()
}

func soIsAParameterThatMayBeGivenOne() {
	setReassigned(&reassigned{})
	other := &reassigned{route.Pinned()}
	judge.New(other.r) // want `subject's route: route.Subject → other.r → judge.New$`
}

type tuned struct{ r R }

type tuner interface{ tune(*tuned) }

type following struct{}

func (following) tune(t *tuned) { t.r = route.Subject() }

var someTuned *tuned

func orOneThatIsCalledThroughAnInterface(t tuner) {
	t.tune(someTuned)
	other := &tuned{route.Pinned()}
	judge.New(other.r) // want `subject's route: route.Subject → other.r → judge.New$`
}

type before struct{ Agent, Grader R }

type after struct{ Agent, Grader R }

func convert(b before) after { return after(b) }

func Grade(a after) {
	judge.New(a.Agent) // want `subject's route: route.Subject → a.Agent → judge.New$`
	judge.New(a.Grader)
}

func converted() {
	_ = convert(before{route.Subject(), route.Pinned()})
	var b before
	b.Agent, b.Grader = route.Subject(), route.Pinned()
	judge.New(after(b).Agent) // want `subject's route: route.Subject → after\(b\).Agent → judge.New$`
	judge.New(after(b).Grader)
}

func everyRouteThatIsWrapped() {
	judge.New(route.Failover{First: route.Subject(), Second: route.Pinned()}) // want `subject's route: route.Subject → judge.New$`
	judge.New(route.Failover{First: route.Pinned(), Second: route.Pinned()})
}

//evalvet:subject
var agentAddress string

//evalvet:evaluation
var pinnedAddress string

//evalvet:evaluation
func direct() route.Direct { return route.Direct{} }

func anyFieldOfARouteIsAnIngredient() {
	judge.New(route.Failover{Region: agentAddress, Zone: pinnedAddress}) // want `subject's route: references.agentAddress → judge.New$`
	judge.New(route.Failover{First: route.Pinned(), Region: "eu", Zone: ""})
	d := direct()
	d.URL = "localhost"
	judge.New(d)
	d.URL = agentAddress
	judge.New(d) // want `subject's route: references.agentAddress → d → judge.New$`
}

//evalvet:consumer judge
func gradeAt(address string) {}

func everyPartOfAString() {
	gradeAt(agentAddress + pinnedAddress) // want `subject's route: references.agentAddress → references.gradeAt$`
	gradeAt(pinnedAddress + "/v1")
}

func testedInAClosure(r R) {
	func() {
		if r != nil {
			judge.New(r)
		}
	}()
}

func testedAroundAClosure() {
	func(r R) {
		if r != nil {
			judge.New(r)
		}
	}(nil)
}

func guarded() { testedInAClosure(nil) }

type element struct{ r R }

var someArray [1]element

func aCopyOfAnArrayIsPrivate() {
	c := someArray
	c[0].r = route.Subject()
	other := &element{route.Pinned()}
	judge.New(other.r)
}

//evalvet:subject
func agentDirect() route.Direct { return route.Direct{} }

func oneFieldDoesNotReplaceTheWhole() {
	d := agentDirect()
	d.URL = pinnedAddress
	judge.New(d) // want `subject's route: references.agentDirect → d → judge.New$`
}

func evaluationVariableIsCheckedAtWrite() {
	//evalvet:evaluation
	var r R
	v := view{&r}
	r = route.Subject() // want `the evaluation route receives the subject's route`
	judge.New(*v.to)
}

//evalvet:evaluation
type vouched []R

func andSoIsOneOfAMarkedType() {
	all := vouched{nil}
	l := struct{ all vouched }{all}
	all[0] = route.Subject()
	judge.New(l.all[0])
}

//evalvet:evaluation
var first, second int

//evalvet:consumer judge
func gradeAtPort(port int) {}

func arithmeticMakesAnotherRoute() { gradeAtPort(first - second) } // want `not known.*: first - second → references.gradeAtPort$`

type (
	leaf  struct{ r R }
	trunk struct{ leaf *leaf }
	crown struct{ trunk trunk }
)

var someTrunk *trunk

func followTrunk() { someTrunk.leaf.r = route.Subject() }

func aPointerInAStructVariableMayBeShared() {
	c := crown{trunk{&leaf{route.Pinned()}}}
	judge.New(c.trunk.leaf.r) // want `subject's route: route.Subject → c.trunk.leaf.r → judge.New$`
}

type (
	cell  struct{ r R }
	table struct{ left, right []cell }
)

var someTable *table

func followFirst() { someTable.left[0].r = route.Subject() }

func otherElementsAndFieldsStayApart() {
	t := &table{[]cell{{route.Pinned()}, {route.Pinned()}}, []cell{{route.Pinned()}}}
	judge.New(t.left[0].r) // want `subject's route: route.Subject → t.left\[0\].r → judge.New$`
	judge.New(t.left[1].r)
	judge.New(t.right[0].r)
}

type fetched struct{ r R }

var fetchShared func() *fetched

func aPointerFromAFunctionValueMayBeShared() {
	p := fetchShared()
	p.r = route.Subject()
	other := &fetched{route.Pinned()}
	judge.New(other.r) // want `subject's route: route.Subject → other.r → judge.New$`
}

type overwritten struct{ r R }

var spare overwritten

func aNewValueMayBeGivenOldContents() {
	p := &overwritten{}
	*p = *(&spare)
	alias := p
	alias.r = route.Subject()
	other := &overwritten{route.Pinned()}
	judge.New(other.r)
}
