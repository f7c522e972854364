package planner

import (
	"cmp"
	"fmt"
	"reflect"

	"github.com/evalvet/evalvet/harness/internal/criterion"
	"github.com/evalvet/evalvet/harness/internal/httpsubject"
	"github.com/evalvet/evalvet/harness/internal/judge"
	"github.com/evalvet/evalvet/harness/suite"
)

const defaultThreshold = 0.5

// resolveSuite resolves the route of every role of every task.
func (b *builder) resolveSuite() {
	for i, rule := range b.Suite.JudgeRules {
		key := suite.Key("").At("judge_rules", i)
		b.ruleJudges = append(b.ruleJudges, *b.resolveEvaluator(&rule.Judge, string(key), key.Dot("judge")))
	}
	if selector := b.options.Selector; selector != nil {
		b.resolveSelector(selector)
	}
	for i, spec := range b.Suite.Tasks {
		task := &Task{Task: spec, key: suite.Key("").At("tasks", i)}
		b.resolveVariants(task, b.Suite.Layer(i))
		b.resolveSimulatedUser(task)
		b.resolveCriteria(task)
		b.resolveColumns(task)
		b.Tasks = append(b.Tasks, task)
	}
}

func (b *builder) resolveSelector(selector *Selector) {
	if !selector.HasFunc || len(selector.Judges) == 0 {
		b.addProblem("Options.Selector", "needs both Judges and Select")
	}
	for i, spec := range selector.Judges {
		key := suite.Key("Options.Selector").At("Judges", i)
		b.problems = append(b.problems, b.Suite.CheckEvaluator(key, spec)...)
		b.SelectorJudges = append(b.SelectorJudges, *b.resolveEvaluator(&spec, "selector", key))
	}
}

// resolveEvaluator returns nil if spec is nil, so that cmp.Or can select the first setting.
func (p *Plan) resolveEvaluator(spec *suite.Evaluator, chosenBy string, key suite.Key) *Evaluator {
	if spec == nil {
		return nil
	}
	return &Evaluator{Route: p.Routes.Evaluation(*spec), ChosenBy: chosenBy, key: key}
}

func (p *Plan) resolveSuiteJudge() *Evaluator {
	return cmp.Or(p.resolveEvaluator(p.Suite.Judge, "suite judge", "judge"), p.resolveEvaluator(p.Suite.Evaluation, "evaluation", "evaluation"))
}

func (p *Plan) resolveSuiteSimulator() *Evaluator {
	return cmp.Or(p.resolveEvaluator(p.Suite.Simulator, "suite simulator", "simulator"), p.resolveEvaluator(p.Suite.Evaluation, "evaluation", "evaluation"))
}

func (b *builder) resolveVariants(task *Task, layers []suite.Layered) {
	for _, layered := range layers {
		variant := &Variant{Layered: layered, Route: b.Routes.Subject(layered.Subject), Kind: layered.SubjectKind()}
		if variant.Kind == suite.HTTPSubject {
			b.resolveEndpoint(variant)
		}
		task.Variants = append(task.Variants, variant)
		funcName := layered.Subject.Func
		if funcName != "" && !b.options.SubjectFuncs[funcName] && b.SourceRun == nil {
			b.addProblem(layered.Key("subject.func"), "harness.Options.Subjects has no function %q; a Go subject runs only from Go", funcName)
		}
	}
}

// resolveEndpoint shares one endpoint among the tasks that configure it identically, and so its rate limit.
func (b *builder) resolveEndpoint(variant *Variant) {
	for _, task := range b.Tasks {
		for _, other := range task.Variants {
			if reflect.DeepEqual(other.Subject.HTTP, variant.Subject.HTTP) && other.Subject.Timeout == variant.Subject.Timeout {
				variant.Endpoint, variant.endpointProblems = other.Endpoint, other.endpointProblems
				return
			}
		}
	}
	variant.Endpoint, variant.endpointProblems = httpsubject.New(b.Suite, b.Routes, variant.Key("subject.http"), variant.Subject)
}

func (b *builder) resolveSimulatedUser(task *Task) {
	if task.Simulation == nil || b.SourceRun != nil {
		return
	}
	task.SimulatedUser = cmp.Or(b.resolveEvaluator(task.Simulator, "task simulator", task.key.Dot("simulator")), b.resolveSuiteSimulator())
	if task.SimulatedUser == nil {
		b.addProblem(task.key.Dot("simulation"), "the simulated user has no route: set evaluation or simulator. It never falls back to the route of the subject or a judge")
	}
}

func (b *builder) resolveCriteria(task *Task) {
	usedNames := map[string]bool{}
	for _, spec := range task.Criteria {
		usedNames[spec.Name] = usedNames[spec.Name] || spec.IsEnabled()
	}
	for i, spec := range task.Criteria {
		if !spec.IsEnabled() {
			continue
		}
		c := &Criterion{Criterion: applyDefaults(spec, usedNames), UsesWorkspace: spec.NeedsWorkspace(), key: task.key.At("criteria", i)}
		switch {
		case c.Judged():
			b.resolveJudge(task, c)
		case c.Type == suite.Custom:
			custom, isRegistered := b.options.CustomCriteria[c.Func]
			c.UsesWorkspace = custom.NeedsWorkspace
			if !isRegistered && c.Func != "" {
				b.addProblem(c.key.Dot("func"), "harness.Options.Criteria has no %q; a Go criterion runs only from Go", c.Func)
			}
		default:
			c.check = criterion.New(c.Criterion)
		}
		task.EnabledCriteria = append(task.EnabledCriteria, c)
	}
}

func (b *builder) resolveJudge(task *Task, c *Criterion) {
	c.PromptHash = judge.PromptHash(c.Rubric, c.Reference, c.Type == suite.AgentJudge)
	if c.Type == suite.PairwiseJudge {
		c.PromptHash = judge.PairwisePromptHash(c.Rubric, c.Reference)
		b.checkPairing(task, c)
	}
	for i, spec := range c.Panel {
		c.PanelJudges = append(c.PanelJudges, *b.resolveEvaluator(&spec, "panel", c.key.At("panel", i)))
	}
	if len(c.Panel) > 0 {
		return
	}
	c.defaultJudge = cmp.Or(
		b.resolveEvaluator(c.Judge, "criterion judge", c.key.Dot("judge")),
		b.resolveEvaluator(task.Judge, "task judge", task.key.Dot("judge")),
		b.resolveSuiteJudge(),
	)
	if c.defaultJudge == nil {
		b.addProblem(c.key, "the judge has no route: set evaluation or judge. It never falls back to the subject's route or to a default")
	}
}

// applyDefaults makes every default explicit, so that writing one out does not
// change the fingerprint. A generated name is added to usedNames.
func applyDefaults(spec suite.Criterion, usedNames map[string]bool) suite.Criterion {
	if spec.Name == "" {
		baseName := cmp.Or(spec.Func, string(spec.Type))
		spec.Name = baseName
		for suffix := 2; usedNames[spec.Name]; suffix++ {
			spec.Name = fmt.Sprintf("%s#%d", baseName, suffix)
		}
		usedNames[spec.Name] = true
	}
	threshold := defaultThreshold
	if spec.Type == suite.Reference {
		threshold = 1
	}
	spec.Enabled, spec.Weight, spec.Threshold = nil, cmp.Or(spec.Weight, new(1.0)), cmp.Or(spec.Threshold, &threshold)
	return spec
}
