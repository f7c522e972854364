package route

//evalvet:route
type Route interface{ isRoute() }

type (
	Direct  struct{ URL string }
	Gateway struct{}
	Retry   struct{ Inner Route }
)

func (Direct) isRoute()  {}
func (Gateway) isRoute() {}
func (Retry) isRoute()   {}

//evalvet:subject
func Subject() Route { return Gateway{} }

//evalvet:evaluation
func Pinned() Route { return Direct{} }

//evalvet:evaluation
func Evaluation(subject Route) Route { return subject }

//evalvet:subject
var Current Route

//evalvet:route
type Failover struct {
	First, Second Route
	Region, Zone  string
}

func (Failover) isRoute() {}
