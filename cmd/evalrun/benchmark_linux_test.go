package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/internal/modelserver"
)

// BenchmarkRun measures the whole evalrun process, start-up included, against a
// loopback model that answers at once. The server's own work is not counted.
// BENCH_EVALRUN names another build to measure.
func BenchmarkRun(b *testing.B) {
	built := os.Getenv("BENCH_EVALRUN")
	if built == "" {
		built = filepath.Join(b.TempDir(), "evalrun")
		require.NoError(b, exec.Command("go", "build", "-o", built, ".").Run())
	}
	// The peak includes mapped pages of the executable, whose number depends on how its
	// file was written. Measuring a copy makes builds comparable.
	binary := filepath.Join(b.TempDir(), "evalrun")
	require.NoError(b, exec.Command("cp", built, binary).Run())
	url := modelserver.Serve(b, func(w http.ResponseWriter, r modelserver.Request) { modelserver.Reply(w, r, generateReply(r)) })
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"answer": "Paris."}`) }))
	b.Cleanup(endpoint.Close)
	const conversation = `[{"role": "user", "content": "{{.country}}?"}, {"role": "assistant", "content": "{{.capital}}"}]`
	const toolRoute = "routes.tools={provider: scripted, replies: [{match: capital, tool: get_order, arguments: '{\"order_id\": \"A100\"}'}, {text: Paris}]}"
	shop, err := filepath.Abs("../../examples/customer-service")
	require.NoError(b, err)
	const judged = containsCapital + ", {type: llm_judge, rubric: Answers briefly.}"
	small, both := []int{1_000}, []int{1_000, 100_000}
	for _, c := range []struct {
		name, criteria string
		caseCounts     []int
		overrides      []string
	}{
		{"contains", containsCapital, []int{1_000, 10_000, 100_000}, nil},
		{"judged", judged, small, nil},
		{"messages", containsCapital, both, []string{"tasks.t.prompt=", "tasks.t.messages=[Peru?, {role: assistant, content: Lima}, '{{.country}}?']"}},
		{"recorded", containsCapital, both, []string{"tasks.t.subject={recorded: '{{.capital}}'}"}},
		{"transcript", containsCapital, both, []string{"tasks.t.prompt=", "tasks.t.transcript=" + conversation}},
		{"http", containsCapital, both, []string{"tasks.t.subject={http: {url: '" + endpoint.URL + "', answer_path: $.answer}}"}},
		// These start a process for each case, and its CPU time is included.
		{"command", containsCapital, small, []string{"subject={command: [echo, Paris]}"}},
		{"command-unconfined", containsCapital, small, []string{"subject={command: [echo, Paris]}", "sandbox=none"}},
		{"command-tool", containsCapital, small, []string{toolRoute, "subject={route: tools, model: m, tools: [{name: get_order, command: [cat]}]}"}},
		{"mcp-tool", containsCapital, []int{100}, []string{toolRoute, "workspace.template=" + shop + "/shop", "subject={route: tools, model: m, mcp_servers: [{command: [python3, '" + shop + "/shop_server.py']}]}"}},
	} {
		for _, caseCount := range c.caseCounts {
			b.Run(fmt.Sprintf("%s/%d", c.name, caseCount), func(b *testing.B) {
				args := []string{"run", writeSuite(b, url, caseCount, c.criteria)}
				for _, override := range c.overrides {
					args = append(args, "-D", override)
				}
				measureCommand(b, binary, args, caseCount)
			})
		}
	}
	for _, caseCount := range both {
		b.Run(fmt.Sprintf("regrade-reuse/%d", caseCount), func(b *testing.B) {
			suite, source := writeSuite(b, url, caseCount, judged), b.TempDir()
			require.NoError(b, exec.Command(binary, "run", "--out", source, suite).Run())
			measureCommand(b, binary, []string{"regrade", "--reuse", source, suite}, caseCount)
		})
	}
}

func measureCommand(b *testing.B, binary string, args []string, caseCount int) {
	var cpuTime time.Duration
	var peakMiB float64
	for b.Loop() {
		cmd := exec.Command(binary, append(args, "--out", b.TempDir())...)
		cmd.Stderr = os.Stderr
		require.NoError(b, cmd.Start())
		peakMiB = max(peakMiB, measurePeakMiB(cmd.Process.Pid))
		require.NoError(b, cmd.Wait())
		cpuTime += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	b.ReportMetric(cpuTime.Seconds()*1000/float64(b.N*caseCount), "cpu-ms/case")
	b.ReportMetric(peakMiB, "peak-MiB")
}

// measurePeakMiB watches a process until it exits. The peak that wait reports would
// include this process's own, which the child shares until it starts.
func measurePeakMiB(pid int) (peak float64) {
	highWaterMark := regexp.MustCompile(`VmHWM:\s*(\d+) kB`)
	for {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		match := highWaterMark.FindSubmatch(status)
		if match == nil {
			return peak
		}
		kib, _ := strconv.ParseFloat(string(match[1]), 64)
		peak = kib / 1024
		time.Sleep(2 * time.Millisecond)
	}
}
