package main

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/internal/change"
)

var install = flag.Bool("install", false, "run the install tests")

// TestInstall installs evalvet, in each way that the docs give, from a tagged
// copy of the checkout. Nothing is fetched from the network.
func TestInstall(t *testing.T) {
	if !*install {
		t.Skip("it builds evalvet several times; run make test-install")
	}
	out, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE").Output()
	require.NoError(t, err)
	caches := strings.Split(strings.TrimSpace(string(out)), "\n")
	origin := publish(t)
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, identity...)
			env.Vars = append(env.Vars, "ORIGIN="+origin, "PLATFORM="+runtime.GOOS+"/"+runtime.GOARCH,
				"ARCHIVE=evalvet_"+runtime.GOOS+"_"+runtime.GOARCH+".tar.gz",
				"HOME="+filepath.Join(env.WorkDir, "home"), "GOCACHE="+caches[0], "GOMODCACHE="+caches[1],
				"GOPROXY=file://"+filepath.ToSlash(caches[1])+"/cache/download", "GOSUMDB=off", "GOTOOLCHAIN=local",
				"GOFLAGS=-modcacherw -trimpath", "CGO_ENABLED=0", "GIT_ALLOW_PROTOCOL=file")
			return os.Mkdir(env.Getenv("WORK")+"/home", 0o755)
		},
	})
}

var identity = []string{
	"GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.invalid",
	"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.invalid",
}

// publish returns a repository that holds the working tree as v0.0.1.
func publish(t *testing.T) string {
	const checkout = "../.."
	origin := t.TempDir()
	files, err := change.ListFiles(t.Context(), checkout)
	require.NoError(t, err)
	for _, file := range files {
		info, err := os.Stat(filepath.Join(checkout, file))
		require.NoError(t, err)
		content, err := os.ReadFile(filepath.Join(checkout, file))
		require.NoError(t, err)
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(origin, file)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(origin, file), content, info.Mode()))
	}
	for _, args := range []string{"init -q -b main", "add -A", "commit -q -m release", "tag v0.0.1"} {
		cmd := exec.Command("git", strings.Fields(args)...)
		cmd.Dir, cmd.Env = origin, append(append(change.Environ(), identity...), "GIT_CONFIG_GLOBAL="+os.DevNull)
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	return origin
}
