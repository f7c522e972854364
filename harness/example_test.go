package harness_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/evalvet/evalvet/harness"
	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/suite"
)

// A suite file, with a subject and a criterion in Go.
func Example() {
	ctx := context.Background()
	plan, err := harness.Load(ctx, "testdata/shout.yaml", harness.Options{
		Subjects: map[string]harness.SubjectFunc{
			"shout": func(_ context.Context, turn harness.Turn) (harness.Reply, error) {
				return harness.Reply{Text: strings.ToUpper(turn.Prompt())}, nil
			},
		},
		Criteria: map[string]harness.CustomCriterion{
			"brief": {Version: "1", Check: func(_ context.Context, _ suite.Criterion, a harness.Attempt) (harness.Verdict, error) {
				if words := len(strings.Fields(a.Output)); words > 2 {
					return harness.Verdict{Score: 0, Reason: fmt.Sprint(words, " words")}, nil
				}
				return harness.Verdict{Score: 1}, nil
			}},
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	dir, err := os.MkdirTemp("", "run")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	run, err := plan.Run(ctx, dir, harness.RunOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+v\n", run.Counts)
	for trial, err := range run.Trials() {
		if err != nil {
			log.Fatal(err)
		}
		for _, reason := range trial.Faults() {
			fmt.Println(trial.Name(), reason)
		}
	}
	// Output:
	// {Passed:1 Failed:1 Errored:0}
	// shout/long brief failed: 3 words
}

// A suite as a Go literal, whose long answers go to a stronger judge.
func ExampleJudgeSelector() {
	s := &suite.Suite{
		Routes: map[string]suite.Route{"offline": {Provider: chat.Scripted, Replies: []suite.Reply{
			{Model: "writer", Match: "essay", Text: strings.Repeat("Words. ", 100)},
			{Model: "writer", Text: "A word."},
			{Text: `{"score": 1, "reason": "Reads well."}`},
		}}},
		Subject: suite.Subject{Route: "offline", Model: "writer"}, Prompt: "Write {{.what}}.",
		Evaluation: &suite.Evaluator{Route: "offline", Model: "small"},
		Tasks: []suite.Task{{
			ID:       "write",
			Cases:    []map[string]string{{"what": "a word"}, {"what": "an essay"}},
			Criteria: []suite.Criterion{{Type: suite.LLMJudge, Rubric: "helpfulness"}},
		}},
	}
	strong := suite.Evaluator{Route: "offline", Model: "large"}
	selector := &harness.JudgeSelector{
		Judges:  []suite.Evaluator{strong},
		Version: "1",
		Select: func(_ context.Context, _ suite.Criterion, a harness.Attempt) (*suite.Evaluator, error) {
			if len(a.Output) > 500 {
				return &strong, nil
			}
			return nil, nil
		},
	}

	ctx := context.Background()
	plan, err := harness.NewPlan(ctx, s, harness.Options{Selector: selector})
	if err != nil {
		log.Fatal(err)
	}
	for c, err := range plan.Cases() {
		if err != nil {
			log.Fatal(err)
		}
		trials, err := plan.RunCase(ctx, c)
		if err != nil {
			log.Fatal(err)
		}
		call := trials[0].Calls[1]
		fmt.Println(c.Name(), "was judged by", call.Model, "from", call.ChosenBy)
	}
	// Output:
	// write/1 was judged by small from evaluation
	// write/2 was judged by large from selector
}
