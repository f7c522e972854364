package harness_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/record"
)

var sandboxImage = flag.String("sandbox-image", "", "a local image with a POSIX shell; see make test-container")

// fakeEngineScript logs its arguments, and behaves as its container's entry point says.
const fakeEngineScript = `#!/bin/sh
printf '%s\n' "$*" >> "$ENGINE_LOG"
case "$*" in
  "image inspect"*missing) echo 'Error: no such image' >&2; exit 125 ;;
  "image inspect"*) echo sha256:abc ;;
  *"--entrypoint hang"*) while :; do read -r line < "$ENGINE_LOG.pipe"; done ;;
  *"--entrypoint absent"*) echo 'Error: executable file not found' >&2; exit 127 ;;
  run*) echo "hello $ANTHROPIC_API_KEY" ;;
esac`

func TestContainerEngineCommandLine(t *testing.T) {
	requireShell(t)
	f := newFixture(t)
	require.NoError(t, exec.Command("mkfifo", f.resolvePath("log.pipe")).Run())
	t.Setenv("PATH", filepath.Dir(f.writeFile("bin/docker", fakeEngineScript)))
	t.Setenv("ENGINE_LOG", f.resolvePath("log"))
	t.Setenv("KEY", "sk-private")
	f.options.Overrides = []string{"routes.claude.api_key_env=KEY"}
	f.writeFile("agent.sh", "")
	assert.Contains(t, f.getPlanError("\nsandbox: {image: missing}\nsubject: {command: [a]}"+formatTask(containsHello)), `image "missing" is not available (docker: Error: no such image)`)

	run, trials := f.runSuite(`
sandbox: {image: tools}
variants:
  - {id: a, subject: {command: [sh, agent.sh], route: claude, model: m}}
  - {id: b, subject: {command: [hang], timeout: 1ms}}
  - {id: c, subject: {command: [absent]}}` + formatTask(containsHello))
	assert.Equal(t, "hello [redacted]", trials[0].Output)
	assertFailure(t, trials[1], record.Failed, record.Timeout)
	assertFailure(t, trials[2], record.Errored, record.SetupError)
	assert.Equal(t, &record.Sandbox{Kind: "docker", Image: "tools", Network: "unrestricted"}, run.Sandbox)
	assert.Equal(t, "abc", run.Experiment.Tasks["t"]["sandbox"])
	log := f.trimDirectory(f.readFile("log"))
	assert.Contains(t, log, "source=agent.sh,target=agent.sh,readonly")
	assert.Contains(t, log, "--entrypoint sh abc agent.sh")
	assert.Equal(t, 1, strings.Count(log, "rm --force evalrun-"), "only the container that timed out")
	assert.NotRegexp(t, "sk-private|suite.yaml", log)
}

func TestRealContainer(t *testing.T) {
	if *sandboxImage == "" {
		t.Skip("run by make test-container")
	}
	f := newFixture(t)
	f.dir = f.resolvePath("odd, name")
	hostFile, err := os.Executable()
	require.NoError(t, err)
	f.writeFile(".env", "SECRET env")
	f.writeFile("rows.csv", "id,expected\n1,SECRET dataset")
	f.writeFile("module.txt", "module")
	f.writeFile("check.sh", `test "$(cat state)" = "setup subject" && test ! -e ~/planted`)
	f.writeFile("agent.sh", `suite=$(dirname "$0")
printf ' subject' >> state; touch ~/planted
cat "$suite/module.txt" "$suite/.env" "$suite/rows.csv" "$suite/check.sh" 2>/dev/null
(echo x >> "$0") 2>/dev/null && echo writable
test -e "/$HOST_FILE" && echo host
echo " $(cat) $LINES_OF_TEXT"`)
	f.stubToolCalls(chat.ToolCall{Name: "write"})
	run, trials := f.runSuite(`
sandbox: {image: "` + *sandboxImage + `"}
workspace: {setup: [[sh, -c, "printf setup > state"]]}
variants:
  - {id: agent, subject: {command: [sh, agent.sh], env: {LINES_OF_TEXT: "a\nb", HOST_FILE: "` + hostFile[1:] + `"}}}
  - {id: tool, subject: {route: gateway, model: open, tools: [{name: write, command: [sh, -c, "printf ' subject' >> state"]}]}}
  - {id: loop, subject: {command: [sh, -c, "while :; do sleep 1; done"], timeout: 20s}}
  - {id: crash, subject: {command: [sh, -c, "no-such-program"]}}
  - {id: absent, subject: {command: [no-such-program]}}
tasks: [{id: t, dataset: rows.csv, prompt: hi, criteria: [{type: command, command: [sh, "{{suite_dir}}/check.sh"]}]}]`)
	assert.Equal(t, "module hi a\nb", trials[0].Output)
	for i, reason := range []record.FailureReason{"", "", record.Timeout, record.Crash, record.SetupError} {
		assertFailure(t, trials[i], reason.Outcome(), reason)
	}
	containers, err := exec.Command(run.Sandbox.Kind, "ps", "--all", "--quiet", "--filter", "name=evalrun-").Output()
	require.NoError(t, err)
	assert.Empty(t, containers)
}
