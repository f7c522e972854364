package reader

import (
	"across/lib"
	"judge"
	"route"
)

func Run() {
	judge.New(lib.Graded)
	judge.New(route.Evaluation(lib.Vouched))
	judge.New(lib.Settings.Grader)
}

// Nobody calls this, so it stands for any Job that an importer makes.
func grade(j lib.Job) { judge.New(j.Route) }
