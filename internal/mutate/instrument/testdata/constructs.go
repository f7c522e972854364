package p

type flag bool

type route string

type pair struct {
	left, right int
	leftRoute   route
	rightRoute  route
	note        interface{}
	next        *pair
}

type problem struct{ code int }

func (p *problem) Error() string { return "problem" }

const (
	limit   = 4
	twice   = limit * 2
	size    = 3
	scale   = 0.5
	verbose = false
	key     = "key"
)

var (
	start   = limit + 3
	table   = [size]int{1, 2, 255}
	byName  = map[string]pair{"a": {left: 1, right: 2}, key: {left: 3, note: 7}}
	counter int
)

func bump() int { counter++; return counter }

func pin(r route) route {
	if r == "gateway" {
		return "bedrock"
	}
	return r
}

func named(a, b int) flag {
	var f flag = a < b && a != 2
	if !f && a > 4 {
		return false
	}
	return f || !(b > 5)
}

func (f flag) String() string { return "flag" }

func boxed(f, g flag) interface{} { return !f && g }

func late(n int) (int, bool, int) {
	counter = n
	sum := counter + 1 + bump()
	return sum - counter*2, counter > n+1, bump()
}

func raise(p *int) int { *p++; return *p }

// As in late, the call comes first, so these must be read after it.
func lateLocals(n int) (int, int) {
	captured, addressed := n, n
	touch := func() int { captured++; return 1 }
	first := captured + 1 + touch()
	second := addressed + 1 + raise(&addressed)
	return first, second
}

func check(n int) (int, error) {
	if err := fail(n); err != nil {
		return 0, err
	}
	return n % 3, nil
}

func fail(n int) error {
	if n > twice {
		return &problem{code: n}
	}
	return nil
}

func guarded(p *pair) (n int) {
	defer func() {
		if r := recover(); r != nil && n == 0 {
			n = -1
		}
	}()
	if p.left > 0 {
		return 1
	}
	return 2
}

func largest[T int | float64](a, b T) T {
	if a*2 > b {
		return a - b
	}
	return b
}

func jumps(n int, fuel func()) (total int) {
outer:
	for i := 0; i < n; i++ {
		fuel()
		switch {
		case i == 1:
			continue
		case i > limit:
			break outer
		}
		switch i & 3 {
		case 0, 1:
			total += 2
			fallthrough
		case 2:
			total <<= 1
		}
	}
	if total--; total > 20 {
		goto end
	}
	total ^= n | 1<<2
end:
	return total
}

func channels(n int) int {
	ch := make(chan int, 2)
	ch <- n + 1
	select {
	case ch <- n * 3:
	default:
	}
	var small byte = 255
	var any interface{} = n - 1
	switch v := any.(type) {
	case int:
		n += v
	}
	return len(ch) + n/1 + int(small) + table[2]
}

// In each of these, a careless probe would panic, or miss a change.
func probed(p *pair, n int) (bool, uint8, float64, error) {
	var narrow uint8 = 1 << (n + 6) % 3 & 1
	var typedNil *problem
	zero := float64(n * 0)
	return p != nil && p.left > 0 || n != 0 && 10/n > 1, narrow, 1 / -zero, typedNil
}

type box[T any] struct{ value T }

func (b box[T]) apply[U comparable](f func(T) U, fallback U) box[U] {
	var zero U
	if result := f(b.value); result != zero {
		return box[U]{value: result}
	}
	return box[U]{value: fallback}
}

func same[T any](x T) T { return x }

type hooks struct {
	box[int]
	onInt, onCount func(int) int
}

// A generic function takes its type from the field, and value is promoted.
func inferred(n int) (int, bool) {
	h := hooks{value: n + 1, onInt: same, onCount: func(i int) int { return i - 2 }}
	if h.onInt == nil || h.onCount == nil {
		return -1, false
	}
	list := []func(int) int{same, h.onCount}
	return h.apply(h.onInt, 5).apply[int](list[1], list[0](7)).value, h.apply(func(i int) bool { return i > 2 }, n == 0).value
}

// Run calls everything above.
func Run(n int, fuel func(), see func(...interface{})) {
	p := pair{
		left:      n,
		right:     start - n,
		leftRoute: "gateway",
		note:      n > 2,
	}
	p.rightRoute = pin(p.leftRoute)
	unusedOtherwise := float64(n) * scale
	see(p.left, p.right, p.leftRoute, p.rightRoute, p.note, unusedOtherwise)
	see(late(n))
	see(lateLocals(n))
	see(inferred(n))
	see(probed(p.next, n))
	v, err := check(n)
	see(v, err != nil, bool(named(n, 4)), boxed(n > 1, true), guarded(p.next), guarded(&p), verbose)
	entry, ok := byName[key]
	see(entry.left, entry.note, ok, largest(n, 7), largest(1.5, -float64(n)),
		jumps(n, fuel), channels(n), min(n, 3))
}
