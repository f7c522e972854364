package planner

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/internal/agent"
	"github.com/evalvet/evalvet/harness/internal/criterion"
	"github.com/evalvet/evalvet/harness/internal/judge"
	"github.com/evalvet/evalvet/harness/internal/program"
	"github.com/evalvet/evalvet/harness/internal/render"
	"github.com/evalvet/evalvet/harness/internal/sandbox"
	"github.com/evalvet/evalvet/harness/internal/toolbox"
	"github.com/evalvet/evalvet/harness/suite"
)

// Binding renders the suite's templates for one case. Planning binds every case
// to validate it, and the runner binds it again, so that no case stays in memory.

// NewRenderer returns the renderer for one case. It collects the errors of the Bind methods.
func (p *Plan) NewRenderer(c Case) *render.Renderer { return p.templates.NewRenderer(c.Vars) }

// A BoundSubject is a variant with its templates rendered for one case.
type BoundSubject struct {
	*Variant
	SystemPrompt string
	// Messages are the prompt or the fixed messages. If the variant is stored, they include the replies.
	Messages []chat.Message
	Tools    toolbox.Config
	// Agent is the command, if the subject is one.
	Agent             agent.Agent
	TemplateDirectory string
	SetupCommands     []program.Program
}

// Bind renders the variant for the renderer's case.
func (v *Variant) Bind(renderer *render.Renderer) BoundSubject {
	subject := BoundSubject{
		Variant:           v,
		SystemPrompt:      renderer.Text("subject.system", v.Subject.System),
		Messages:          v.bindMessages(renderer),
		Tools:             toolbox.Bind(v.Subject, renderer),
		Agent:             agent.Bind(v.Subject.Program, renderer, "subject", sandbox.Subject),
		TemplateDirectory: renderer.Path("workspace.template", v.Workspace.Template),
	}
	if v.Kind == suite.RecordedSubject {
		subject.Messages = v.insertRecordedAnswers(renderer, subject.Messages)
	}
	for i, command := range v.Workspace.Setup {
		spec := suite.Program{Command: command, Timeout: v.Workspace.Timeout}
		subject.SetupCommands = append(subject.SetupCommands, program.Bind(spec, renderer, suite.Key("workspace").At("setup", i), sandbox.Setup))
	}
	if subject.TemplateDirectory != "" {
		renderer.AddError("workspace.template", checkDirectory(subject.TemplateDirectory))
	} else if subject.SetupCommands == nil {
		for _, command := range subject.listPrograms() {
			if command.IsInWorkspace() {
				renderer.AddError(command.Key, fmt.Errorf("file %s not found in the suite's directory", command.Args[0]))
			}
		}
	}
	return subject
}

// validate is [Variant.Bind], and also renders what depends on the turn.
func (v *Variant) validate(renderer *render.Renderer) BoundSubject {
	subject := v.Bind(renderer)
	if v.Endpoint != nil {
		v.Endpoint.Bind(renderer, "session", []chat.Message{{Role: chat.User, Content: "prompt"}})
	}
	return subject
}

// listPrograms returns the commands that run in the subject's role.
func (s BoundSubject) listPrograms() []program.Program {
	if s.Kind == suite.CommandSubject {
		return []program.Program{s.Agent.Program}
	}
	return s.Tools.Programs()
}

func checkDirectory(path string) error {
	info, err := os.Stat(path)
	if err == nil && !info.IsDir() {
		return fmt.Errorf("%s is not a directory", path)
	}
	return err
}

// UsesWorkspace reports whether the subject needs a workspace, regardless of the criteria.
func (v *Variant) UsesWorkspace() bool {
	return v.runsCommands() || v.Workspace.Template != "" || len(v.Workspace.Setup) > 0
}

func (v *Variant) runsCommands() bool { return v.Subject.Runs() || len(v.Subject.ToolPrograms()) > 0 }

// IsStored reports whether the replies come from the case, so that nothing is called.
func (v *Variant) IsStored() bool {
	return v.Kind == suite.RecordedSubject || v.Kind == suite.TranscriptSubject
}

// BindSimulation renders the simulated user's persona, goal and constraints.
func (t *Task) BindSimulation(renderer *render.Renderer) suite.Simulation {
	if t.Simulation == nil {
		return suite.Simulation{}
	}
	simulation := suite.Simulation{Persona: renderer.Text("persona", t.Simulation.Persona), Goal: renderer.NonEmpty("goal", t.Simulation.Goal)}
	for _, constraint := range t.Simulation.Constraints {
		simulation.Constraints = append(simulation.Constraints, renderer.Text("constraints", constraint))
	}
	return simulation
}

// A BoundCriterion is a criterion with its templates rendered for one case.
// Exactly one of Check, Judgment and CustomSpec is set.
type BoundCriterion struct {
	Check      criterion.Func
	Judgment   *Judgment
	CustomSpec *suite.Criterion
	// Files are the references, schemas and scripts that the criterion depends on.
	Files []string
	// NamedPaths are the files and directories that its command names.
	NamedPaths []string
	State      BoundState
}

// A Judgment is the input of a judge, without the evidence of a trial.
type Judgment struct {
	Question judge.Question
	// WorkspacePath names the file that the judge is shown, if any.
	WorkspacePath string
	// Agent is the command of an agent judge.
	Agent agent.Agent
}

// Bind renders the criterion for the renderer's case.
func (c *Criterion) Bind(renderer *render.Renderer) BoundCriterion {
	switch {
	case c.Judged():
		judgment := c.bindJudgment(renderer)
		return BoundCriterion{Judgment: judgment, Files: judgment.Agent.Files, NamedPaths: judgment.Agent.NamedPaths}
	case c.Type == suite.Custom:
		spec := c.Clone()
		spec.Value = renderer.Text("value", c.Value)
		spec.Arguments = renderer.Tree("arguments", spec.Arguments).(map[string]any)
		return BoundCriterion{CustomSpec: &spec}
	}
	check, dependencies := c.check.Bind(renderer)
	return BoundCriterion{Check: check, Files: dependencies.Files, NamedPaths: dependencies.NamedPaths, State: c.BindState(renderer)}
}

// A BoundState is a criterion's state key, rendered for one case.
type BoundState struct {
	File string
	// Arguments is a JSON object.
	Arguments string
}

// BindState renders the criterion's state key, if it has one.
func (c *Criterion) BindState(renderer *render.Renderer) BoundState {
	if !c.State.IsSet() {
		return BoundState{}
	}
	file := renderer.NonEmpty("state.file", c.State.File)
	if file != "" && !filepath.IsLocal(file) {
		renderer.AddError("state.file", errors.New("must be a relative path inside the workspace"))
	}
	arguments, err := json.Marshal(renderer.TypedTree("state.arguments", c.State.Arguments))
	renderer.AddError("state.arguments", err)
	return BoundState{file, string(arguments)}
}

func (c *Criterion) bindJudgment(renderer *render.Renderer) *Judgment {
	judgment := &Judgment{
		Question:      judge.Question{Rubric: renderer.NonEmpty("rubric", c.Rubric), Reference: renderer.NonEmpty("reference", c.Reference)},
		WorkspacePath: criterion.WorkspacePath(c.Criterion, renderer),
		Agent:         agent.Bind(c.Program, renderer, "", sandbox.Grader),
	}
	if judgment.Agent.IsInWorkspace() {
		renderer.AddError("command", fmt.Errorf("file %s not found in the suite's directory, and a judge is never taken from the subject's workspace", judgment.Agent.Args[0]))
	}
	return judgment
}
