package other

import (
	"across/lib"
	"route"
)

var _ = lib.Task{Pair: lib.Pair{
	Agent:  route.Subject(),
	Grader: route.Pinned(),
}}

var _ = lib.Task{Pair: lib.Pair{Grader: route.Subject()}} // want `subject's route: route.Subject → Task.Pair → t.Pair.Grader → judge.New$`
