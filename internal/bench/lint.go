package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A linter is a command that takes package patterns.
type linter struct {
	name    string
	command []string
}

// A cost is the time of a run and the memory of its largest process.
type cost struct {
	elapsed time.Duration
	memory  int64
}

func compareLintCold(evalvet string, dirs, selectedPeers []string) error {
	return compareLint("Linting with empty caches", evalvet, dirs, selectedPeers, func(t *benchmarkRun, l linter) (cost, error) {
		t.env = append(t.env, "GOCACHE="+filepath.Join(t.scratch, "go"))
		return l.run(t)
	})
}

const editCount = 5

func compareLintAfterEdit(evalvet string, dirs, selectedPeers []string) error {
	title := fmt.Sprintf("Linting after a function is added to the largest package, median of %d", editCount)
	return compareLint(title, evalvet, dirs, selectedPeers, func(t *benchmarkRun, l linter) (cost, error) {
		file, err := findFileOfLargestPackage(t)
		if err == nil {
			_, err = l.run(t)
		}
		costs := make([]cost, editCount)
		for i := 0; i < editCount && err == nil; i++ {
			if err = addFunction(file, i); err == nil {
				costs[i], err = l.run(t)
			}
		}
		slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.elapsed, b.elapsed) })
		return costs[editCount/2], err
	})
}

func compareLint(title, evalvet string, dirs, selectedPeers []string, measure func(*benchmarkRun, linter) (cost, error)) error {
	peers := []linter{{"go vet", []string{"go", "vet"}}, {"staticcheck", []string{"staticcheck"}}}
	peers = slices.DeleteFunc(peers, func(l linter) bool { return !isPresent(l.command[0], selectedPeers) })
	fmt.Printf("%s\n%-20s %-12s %9s %9s %14s\n", title, "code", "tool", "seconds", "peak MiB", "it ÷ evalvet")
	for _, dir := range dirs {
		var ours cost
		for i, l := range append([]linter{{"evalvet", []string{evalvet}}}, peers...) {
			var c cost
			err := withCopy(dir, func(t *benchmarkRun) (err error) {
				t.env = []string{"EVALVET_CACHE=" + filepath.Join(t.scratch, "evalvet")}
				if _, err = t.run("go", "list", "-deps", "-test", selectPattern(t)); err == nil { // downloads are not timed
					c, err = measure(t, l)
				}
				return err
			})
			if err != nil {
				return fmt.Errorf("%s on %s: %w", l.name, dir, err)
			}
			if i == 0 {
				ours = c
			}
			fmt.Printf("%-20s %-12s %9.2f %9d %13.1fx\n", filepath.Base(dir), l.name, c.elapsed.Seconds(), c.memory>>20, c.elapsed.Seconds()/ours.elapsed.Seconds())
		}
	}
	return nil
}

func (l linter) run(t *benchmarkRun) (cost, error) {
	t.elapsed = 0
	_, err := t.run(l.command[0], append(l.command[1:], selectPattern(t))...)
	return cost{t.elapsed, t.memory}, err
}

// selectPattern returns a pattern that means the same packages to every linter.
func selectPattern(t *benchmarkRun) string {
	if _, err := os.Stat(filepath.Join(t.dir, "go.work")); err == nil {
		return "work"
	}
	return "./..."
}

func findFileOfLargestPackage(t *benchmarkRun) (string, error) {
	out, err := t.run("go", "list", "-f", `{{if .GoFiles}}{{len .GoFiles | printf "%06d"}} {{.Dir}}/{{index .GoFiles 0}}{{end}}`, selectPattern(t))
	_, file, found := strings.Cut(slices.Max(strings.Split(string(out), "\n")), " ")
	if err == nil && !found {
		err = errors.New("it has no Go files")
	}
	return file, err
}

// addFunction changes the package's API, so that its importers have to be checked again.
func addFunction(file string, n int) error {
	content, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	return os.WriteFile(file, fmt.Appendf(content, "\nfunc Added%d() int { return %d }\n", n, time.Now().Nanosecond()), 0o644)
}
