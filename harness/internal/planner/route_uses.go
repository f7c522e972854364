package planner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/internal/agent"
	"github.com/evalvet/evalvet/harness/internal/modelname"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/suite"
)

// A routeUse describes one way in which a task may call a model. It cannot make the call.
type routeUse struct {
	role   record.Role
	target record.Target
	// chosenBy and key identify the setting that selected the model.
	chosenBy string
	key      suite.Key
	// isCalledByHarness is false if a command or a Go function makes the call.
	isCalledByHarness, hasPrice, servesCommands bool
	// command is the caller, if the caller is a command.
	command    suite.Program
	commandKey suite.Key
	// isOutsideBudget is set for a subject whose model is only named: the harness neither calls nor pays for it.
	isOutsideBudget bool
}

// listRouteUses is the single source for validation, run.json and the printed plan.
func (p *Plan) listRouteUses(task *Task) []routeUse {
	var uses []routeUse
	if p.SourceRun == nil {
		for _, variant := range task.Variants {
			uses = append(uses, routeUse{
				role: record.Subject, target: variant.Target(), chosenBy: "variant " + variant.Variant, key: variant.Key("subject.model"),
				isCalledByHarness: variant.Kind == suite.ChatSubject, hasPrice: variant.Route.HasPrice(), servesCommands: variant.Route.ServesCommands(),
				command: variant.Subject.Program, commandKey: variant.Key("subject.route"), isOutsideBudget: variant.IsStored() || variant.Kind == suite.HTTPSubject,
			})
		}
	}
	for _, c := range task.EnabledCriteria {
		for _, judge := range p.listJudges(task, c) {
			use := judge.describeUse(record.Judge)
			use.isCalledByHarness, use.command, use.commandKey = !c.Runs(), c.Program, c.key
			uses = append(uses, use)
		}
	}
	if task.SimulatedUser != nil {
		uses = append(uses, task.SimulatedUser.describeUse(record.Simulator))
	}
	return uses
}

func (e *Evaluator) describeUse(role record.Role) routeUse {
	return routeUse{
		role: role, target: e.Route.Target(), chosenBy: e.ChosenBy, key: e.key,
		isCalledByHarness: true, hasPrice: e.Route.HasPrice(), servesCommands: e.Route.ServesCommands(),
	}
}

// Target returns the subject as a run records it.
func (v *Variant) Target() record.Target {
	target := v.Route.Target()
	switch subject := v.Subject; {
	case v.IsStored():
		target.Program = string(v.Kind)
	case v.Kind == suite.HTTPSubject:
		target.Program, _, _ = strings.Cut(subject.HTTP.URL, "?") // the query may contain a key
	case subject.Func != "":
		target.Program = subject.Func
	case subject.Preset != "":
		target.Program = string(subject.Preset)
	case subject.Runs():
		target.Program = subject.Command[0]
	}
	if target.Route == "" && target.Program != "" {
		target.Provider = string(v.Kind)
	}
	return target
}

// checkRouteUses validates the routes of all tasks, and connects those of the active tasks.
func (b *builder) checkRouteUses(ctx context.Context) {
	for _, task := range b.Tasks {
		uses := b.listRouteUses(task)
		b.checkSelfGrading(uses)
		b.checkPassedCredentials(task)
		for _, variant := range task.Variants {
			if task.isActive() && b.SourceRun == nil {
				b.problems = append(b.problems, variant.endpointProblems...)
			}
		}
		for _, use := range uses {
			if reason := use.explainIncompatibleCommand(); reason != "" {
				b.addProblem(use.commandKey, "the %s's command cannot use the route %s (from %s): %s", use.role, use.target.Route, use.chosenBy, reason)
			}
			if !task.isActive() {
				continue
			}
			b.problems = append(b.problems, b.Routes.CheckCredentials(use.target.Route)...)
			if use.isCalledByHarness && len(b.problems) == 0 {
				b.problems = b.Routes.Connect(ctx, use.target.Route, b.options.Providers)
			}
			b.checkBudget("budget", b.Suite.Budget, use)
			if task.SimulatedUser != nil {
				b.checkBudget(task.key.Dot("simulation.budget"), task.Simulation.Budget, use)
			}
		}
	}
}

func (b *builder) checkSelfGrading(uses []routeUse) {
	if b.Suite.AllowSelfGrading {
		return
	}
	var subjects []record.Target
	if b.SourceRun != nil {
		subjects = b.SourceRun.Routes[record.Subject].Used()
	}
	for _, use := range uses {
		isSameModel := func(subject record.Target) bool { return modelname.Equal(subject.Model, use.target.Model) }
		if use.role == record.Subject {
			subjects = append(subjects, use.target)
		} else if slices.ContainsFunc(subjects, isSameModel) {
			b.addProblem(use.key, "the %s would be %s, the subject's own model: choose another, or set allow_self_grading: true", use.role, use.target.Model)
		}
	}
}

// explainIncompatibleCommand returns why the command cannot call the route, or "" if it can.
func (u routeUse) explainIncompatibleCommand() string {
	switch providers := agent.ListProviders(u.command); {
	case !u.command.Runs() || u.target.Route == "":
	case providers != nil && !slices.Contains(providers, chat.Provider(u.target.Provider)):
		return fmt.Sprintf("its provider is %s, and the command supports %v", u.target.Provider, providers)
	case !u.servesCommands:
		return "a command needs an endpoint, with its credentials in environment variables"
	}
	return ""
}

// checkPassedCredentials rejects a pass_env that gives a command the credentials of another route.
func (b *builder) checkPassedCredentials(task *Task) {
	checkVariables := func(key suite.Key, variables []string, ownRoute string) {
		for _, variable := range variables {
			if owner := b.Routes.FindCredentialOwner(variable, ownRoute); owner != "" {
				b.addProblem(key, "%s contains a credential of the route %s; a command gets only those of its own route", variable, owner)
			}
		}
	}
	for _, variant := range task.Variants {
		checkVariables(variant.Key("subject.pass_env"), variant.Subject.PassEnv, variant.Subject.Route)
		for _, tool := range variant.Subject.ToolPrograms() {
			checkVariables(variant.Key("subject"), tool.PassEnv, "")
		}
	}
	for _, c := range task.EnabledCriteria {
		checkVariables(c.key.Dot("pass_env"), c.PassEnv, "")
	}
}

// checkBudget rejects a budget that cannot be enforced, because the use has no price or reports no usage.
func (b *builder) checkBudget(key suite.Key, budget suite.Budget, use routeUse) {
	callsModel := use.target.Model != "" || agent.ReportsUsage(use.command)
	if budget == (suite.Budget{}) || !callsModel || use.isOutsideBudget {
		return
	}
	description := fmt.Sprintf("%s (%s)", cmp.Or(use.target.Model, "a model that the suite does not name"), use.role)
	if budget.USD != nil && !use.hasPrice {
		b.addProblem(key.Dot("usd"), "a USD budget needs the price of %s: add it under prices", description)
	}
	if use.command.Runs() && !agent.ReportsUsage(use.command) {
		b.addProblem(key, "a budget needs the token usage of %s, but its command prints only text: use output: jsonl", description)
	}
}
