package program

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/harness/internal/render"
	"github.com/evalvet/evalvet/harness/internal/sandbox"
	"github.com/evalvet/evalvet/harness/suite"
	"github.com/evalvet/evalvet/internal/process"
)

func TestTemplateInShellScriptIsRejected(t *testing.T) {
	for command, isRejected := range map[string]bool{
		"sh -c {{.a}}":                true,
		"/bin/dash -c {{.a}} name":    true,
		"env A=b bash -e -c {{.a}}":   true,
		"sh -c -- {{.a}}":             true,
		"bash -c -e +x {{.a}}":        true,
		"bash -co pipefail {{.a}}":    true,
		"sh -c script {{.a}}":         false,
		"sh -c -- script {{.a}}":      false,
		"sh {{.a}}":                   false,
		"sh -c":                       false,
		"sh -c -e":                    false,
		"grep -c {{.a}}":              false,
		"nice -c {{.a}} sh -c script": false,
	} {
		assert.Equal(t, isRejected, checkShellInjection(strings.Fields(command)) != nil, command)
	}
}

func TestBindListsSuiteFiles(t *testing.T) {
	dir, elsewhere := t.TempDir(), t.TempDir()
	for _, path := range []string{filepath.Join(dir, "tool"), filepath.Join(dir, "a.py"), filepath.Join(dir, "out.txt"), filepath.Join(elsewhere, "b.py")} {
		require.NoError(t, os.WriteFile(path, nil, 0o777))
	}
	require.NoError(t, os.Mkdir(filepath.Join(dir, "directory.py"), 0o777))
	for _, c := range []struct {
		command         []string
		check, forAgent string
	}{
		{[]string{"./tool"}, "tool", "tool"},
		{[]string{"tool"}, "", ""},
		{[]string{"./tool", "a.py"}, "tool", "tool a.py"},
		{[]string{"go", "out.txt", "a.py"}, "", ""},
		{[]string{"go", "none.py"}, "", ""},
		{[]string{"go", "{{suite_dir}}/./a.py"}, "a.py", "a.py"},
		{[]string{"go", "{{suite_dir}}/out.txt", "{{suite_dir}}/none.py", "{{suite_dir}}/directory.py"}, "", ""},
		{[]string{"go", filepath.Join(elsewhere, "b.py")}, "", ""},
	} {
		listFiles := func(bind func(suite.Program, *render.Renderer, suite.Key, sandbox.Role) Program) string {
			files := bind(suite.Program{Command: c.command}, (&render.Templates{Dir: dir}).NewRenderer(nil), "", sandbox.Subject).Files
			return strings.ReplaceAll(strings.Join(files, " "), dir+string(filepath.Separator), "")
		}
		assert.Equal(t, []string{c.check, c.forAgent}, []string{listFiles(Bind), listFiles(BindAgent)}, c.command)
	}
}

func TestDescribeExitKeepsLastWholeLines(t *testing.T) {
	p := Program{Args: []string{"/bin/tool"}}
	line := strings.Repeat("x", 1998)
	assert.Equal(t, "tool exited with code 1: a\n"+line, p.DescribeExit(process.Result{ExitCode: 1, Stdout: "a", Stderr: line}))
	assert.Equal(t, "tool exited with code 1: "+line, p.DescribeExit(process.Result{ExitCode: 1, Stdout: "ab", Stderr: line}))
}
