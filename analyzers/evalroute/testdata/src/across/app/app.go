package app

import (
	"across/lib"
	"judge"
	"route"
)

func functions() {
	lib.Builder()(route.Subject())           // want `subject's route: route.Subject → judge.New$`
	judge.New(*lib.Pointer(route.Subject())) // want `subject's route: route.Subject → v → lib.Pointer\(\) → judge.New$`
	judge.New(*lib.Pointer(route.Pinned()))
	judge.New(lib.Overriding(func(r route.Route) route.Route { return r })(route.Pinned())) // want `not known.*: the caller of a function literal → r → next → next\(\) → lib.Overriding\(\) → lib.Overriding\(\)\(\) → judge.New$`
	judge.New(lib.None().Grader)
	// What an unexported method returns is not told to importers.
	lib.Grade(lib.Follower{}) // want `not known.*: lib.Follower.pick → Grade → s → s.pick\(\) → judge.New$`
	lib.Keep(route.Subject()) // want `subject's route: route.Subject → Keep → r → kept → judge.New$`
	lib.Run(&lib.Options{Inner: lib.Pair{Agent: route.Subject(), Grader: route.Pinned()}})
}

func effects() {
	p := lib.Pair{Grader: route.Pinned()}
	lib.Hook()(&p)
	judge.New(p.Grader) // want `subject's route: route.Subject → lib.Hook\(\) → p.Grader → judge.New$`
}

//evalvet:evaluation
func direct() route.Direct { return route.Direct{} }

func aDecoderOfTheProjectMayWriteAnything() {
	d := direct()
	lib.Decoder{}.Decode(&d)
	judge.New(d) // want `not known.*: lib.Decoder\{\}.Decode\(\) → d → judge.New$`
}
