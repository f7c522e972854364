package writer

import (
	"route"
	"shared"
)

func Follow() { shared.Route = route.Subject() }

func Grade() { shared.NewJudge(route.Subject()) } // want `subject's`
