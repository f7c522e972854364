package app

import (
	"exports/lib"
	"judge"
	"route"
)

type R = route.Route

func results() {
	agent, grader := lib.Both()
	judge.New(agent) // want `subject's route: route.Subject → lib.Both\(\) → agent → judge.New$`
	judge.New(grader)
	judge.New(lib.Pairs()[0].Agent) // want `subject's route: route.Subject → lib.Pairs\(\) → lib.Pairs\(\)\[0\].Agent → judge.New$`
	judge.New(lib.Pairs()[0].Grader)
	for key, value := range lib.Keys() {
		judge.New(key) // want `subject's route: route.Subject → lib.Keys\(\) → key → judge.New$`
		judge.New(value)
	}
	for key, value := range lib.All() {
		judge.New(key) // want `subject's route: route.Subject → lib.All\(\) → key → judge.New$`
		judge.New(value)
	}
	for r := range lib.Each() {
		judge.New(r)
	}
	judge.New(<-lib.Queue()) // want `subject's route: route.Subject → c → lib.Queue\(\) → judge.New$`
	judge.New(lib.Nothing()) // want `unset.*: nil → lib.Nothing\(\) → judge.New$`
	judge.New(lib.Zero())
	judge.New(lib.Last())                 // want `subject's route: route.Subject → remember → r → last → lib.Last\(\) → judge.New$`
	judge.New(lib.Nested().A.B.C.D.Agent) // want `subject's route: route.Subject → lib.Nested\(\) → lib.Nested\(\).A.B.C.D.Agent → judge.New$`
	judge.New(lib.Nested().A.B.C.D.Grader)
}

func effects() {
	a, b := lib.Pair{Grader: route.Pinned()}, lib.Pair{Grader: route.Pinned()}
	lib.Follow(&a)
	lib.Look(&b)
	judge.New(a.Grader) // want `subject's route: route.Subject → a.Grader → judge.New$`
	judge.New(b.Grader)
	all := []R{route.Pinned()}
	lib.Fill(all)
	judge.New(all[0]) // want `subject's route: route.Subject → all → judge.New$`
}

type own struct{ agent, grader R }

func functions() {
	judge.New(lib.Echo()(route.Pinned()))
	judge.New(lib.Echo()(route.Subject())) // want `subject's route: route.Subject → r → lib.Echo\(\) → lib.Echo\(\)\(\) → judge.New$`
	judge.New(lib.Wrap()(route.Pinned()).Grader)
	judge.New(lib.Wrap()(route.Subject()).Grader) // want `subject's route: route.Subject → r → lib.Wrap\(\) → lib.Wrap\(\)\(\) → lib.Wrap\(\)\(route.Subject\(\)\).Grader → judge.New$`
	lib.Builder()(route.Pinned())
	lib.Builder()(route.Subject()) // want `subject's route: route.Subject → judge.New$`
	o := own{route.Subject(), route.Pinned()}
	judge.New(lib.Same(o).agent) // want `subject's route: route.Subject → v → lib.Same\(\) → lib.Same\(o\).agent → judge.New$`
	judge.New(lib.Same(o).grader)
	judge.New(lib.Identity[own]()(o).agent) // want `subject's route: route.Subject → v → lib.Identity\[own\]\(\) → lib.Identity\[own\]\(\)\(\) → lib.Identity\[own\]\(\)\(o\).agent → judge.New$`
	judge.New(lib.Identity[own]()(o).grader)
}

func variables() {
	judge.New(lib.Agent) // want `subject's route: route.Subject → lib.Agent → judge.New$`
	judge.New(lib.Grader)
	judge.New(lib.Defaults.Agent) // want `subject's route: route.Subject → lib.Defaults.Agent → judge.New$`
	judge.New(lib.Defaults.Grader)
	lib.Choose(route.Subject())
	judge.New(lib.Chosen()) // want `subject's route: route.Subject → Choose → r → chosen → lib.Chosen\(\) → judge.New$`
	lib.Table["agent"] = route.Subject()
	lib.Table["judge"] = route.Subject() // want `subject's route: route.Subject → Table → judge.New$`
}

type pinned struct{}

func (pinned) Pick() R { return route.Pinned() }

type following struct{}

func (following) Pick() R { return route.Subject() }

func consumers() {
	lib.Grade(pinned{})
	lib.Grade(following{})                        // want `subject's route: route.Subject → Grade → p → p.Pick\(\) → judge.New$`
	lib.GradeAll(route.Pinned(), route.Subject()) // want `subject's route: route.Subject → GradeAll → all → r → judge.New$`
	lib.GradeAll(nil)                             // want `unset.*: nil → GradeAll → all → r → judge.New$`
	lib.GradeIfSet(nil)
	lib.GradeIfSet(route.Subject()) // want `subject's route: route.Subject → GradeIfSet → r → judge.New$`
	lib.GradeLater(route.Pinned)
	lib.GradeLater(route.Subject) // want `subject's route: route.Subject → GradeLater → get → get\(\) → judge.New$`
	lib.GradeVouched(route.Subject())
}

func anySource(s lib.Source) { judge.New(s.Route()) } // want `subject's route: route.Subject → s → s.Route\(\) → judge.New$`

func reportedThere() { lib.Wrong{Route: route.Subject()}.Run() }
