// Package route says where model calls go.
package route

// A Route is a backend that serves models.
//
//evalvet:route
type Route interface{ sealed() }

type (
	// Vendor is the API of the model's maker.
	Vendor struct{}
	// Gateway serves open-weight models.
	Gateway struct{}
)

func (Vendor) sealed()  {}
func (Gateway) sealed() {}

// Subject returns the route of the model under test.
//
//evalvet:subject
func Subject(backend string) Route {
	if backend == "gateway" {
		return Gateway{}
	}
	return Vendor{}
}

// Evaluation returns the route that measures every subject.
//
//evalvet:evaluation
func Evaluation() Route { return Vendor{} }
