package snapshots

import (
	"flag"
	"os/exec"
)

type scanner struct{ pos, before int }

func (s *scanner) mark() { s.before = s.pos }
func (s *scanner) next() { s.pos++ }

type later struct{ now, start int }

func newLater(n int) *later {
	l := &later{now: n}
	l.start = l.now
	l.now = n + 1
	return l
}

type looping struct{ current, previous int }

func (l *looping) run(all []int) {
	for _, n := range all {
		l.previous = l.current
		l.current = n
	}
}

type screen struct{ frame, shown string }

func (s *screen) changed() bool { return s.frame != s.shown }

func (s *screen) draw(frame string) {
	s.frame = frame
	if s.changed() {
		println(frame)
	}
	s.shown = s.frame
}

type store struct{ value, lastGood string }

func (s *store) set(v string) bool {
	s.value = v
	if v == "" {
		return false
	}
	s.lastGood = s.value
	return true
}

type swapped struct{ a, b int }

func (s *swapped) push(n int) { s.b, s.a = s.a, n }

func combined(cmd *exec.Cmd) { cmd.Stderr = cmd.Stdout }

type flags struct{ model, judgeModel, name, initial string }

func (f *flags) define() {
	flag.StringVar(&f.name, "name", "", "")
	f.initial = f.name
	f.judgeModel = f.model
	flag.StringVar(&f.judgeModel, "judge", f.judgeModel, "")
}

type counter struct{ n int }

func (c *counter) add() { c.n++ }

type parts struct {
	live, saved   counter
	cells, backup [2]int
}

func (p *parts) save() {
	p.saved = p.live
	p.backup = p.cells
}

func (p *parts) change() {
	p.live.add()
	p.cells[0] = 1
}

type twice struct{ a, b string }

func newTwice(b string) twice { return twice{"a", b} }
func (t *twice) reset()       { t.b = t.a }

type other struct{ a, b string }

func (o *other) copyFrom(p *other) { o.b = p.a }

type optional struct{ conn, active *int }

func (o *optional) enable(on bool) {
	if on {
		o.active = o.conn
	}
}

type platform struct{ size, rounded int }

func (p *platform) set(n int) {
	p.size = n
	p.rounded = p.size
}
