// Package callers shows which calls may be those of a function that is not named in them.
package callers

import (
	"context"
	"helpers"
	"judge"
	"route"
)

type R = route.Route

type bound struct{ r R }

func (b bound) grade() { judge.New(b.r) } // want `subject's route: route.Subject → b.r → judge.New$`

func methodValue() {
	run := bound{route.Subject()}.grade
	run()
}

type runner interface{ run() }

type pinned struct{ r R }

func (p pinned) run() { judge.New(p.r) }

func onlyTheValueThatIsCalled() {
	_ = pinned{route.Subject()}
	var x runner = pinned{route.Pinned()}
	x.run()
}

type stand struct{ r R }

func (s stand) grade() { judge.New(s.r) } // want `subject's route: route.Subject → s.r → judge.New$`

func methodExpression() {
	grade := stand.grade
	grade(stand{route.Subject()})
}

func anAssertionPicksBySignature(i int) {
	hooks := []any{func(r R) { judge.New(r) }}
	hooks[i].(func(R))(route.Pinned())
	hooks[i].(func(R) error)(route.Subject())
	hooks[i].(func(R, int))(route.Subject(), 0)
	hooks[i].(func(any))(route.Subject())
	hooks[i].(func(route.Direct))(route.Subject().(route.Direct))
}

type visit func(R)

func namedFunctionType() {
	var v visit = func(r R) { judge.New(r) }
	v(route.Subject()) // want `subject's route: route.Subject → r → judge.New$`
}

func namedCallback() {
	var v visit = func(r R) { judge.New(r) }
	helpers.Each([]R{route.Subject()}, v) // want `subject's route: route.Subject → r → judge.New$`
}

func genericAsAValue() {
	grade := gradeAny[R]
	grade(route.Subject()) // want `subject's route: route.Subject → gradeAny → r → judge.New$`
}

func gradeAny[T R](r T) { judge.New(r) }

func besideAShorterCallback() {
	helpers.Both([]R{route.Subject()}, func(R) {}, func(_ int, r R) { judge.New(r) }) // want `subject's route: route.Subject → r → judge.New$`
}

type visitor struct{ r R }

func (v visitor) visit(int) { judge.New(v.r) } // want `subject's route: route.Subject → v.r → judge.New$`

func methodAsACallback() { helpers.Each([]int{1}, visitor{route.Subject()}.visit) }

var agent, grader R

func remember(first, second R) { agent, grader = first, second }

func eachParameterHasItsOwnArguments() {
	remember(route.Subject(), route.Pinned())
	judge.New(agent) // want `subject's route: route.Subject → remember → first → agent → judge.New$`
	judge.New(grader)
}

func first(r R, _ ...R) R { return r }

func beforeAVariadicParameter() {
	judge.New(first(route.Pinned(), route.Subject()))
	judge.New(first(route.Subject(), route.Pinned())) // want `subject's route: route.Subject → r → first\(\) → judge.New$`
}

func aClosureThatOnlySetsIsNoConsumer() {
	r := route.Pinned()
	set := func(to R) { r = to }
	set(route.Subject())
	judge.New(r) // want `subject's route: route.Subject → to → r → judge.New$`
}

func norIsOneThatStandsBelow() {
	r := route.Pinned()
	for {
		judge.New(r) // want `subject's route: route.Subject → to → r → judge.New$`
		func(to R) { r = to }(route.Subject())
	}
}

var previous R

func gradeThePrevious(r R) {
	judge.New(previous) // want `subject's route: route.Subject → gradeThePrevious → r → previous → judge.New$`
	previous = r
}

func keptForALaterCall() { gradeThePrevious(route.Subject()) }

type job struct{ r R }

func aLiteralThatNobodyCallsGetsAnyValue(ctx context.Context) {
	_ = job{route.Pinned()}
	_ = context.WithValue(ctx, 0, func(j job) { judge.New(j.r) })
	_ = context.WithValue(ctx, 1, func(e struct{ never R }) { judge.New(e.never) })
}

var unknown any = context.Background().Value(0)

type hooked struct{ r R }

func anUnknownHookIsNotTakenToWrite() {
	h := hooked{route.Pinned()}
	unknown.(func(*hooked))(&h)
	judge.New(h.r)
}

//evalvet:consumer judge own
func compare(judged, own R) {
	judge.New(own)
	judge.New(judged)
}

func reportedOnceWhereItIsPassed() {
	compare(route.Pinned(), route.Subject()) // want `subject's route: route.Subject → callers.compare$`
	compare(route.Subject(), route.Pinned()) // want `subject's route: route.Subject → compare → judged → judge.New$`
}

//evalvet:consumer simulator
func simulate(r R) { judge.New(r) }

func andForTheConsumerThatItIsPassedTo() { simulate(route.Subject()) } // want `simulator receives .*subject's route: route.Subject → callers.simulate$`

type hooks struct {
	//evalvet:consumer judge
	grade visit
}

func aMarkedFieldOfANamedFunctionType(h hooks) {
	h.grade(route.Pinned())
	h.grade(route.Subject()) // want `subject's route: route.Subject → callers.hooks.grade$`
}

type holder struct{ r R }

func (h holder) get() R { return h.r }

type getter interface{ get() R }

func holders() (int, holder) { return 0, holder{route.Subject()} }

func aLaterResultAsAnInterface() {
	var g getter
	_, g = holders()
	judge.New(g.get()) // want `subject's route: route.Subject → holders\(\) → h.r → g → g.get\(\) → judge.New$`
}

func inParentheses() {
	judge.New((holder{route.Subject()}.get)()) // want `subject's route: route.Subject → h.r → \(holder\{…\}.get\)\(\) → judge.New$`
	judge.New((holder{route.Pinned()}.get)())
}

type fetcher interface{ fetch() R }

type (
	ofPinned  struct{}
	ofField   struct{ r R }
	ofNothing struct{}
)

func (o ofField) fetch() R { return o.r }
func (ofPinned) fetch() R  { return route.Pinned() }

func anyImplementationWithAnyReceiver() {
	judge.New(unknown.(fetcher).fetch()) // want `not known.*: context.Background\(\) → context.Background\(\).Value\(\) → o.r → unknown.\(fetcher\).fetch\(\) → judge.New$`
}

type passer interface{ pass(R) R }

func (ofNothing) pass(r R) R { return r }

func anyImplementationWithThisArgument() {
	judge.New(unknown.(passer).pass(route.Subject())) // want `subject's route: route.Subject → r → unknown.\(passer\).pass\(\) → judge.New$`
	judge.New(unknown.(passer).pass(route.Pinned()))
}

type loader interface{ load() R }

type cache[T any] struct{}

func (cache[T]) load() R { return route.Subject() }

func aGenericImplementation() {
	judge.New(unknown.(loader).load()) // want `subject's route: route.Subject → unknown.\(loader\).load\(\) → judge.New$`
}

func apply(f func(R) R, r R) R { return f(r) }

func aFunctionThatAHelperCalls() {
	judge.New(apply(func(r R) R { return r }, route.Subject())) // want `subject's route: route.Subject → apply → r → f → f\(\) → apply\(\) → judge.New$`
}

func twice(f func(R) func() R, r R) R { return f(r)() }

func aFunctionThatAHelperCallsTwice() {
	judge.New(twice(func(r R) func() R { return func() R { return r } }, route.Subject())) // want `subject's route: route.Subject → twice → r → f → f\(\) → f\(\)\(\) → twice\(\) → judge.New$`
}

func yieldsSeveral(yield func(R, R) bool) {
	println()
	_ = yield(route.Subject(), route.Subject()) && yield(route.Pinned(), route.Pinned())
}

func everyYieldCounts() {
	for key, value := range yieldsSeveral {
		judge.New(key)   // want `subject's route: route.Subject → key → judge.New$`
		judge.New(value) // want `subject's route: route.Subject → value → judge.New$`
	}
}

func early(follow bool) (r R) {
	if follow {
		r = route.Subject()
		return
	}
	r = route.Pinned()
	return
}

func deferred(follow bool) (r R) {
	defer func() {
		if !follow {
			r = route.Pinned()
		}
	}()
	return route.Subject()
}

func both() (R, R)     { return route.Pinned(), route.Subject() }
func passesOn() (R, R) { return both() }

func everyReturnCounts() {
	judge.New(early(true))    // want `subject's route: route.Subject → early\(\) → judge.New$`
	judge.New(deferred(true)) // want `subject's route: route.Subject → deferred\(\) → judge.New$`
	grader, agent := passesOn()
	judge.New(grader)
	judge.New(agent) // want `subject's route: route.Subject → both\(\) → passesOn\(\) → agent → judge.New$`
}

func same(r R) R { return r }

func anOuterCallDoesNotBindWhatAHelperCalled() {
	choose := func(R) R { return apply(func(r R) R { return r }, route.Subject()) }
	judge.New(choose(route.Pinned())) // want `subject's route: route.Subject → apply → r → f → f\(\) → apply\(\) → choose → choose\(\) → judge.New$`
}

func evaluated(f func(R) R, r R) func(R) R {
	result := f(r)
	return func(R) R { return result }
}

func norWhatItCalledBeforeItReturnedAFunction() {
	judge.New(evaluated(same, route.Subject())(route.Pinned())) // want `subject's route: route.Subject → evaluated → r → same → r → f → f\(\) → result → evaluated\(\) → evaluated\(\)\(\) → judge.New$`
}

func overriding(next func(R) R) func(R) R { return func(R) R { return next(route.Subject()) } }

func wrapping(next func(R) R) func(R) R { return overriding(next) }

func norWhatAWrapperGivesTheFunctionThatItWraps() {
	judge.New(wrapping(func(r R) R { return r })(route.Pinned())) // want `subject's route: route.Subject → r → next → next\(\) → overriding\(\) → wrapping\(\) → wrapping\(\)\(\) → judge.New$`
}

func unchanged(next func(R) R) func(R) R { return next }

func aFunctionThatIsOnlyPassedOnIsBoundByItsCall() {
	f := unchanged(func(r R) R { return r })
	judge.New(f(route.Pinned()))
	judge.New(f(route.Subject())) // want `subject's route: route.Subject → r → next → unchanged\(\) → f → f\(\) → judge.New$`
}

func aMethodExpressionIsNotFollowed() {
	get := holder.get
	judge.New(get(holder{route.Pinned()})) // want `not known.*: holder.get → get → get\(\) → judge.New$`
}

type panel struct{ r R }

//evalvet:consumer judge
func newPanel(r R) *panel { return &panel{r} }

func (p *panel) run() { simulate(p.r) }

func whatAConsumerKeepsIsReportedWhereItGotIt() {
	newPanel(route.Subject()).run() // want `subject's route: route.Subject → callers.newPanel$`
}

type builders struct {
	//evalvet:consumer judge
	build func(R) R
}

func aConsumerDoesNotVouchForItsResult() {
	b := builders{func(R) R { return route.Subject() }}
	judge.New(b.build(route.Pinned())) // want `subject's route: route.Subject → b.build → b.build\(\) → judge.New$`
}

//evalvet:subject
func asTheSubjects(r R) R { return r }

func gradeAsTheSubjects(r R) { judge.New(asTheSubjects(r)) } // want `subject's route: callers.asTheSubjects → judge.New$`

func whatWentIntoTheSubjectsIsNotReportedToo() { gradeAsTheSubjects(nil) }

//evalvet:subject
type agentRoute struct{ route.Direct }

//evalvet:consumer judge own
func gradeOn(own agentRoute) {}

//evalvet:evaluation
func vouched() agentRoute { return agentRoute{} }

func aNamedParameterCountsWhateverItsType() {
	gradeOn(agentRoute{}) // want `subject's route: callers.agentRoute → callers.gradeOn$`
	gradeOn(vouched())
}

func besideALongerCallback() {
	helpers.Both([]R{route.Pinned()}, func(r R) { judge.New(r) }, func(int, R) {})
}

type cached[T any] struct{}

type store interface{ stored() R }

func (cached[T]) stored() T { return any(route.Subject()).(T) }

func anImplementationThatOnlyAnInstanceIs() {
	judge.New(unknown.(store).stored()) // want `subject's route: route.Subject → unknown.\(store\).stored\(\) → judge.New$`
}

func aKnownValueBesideAnUnknownOne(known bool) {
	g := unknown.(interface{ offer() R })
	if known {
		g = offerer{route.Subject}
	}
	judge.New(g.offer()) // want `subject's route: route.Subject → o.get → o.get\(\) → g → g.offer\(\) → judge.New$`
}

type offerer struct{ get func() R }

func (o offerer) offer() R { return o.get() }

func aTypeThatLacksTheMethod() {
	var v any = 1
	if known, ok := v.(getter); ok {
		judge.New(known.get())
	}
}

type (
	nine struct{ A, B, C, D, E, F, G, H, I R }
	many struct {
		A, B, C, D, E, F, G, H nine
		Last                   R
	}
)

//evalvet:consumer judge
func gradeMany(m many) {}

func ofVeryManyRoutesTheNearestCount() { gradeMany(many{Last: route.Subject()}) } // want `subject's route: route.Subject → callers.gradeMany$`
