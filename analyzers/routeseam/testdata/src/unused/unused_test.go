package unused

import "testing"

//evalvet:seams
var seams = []any{isLocal} // want `no test uses the registry seams`

func neverCalled() int { return len(seams) }

func TestNothing(*testing.T) { _ = seams }
