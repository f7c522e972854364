// Bench times evalvet beside the peers that are on PATH, on the directories that it is given.
package main

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A comparison runs evalvet and its peers on each directory, and prints a table.
type comparison func(evalvet string, dirs, peers []string) error

func listComparisons() map[string]comparison {
	return map[string]comparison{
		"lint-cold":     compareLintCold,
		"lint-edit":     compareLintAfterEdit,
		"mutate":        compareMutation,
		"mutate-change": compareMutationOfChange,
	}
}

func main() {
	evalvet := flag.String("evalvet", "bin/evalvet", "the `binary` to time")
	only := flag.String("only", "", "run only this `comparison`")
	peers := flag.String("peers", "", "run only these `peers`, separated by spaces")
	flag.Parse()
	if err := run(*evalvet, *only, flag.Args(), strings.Fields(*peers)); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}
}

func run(evalvet, only string, dirs, peers []string) error {
	names := slices.Sorted(maps.Keys(listComparisons()))
	switch {
	case len(dirs) == 0:
		return fmt.Errorf("name the modules to measure, as in: make bench BENCH_DIRS='../semver ../pflag'")
	case only != "" && !slices.Contains(names, only):
		return fmt.Errorf("the comparisons are %s", strings.Join(names, ", "))
	case only != "":
		names = []string{only}
	}
	evalvet, err := filepath.Abs(evalvet)
	for _, name := range names {
		if err == nil {
			err = listComparisons()[name](evalvet, dirs, peers)
		}
	}
	return err
}
