package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
)

// A mutator is a mutation testing tool. Each function returns the status of each mutant.
type mutator struct {
	name string
	// run mutates the lines changed since base, or the whole module if base is empty. Its caches are in t.scratch.
	run func(t *benchmarkRun, base string) (statuses []string, err error)
}

// Mutants that no test reaches or that do not compile cost no tool a test run, and do not count.
var testedStatuses = []string{"Killed", "Timeout", "Survived", "KILLED", "TIMED OUT", "RUN TIMED OUT", "LIVED", "killed", "timeout", "survived"}

// listMutators returns evalvet, and then the peers that are selected and installed.
func listMutators(evalvet string, selectedPeers []string) []mutator {
	peers := []mutator{{"assay", runAssay}, {"gomutants", runGomutants}, {"gremlins", runGremlins}}
	peers = slices.DeleteFunc(peers, func(m mutator) bool { return !isPresent(m.name, selectedPeers) })
	return slices.Insert(peers, 0, mutator{"evalvet", func(t *benchmarkRun, base string) ([]string, error) { return runEvalvet(t, evalvet, base) }})
}

// compareMutation measures the rate at which each tool tests the mutants of whole modules.
func compareMutation(evalvet string, dirs, selectedPeers []string) error {
	mutators := listMutators(evalvet, selectedPeers)
	fmt.Printf("Mutants tested per second, whole run, on %d CPUs\n%-20s %-10s %8s %9s %9s %14s\n",
		runtime.NumCPU(), "code", "tool", "tested", "seconds", "rate", "evalvet ÷ it")
	ratios := map[string][]float64{}
	var evalvetRate float64
	err := forEachMutator(dirs, mutators, func(t *benchmarkRun, m mutator) error {
		testedCount, err := m.countTested(t, "")
		if err != nil {
			return err
		}
		rate := float64(testedCount) / t.elapsed.Seconds()
		fmt.Printf(" %8d %9.1f %9.1f", testedCount, t.elapsed.Seconds(), rate)
		if m.name == mutators[0].name {
			evalvetRate = rate
		} else {
			fmt.Printf(" %13.1fx", evalvetRate/rate)
			ratios[m.name] = append(ratios[m.name], evalvetRate/rate)
		}
		return nil
	})
	for _, peer := range mutators[1:] {
		if measured := ratios[peer.name]; len(measured) > 0 {
			fmt.Printf("evalvet ÷ %s: %.1fx, the geometric mean of %d\n", peer.name, geometricMean(measured), len(measured))
		}
	}
	return err
}

// compareMutationOfChange times each tool on the last commit, and again with the cache of that run.
func compareMutationOfChange(evalvet string, dirs, selectedPeers []string) error {
	fmt.Printf("Seconds to mutate the last commit, on %d CPUs\n%-20s %-10s %8s %9s %9s\n", runtime.NumCPU(), "code", "tool", "tested", "first", "again")
	// With --since, assay reports the new lines of a committed change as not covered.
	mutators := slices.DeleteFunc(listMutators(evalvet, selectedPeers), func(m mutator) bool { return m.name == "assay" })
	return forEachMutator(dirs, mutators, func(t *benchmarkRun, m mutator) error {
		testedCount, err := m.countTested(t, "HEAD~1")
		if err != nil {
			return err
		}
		firstElapsed := t.elapsed
		fmt.Printf(" %8d %9.1f", testedCount, firstElapsed.Seconds())
		if _, err := m.countTested(t, "HEAD~1"); err != nil {
			return err
		}
		fmt.Printf(" %9.1f", (t.elapsed - firstElapsed).Seconds())
		return nil
	})
}

// forEachMutator starts a row for each directory and tool, which measure completes in a fresh copy. Only a failure of evalvet is an error.
func forEachMutator(dirs []string, mutators []mutator, measure func(*benchmarkRun, mutator) error) error {
	for _, dir := range dirs {
		// The dependencies are compiled before any timer starts.
		if err := withCopy(dir, func(t *benchmarkRun) error { _, err := t.run("go", "test", "-run=^$", "./..."); return err }); err != nil {
			return fmt.Errorf("%s: %w", dir, err)
		}
		for i, m := range mutators {
			fmt.Printf("%-20s %-10s", filepath.Base(dir), m.name)
			err := withCopy(dir, func(t *benchmarkRun) error { return measure(t, m) })
			if err != nil && i == 0 {
				return fmt.Errorf("%s: %w", dir, err)
			} else if err != nil {
				fmt.Printf(" failed: %.200s", err)
			}
			fmt.Println()
		}
	}
	return nil
}

func (m mutator) countTested(t *benchmarkRun, base string) (int, error) {
	statuses, err := m.run(t, base)
	testedCount := len(slices.DeleteFunc(statuses, func(status string) bool { return !slices.Contains(testedStatuses, status) }))
	if err == nil && testedCount == 0 {
		err = errors.New("no mutant was tested")
	}
	return testedCount, err
}

func (t *benchmarkRun) getReportFile() string { return filepath.Join(t.scratch, "report.json") }

func (t *benchmarkRun) getCachePath() string { return filepath.Join(t.scratch, "cache") }

func runAndDecodeReport[T any](t *benchmarkRun, program string, args ...string) (report T, err error) {
	if _, err := t.run(program, args...); err != nil {
		return report, err
	}
	content, err := os.ReadFile(t.getReportFile())
	if err != nil {
		return report, err
	}
	return report, json.Unmarshal(content, &report)
}

type listedMutant struct{ Status string }

func runEvalvet(t *benchmarkRun, evalvet, base string) (statuses []string, err error) {
	scope := "--all"
	if base != "" {
		scope = "--base=" + base
	}
	t.env = []string{"EVALVET_CACHE=" + t.getCachePath()}
	report, err := runAndDecodeReport[struct {
		Files map[string]struct{ Mutants []listedMutant }
	}](t, evalvet, "mutate", scope, "--json", t.getReportFile())
	for _, file := range report.Files {
		for _, m := range file.Mutants {
			statuses = append(statuses, m.Status)
		}
	}
	return statuses, err
}

func runGremlins(t *benchmarkRun, base string) ([]string, error) {
	// With its default coefficient it times out every mutant of a fast suite.
	args := []string{"unleash", "--schemata", "--timeout-coefficient=20", "--output", t.getReportFile(), "--cache-dir", t.getCachePath(), "--test-map-dir", t.scratch}
	if base != "" {
		// Like evalvet, it then uses the tests of other packages.
		args = append(args, "--diff", base, "--coverpkg=./...", "--cross-package")
	}
	return runWithGremlinsReport(t, "gremlins", args...)
}

func runGomutants(t *benchmarkRun, base string) ([]string, error) {
	args := []string{"-quiet", "-integration", "-output", t.getReportFile(), "-cache", t.getCachePath()}
	if base != "" {
		args = append(args, "-changed-since", base)
	}
	return runWithGremlinsReport(t, "gomutants", append(args, "./...")...)
}

func runWithGremlinsReport(t *benchmarkRun, program string, args ...string) (statuses []string, err error) {
	report, err := runAndDecodeReport[struct {
		Files []struct{ Mutations []listedMutant }
	}](t, program, args...)
	for _, file := range report.Files {
		for _, m := range file.Mutations {
			statuses = append(statuses, m.Status)
		}
	}
	return statuses, err
}

func runAssay(t *benchmarkRun, _ string) (statuses []string, err error) {
	// By default it would use half of the CPUs.
	sharedArgs := []string{"--quiet", "--jobs", strconv.Itoa(runtime.NumCPU()), "--cache-dir", t.getCachePath()}
	if _, err := t.run("assay", append([]string{"index"}, sharedArgs...)...); err != nil {
		return nil, err
	}
	output, err := t.run("assay", append([]string{"mutate", "--whole", "--json"}, sharedArgs...)...)
	if err != nil {
		return nil, err
	}
	var report struct{ Mutants []struct{ Outcome string } }
	err = json.Unmarshal(output, &report)
	for _, m := range report.Mutants {
		statuses = append(statuses, m.Outcome)
	}
	return statuses, err
}
