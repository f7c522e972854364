package both // want `route.Subject → Route → shared.Route → judge.New`

import (
	_ "shared/reader"
	_ "shared/writer"
)
