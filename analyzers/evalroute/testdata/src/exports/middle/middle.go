package middle

import "exports/lib"

func Pair() *lib.Pair { return &lib.Pair{Agent: lib.Agent, Grader: lib.Grader} }

func GradeAll(r lib.R) { lib.GradeAll(r) }
