package aliases

//evalvet:route
type Route interface{ isRoute() }

// Until start is called the two differ.
type late struct{ route, simulatorRoute Route }

func newLate(r Route) *late { return &late{route: r} }
func (l *late) start()      { l.simulatorRoute = l.route } // want `simulatorRoute is an alias of route`

type conditional struct{ model, judgeModel string }

func (c *conditional) resolve(model string, grades bool) {
	c.model = model
	if grades {
		c.judgeModel = c.model // want `alias`
	}
}

type tagged struct {
	name  string
	label string `help:"shown"`
}

func (t *tagged) set(name string) {
	t.name = name
	t.label = t.name // want `alias`
}

type setByTest struct{ size, limit int }

func (s *setByTest) resize(n int) {
	s.size = n
	s.limit = s.size // want `alias`
}

type inner struct{ first, second int }

type outer struct {
	inner
	first string
}

func (i *inner) set(n int) {
	i.first = n
	i.second = i.first // want `alias`
}

func (o outer) get() int { return o.second }

type marked struct {
	route Route
	//evalvet:evaluation
	evalRoute Route
}

func (m *marked) set(r Route) {
	m.route = r
	m.evalRoute = m.route // want `alias`
}
