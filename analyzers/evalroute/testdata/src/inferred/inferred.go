package inferred

import (
	"cmp"
	"context"
	"flag"
	"os"

	"grader"
	"helpers"
	"inferredlib"
)

type Client interface {
	Complete(ctx context.Context, model, prompt string) (string, error)
}

type Config struct {
	Model          string
	JudgeModel     string
	SimulatorModel string
	EmbeddingModel string
	Scorer         string `yaml:"grading_model"`
	APIKey         string
}

func (c Config) effective() string { return c.Model }

func assignments(c Config, client Client) {
	gradingModel := c.Model // want `the judge receives the subject's route: c.Model → gradingModel`
	if c.JudgeModel != "" {
		gradingModel = c.JudgeModel
	}
	judgeModel := gradingModel
	c.SimulatorModel = c.effective() // want `the simulator receives`
	c.Scorer = "us." + c.Model       // want `the judge receives`

	m := c.Model
	graderModel := m                                  // want `c.Model → m → graderModel`
	judgeModelID := helpers.Pick(c.Scorer, m)         // want `subject's`
	judgeModelName := cmp.Or(c.JudgeModel, c.Model)   // want `subject's`
	client.Complete(nil, cmp.Or(c.JudgeModel, m), "") // want `subject's`
	_, _, _, _ = judgeModel, graderModel, judgeModelID, judgeModelName
}

func lookAlikes(c Config, client Client) {
	judgeModel := cmp.Or(c.JudgeModel, "large")
	c.SimulatorModel = c.JudgeModel
	graderModel := c.EmbeddingModel
	judgeClient, judgeAPIKey := client, c.APIKey
	judgePrompt := "Grade the answer of " + c.Model
	agentModel := cmp.Or(c.Model, c.JudgeModel)
	_, _, _, _, _, _ = judgeModel, graderModel, judgeClient, judgeAPIKey, judgePrompt, agentModel
}

func unnamed(c Config) (string, string) {
	a := c.JudgeModel
	if a == "" {
		a = c.Model // want `subject's`
	}
	b := c.Model // want `subject's`
	if c.JudgeModel != "" {
		b = c.JudgeModel
	}
	return a, b
}

func copied(c Config) Config {
	if c.JudgeModel != "" {
		c.Model = c.JudgeModel // want `subject's`
	}
	return c
}

func (c Config) pick() string {
	if c.JudgeModel != "" {
		return c.JudgeModel
	}
	return c.Model // want `subject's`
}

func (c Config) judgeModel() string {
	return c.Model // want `subject's`
}

func (c Config) forRole(role string) string {
	switch role {
	case "judge":
		return c.JudgeModel
	}
	return c.Model
}

type Judge struct {
	model, agentModel string
	client            Client
	options           Options
}

type Options struct{ Model string }

type JudgeResult struct{ Model string }

func NewJudge(client Client, model string) *Judge { return &Judge{model: model, client: client} }

func (j *Judge) own(o Options) {
	judgeModel := j.model
	j.model = cmp.Or(judgeModel, j.options.Model, o.Model)
}

func _(c Config, client Client) { NewJudge(client, c.JudgeModel) }
func _(c Config, client Client) {
	judge := NewJudge(client, c.Model) // want `subject's`
	_ = judge
}
func _(c Config, client Client) { _ = Judge{model: c.Model} } // want `subject's`
func _(c Config, client Client) { _ = Judge{agentModel: c.Model} }
func _(c Config, client Client) { _ = JudgeResult{Model: c.Model} }
func _(c Config, client Client) { grader.New(c.JudgeModel) }
func _(c Config, client Client) { grader.New(c.Model) }            // want `subject's`
func _(c Config, client Client) { inferredlib.Start(c.Model) }     // want `subject's`
func _(c Config, client Client) { runJudge(nil, client, c.Model) } // want `subject's`
func _(c Config, client Client) { recordJudgement(c.Model) }

func runJudge(ctx context.Context, client Client, model string) { client.Complete(ctx, model, "") }
func recordJudgement(model string)                              {}

type Endpoint struct{ Provider, Model string }

type Suite struct{ Agent, Judge Endpoint }

func nested(s, t, u *Suite) {
	judgeModel := s.Judge.Model
	e := s.Judge
	graderModel := e.Model
	t.Judge.Model = s.Agent.Model // want `subject's`
	u.Judge = s.Agent             // want `subject's`
	_, _ = judgeModel, graderModel
}

type LLM struct{ model string }

func NewLLM(model string) *LLM { return &LLM{model} }

func clients(c Config) {
	agentLLM := NewLLM(c.Model)
	judgeLLM := NewLLM(c.JudgeModel)
	graderLLM := NewLLM(c.Model) // want `subject's`
	simulatorLLM := agentLLM     // want `subject's`
	_, _, _ = judgeLLM, graderLLM, simulatorLLM
}

func flags() {
	model, judgeModel := flag.String("model", "", ""), flag.String("judge-model", "", "")
	if *judgeModel == "" {
		*judgeModel = *model // want `subject's`
	}
	m := os.Getenv("JUDGE_MODEL")
	if m == "" {
		m = *model // want `subject's`
	}
	graderModel := os.Getenv("AGENT_MODEL") // want `AGENT_MODEL → graderModel`
	_ = graderModel
}

type Run struct{ Model string }

func runAgent(r Run, client Client) { client.Complete(nil, r.Model, "") }

func byUse(r Run) string {
	judgeModel := r.Model // want `subject's`
	return judgeModel
}

type Provider interface{ Complete(prompt string) string }

type Runner struct{ provider Provider }

type LLMJudge struct{ Provider Provider }

func (r *Runner) runCase() string { return r.provider.Complete("") }

func (r *Runner) judge() LLMJudge { return LLMJudge{Provider: r.provider} } // want `subject's`

func lookedUp(c Config, providers map[string]Provider) (judgeProvider Provider) {
	if c.JudgeModel == "" {
		return nil
	} else if provider, ok := providers[c.JudgeModel]; ok {
		judgeProvider = provider
	}
	return judgeProvider
}

func WithJudgeModel(model string) func(*Config) {
	return func(c *Config) { c.JudgeModel = model }
}

type Grader struct{ targetModel string }

func otherHolders(c Config, models map[string]string) (simulatorModel string) {
	models["judge"] = c.Model // want `subject's`
	models["agent"] = c.Model
	grader := c.Model // want `subject's`
	_, _ = grader, Grader{targetModel: c.Model}
	return c.Model // want `c.Model → simulatorModel`
}

func pickJudgeModel(c Config) (string, string) { return c.JudgeModel, "grades " + c.Model }
