package evalroute_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/analyzers/evalroute"
	"github.com/evalvet/evalvet/internal/rule/ruletest"
)

// Each statement copies the route in IN to OUT. OTHER is a route of the other kind, which must not reach OUT.
var copyStatements = []string{
	`OUT := IN`,
	`OUT := any(IN).(R)`,
	`OUT := OTHER; OUT = IN`,
	`OUT := OTHER; if flip { OUT = IN } else { OUT = lib.Same(IN) }`,
	`_, OUT := OTHER, IN`,
	`OUT := lib.Pair{A: OTHER, B: IN}.B`,
	`OUT := lib.Pair{A: IN, B: OTHER}.Swapped().B`,
	`OUT := (&lib.Outer{Pair: &lib.Pair{A: IN, B: OTHER}}).A`,
	`var OUTp lib.Pair; OUTp.SetA(IN); OUTp.B = OTHER; OUT := OUTp.GetA()`,
	`OUTp := lib.Pair{A: OTHER}; OUTp.A = IN; OUT := OUTp.A`,
	`OUT := lib.New(lib.WithA(IN), lib.WithB(OTHER)).A`,
	`OUT := map[string]R{"a": IN, "b": OTHER}["a"]`,
	`OUT := append([]R(nil), IN)[0]`,
	`var OUT R; for _, OUTe := range []R{IN} { OUT = OUTe }`,
	`OUTc := make(chan R, 1); OUTc <- IN; OUT := <-OUTc`,
	`OUTp := &IN; OUT := *OUTp`,
	`var OUT R; lib.Put(&OUT, IN)`,
	`OUT := func() R { return IN }()`,
	`OUT := func(_, r R) R { return r }(OTHER, IN)`,
	`OUT := lib.Later(IN)()`,
	`OUT := helpers.Second(OTHER, IN)`,
	`OUT := helpers.NewBox(IN).Get()`,
	`OUT := helpers.Apply(func(r R) R { return r }, IN)`,
	`OUT := cmp.Or(IN, IN)`,
	`var OUTg getter = container{IN, OTHER}; OUT := OUTg.get()`,
	`OUTf := container{IN, OTHER}.get; OUT := OUTf()`,
}

const library = `package lib

import "route"

type R = route.Route
type Pair struct{ A, B R }
type Outer struct{ *Pair }

func Same(r R) R               { return r }
func Put(to *R, r R)           { *to = r }
func Later(r R) func() R       { return func() R { return r } }
func (p Pair) Swapped() Pair   { return Pair{p.B, p.A} }
func (p *Pair) SetA(r R)       { p.A = r }
func (p *Pair) GetA() R        { return p.A }

type Options struct{ A, B R }

func WithA(r R) func(*Options) { return func(o *Options) { o.A = r } }
func WithB(r R) func(*Options) { return func(o *Options) { o.B = r } }

func New(options ...func(*Options)) *Options {
	o := &Options{}
	for _, apply := range options {
		apply(o)
	}
	return o
}
`

const preamble = `package chains

import ("cmp"; "helpers"; "judge"; "lib"; "route")

type R = route.Route
type getter interface{ get() R }
type container struct{ r, other R }

func (h container) get() R { return h.r }

var flip bool
`

func TestCopyChainsPreserveRouteOrigin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var code strings.Builder
	code.WriteString(preamble)
	chainCount := 400
	if testing.Short() {
		chainCount = 30
	}
	for i := range chainCount {
		in, other, expectation := "route.Pinned()", "route.Subject()", ""
		if i%2 == 0 {
			in, other, expectation = other, in, " // want `the subject's route`"
		}
		fmt.Fprintf(&code, "\nfunc f%d() {\n\tv0 := %s\n", i, in)
		length := 1 + random.IntN(8)
		for n := range length {
			names := strings.NewReplacer("IN", fmt.Sprint("v", n), "OUT", fmt.Sprint("v", n+1), "OTHER", other)
			fmt.Fprintf(&code, "\t%s\n", names.Replace(copyStatements[random.IntN(len(copyStatements))]))
		}
		fmt.Fprintf(&code, "\tjudge.New(v%d)%s\n}\n", length, expectation)
	}

	files := fstest.MapFS{"chains/chains.go": {Data: []byte(code.String())}, "lib/lib.go": {Data: []byte(library)}}
	for _, name := range []string{"helpers/helpers.go", "judge/judge.go", "route/route.go"} {
		content, err := os.ReadFile("testdata/src/" + name)
		require.NoError(t, err)
		files[name] = &fstest.MapFile{Data: content}
	}
	ruletest.New(t, files, "chains").Check(evalroute.Rule)
}
