package harnesstest_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/harness"
	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/harnesstest"
	"github.com/evalvet/evalvet/harness/suite"
)

const suiteVariable = "HARNESSTEST_SUITE"

// TestEval is what a user writes. It can fail, so the test below runs it in a process of its own.
func TestEval(t *testing.T) {
	path := os.Getenv(suiteVariable)
	if path == "" {
		t.Skip("run by TestEachCaseIsSubtest")
	}
	harnesstest.Run(t, path, harness.Options{
		Subjects: map[string]harness.SubjectFunc{"shout": func(_ context.Context, turn harness.Turn) (harness.Reply, error) {
			fmt.Println("asked:", turn.Prompt())
			return harness.Reply{Text: strings.ToUpper(turn.Prompt()), Usage: &chat.Usage{OutputTokens: 1}}, nil
		}},
		Criteria: map[string]harness.CustomCriterion{"brief": {Check: func(_ context.Context, _ suite.Criterion, a harness.Attempt) (harness.Verdict, error) {
			return harness.Verdict{Score: 5 / float64(len(a.Output)), Reason: "too long"}, nil
		}}},
	})
}

func TestEachCaseIsSubtest(t *testing.T) {
	goTest := func(path, pattern string) (string, error) {
		cmd := exec.Command(os.Args[0], "-test.v", "-test.run", pattern)
		cmd.Env = append(os.Environ(), suiteVariable+"="+path)
		output, err := cmd.CombinedOutput()
		return string(output), err
	}
	output, err := goTest("../testdata/shout.yaml", "TestEval")
	assert.Error(t, err)
	assert.Contains(t, output, "--- PASS: TestEval/shout/short")
	assert.Contains(t, output, "--- FAIL: TestEval/shout/long")
	// The other case may print between these lines.
	assert.Regexp(t, `(?s)variant default, repeat 1 failed\n.*brief failed: too long\n.*output: HOW ARE YOU`, output)

	output, err = goTest("../testdata/shout.yaml", "TestEval/shout/short")
	assert.NoError(t, err)
	assert.Contains(t, output, "asked: hello")
	assert.NotContains(t, output, "asked: how")

	content, err := os.ReadFile("../testdata/shout.yaml")
	require.NoError(t, err)
	capped := filepath.Join(t.TempDir(), "capped.yaml")
	require.NoError(t, os.WriteFile(capped, append(content, "concurrency: 1\nbudget: {tokens: 1}"...), 0o666))
	output, err = goTest(capped, "TestEval")
	assert.Error(t, err)
	assert.Regexp(t, `(?s)the budget is exhausted.*--- PASS: TestEval/shout/short.*--- FAIL: TestEval/shout/long`, output)

	output, err = goTest("none.yaml", "TestEval")
	assert.Error(t, err)
	assert.Contains(t, output, "open none.yaml")
}
