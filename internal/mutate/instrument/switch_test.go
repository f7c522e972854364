package instrument_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/internal/mutate/instrument"
	"github.com/evalvet/evalvet/internal/mutate/load"
)

func TestSwitchedMutantsBehaveAsSeparateBuilds(t *testing.T) {
	constructs, err := os.ReadFile("testdata/constructs.go")
	require.NoError(t, err)
	t.Run("constructs", func(t *testing.T) { compareBuilds(t, constructs) })
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { compareBuilds(t, generateProgram(seed)) })
	}
}

const driver = `package main

import (
	"fmt"
	"os"

	mutantruntime "example.test/evalvetruntime"
	switched "example.test/p"
%s)

var programs = map[string]func(int, func(), func(...interface{})){"switched": switched.Run, %s}

func main() {
	for _, n := range []int{0, 2, 5, 9} {
		func() {
			defer mutantruntime.Leave(mutantruntime.Enter("Test"))
			defer func() { fmt.Println("panicked:", recover() != nil) }()
			remaining := 1000
			programs[os.Args[1]](n, func() {
				remaining--
				if remaining < 0 {
					panic("iteration limit")
				}
			}, func(values ...interface{}) { fmt.Println(values...) })
		}()
	}
}
`

// compareBuilds builds each mutant as a separate package next to the instrumented one, and compares their output.
func compareBuilds(t *testing.T, source []byte) {
	t.Parallel()
	dir := t.TempDir()
	path, paths := filepath.Join(dir, "p", "p.go"), newRuntimePaths(dir)
	pkg, err := checkPackage(map[string][]byte{path: source}, nil)
	require.NoError(t, err, "%s", source)
	mutants := findMutants(pkg)
	program := instrument.Build([]*load.Package{pkg}, mutants, paths)
	require.Greater(t, len(program.Switches), max(30, len(mutants)*9/10))

	files, imports, entries := program.Overlay, "", ""
	add := func(name string, source []byte) {
		files[filepath.Join(dir, name, "p.go")] = source
		imports += fmt.Sprintf("%s %q\n", name, "example.test/"+name)
		entries += fmt.Sprintf("%q: %[1]s.Run,", name)
	}
	add("original", source)
	for m := range program.Switches {
		add("m"+m.ID, m.Apply())
	}
	files[filepath.Join(dir, "go.mod")] = []byte("module example.test\n\ngo 1.27\n")
	files[filepath.Join(dir, "main.go")] = fmt.Appendf(nil, driver, imports, entries)
	for name, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
		require.NoError(t, os.WriteFile(name, content, 0o600))
	}
	build := exec.Command("go", "build", "-o", "driver.exe", ".")
	build.Dir, build.Env = dir, append(os.Environ(), "GOWORK=off")
	out, err := build.CombinedOutput()
	require.NoError(t, err, "%s", out)

	run := func(name string, config instrument.RuntimeConfig) string {
		require.NoError(t, os.WriteFile(paths.ConfigFile, config.Encode(), 0o600))
		out, err := exec.Command(filepath.Join(dir, "driver.exe"), name).CombinedOutput()
		require.NoError(t, err, "%s", out)
		return string(out)
	}
	off := instrument.RuntimeConfig{StepLimit: 1 << 40}
	original := run("original", off)
	require.Equal(t, original, run("switched", off))
	require.Equal(t, original, run("switched", instrument.RuntimeConfig{RecordsCoverage: true}))
	log, err := os.ReadFile(paths.LogFile)
	require.NoError(t, err)
	for m, mutantSwitch := range program.Switches {
		description := fmt.Sprintf("line %d: %q becomes %q", m.File.Line(m.Pos), m.OriginalText(), m.Text)
		separateOutput := run("m"+m.ID, off)
		assert.Equal(t, separateOutput, run("switched", instrument.RuntimeConfig{Switches: []*instrument.Switch{mutantSwitch}, StepLimit: 1 << 40}), description)
		changed := slices.ContainsFunc(instrument.ParseEvents(log), func(e instrument.Event) bool {
			return e.Kind == instrument.PointCovered && slices.Contains(mutantSwitch.ChangedPoints, instrument.CoveragePoint(e.Value))
		})
		assert.True(t, changed || separateOutput == original, "%s, and was recorded as changing nothing:\n%s", description, source)
	}
}

// A programGenerator generates code in which calls change description adjacent operands read.
type programGenerator struct{ *rand.Rand }

func generateProgram(seed uint64) []byte {
	g := programGenerator{rand.New(rand.NewPCG(seed, 1))}
	return fmt.Appendf(nil, `package p

type box struct{ lowMark, highMark int }

var shared int

func Run(n int, fuel func(), see func(...interface{})) {
	a, b, items := n, 3, []int{4, 0, 7}
	touch := func(v int) int { shared += v; b++; return v + 1 }
	%s
	see(a, b, shared, items, touch(0))
}
`, g.statements(5, 1))
}

// expand picks a template, and replaces N with a number, C with a condition and S with statements.
func (g programGenerator) expand(depth int, templates ...string) string {
	var text strings.Builder
	for _, r := range templates[g.IntN(len(templates))] {
		switch r {
		case 'N':
			text.WriteString(g.number(depth - 1))
		case 'C':
			text.WriteString(g.condition(depth - 1))
		case 'S':
			text.WriteString(g.statements(1, depth-2))
		default:
			text.WriteRune(r)
		}
	}
	return text.String()
}

func (g programGenerator) number(depth int) string {
	if depth <= 0 {
		return g.expand(0, "a", "b", "n", "shared", "items[a&1]")
	}
	return g.expand(depth, "N + N", "N - 2", "N * N", "(N / b)", "(N | N)", "(N) << 1", "touch(N)", "max(N,\nN)", "-(N)")
}

func (g programGenerator) condition(depth int) string {
	if depth <= 0 {
		return g.expand(1, "N < N", "N >= 3", "N == touch(N)", "items[N] > 0")
	}
	return g.expand(depth, "C && C", "C ||\nC", "!(C)", "N <= N")
}

func (g programGenerator) statements(n, depth int) (text string) {
	templates := []string{"a = N", "b += N", "shared--", "see(N, C)", "{ v := N; see(v) }", "see(box{lowMark: N,\nhighMark: N})"}
	if depth > 0 {
		templates = append(templates, "if C {\nS} else {\nS}", "for i := 0; i < n; i++ {\nfuel()\nS}", "switch {\ncase C:\nS}", "if v := N; v > 2 {\nS}")
	}
	for range n {
		text += g.expand(depth+1, templates...) + "\n"
	}
	return text
}
