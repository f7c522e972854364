package route

//evalvet:route
type Route interface{ isRoute() }

type Hosted interface {
	Route
	Region() string
}

type base struct{}

func (base) isRoute() {}

type (
	Direct  struct{ base }
	Bedrock struct{ base }
	Gateway struct{}
)

func (*Gateway) isRoute()      {}
func (Bedrock) Region() string { return "us" }

//evalvet:route
type Kind int

const (
	Local Kind = iota + 1
	Cloud
	Proxy
	numKinds
)
