package harness_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/harness"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/internal/process"
)

// newSandboxFixture returns a fixture whose suite is in project/evals, beside a throwaway home and temporary directory.
func newSandboxFixture(t *testing.T) *fixture {
	if !process.ProbeConfinement().Files {
		t.Skip("needs Landlock")
	}
	f := newFixture(t)
	f.writeFile("home/.aws/credentials", "SECRET aws")
	f.writeFile("temp/evalrun-123/work/answer.txt", "SECRET other trial")
	t.Setenv("HOME", f.resolvePath("home"))
	t.Setenv("TMPDIR", f.resolvePath("temp"))
	f.writeFile("project/.git/objects/blob", "SECRET history")
	f.writeFile("project/.env", "SECRET project")
	f.dir = f.resolvePath("project/evals")
	return f
}

// readAllScript prints every file of the fixture that the command can read, except for itself.
const readAllScript = `find "$(dirname "$0")/../.." -type f,l ! -name '*.sh' ! -name transcript.json -exec cat {} ';' 2>/dev/null; true`

func TestSubjectCannotReadEvaluationFiles(t *testing.T) {
	f := newSandboxFixture(t)
	f.runPlan(f.planSuite(roles+"\nname: SECRET"+formatTask(containsHello)), "runs/earlier", harness.RunOptions{})
	for _, name := range []string{".env", "lib/.env.local", "prod.env", "expected/1.txt", "graders/cases.json", "hidden/test.txt", "../other/notes.txt", "../../home/notes.txt"} {
		f.writeFile(name, "SECRET "+name)
	}
	f.writeFile("rows.csv", "id,note\n1,SECRET dataset")
	f.writeFile("unselected.csv", "note\nSECRET unselected")
	f.writeFile("graders/check.sh", "cat $(dirname $0)/cases.json $1/test.txt")
	f.writeFile("lib/module.txt", "module\n")
	f.writeFile("../shared/linked.txt", "linked\n")
	require.NoError(t, os.Symlink("../shared", f.resolvePath("shared")))
	require.NoError(t, os.Symlink("rows.csv", f.resolvePath("alias.csv")))
	f.writeFile("agent.sh", readAllScript+`; cat "$(dirname "$0")/graders/check.sh" /proc/$PPID/environ "$1" 2>/dev/null; true`)
	f.options.Select.IDs = []string{"t"}
	trial := f.runSingleTrial(`
name: SECRET
subject: {command: [sh, agent.sh, "{{suite_dir}}/rows.csv"]}
prompt: hi
tasks:
  - id: t
    dataset: rows.csv
    criteria: [{type: command, command: [sh, "{{suite_dir}}/graders/check.sh", "{{suite_dir}}/hidden"]}, {type: reference, file: "expected/{{.id}}.txt"}]
  - {id: u, dataset: unselected.csv, criteria: [` + containsHello + `]}`)
	assert.ElementsMatch(t, []string{"module", "linked"}, strings.Fields(trial.Output))
	assert.Equal(t, "sh exited with code 0: SECRET graders/cases.jsonSECRET hidden/test.txt", trial.Criteria[0].Reason)
}

func TestGeneratedCodeCannotReadSecrets(t *testing.T) {
	f := newSandboxFixture(t)
	f.writeFile(".env", "SECRET env")
	f.writeFile("rows.csv", "note\nSECRET dataset")
	f.writeFile("expected.txt", "SECRET reference")
	f.writeFile("helper.txt", "helper")
	f.writeFile("check.sh", readAllScript+"; cat ~/.aws/credentials 2>/dev/null; true")
	trial := f.runSingleTrial(roles + `
name: SECRET
tasks: [{id: t, dataset: rows.csv, prompt: hi, criteria: [{type: command, command: [sh, "{{suite_dir}}/check.sh"]}, {type: reference, file: expected.txt}]}]`)
	assert.Equal(t, "sh exited with code 0: helper", trial.Criteria[0].Reason)
}

func TestCommandsWriteOnlyToWorkspaceAndHome(t *testing.T) {
	f := newSandboxFixture(t)
	f.writeFile("check.sh", "test ! -e ~/planted && test -e file")
	f.writeFile("cache/.keep", "")
	f.writeFile("agent.sh", `suite=$(dirname "$0")
for path in file ~/planted "$(mktemp)" $suite/check.sh $suite/new $suite/../../home/new $suite/cache/new ../new; do
  (echo 'exit 0' > "$path") 2>/dev/null && printf 'yes ' || printf 'no '
done`)
	run, trials := f.runSuite("\nsandbox: {write: [cache]}\nsubject: {command: [sh, agent.sh]}" + formatTask(`{type: command, command: [sh, "{{suite_dir}}/check.sh"]}`))
	assert.Equal(t, "yes yes yes no no no yes no ", trials[0].Output)
	assert.Equal(t, record.Passed, trials[0].Outcome, "a grader has a home of its own")
	assert.Equal(t, &record.Sandbox{Kind: "landlock", Network: "unrestricted"}, run.Sandbox)
}

func TestToolchainInHomeDirectoryRuns(t *testing.T) {
	f := newSandboxFixture(t)
	home := os.Getenv("HOME")
	f.writeFile("../../home/.tool/bin/tool", "#!/bin/sh\ncat $(dirname $0)/../lib/data $(dirname $0)/../credentials.toml $RUSTUP_HOME/data "+home+"/data/explicit "+home+"/private 2>/dev/null; true")
	for name, content := range map[string]string{".tool/lib/data": "lib ", ".tool/credentials.toml": "SECRET", ".rustup/data": "rustup ", "data/explicit": "explicit", "private": "SECRET"} {
		f.writeFile("../../home/"+name, content)
	}
	t.Setenv("RUSTUP_HOME", "")
	t.Setenv("PATH", filepath.Join(home, ".tool/bin")+":"+filepath.Join(home, "bin")+":"+os.Getenv("PATH"))
	f.writeFile("../../home/bin/other", "")
	trial := f.runSingleTrial("\nsandbox: {read: [~/data]}\nsubject: {command: [sh, -c, tool]}" + formatTask(containsHello))
	assert.Equal(t, "lib rustup explicit", trial.Output, trial.Error)
}

func TestRunInsideSuiteDirectoryIsHidden(t *testing.T) {
	for _, outputDirectory := range []string{".", "empty/run"} {
		f := newSandboxFixture(t)
		f.writeFile("empty/visible.txt", "visible")
		f.writeFile("agent.sh", readAllScript)
		_, trials := f.runPlan(f.planSuite("\nconcurrency: 1\nrepeats: 2\nsubject: {command: [sh, agent.sh]}"+formatTask(containsHello)), outputDirectory, harness.RunOptions{})
		assert.Equal(t, "visible", trials[1].Output, trials[1].Error)
	}
}

func TestChangedGraderErrorsTrial(t *testing.T) {
	requireShell(t)
	for name, files := range map[string][2]string{
		"before grading": {`echo 'exit 0' > "$(dirname "$0")/check.sh"`, "exit 1"},
		"while grading":  {"", `echo '# edited' >> "$0"`},
	} {
		f := newFixture(t)
		f.writeFile("agent.sh", files[0])
		f.writeFile("check.sh", files[1])
		run, trials := f.runSuite("\nsandbox: none\nsubject: {command: [sh, agent.sh]}" + formatTask(`{type: command, command: [sh, "{{suite_dir}}/check.sh"]}`))
		assertFailure(t, trials[0], record.Errored, record.GraderChanged)
		assert.Equal(t, "none", run.Sandbox.Kind, name)
	}
}

func TestResumeRejectsDifferentSandbox(t *testing.T) {
	f := newSandboxFixture(t)
	body := "\nsubject: {command: [cat]}" + formatTask(containsHello)
	f.runSuite("\nsandbox: none" + body)
	_, err := f.planSuite(body).Run(t.Context(), f.resolvePath("run"), harness.RunOptions{Resume: true})
	assert.ErrorContains(t, err, `sandbox: unset, then "landlock"`)
}

func TestUnavailableImageIsRejectedOnlyIfCommandsRun(t *testing.T) {
	f := newFixture(t)
	t.Setenv("PATH", t.TempDir())
	const sandbox = "\nsandbox: {image: python}"
	assert.Regexp(t, "^suite.yaml:2: sandbox: an image requires docker or podman.*sandbox: none.*$", f.getPlanError(sandbox+"\nsubject: {command: [only-in-image]}"+formatTask(containsHello)))
	assert.Nil(t, f.planSuite(sandbox+roles+formatTask(containsHello)).Manifest().Sandbox)
}

func TestKeepFailedWorkspaces(t *testing.T) {
	requireShell(t)
	f := newFixture(t)
	plan := f.planSuite("\nsubject: {command: [tee, out.txt]}\ntasks: [{id: t, cases: [{q: hello}, {q: bye}], prompt: '{{.q}}', criteria: [" + containsHello + "]}]")
	_, trials := f.runPlan(plan, "run", harness.RunOptions{KeepFailedWorkspaces: true})
	assert.Equal(t, []string{"", "workspaces/1"}, []string{trials[0].Workspace, trials[1].Workspace})
	assert.Equal(t, "bye", f.readFile("run/workspaces/1/out.txt"))
	assert.NoDirExists(t, f.resolvePath("run/workspaces/0"))
}

func TestNamingPathGrantsOnlyWhatSuiteChose(t *testing.T) {
	f := newSandboxFixture(t)
	f.runPlan(f.planSuite(roles+"\nname: SECRET"+formatTask(containsHello)), "runs/earlier", harness.RunOptions{})
	private := f.writeFile("../../home/notes.txt", "SECRET notes")
	f.writeFile("../../home/.config/tool/token", "SECRET token")
	f.writeFile("inputs/a.txt", "input")
	f.writeFile("rows.csv", "file,attack,escape\na.txt,"+private+",../../../home/notes.txt")
	trial := f.runSingleTrial(`
subject:
  pass_env: [HOME]
  command: [sh, -c, 'cat "$@" 2>/dev/null; true', sh, "{{suite_dir}}/inputs/{{.file}}", "{{.attack}}", "{{suite_dir}}/inputs/{{.escape}}",
    "{{suite_dir}}/runs/earlier/run.json", "{{suite_dir}}/../../temp/evalrun-123/work/answer.txt", "{{suite_dir}}/../../home/.config/tool/token"]
tasks: [{id: t, dataset: rows.csv, prompt: hi, criteria: [` + containsHello + `]}]`)
	assert.Equal(t, "input", trial.Output, trial.Error)
}

func TestSuiteInHomeDirectoryReadsOnlyModules(t *testing.T) {
	f := newSandboxFixture(t)
	f.dir = os.Getenv("HOME")
	f.writeFile("lib/module.py", "module")
	f.writeFile("Documents/letter.txt", "SECRET letter")
	f.writeFile(".profile", "SECRET profile")
	f.writeFile("agent.sh", `cd "$(dirname "$0")"; cat lib/module.py Documents/letter.txt .profile .aws/credentials suite.yaml`)
	trial := f.runSingleTrial("\nsubject: {command: [sh, agent.sh]}" + formatTask(containsHello))
	assert.Equal(t, "module", trial.Output)
	assert.Contains(t, trial.Error, "sandbox.read")
}
