package shared

import (
	"judge"
	"route"
)

var Route = route.Pinned()

var NewJudge = judge.New
