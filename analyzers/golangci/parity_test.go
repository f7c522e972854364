package golangci

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"github.com/evalvet/evalvet/internal/diagnostic"
)

var golangciLint = flag.String("golangci-lint", "", "a golangci-lint `program` that was built with the plugin")

// A project is a copy of the fixtures, with caches of its own.
type project struct {
	*testing.T
	dir, cache string
}

func newProject(t *testing.T) (p project, expected []string) {
	archive, err := txtar.ParseFile("testdata/parity.txtar")
	require.NoError(t, err)
	files, err := txtar.FS(archive)
	require.NoError(t, err)
	p = project{t, t.TempDir(), t.TempDir()}
	require.NoError(t, os.CopyFS(p.dir, files))
	for _, file := range archive.Files {
		for i, line := range strings.Split(string(file.Data), "\n") {
			if _, rule, ok := strings.Cut(line, "// want "); ok {
				expected = append(expected, fmt.Sprintf("%s:%d %s", file.Name, i+1, rule))
			}
		}
	}
	return p, expected
}

// runDriver returns what a driver prints. Exit code 1 means findings.
func (p project) runDriver(program string, args ...string) (stdout []byte, stderr string) {
	cmd := exec.Command(program, args...)
	var errors strings.Builder
	cmd.Dir, cmd.Stderr = p.dir, &errors
	cmd.Env = append(cmd.Environ(), "GOWORK=off", "EVALVET_CACHE="+p.cache+"/evalvet", "GOLANGCI_LINT_CACHE="+p.cache+"/golangci")
	stdout, _ = cmd.Output()
	require.Contains(p, []int{0, 1}, cmd.ProcessState.ExitCode(), errors.String())
	return stdout, errors.String()
}

func (p project) replaceText(file, old, with string) {
	name := filepath.Join(p.dir, file)
	content, err := os.ReadFile(name)
	require.NoError(p, err)
	require.Contains(p, string(content), old)
	require.NoError(p, os.WriteFile(name, []byte(strings.Replace(string(content), old, with, 1)), 0o644))
}

func (p project) runEvalvet(program string) (findings []diagnostic.Finding) {
	out, _ := p.runDriver(program, "--format=json", "./...")
	require.NoError(p, json.Unmarshal(out, &findings))
	return findings
}

var vetLine = regexp.MustCompile(`(?m)^[^#\s].*$`)

// runGoVet returns go vet's lines, which do not name the rule.
func (p project) runGoVet(program string) []string {
	_, out := p.runDriver("go", "vet", "-vettool="+program, "./...")
	return vetLine.FindAllString(filepath.ToSlash(out), -1)
}

func (p project) runGolangciLint() (findings []diagnostic.Finding) {
	out, _ := p.runDriver(*golangciLint, "run", "--allow-parallel-runners", "--output.json.path=stdout", "--show-stats=false", "./...")
	var result struct {
		Issues []struct {
			Text string
			Pos  struct {
				Filename     string
				Line, Column int
			}
		}
	}
	require.NoError(p, json.Unmarshal(out, &result), "%s", out)
	for _, issue := range result.Issues {
		rule, message, _ := strings.Cut(issue.Text, ": ")
		findings = append(findings, diagnostic.Finding{Rule: rule, File: filepath.ToSlash(issue.Pos.Filename), Line: issue.Pos.Line, Column: issue.Pos.Column, Message: message})
	}
	return findings
}

func formatFindings(findings []diagnostic.Finding, layout string) (lines []string) {
	for _, f := range findings {
		lines = append(lines, fmt.Sprintf(layout, f.File, f.Line, f.Column, f.Rule, f.Message))
	}
	return lines
}

func TestEveryDriverGivesTheSameFindings(t *testing.T) {
	evalvet := filepath.Join(t.TempDir(), "evalvet.exe")
	out, err := exec.Command("go", "build", "-buildvcs=false", "-o", evalvet, "../../cmd/evalvet").CombinedOutput()
	require.NoError(t, err, "%s", out)
	p, expected := newProject(t)
	assertFindings := func(state string) {
		findings := p.runEvalvet(evalvet)
		assert.ElementsMatch(t, expected, formatFindings(findings, "%s:%d %[4]s"), "evalvet, %s", state)
		assert.ElementsMatch(t, formatFindings(findings, "%s:%d:%d: %[5]s"), p.runGoVet(evalvet), "go vet, %s", state)
		if *golangciLint != "" {
			const layout = "%s:%d:%d: %s: %s"
			assert.ElementsMatch(t, formatFindings(findings, layout), formatFindings(p.runGolangciLint(), layout), "golangci-lint, %s", state)
		}
	}
	assertFindings("cold")
	assertFindings("warm")

	p.replaceText("run/run.go", "func Unused() {}", "func Unused() {}\n\nfunc Added() {}")
	assertFindings("with the facts of its imports from the cache")

	p.replaceText("route/route.go", "//evalvet:evaluation", "//evalvet:subject")
	expected = append(expected, "run/run.go:18 evalroute")
	assertFindings("after a directive changed two imports away")
}

func TestNolintAndSettingsWorkInGolangciLint(t *testing.T) {
	if *golangciLint == "" {
		t.Skip("it needs a golangci-lint with the plugin; run make test-golangci")
	}
	p, expected := newProject(t)
	assertFindings := func(dropped string) {
		expected = slices.DeleteFunc(expected, func(finding string) bool { return strings.HasSuffix(finding, dropped) })
		assert.ElementsMatch(t, expected, formatFindings(p.runGolangciLint(), "%s:%d %[4]s"), "without %s", dropped)
	}
	p.replaceText("run/run.go", "// want evalroute", "//nolint:evalvet // measures self-play")
	assertFindings("evalroute")
	p.replaceText(".golangci.yml", "exclude: [legacy]", "exclude: [legacy]\n          disable: [deadknob]")
	assertFindings("deadknob")
}

func TestPluginRejectsInvalidSettings(t *testing.T) {
	for expected, config := range map[string]map[string]any{
		"disabel":     {"disabel": []string{"narration"}},
		"nosuchrule":  {"disable": []string{"nosuchrule"}},
		"malformed g": {"exclude": []string{"["}},
	} {
		_, err := newPlugin(config)
		assert.ErrorContains(t, err, expected)
	}
}
