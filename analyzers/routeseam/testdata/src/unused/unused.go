package unused

import "route"

func isLocal(k route.Kind) bool { return k == route.Local }
