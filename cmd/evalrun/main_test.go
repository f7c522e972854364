package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/internal/modelserver"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"evalrun": main})
}

// generateReply plays every role: it knows the capital of France, and the judge "broken" answers in prose.
func generateReply(r modelserver.Request) string {
	switch {
	case r.Model == "broken":
		return "Looks good to me."
	case r.Judging():
		return `{"score": 1, "reason": "Fine."}`
	case strings.Contains(r.Body, "France"):
		return "Paris."
	}
	return "I cannot say."
}

// TestScripts runs each script with a model server at $MODELS.
func TestScripts(t *testing.T) {
	examples, err := filepath.Abs("../../examples")
	require.NoError(t, err)
	models, proxyVariables := modelserver.Start(t, generateReply), modelserver.BlockExternalNetwork()
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			for name, value := range proxyVariables {
				env.Setenv(name, value)
			}
			env.Setenv("MODELS", models.URL)
			env.Setenv("EXAMPLES", examples)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits CODE PROGRAM ARGS...
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				if code := getExitCode(ts.Exec(args[1], args[2:]...)); strconv.Itoa(code) != args[0] {
					ts.Fatalf("exit code %d, expected %s", code, args[0])
				}
			},
			// expand FILE writes the values of variables into the file.
			"expand": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o666))
			},
		},
	})
}

func getExitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	} else if err != nil {
		return -1
	}
	return 0
}
