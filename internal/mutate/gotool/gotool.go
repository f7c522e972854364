// Package gotool runs the go command, with the same flags for listing and for building.
package gotool

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/evalvet/evalvet/internal/change"
	"github.com/evalvet/evalvet/internal/process"
)

// Env is the part of the go command's settings that mutation needs.
type Env struct {
	GOARCH, GOCACHE, GOENV, GOEXE, GOFLAGS, GOMOD, GOMODCACHE, GOPATH, GOROOT, GOWORK string
	// These are only part of the keys of cached results.
	CGO_ENABLED, GO386, GOAMD64, GOARM, GOARM64, GOEXPERIMENT, GOFIPS140, GOOS, GOVERSION string
}

// Go is the go command, configured for one directory.
type Go struct {
	Env   Env
	Flags Flags

	dir     string
	environ []string
}

// ErrNoModule is wrapped in an error that starts with the directory's path.
var ErrNoModule = errors.New("is in no Go module: run this in the directory that contains go.mod or go.work")

// New reads the go command's environment for dir. args are flags of go test.
func New(ctx context.Context, dir string, tags, args []string) (*Go, error) {
	g := &Go{dir: dir, environ: change.Environ()}
	out, err := g.run(ctx, append([]string{"env", "-json"}, listFieldNames[Env]()...)...)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(out, &g.Env); err != nil {
		return nil, fmt.Errorf("reading go env: %w", err)
	}
	if g.Env.GOMOD == os.DevNull {
		g.Env.GOMOD = ""
	}
	if g.Env.GOWORK == "off" {
		g.Env.GOWORK = ""
	}
	if g.Env.GOMOD == "" && g.Env.GOWORK == "" {
		return nil, fmt.Errorf("%s %w", dir, ErrNoModule)
	}
	g.Flags, err = parseFlags(g.Env.GOFLAGS, tags, args)
	return g, err
}

// InCopy returns the command for a copy of its directory. toCopy maps a path to its
// counterpart in the copy, and tempDir receives temporary files.
func (g *Go) InCopy(toCopy func(path string) string, tempDir string) *Go {
	result := *g
	result.dir = toCopy(g.dir)
	workspace := "off"
	if g.Env.GOWORK != "" {
		workspace = toCopy(g.Env.GOWORK)
	}
	// Flags already includes GOFLAGS. An empty value would restore the one from "go env -w".
	result.environ = append(slices.Clip(g.environ), "GOWORK="+workspace, "GOFLAGS=-vet=off", "GOTMPDIR="+tempDir, "TMPDIR="+tempDir)
	// The copy's packages are recompiled, unless -trimpath hides their path, and no binary keeps their
	// debug data. The user's own -gcflags come later, and so take precedence.
	if !g.Flags.trimsPaths {
		result.Flags.Build = append([]string{"-gcflags=./...=-dwarf=false"}, g.Flags.Build...)
	}
	return &result
}

// WithCoverage returns the command for builds with statement coverage of the packages in importPaths.
func (g *Go) WithCoverage(importPaths []string) *Go {
	result := *g
	result.Flags.Build = append(slices.Clip(g.Flags.Build), "-coverpkg="+strings.Join(importPaths, ","))
	return &result
}

// A CommandError is a go command that exited with a nonzero status.
type CommandError struct{ Command, Output string }

func (e *CommandError) Error() string { return "go " + e.Command + ": " + e.Output }

func (g *Go) run(ctx context.Context, args ...string) ([]byte, error) {
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Env = g.dir, append(slices.Clip(g.environ), "PWD="+g.dir)
	cmd.WaitDelay = time.Second
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := process.RunCmd(ctx, cmd, process.Options{KeepDaemons: true})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		return nil, &CommandError{args[0], strings.TrimSpace(stderr.String())}
	}
	return stdout.Bytes(), err
}

// BuildTests builds the packages' test binaries under dir and returns their paths.
// The overlay replaces or adds files, by path.
func (g *Go) BuildTests(ctx context.Context, packages []*Package, overlay map[string][]byte, dir string) ([]string, error) {
	overlayFile, err := writeOverlay(overlay, dir)
	if err != nil {
		return nil, err
	}
	// Plain go test omits the debug data too. The test runtime needs the symbol table, and hooks in package net.
	args := append([]string{"test", "-c", "-vet=off", "-overlay=" + overlayFile, "-ldflags=-w"}, g.Flags.Build...)
	for i, arg := range args {
		if strings.HasPrefix(arg, "-ldflags=") {
			args[i] += " -checklinkname=0"
		}
	}
	// One command cannot write two binaries of one name.
	var batches [][]string
	binaries, nameCounts := make([]string, len(packages)), map[string]int{}
	for i, pkg := range packages {
		name := pkg.binaryName()
		batch := nameCounts[strings.ToLower(name)]
		nameCounts[strings.ToLower(name)]++
		if batch == len(batches) {
			batches = append(batches, nil)
		}
		batches[batch] = append(batches[batch], pkg.ImportPath)
		binaries[i] = filepath.Join(dir, fmt.Sprint(batch), name+".test"+g.Env.GOEXE)
	}
	for i, batch := range batches {
		output := "-o=" + filepath.Join(dir, fmt.Sprint(i)) + string(filepath.Separator)
		if _, err := g.run(ctx, slices.Concat(args, []string{output}, batch)...); err != nil {
			return nil, err
		}
	}
	return binaries, nil
}

// WriteOverlayVariable writes overlay under dir, and returns a GOFLAGS assignment that makes any go command use it.
func (g *Go) WriteOverlayVariable(overlay map[string][]byte, dir string) (string, error) {
	name, err := writeOverlay(overlay, dir)
	return fmt.Sprintf("GOFLAGS=%s '-overlay=%s'", g.Env.GOFLAGS, name), err
}

func writeOverlay(overlay map[string][]byte, dir string) (string, error) {
	replace := map[string]string{}
	for path, content := range overlay {
		// The compiler's messages may name this file, so it keeps the last elements of its path.
		replacement := filepath.Join(dir, "overlay", strings.TrimPrefix(path, filepath.VolumeName(path)))
		if err := errors.Join(os.MkdirAll(filepath.Dir(replacement), 0o700), os.WriteFile(replacement, content, 0o600)); err != nil {
			return "", err
		}
		replace[path] = replacement
	}
	encoded, err := json.Marshal(struct{ Replace map[string]string }{replace})
	name := filepath.Join(dir, "overlay.json")
	return name, errors.Join(err, os.MkdirAll(dir, 0o700), os.WriteFile(name, encoded, 0o600))
}
