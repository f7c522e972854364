package main

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/internal/mutate/sandbox"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"evalvet": main})
}

func TestLint(t *testing.T)   { runScripts(t, "lint") }
func TestMutate(t *testing.T) { runScripts(t, "mutate") }
func TestChange(t *testing.T) { runScripts(t, "change") }

// runScripts runs each script in a subdirectory of testdata, with evalvet, go and git on its PATH.
func runScripts(t *testing.T, subdirectory string) {
	goEnv := []string{"GOCACHE", "GOMODCACHE"}
	out, err := exec.Command("go", append([]string{"env"}, goEnv...)...).Output()
	require.NoError(t, err)
	values := strings.Split(strings.TrimSpace(string(out)), "\n")
	checkout, err := filepath.Abs("../..")
	require.NoError(t, err)
	lintCache := t.TempDir()
	evalvet, err := exec.LookPath("evalvet")
	require.NoError(t, err)

	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join(checkout, "testdata", subdirectory),
		RequireExplicitExec: true,
		UpdateScripts:       os.Getenv("UPDATE_GOLDEN") != "",
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": assertExitCode, "commit": commitAll},
		Condition: func(name string) (bool, error) {
			if name != "landlock" {
				return false, errors.New("unknown condition " + name)
			}
			return sandbox.IsConfined(), nil
		},
		Setup: func(env *testscript.Env) error {
			// The scripts are parallel tests, which -failfast alone does not stop.
			if t.Failed() && flag.Lookup("test.failfast").Value.String() == "true" {
				env.T().Skip("another script has failed")
			}
			for i, name := range goEnv {
				env.Setenv(name, values[i])
			}
			env.Setenv("CHECKOUT", checkout)
			env.Setenv("EVALVET", evalvet)
			env.Setenv("EVALVET_CACHE", lintCache)
			env.Setenv("GOPROXY", "off")
			env.Setenv("GOTOOLCHAIN", "local")
			env.Setenv("GOFLAGS", "-buildvcs=false")
			env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
			for _, role := range []string{"AUTHOR", "COMMITTER"} {
				env.Setenv("GIT_"+role+"_NAME", "test")
				env.Setenv("GIT_"+role+"_EMAIL", "test@example.invalid")
			}
			return nil
		},
	})
}

// assertExitCode is the script command "exits CODE PROGRAM ARGS...".
func assertExitCode(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, expected %s", code, args[0])
	}
}

// commitAll is the script command "commit PARAGRAPH...". It commits all that is in
// the current directory, which it first makes a repository if it is not one.
func commitAll(ts *testscript.TestScript, _ bool, paragraphs []string) {
	ts.Check(ts.Exec("git", "init", "-q", "-b", "main"))
	ts.Check(ts.Exec("git", "add", "-A"))
	ts.Check(ts.Exec("git", "commit", "-q", "--allow-empty", "-m", strings.Join(paragraphs, "\n\n")))
}
