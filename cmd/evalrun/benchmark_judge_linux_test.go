package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// gradingSuite takes its criteria as an argument. Its answers are recorded and its
// judges scripted, so that only the harness's own work is measured.
const gradingSuite = `
routes:
  judges:
    provider: scripted
    replies: [{model: comparer, text: '{"reason": "Equal.", "winner": "tie"}'}, {text: '{"reason": "Fine.", "score": 1}'}]
evaluation: {route: judges, model: pinned}
variants: [{id: a, subject: {recorded: "{{.answer}}"}}, {id: b, subject: {recorded: "So: {{.answer}}"}}]
tasks: [{id: t, dataset: cases.csv, prompt: "Question {{.id}}", criteria: [%s]}]`

func writeGradingSuite(b *testing.B, caseCount int, criteria string) string {
	directory := b.TempDir()
	var rows strings.Builder
	rows.WriteString("id,answer,tags,label\n")
	for i := range caseCount {
		fmt.Fprintf(&rows, "%d,A is too small. The answer is B: %[1]d,topic-%d,%s\n", i, i%10, []string{"pass", "fail", "", ""}[i%4])
	}
	require.NoError(b, os.WriteFile(filepath.Join(directory, "cases.csv"), []byte(rows.String()), 0o666))
	path := filepath.Join(directory, "suite.yaml")
	require.NoError(b, os.WriteFile(path, fmt.Appendf(nil, gradingSuite, criteria), 0o666))
	return path
}

// BenchmarkGrading measures the criteria and the commands that read a stored run. A
// case has two trials, one for each variant.
func BenchmarkGrading(b *testing.B) {
	binary := filepath.Join(b.TempDir(), "evalrun")
	require.NoError(b, exec.Command("go", "build", "-o", binary, ".").Run())
	for _, caseCount := range []int{1_000, 100_000} {
		measure := func(name string, buildArgs func(b *testing.B) []string) {
			b.Run(fmt.Sprintf("%s/%d", name, caseCount), func(b *testing.B) {
				var cpuTime time.Duration
				var peakMiB float64
				for b.Loop() {
					cmd := exec.Command(binary, buildArgs(b)...)
					require.NoError(b, cmd.Start())
					peakMiB = max(peakMiB, measurePeakMiB(cmd.Process.Pid))
					require.NoError(b, cmd.Wait())
					cpuTime += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
				}
				b.ReportMetric(cpuTime.Seconds()*1000/float64(b.N*caseCount), "cpu-ms/case")
				b.ReportMetric(peakMiB, "peak-MiB")
			})
		}
		for _, c := range [][2]string{
			{"number", `{type: number, value: "{{.id}}", extract: "B: (.+)"}`},
			{"choice", `{type: choice, value: B, labels: [A, B, C, D]}`},
			{"panel", `{type: llm_judge, rubric: r, panel: [{route: judges, model: x}, {route: judges, model: y}, {route: judges, model: z}]}`},
			{"pairwise", `{type: pairwise_judge, rubric: r, judge: {route: judges, model: comparer}}`},
		} {
			measure(c[0], func(b *testing.B) []string {
				return []string{"run", "--out", b.TempDir(), writeGradingSuite(b, caseCount, c[1])}
			})
		}
		suitePath, runDirectory := writeGradingSuite(b, caseCount, "{type: llm_judge, rubric: r}"), b.TempDir()
		for _, args := range [][]string{
			{"calibrate", "--labels", "label", "--variant", "a", runDirectory},
			{"drift", runDirectory, suitePath},
			{"compare", "--format", "html", runDirectory},
			{"report", "--format", "html", "--by", "label", runDirectory},
		} {
			measure(args[0], func(b *testing.B) []string {
				require.NoError(b, exec.Command(binary, "run", "--resume", "--out", runDirectory, suitePath).Run())
				return args
			})
		}
	}
}
