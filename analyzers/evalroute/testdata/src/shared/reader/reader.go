package reader

import (
	"judge"
	"shared"
)

func Grade() { judge.New(shared.Route) }
