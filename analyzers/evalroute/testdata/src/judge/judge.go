package judge

import "route"

type Judge struct{ route route.Route }

//evalvet:consumer judge
func New(r route.Route) *Judge { return &Judge{r} }

//evalvet:consumer judge
func Panel(name string, routes ...route.Route) {}

//evalvet:consumer judge own
func Compare(judged, own route.Route) {}

type Options struct {
	//evalvet:consumer simulator
	Route route.Route
	Turns int
}

type Settings struct {
	Route route.Route
	Name  string
}

//evalvet:consumer judge
func FromSettings(s Settings) {}

type Router interface {
	//evalvet:consumer judge
	Use(route.Route)
}
