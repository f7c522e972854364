package fixed

type orchestrator struct {
	route string
	// simulatorRoute is the simulator's.
	simulatorRoute string
}

func (o *orchestrator) resolve(backend string) {
	o.route = backend
	o.simulatorRoute = o.route // want `alias`
}

func (o *orchestrator) dialog() string { return o.simulatorRoute }

type box[T any] struct{ value, same T }

func newBox[T any](v T) *box[T] {
	b := &box[T]{value: v}
	b.same = b.value // want `alias`
	return b
}

func unbox(b *box[int]) int { return b.same }

type runner struct{ judgeModel, model string }

type option func(*runner)

func withModel(m string) option { return func(r *runner) { r.model = m } }

func (r *runner) defaults() { r.model = "small" }

func newRunner(options ...option) *runner {
	r := new(runner)
	r.defaults()
	for _, apply := range options {
		apply(r)
	}
	r.judgeModel = r.model // want `alias`
	return r
}

type wrapper struct{ *runner }

func (w wrapper) grade() string { return w.judgeModel }
