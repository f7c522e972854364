package a

//evalvet:route
type Route int

type (
	//evalvet:subject
	Subject Route

	Judge struct {
		//evalvet:consumer judge
		Route Route // want `no flow reaches the consumer a.Judge.Route, so nothing is checked there`
		Other Route //evalvet:evaluation

		//evalvet:consumer judge rout // want `names the parameter "rout", which this function does not have`
		Build func(route Route)

		// evalvet:consumers a.Judge.Route
		Documented Route
	}
)

//evalvet:evaluation
const Pinned Route = 1

//evalvet:consumer judge second
func New(first, second Route) {}

func callNew(route Route) { New(route, route) }

//evalvet:consumer judge third // want `names the parameter "third"`
func Wrong(first, second Route) {}

//evalvet:consumer // want `the form is evalvet:consumer NAME \[PARAM\]`
func Nameless(Route) {}

//evalvet:route // want `evalvet:route has no effect here: it belongs directly above a type`
func NotAType() {}

//evalvet:consumer judge // want `it belongs directly above a function or field`
var notAConsumer Route // want `no flow reaches`

//evalvet:seams // want `it belongs directly above a variable in a _test.go file`
var seams []func()

//evalvet:subject // want `it belongs directly above a function, field, variable or type`

func Detached() {
	// evalvet:ignore evalroute a reason // want `with no space after //`

	//evalvet:contract // want `belongs in a Markdown file`

	//evalvet:ignore evalroute a reason
	//evalvet:ignore mutate a reason
	//evalvet:ignore directive a reason // want `unknown rule "directive"; the rules are evalroute`

	// evalvet: prose that starts with the name is no directive.
}
