// Package far does not import the package whose methods it calls.
package far

import (
	"exports/middle"
	"judge"
	"route"
)

func run() {
	p := middle.Pair()
	judge.New(p.Grader)
	p.Swap()
	judge.New(p.Grader)              // want `subject's route: route.Subject → lib.Agent → middle.Pair\(\) → p.Agent → p.Grader → judge.New$`
	middle.GradeAll(route.Subject()) // want `subject's route: route.Subject → GradeAll → r → GradeAll → all → r → judge.New$`
}
