package runner

import (
	"bytes"
	"context"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/tools/cover"
)

// failsWhenInstrumented reports whether some tests fail in the instrumented build. Their
// coverage is then unreliable: they took another path, or stopped early.
func (b *baseline) failsWhenInstrumented() bool {
	return b.isUninstrumentable || len(b.instrumentationSensitiveTests) > 0
}

// measureStatementCoverage records what such a binary executes with Go's own counters, which add no
// call and no allocation. It records nothing if the binary fails with those too, or has subprocesses.
func (r *runner) measureStatementCoverage(ctx context.Context, w worker, b *testBinary) error {
	if !b.failsWhenInstrumented() || len(b.linkedPackages) == 0 || b.startsPrograms || b.coverage.processCount > 1 {
		return nil
	}
	err := r.withSeparateBuild(ctx, w, b, buildRequest{coveredPackages: b.linkedPackages}, func(path string) error {
		request := b.selectAll().newRequest(r.Tool.Flags, path)
		request.writesCoverProfile = true
		run, err := b.execute(ctx, w, request, false)
		if err == nil && run.passed() {
			b.statementCoverage, _ = cover.ParseProfilesFromReader(bytes.NewReader(run.Log))
		}
		return err
	})
	if _, isCompileError := asCompileError(err); isCompileError {
		return nil
	}
	return err
}

// mayExecute reports false if statement coverage shows that the binary never executes the code of m.
func (b *baseline) mayExecute(m *mutantState) bool {
	name := path.Join(m.File.Package.ImportPath, filepath.Base(m.File.Path))
	i := slices.IndexFunc(b.statementCoverage, func(p *cover.Profile) bool { return p.FileName == name })
	if i < 0 {
		return true
	}
	start := m.File.Tokens.PositionFor(m.Pos, false)
	position := []int{start.Line, start.Column}
	// Code in no block, such as a package variable or the values of a case, has no counter.
	return !slices.ContainsFunc(b.statementCoverage[i].Blocks, func(block cover.ProfileBlock) bool {
		containsMutant := slices.Compare([]int{block.StartLine, block.StartCol}, position) <= 0 && slices.Compare(position, []int{block.EndLine, block.EndCol}) < 0
		return containsMutant && block.Count == 0
	})
}
