package harness_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/harness"
	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/suite"
)

func TestPlanReportsEveryProblemAtOnce(t *testing.T) {
	f := newFixture(t)
	f.writeFile("cases.csv", "country,capital\nFrance,Paris\nPeru,Lima\n")
	t.Setenv("UNSET_KEY", "")
	_, err := harness.Load(t.Context(), f.writeFile("suite.yaml", `routes:
  gateway: {provider: openai, base_url: "http://127.0.0.1/v1", api_key_env: UNSET_KEY}
  unused: {provider: openai, api_key_env: UNSET_KEY}
subject: {route: gateway, model: open}
evaluation: {route: gateway, model: pinned}
budget: {dollars: 1}
tasks:
  - id: capitals
    dataset: cases.csv
    prompt: "{{.nation}} or {{.state}}"
    criteria:
      - {type: agent_judge, rubric: Works., command: [echo], providers: [anthropic]}
      - {type: agent_judge, rubric: Works., preset: claude-code, enabled: false}
`), f.options)
	require.ErrorAs(t, err, new(suite.Problems))
	assert.Equal(t, `suite.yaml:2: routes.gateway.api_key_env: the environment variable UNSET_KEY is not set
suite.yaml:6: budget: unknown key "dollars"; the keys here are tokens, usd
suite.yaml:10: tasks[0].prompt: column "nation" not found; the columns are capital, country (cases.csv:2)
suite.yaml:10: tasks[0].prompt: column "state" not found; the columns are capital, country (cases.csv:2)
suite.yaml:12: tasks[0].criteria[0]: the judge's command cannot use the route gateway (from evaluation): its provider is openai, and the command supports [anthropic]`, f.trimDirectory(err.Error()))
}

func TestPlanRejectsInvalidSuite(t *testing.T) {
	const subject = "\nsubject: {route: gateway, model: open}"
	const dialog = "\ntasks: [{id: t, simulation: {goal: g}, criteria: [" + containsHello + "]}]"
	rows := func(prompt, criterion string) string {
		return roles + "\ntasks: [{id: t, dataset: rows.csv, prompt: '" + prompt + "', criteria: [" + criterion + "]}]"
	}
	rule := func(rules string) string {
		return roles + "\njudge_rules: [" + rules + "]" + formatTask(judgedCriterion)
	}
	const other = "judge: {route: claude, model: other}"
	for name, c := range map[string]struct{ suite, expected string }{
		"a judge with no route":             {subject + formatTask(judgedCriterion), "suite.yaml:3: tasks[0].criteria[0]: the judge has no route"},
		"a simulator with only a judge":     {subject + "\n" + other + dialog, "tasks[0].simulation: the simulated user has no route"},
		"a judge with only a simulator":     {subject + "\nsimulator: {route: claude, model: m}" + formatTask(judgedCriterion), "the judge has no route"},
		"self-grading":                      {subject + "\nevaluation: {route: gateway, model: open}" + formatTask(judgedCriterion), "suite.yaml:3: evaluation: the judge would be open, the subject's own model"},
		"self-grading on another route":     {subject + "\njudge: {route: claude, model: vendor/Open}" + formatTask(judgedCriterion), "judge: the judge would be vendor/Open"},
		"self-simulation":                   {subject + "\nevaluation: {route: gateway, model: open}" + dialog, "the simulator would be open"},
		"self-grading in a variant":         {roles + "\nvariants: [{id: a}, {id: b, subject: {model: pinned}}]" + formatTask(judgedCriterion), "the judge would be pinned"},
		"self-grading by a rule":            {rule("{when: {min_chars: 9}, judge: {route: claude, model: open}}"), "judge_rules[0].judge: the judge would be open"},
		"self-grading by a task's judge":    {roles + "\ntasks: [{id: t, prompt: hi, judge: {route: claude, model: open}, criteria: [" + judgedCriterion + "]}]", "tasks[0].judge: the judge would be open"},
		"self-grading by a criterion's":     {roles + formatTask("{type: llm_judge, rubric: r, judge: {route: claude, model: open}}"), "criteria[0].judge: the judge would be open"},
		"self-simulation by a task's user":  {roles + "\ntasks: [{id: t, simulator: {route: claude, model: open}, simulation: {goal: g}, criteria: [" + containsHello + "]}]", "tasks[0].simulator: the simulator would be open"},
		"self-grading of a gateway's model": {"\nsubject: {route: gateway, model: anthropic/Pinned}\nevaluation: {route: claude, model: pinned}" + formatTask(judgedCriterion), "the judge would be pinned"},
		"a rule where nothing is judged":    {roles + "\njudge_rules: [{" + other + "}]" + formatTask(containsHello), "unreachable rule"},
		"a rule for no name":                {rule("{when: {name: nobody}, " + other + "}"), "judge_rules[0]: unreachable rule"},
		"a rule for no type":                {rule("{when: {type: contains}, " + other + "}"), "unreachable rule"},
		"a rule for no tag":                 {rule("{when: {tags: [hard]}, " + other + "}"), "unreachable rule"},
		"a rule for no length":              {rule("{when: {min_chars: 5, max_chars: 4}, " + other + "}"), "unreachable rule"},
		"a rule behind two others":          {rule("{when: {max_chars: 4}, " + other + "}, {when: {min_chars: 5}, " + other + "}, {" + other + "}"), "judge_rules[2]: unreachable rule"},
		"a rule behind a criterion's own":   {roles + "\njudge_rules: [{" + other + "}]" + formatTask("{type: llm_judge, rubric: r, "+other+"}"), "unreachable rule"},
		"a dollar cap without a price":      {roles + "\nbudget: {usd: 1}\nprices: {open: {input: 1, output: 1}}" + formatTask(judgedCriterion), "budget.usd: a USD budget needs the price of pinned (judge)"},
		"a dialog's cap without a price":    {roles + "\ntasks: [{id: t, simulation: {goal: g, budget: {usd: 1}}, criteria: [" + containsHello + "]}]", "simulation.budget.usd: a USD budget needs the price of open (subject)"},
		"a cap on a command with no usage":  {"\nsubject: {route: gateway, model: m, command: [go]}\nbudget: {tokens: 9}" + formatTask(containsHello), "a budget needs the token usage of m (subject)"},
		"a dollar cap on an unnamed model":  {"\nsubject: {command: [go], output: jsonl}\nbudget: {usd: 9}" + formatTask(containsHello), "the price of a model that the suite does not name (subject)"},
		"Claude Code on a gateway":          {"\nsubject: {route: gateway, model: m, preset: claude-code, command: [go]}" + formatTask(containsHello), "subject.route: the subject's command cannot use the route gateway"},
		"a command of another provider":     {"\nsubject: {route: gateway, model: m, command: [go], providers: [scripted]}" + formatTask(containsHello), "supports [scripted]"},
		"a missing program":                 {"\nsubject: {command: [no-such-program]}" + formatTask(containsHello), `subject.command: exec: "no-such-program": executable file not found`},
		"a missing script":                  {"\nsubject: {command: [./agent]}" + formatTask(containsHello), "file ./agent not found in the suite's directory"},
		"a judge from the workspace":        {roles + formatTask("{type: agent_judge, rubric: r, command: [./judge]}"), "never taken from the subject's workspace"},
		"data in a shell's script":          {rows("hi", `{type: command, command: [env, bash, -ec, "echo {{.a}}"]}`), "the shell would run the rendered text as code"},
		"a missing template":                {roles + "\nworkspace: {template: none}" + formatTask(containsHello), "workspace.template: "},
		"a file as a template":              {roles + "\nworkspace: {template: rows.csv}" + formatTask(containsHello), "rows.csv is not a directory"},
		"a reference in the template":       {roles + "\nworkspace: {template: .}" + formatTask("{type: reference, file: rows.csv}"), "where the subject would see it"},
		"a missing reference":               {roles + formatTask("{type: reference, file: none.txt}"), "criteria[0].file: "},
		"a path outside the workspace":      {roles + formatTask("{type: file_exists, path: ../x}"), "must be a relative path inside the workspace"},
		"an unknown Go subject":             {"\nsubject: {func: f}" + formatTask(containsHello), `Options.Subjects has no function "f"`},
		"an unknown Go criterion":           {roles + formatTask("{type: custom, func: f}"), `criteria[0].func: harness.Options.Criteria has no "f"`},
		"an empty expectation":              {rows("hi", `{type: contains, value: "{{.b}}"}`), "criteria[0].value: is empty for this case (rows.csv:3)"},
		"an empty prompt":                   {rows("{{.b}}", containsHello), "prompt: is empty for this case (rows.csv:3)"},
		"a bad pattern in a row":            {rows("hi", `{type: regex, value: "{{.a}}"}`), "missing closing ): `(` (rows.csv:3)"},
		"a template in another syntax":      {rows("{{a}}", containsHello), `function "a" not defined; a column is {{.name}}`},
		"a column with no dataset":          {roles + formatTask(`{type: equals, value: "{{.a}}"}`), `column "a" not found: the case has no columns`},
		"a column in a persona":             {roles + "\ntasks: [{id: t, simulation: {goal: g, persona: '{{.p}}'}, criteria: [" + containsHello + "]}]", "tasks[0].simulation.persona: column"},
		"a dataset with no rows":            {roles + "\ntasks: [{id: t, dataset: empty.csv, prompt: hi, criteria: [" + containsHello + "]}]", "tasks[0].dataset: empty.csv has no rows"},
		"a repeated id in a file":           {roles + "\ntasks: [{id: t, dataset: ids.jsonl, prompt: hi, criteria: [" + containsHello + "]}]", `tasks[0].dataset: two cases have the id "x": ids.jsonl:1 and ids.jsonl:2`},
		"a route's key passed to a check":   {roles + formatTask("{type: command, command: [go], pass_env: [KEY]}"), "criteria[0].pass_env: KEY contains a credential of the route claude"},
		"a repeated id":                     {roles + "\ntasks: [{id: t, cases: [{id: x}, {id: y}, {id: x}, {id: z}], prompt: hi, criteria: [" + containsHello + "]}]", `two cases have the id "x": case 1 and case 3`},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.writeFile("rows.csv", "a,b\nx,y\n(,\n")
			f.writeFile("empty.csv", "a,b\n")
			f.writeFile("ids.jsonl", strings.Repeat(`{"id": "x"}`+"\n", 3))
			f.options.Overrides = []string{"routes.claude.api_key_env=KEY"}
			t.Setenv("KEY", "sk-of-the-judge")
			assert.Contains(t, f.getPlanError(c.suite), c.expected)
		})
	}
}

func TestMissingDatasetReportsOnlyIndependentProblems(t *testing.T) {
	actual := newFixture(t).getPlanError(roles + `
judge_rules: [{when: {tags: [hard]}, judge: {route: claude, model: other}}]
tasks: [{id: t, dataset: rows.txt, prompt: "{{.a}}", criteria: [{type: regex, value: "("}, ` + judgedCriterion + `]}]`)
	lines := strings.Split(actual, "\n")
	require.Len(t, lines, 2, actual)
	assert.Equal(t, "suite.yaml:5: tasks[0].criteria[0].value: error parsing regexp: missing closing ): `(`", lines[0])
	assert.Contains(t, lines[1], "tasks[0].dataset: open rows.txt")
}

func TestPlanRequiresDialer(t *testing.T) {
	f := newFixture(t)
	delete(f.options.Providers, chat.Anthropic)
	assert.Contains(t, f.getPlanError(roles+formatTask(judgedCriterion)), `routes.claude.provider: harness.Options.Providers has no dialer for "anthropic"`)
	f.options.Providers[chat.Anthropic] = func(context.Context, chat.Endpoint) (chat.Client, error) { return nil, errors.New("no profile") }
	assert.Equal(t, "suite.yaml:1: routes.claude: no profile", f.getPlanError(roles+formatTask(judgedCriterion)))
}

func TestAllowSelfGrading(t *testing.T) {
	trial := newFixture(t).runSingleTrial("\nsubject: {route: gateway, model: open}\nevaluation: {route: gateway, model: open}\nallow_self_grading: true" + formatTask(judgedCriterion))
	assert.Equal(t, []string{"subject open", "judge open (evaluation)"}, formatCalls(trial))
}

func TestPlanStringListsRoutesLayersAndTrials(t *testing.T) {
	f := newFixture(t)
	f.options.Overrides = []string{"subject.temperature=0"}
	f.options.Select.Shard = record.Shard{Index: 2, Count: 2}
	plan := f.planSuite(roles + `
variants: [{id: a}, {id: b, repeats: 2, subject: {model: big}}]
workspace: {timeout: 90s}
tasks:
  - id: t
    cases: [{}, {}, {}]
    prompt: ` + strings.Repeat("long ", 13) + `
    simulation: {goal: g}
    criteria: [` + judgedCriterion + `, ` + judgedCriterion + `]`)
	assert.Equal(t, `task t: 1 case, 3 trials
  subject    open on gateway (openai http://127.0.0.1/v1)   from variant a (suite.yaml:2)
  subject    big on gateway (openai http://127.0.0.1/v1)    from variant b (suite.yaml:4)
  judge      pinned on claude (anthropic http://127.0.0.1)  from evaluation (suite.yaml:3)
  simulator  pinned on claude (anthropic http://127.0.0.1)  from evaluation (suite.yaml:3)
  settings of variant a
    prompt               long long long long long long long long long long long long …  from task (suite.yaml:9)
    repeats              1                                                              from default
    subject.model        open                                                           from suite (suite.yaml:2)
    subject.route        gateway                                                        from suite (suite.yaml:2)
    subject.temperature  0                                                              from -D
    workspace.timeout    1m30s                                                          from suite (suite.yaml:5)
  settings of variant b
    prompt               long long long long long long long long long long long long …  from task (suite.yaml:9)
    repeats              2                                                              from variant (suite.yaml:4)
    subject.model        big                                                            from variant (suite.yaml:4)
    subject.route        gateway                                                        from suite (suite.yaml:2)
    subject.temperature  0                                                              from -D
    workspace.timeout    1m30s                                                          from suite (suite.yaml:5)

instrument `+plan.Manifest().Instrument.Hash+`
3 trials in shard 2/2, of 9 in all, 8 at a time
`, f.trimDirectory(plan.String()))
}

func TestSelection(t *testing.T) {
	const body = roles + `
prompt: hi
tasks:
  - {id: a, tags: [quick], dataset: a.jsonl, criteria: [` + containsHello + `]}
  - {id: b, cases: [{tags: "x,hard; slow"}, {}], criteria: [` + containsHello + `]}`
	names := func(s harness.Selection) string {
		f := newFixture(t)
		f.writeFile("a.jsonl", `{"ID": "x", "Tags": ["hard"]}`+"\n"+`{"id": 7}`)
		f.options.Select = s
		plan, err := f.loadSuite(body)
		if err != nil {
			return err.Error()
		}
		var all []string
		for c, err := range plan.Cases() {
			require.NoError(t, err)
			all = append(all, c.Name())
		}
		assert.Equal(t, len(all), plan.Manifest().Plan.Trials)
		return strings.Join(all, " ")
	}
	for expected, selection := range map[string]harness.Selection{
		"a/x a/7 b/1 b/2":            {Sample: 9},
		"a/x b/1":                    {Tags: []string{"hard"}},
		"a/x a/7 b/1":                {Tags: []string{"quick", "slow"}},
		"a/7 b/1 b/2":                {IDs: []string{"a/7", "b"}},
		"b/1":                        {IDs: []string{"b"}, Tags: []string{"hard"}, Sample: 1},
		"a/7 b/2":                    {Shard: record.Shard{Index: 2, Count: 2}},
		`no case has the tag "hrad"`: {Tags: []string{"hard", "hrad"}},
		"invalid shard 3/2: index must be 1 to 2":                     {Shard: record.Shard{Index: 3, Count: 2}},
		"invalid sample size -1: must not be negative":                {Sample: -1},
		`no task or case has the id "x"; a case is written TASK/CASE`: {IDs: []string{"x"}},
		"no case has both one of the tags and one of the ids":         {IDs: []string{"b"}, Tags: []string{"quick"}},
	} {
		assert.Equal(t, expected, names(selection))
	}
	samples := map[string]bool{}
	for seed := range int64(8) {
		sample := names(harness.Selection{Sample: 2, Seed: seed})
		assert.Len(t, strings.Fields(sample), 2)
		assert.Equal(t, sample, names(harness.Selection{Sample: 2, Seed: seed}))
		samples[sample] = true
	}
	assert.Greater(t, len(samples), 2)
}

func TestUnselectedTaskNeedsNoCredentials(t *testing.T) {
	f := newFixture(t)
	f.options.Overrides = []string{"routes.claude.api_key_env=UNSET_KEY"}
	t.Setenv("UNSET_KEY", "")
	body := roles + "\nprompt: hi\ntasks: [{id: a, criteria: [" + containsHello + "]}, {id: b, criteria: [" + judgedCriterion + "]}]"
	assert.Equal(t, "-D: routes.claude.api_key_env: the environment variable UNSET_KEY is not set", f.getPlanError(body))
	f.options.Select.IDs = []string{"a"}
	manifest := f.planSuite(body).Manifest()
	assert.Equal(t, []record.Task{{ID: "a", Rows: 1}}, manifest.Plan.Tasks)
	assert.True(t, manifest.Routes[record.Judge].Unused)
	assert.NotContains(t, f.planSuite(body).String(), "task b")
}

func TestFingerprints(t *testing.T) {
	const body = roles + `
judge_rules: [{when: {min_chars: 9}, judge: {route: claude, model: long}}]
tasks:
  - id: t
    cases: [{a: x}]
    prompt: hi
    simulation: {goal: g}
    criteria: [` + judgedCriterion + `, {type: reference, file: answer.txt}, {type: command, command: [go, version], env: {A: private}}]`
	manifest := func(answer string, overrides ...string) record.Manifest {
		f := newFixture(t)
		f.writeFile("answer.txt", answer)
		f.options.Overrides = overrides
		return f.planSuite(body).Manifest()
	}
	base := manifest("42")
	assert.NotContains(t, fmt.Sprint(base.Instrument), "private")
	assert.Contains(t, base.Instrument.Differences(manifest("43").Instrument)[0], "task t: criteria[reference].file_contents: ")
	assert.Equal(t, []string{
		`task t: criteria[llm_judge].judge.model: "pinned", then "other"`,
		`task t: simulation.simulator.model: "pinned", then "other"`,
	}, base.Instrument.Differences(manifest("42", "evaluation.model=other").Instrument))

	const neither, instrument, experiment = "", "instrument", "experiment"
	for override, expected := range map[string]string{
		"concurrency=1":                                neither,
		"budget.tokens=9000":                           neither,
		"routes.claude.requests_per_minute=9":          neither,
		"routes.claude.base_url=http://127.0.0.1/":     neither,
		"judge={route: claude, model: pinned}":         neither,
		"tasks.t.criteria.0.threshold=0.5":             neither,
		"tasks.t.criteria.0.enabled=true":              neither,
		"tasks.t.criteria.2.timeout=1h":                neither,
		"tasks.t.simulation.max_turns=10":              neither,
		"routes.claude.base_url=http://127.0.0.1/b":    instrument,
		"routes.claude.provider=openai":                instrument,
		"evaluation.temperature=0":                     instrument,
		"simulator={route: claude, model: other}":      instrument,
		"judge_rules.0.judge.model=other":              instrument,
		"judge_rules.0.when.min_chars=8":               instrument,
		"tasks.t.criteria.0.rubric=Is kind.":           instrument,
		"tasks.t.criteria.0.negate=true":               instrument,
		"tasks.t.criteria.0.weight=2":                  instrument,
		"tasks.t.criteria.1.enabled=false":             instrument,
		"tasks.t.criteria.2.env.A=other":               instrument,
		"tasks.t.simulation.persona=Rude":              instrument,
		"tasks.t.threshold=0.5":                        instrument,
		"subject.model=other":                          experiment,
		"subject.system=Be brief.":                     experiment,
		"routes.gateway.base_url=http://127.0.0.1/v2/": experiment,
		"prompt=hello":                                 experiment,
		"repeats=2":                                    experiment,
		"tasks.t.cases=[{a: y}]":                       experiment,
	} {
		changed := manifest("42", override)
		assert.Equal(t, expected == instrument, changed.Instrument.Hash != base.Instrument.Hash, override)
		assert.Equal(t, expected == experiment, changed.Experiment.Hash != base.Experiment.Hash, override)
	}
}

// The built-in prompts are part of every user's instrument. If this fails, runs
// stored before the change no longer compare with later ones: say so in the release.
func TestInstrumentFingerprintIsStable(t *testing.T) {
	criteria := "{type: agent_judge, rubric: r, command: [go]}"
	for rubric := range strings.FieldsSeq("correctness faithfulness helpfulness harmfulness instruction_following goal_success tool_selection tool_parameters") {
		criteria += ", {type: llm_judge, rubric: " + rubric + "}"
	}
	plan := newFixture(t).planSuite(roles + "\ntasks: [{id: t, simulation: {goal: g}, criteria: [" + criteria + "]}]")
	assert.Equal(t, "7532aa8efde3d17f", plan.Manifest().Instrument.Hash)
}

func TestManifestHasNameAndUnusedRoles(t *testing.T) {
	f := newFixture(t)
	manifest := f.planSuite(roles + formatTask(containsHello)).Manifest()
	assert.Equal(t, "suite", manifest.Name)
	idle := &record.RoleRoutes{Route: "claude", Provider: "anthropic", Model: "pinned", BaseURL: "http://127.0.0.1", Unused: true}
	assert.Equal(t, []*record.RoleRoutes{idle, idle}, []*record.RoleRoutes{manifest.Routes[record.Judge], manifest.Routes[record.Simulator]})

	manifest = f.planSuite(roles + "\nname: mine" + formatTask("{type: llm_judge, rubric: r, judge: {route: claude, model: own}}, "+judgedCriterion)).Manifest()
	assert.Equal(t, "mine", manifest.Name)
	assert.Equal(t, []string{"pinned", "own"}, []string{manifest.Routes[record.Judge].Model, manifest.Routes[record.Judge].Others[0].Model})
}

func TestCredentialInSuiteIsRedacted(t *testing.T) {
	t.Setenv("KEY", "sk-in-the-suite")
	f := newFixture(t)
	f.options.Overrides = []string{"routes.gateway.api_key_env=KEY", "subject.system=Use sk-in-the-suite.", "subject.params.keys=[sk-in-the-suite]"}
	plan := f.planSuite(roles + formatTask(containsHello))
	assert.NotContains(t, fmt.Sprint(plan, plan.Manifest()), "sk-in")
	assert.True(t, strings.HasSuffix(plan.String(), "\n1 trial, 8 at a time\n"))
}

func TestPlanningIsCancelable(t *testing.T) {
	f := newFixture(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := harness.Load(ctx, f.writeFile("suite.yaml", routes+roles+formatTask(containsHello)), f.options)
	assert.Equal(t, context.Canceled, err)
}

func TestRecurringRowErrorIsReportedOnce(t *testing.T) {
	actual := newFixture(t).getPlanError(roles + `
variants: [{id: a}, {id: b, subject: {system: "{{.s}}", tools: [{name: f, result: "{{.r}}"}]}}]
workspace: {setup: [[go, "{{.w}}"]]}
tasks:
  - id: t
    cases: [{a: 1, b: 2}, {a: 3, b: 4}]
    simulation: {goal: "{{.g}}", constraints: ["{{.c}}"]}
    criteria: [{type: llm_judge, rubric: r, reference: "{{.x}}"}, {type: command, command: [go], env: {E: "{{.e}}"}}]`)
	assert.Equal(t, `suite.yaml:4: variants[1].subject.system: "s"
suite.yaml:4: variants[1].subject.tools: "r"
suite.yaml:5: workspace.setup[0].command: "w"
suite.yaml:9: tasks[0].simulation.constraints: "c"
suite.yaml:9: tasks[0].simulation.goal: "g"
suite.yaml:10: tasks[0].criteria[0].reference: "x"
suite.yaml:10: tasks[0].criteria[1].env.E: "e"`, strings.NewReplacer("column ", "", " not found; the columns are a, b (case 1)", "").Replace(actual))
}

// Shards and resumed runs of different releases must agree on a sample.
func TestSampleIsStableForSeed(t *testing.T) {
	f := newFixture(t)
	f.options.Select = harness.Selection{Sample: 3, Seed: 42}
	var ids []string
	for c := range f.planSuite(roles + formatJudgedCases(20)).Cases() {
		ids = append(ids, c.ID)
	}
	assert.Equal(t, "3 4 20", strings.Join(ids, " "))
}

func TestCriterionScriptIsInInstrument(t *testing.T) {
	requireShell(t)
	for _, command := range []string{"[./check.sh]", `[sh, "{{suite_dir}}/check.sh"]`} {
		f, hashes := newFixture(t), map[string]bool{}
		for _, script := range []string{"exit 0", "exit 1"} {
			f.writeFile("check.sh", script)
			hashes[f.planSuite(roles+formatTask("{type: command, command: "+command+"}")).Manifest().Instrument.Hash] = true
		}
		assert.Len(t, hashes, 2, command)
	}
}

func TestCommandRouteNeedsNoDialer(t *testing.T) {
	f := newFixture(t)
	f.options.Providers = nil
	assert.Equal(t, 1, f.planSuite("\nsubject: {route: gateway, model: m, command: [go]}"+formatTask(containsHello)).Manifest().Plan.Trials)
}

func TestUnserializableValueIsRejected(t *testing.T) {
	s, err := suite.Parse("suite.yaml", []byte(routes+roles+formatTask(containsHello)))
	require.NoError(t, err)
	s.Subject.Params = map[string]any{"callback": func() {}}
	_, err = harness.NewPlan(t.Context(), s, newFixture(t).options)
	assert.ErrorContains(t, err, "cannot be recorded")
}

func TestTagsAreDeduplicatedAndDatasetPathMayBeAbsolute(t *testing.T) {
	f := newFixture(t)
	path := f.writeFile("other/rows.csv", "tags\n\"a, , b;a\"\n")
	var tags [][]string
	for c, err := range f.planSuite(roles + "\ntasks: [{id: t, tags: [b], dataset: '" + path + "', prompt: hi, criteria: [" + containsHello + "]}]").Cases() {
		require.NoError(t, err)
		tags = append(tags, c.Tags)
	}
	assert.Equal(t, [][]string{{"b", "a"}}, tags)
}

func TestErrorWithoutCasesHasNoLocation(t *testing.T) {
	assert.Equal(t, `suite.yaml:4: tasks[0].criteria[0].value: column "a" not found: the case has no columns`, newFixture(t).getPlanError(roles+formatTask(`{type: equals, value: "{{.a}}"}`)))
}

func TestRuleAfterLengthRangeIsReachable(t *testing.T) {
	plan := newFixture(t).planSuite(roles + "\njudge_rules: [{when: {max_chars: 4}, judge: {route: claude, model: short}}, {judge: {route: claude, model: long}}]" + formatTask(judgedCriterion))
	assert.Len(t, plan.Manifest().Routes[record.Judge].Others, 2)
}

func TestTrialCountIsLimited(t *testing.T) {
	f := newFixture(t)
	const body = roles + "\nrepeats: 10000\ntasks: [{id: t, dataset: rows.csv, prompt: hi, criteria: [" + containsHello + "]}]"
	f.writeFile("rows.csv", "a"+strings.Repeat("\nx", 10_001))
	assert.Contains(t, f.getPlanError(body), "tasks[0]: a run is limited to 100000000 trials")
	f.options.Select.Sample = 10_000
	assert.Equal(t, record.MaxTrials, f.planSuite(body).Manifest().Plan.Trials)
}

func TestPlanCopiesSuite(t *testing.T) {
	s, err := suite.Parse("suite.yaml", []byte(routes+roles+"\nconcurrency: 2"+formatTask(containsHello)))
	require.NoError(t, err)
	options := newFixture(t).options
	options.Overrides = []string{"name=other"}
	plan, err := harness.NewPlan(t.Context(), s, options)
	require.NoError(t, err)
	*s.Concurrency = 3
	assert.Equal(t, 2, plan.Concurrency())
	assert.Empty(t, s.Name)
}

func TestInvalidOverrideIsRejected(t *testing.T) {
	f := newFixture(t)
	f.options.Overrides = []string{"repeats"}
	assert.Equal(t, "-D repeats: write it as key=value", f.getPlanError(roles+formatTask(containsHello)))
}

func TestDecodeErrorDoesNotHideOtherProblems(t *testing.T) {
	actual := newFixture(t).getPlanError(roles + "\nrepeats: two\nconcurrency: 0" + formatTask(containsHello))
	assert.Regexp(t, "^suite.yaml:4: repeats: expected .*\nsuite.yaml:5: concurrency: must be at least 1, not 0$", actual)
}

func TestSingleLengthRulesAreReachable(t *testing.T) {
	const judge = ", judge: {route: claude, model: other}}"
	plan := newFixture(t).planSuite(roles + "\njudge_rules: [{when: {min_chars: 6}" + judge + ", {when: {min_chars: 1, max_chars: 4}" + judge + ", {when: {max_chars: 0}" + judge + ", {when: {}" + judge + "]" + formatTask(judgedCriterion))
	assert.Contains(t, plan.Manifest().Instrument.Tasks["t"], "criteria[llm_judge].rules[3].judge.model")
}

func TestPlanStringShowsOverriddenJudge(t *testing.T) {
	f := newFixture(t)
	f.options.Overrides = []string{"evaluation.model=other"}
	assert.Regexp(t, `judge +other on claude .* from evaluation \(-D\)`, f.planSuite(roles+formatTask(judgedCriterion)).String())
}

func TestMissingDatasetDoesNotHideMissingCredential(t *testing.T) {
	t.Setenv("UNSET_KEY", "")
	f := newFixture(t)
	f.options.Overrides, f.options.Select.Tags = []string{"routes.gateway.api_key_env=UNSET_KEY"}, []string{"in-the-dataset"}
	actual := f.getPlanError(roles + "\ntasks: [{id: t, dataset: none.csv, prompt: hi, criteria: [" + containsHello + "]}]")
	assert.Regexp(t, "^.*UNSET_KEY is not set\n.*open none.csv.*$", actual)
}

func TestSampleSizeOne(t *testing.T) {
	f := newFixture(t)
	f.options.Select.Sample = 1
	assert.Equal(t, 1, f.planSuite(roles+formatJudgedCases(5)).Manifest().Plan.Trials)
}

func TestReferenceInsideSymlinkedTemplateIsRejected(t *testing.T) {
	requireShell(t)
	f := newFixture(t)
	f.writeFile("start/schema.json", "{}")
	require.NoError(t, os.Symlink("start", f.resolvePath("link")))
	const body = roles + "\nworkspace: {template: link}"
	assert.Contains(t, f.getPlanError(body+formatTask("{type: reference, file: start/schema.json}")), "where the subject would see it")
	assert.Equal(t, record.Failed, f.runSingleTrial(body+formatTask("{type: json_schema, file: start/schema.json}")).Outcome)
}

func TestSuiteLiteralHasNoPositions(t *testing.T) {
	plan, err := harness.NewPlan(t.Context(), &suite.Suite{
		Subject: suite.Subject{Program: suite.Program{Command: []string{"go"}, Providers: []chat.Provider{chat.OpenAI}}}, Prompt: "hi",
		Tasks: []suite.Task{{ID: "t", Criteria: []suite.Criterion{{Type: suite.Contains, Value: "x"}}}},
	}, harness.Options{})
	require.NoError(t, err)
	assert.Equal(t, "suite", plan.Manifest().Name)
	assert.Regexp(t, `prompt +hi +from suite\n`, plan.String())
}

func TestOptionalColumnMustExistInSomeCase(t *testing.T) {
	f := newFixture(t)
	f.writeFile("rows.jsonl", `{"q": "a", "hint": "h", "unused": 1}`+"\n"+`{"q": "b"}`)
	formatSuite := func(column string) string {
		return roles + "\ntasks: [{id: t, dataset: rows.jsonl, prompt: '{{.q}}{{if ." + column + "}}!{{end}}', criteria: [" + containsHello + "]}]"
	}
	assert.Equal(t, `suite.yaml:4: tasks[0].prompt: column "hnit" not found in any case`, f.getPlanError(formatSuite("hnit")))
	run, trials := f.runSuite(formatSuite("hint"))
	assert.Equal(t, []string{"a!", "b"}, []string{trials[0].Transcript[0].Content, trials[1].Transcript[0].Content})
	assert.Equal(t, map[string][]string{"t": {"hint", "q"}}, run.Columns)
}
