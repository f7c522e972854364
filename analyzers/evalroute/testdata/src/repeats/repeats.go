// Package repeats shows that one fault is reported once, and two faults twice.
package repeats

import (
	"judge"
	"route"
)

type R = route.Route

type panel struct{ First, Second R }

//evalvet:consumer judge
func convene(p panel) {}

func theWorstRouteOfOneArgument() {
	convene(panel{nil, route.Subject()})             // want `subject's route: route.Subject → repeats.convene$`
	convene(panel{route.Subject(), nil})             // want `subject's route: route.Subject → repeats.convene$`
	convene(panel{route.Direct{}, nil})              // want `unset.*: nil → repeats.convene$`
	convene(panel{route.Subject(), route.Subject()}) // want `subject's route: route.Subject → repeats.convene$`
}

//evalvet:consumer simulator
func simulate(r R) {}

func eachOfTwoArguments() {
	judge.Panel("", route.Subject(), nil) // want `subject's route: route.Subject → judge.Panel$` `unset.*: nil → judge.Panel$`
}

type relay struct{ r R }

func gradeAndKeep(r R) relay {
	judge.New(r)
	return relay{r}
}

func oneConsumerAfterAnother() {
	kept := gradeAndKeep(route.Subject()) // want `subject's route: route.Subject → gradeAndKeep → r → judge.New$`
	judge.New(kept.r)
	simulate(kept.r) // want `simulator receives .*subject's route: route.Subject → r → gradeAndKeep\(\) → kept.r → repeats.simulate$`
}

func oneInsideAnother() {
	simulate(gradeAndKeep(route.Subject()).r) // want `simulator receives .*subject's route: route.Subject → r → gradeAndKeep\(\) → gradeAndKeep\(route.Subject\(\)\).r → repeats.simulate$` `subject's route: route.Subject → gradeAndKeep → r → judge.New$`
}
