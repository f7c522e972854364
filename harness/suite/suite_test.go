package suite_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"

	"github.com/evalvet/evalvet/harness/suite"
)

const experiment = `routes:
  r:
    provider: openai
    base_url: http://127.0.0.1
subject:
  route: r
  model: base
  temperature: 0
  params:
    seed: 1
    top_p: 0.5
prompt: of the suite
evaluation:
  route: r
  model: pinned
judge_rules:
  - when:
      tags:
        - hard
      max_chars: 0
    judge:
      route: r
      model: strong
variants:
  - id: a
  - id: b
    subject:
      model: big
      params:
        seed: 2
tasks:
  - id: t
    subject:
      model: small
    repeats: 2
    workspace:
      timeout: 1m30s
    judge:
      route: r
      model: cheap
    criteria:
      - type: contains
        value: "007"
      - type: llm_judge
        name: off
        enabled: false
`

func parseSuite(t *testing.T, text string) *suite.Suite {
	s, err := suite.Parse("s.yaml", []byte(text))
	require.NoError(t, err)
	return s
}

func TestSaveRoundTrips(t *testing.T) {
	s := parseSuite(t, experiment)
	require.Empty(t, s.Check())
	s.Layer(0)
	path := filepath.Join(t.TempDir(), "saved.yaml")
	require.NoError(t, s.Save(path))
	saved, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.YAMLEq(t, experiment, string(saved))
	loaded, err := suite.Load(path)
	require.NoError(t, err)
	assert.Equal(t, []any{s.JudgeRules, s.Tasks, (*suite.Evaluator)(nil), filepath.Dir(path)}, []any{loaded.JudgeRules, loaded.Tasks, loaded.Judge, loaded.Dir})
}

func TestCloneIsDeep(t *testing.T) {
	s := parseSuite(t, experiment+"      - {type: json_schema, schema: {required: [a]}}\n")
	clone := s.Clone()
	clone.Evaluation.Model, clone.Subject.Params["seed"], clone.JudgeRules[0].When.Tags[0] = "x", 9, "x"
	clone.Tasks[0].Criteria[2].Schema["required"].([]any)[0] = "x"
	assert.Equal(t, parseSuite(t, experiment+"      - {type: json_schema, schema: {required: [a]}}\n"), s)
}

func formatOrigins(s *suite.Suite, variant int) string {
	var lines []string
	for _, o := range s.Layer(0)[variant].Origins {
		lines = append(lines, fmt.Sprintf("%s=%v %s:%d", o.Name, o.Value, o.Layer, s.Position(o.Key).Line))
	}
	return strings.Join(lines, ", ")
}

func TestLayers(t *testing.T) {
	s := parseSuite(t, experiment)
	require.NoError(t, s.Override("prompt=a: b=c"))
	assert.Equal(t, "prompt=a: b=c -D:0, repeats=2 task:35, subject.model=big variant:28, subject.params.seed=2 variant:30, "+
		"subject.params.top_p=0.5 suite:11, subject.route=r suite:6, subject.temperature=0 suite:8, workspace.timeout=90000000000 task:37", formatOrigins(s, 1))
	assert.Equal(t, []any{"small", 1}, []any{s.Layer(0)[0].Subject.Model, s.Layer(0)[0].Subject.Params["seed"]})
}

func TestOverride(t *testing.T) {
	s := parseSuite(t, experiment)
	for _, assignment := range []string{
		"repeats=5", "judge.model=new", "prices.gpt-4.1.input=2", "prices.gpt-4.1.output=8", "routes.r.timeout=5s",
		"variants.b.subject.model=007", "tasks.t.criteria.off.enabled=", "tasks.0.tags=[a, b]", "subject.env.A.B=c",
	} {
		require.NoError(t, s.Override(assignment))
	}
	assert.Equal(t, 5, *s.Layer(0)[1].Repeats)
	assert.Equal(t, suite.Evaluator{Route: "r", Model: "new"}, *s.Tasks[0].Judge)
	assert.Equal(t, map[string]suite.Price{"gpt-4.1": {Input: new(2.0), Output: new(8.0)}}, s.Prices)
	assert.Equal(t, suite.Route{Provider: "openai", BaseURL: "http://127.0.0.1", Timeout: 5e9}, s.Routes["r"])
	assert.Equal(t, []any{"007", true, []string{"a", "b"}, "c"}, []any{s.Variants[1].Subject.Model, s.Tasks[0].Criteria[1].IsEnabled(), s.Tasks[0].Tags, s.Subject.Env["A.B"]})

	s = parseSuite(t, experiment)
	require.NoError(t, s.Override("subject.params.seed=3"))
	before := s.Clone()
	for assignment, expected := range map[string]string{
		"subject.model=x":       "-D subject.model=x: this makes all variants identical; set it for one, as in variants.a.subject.model=x",
		"repeats":               "write it as key=value",
		"repeats=two":           `expected an integer, found the text "two"`,
		"repeats=[":             "did not find expected node content",
		"subject.modle=x":       `unknown key "modle"`,
		"tasks.u.prompt=":       `tasks has no item "u"`,
		"routes.r.timeout=soon": "expected a duration",
		"name.x=y":              "name has no keys",
	} {
		assert.ErrorContains(t, s.Override(assignment), expected)
		assert.Equal(t, before, s)
	}
	s.Variants[1].Settings = suite.Settings{}
	s.Variants[0].Settings = suite.Settings{}
	assert.NoError(t, s.Override("subject.model=x"), "variants that are identical on purpose measure the noise")
}

func TestParseAcceptsCommonYAMLForms(t *testing.T) {
	s := parseSuite(t, "\uFEFF---\r\nx-common: &c {type: equals, value: no}\r\nx-more: &m {type: regex, negate: yes}\r\n$schema: x\r\njudge:\r\n"+
		"tasks:\r\n- cases: [{zip: 01234, price: 1.10}]\r\n  criteria: [*c, {<<: [*c, *m], value: 42}, {<<: *c, arguments: {day: 2024-01-02, none: [~]}}]\r\n---\r\n")
	assert.Equal(t, []map[string]string{{"zip": "01234", "price": "1.10"}}, s.Tasks[0].Cases)
	assert.Equal(t, []suite.Criterion{
		{Type: suite.Equals, Value: "no"}, {Type: suite.Equals, Value: "42", Negate: true},
		{Type: suite.Equals, Value: "no", Arguments: map[string]any{"day": "2024-01-02", "none": []any{nil}}},
	}, s.Tasks[0].Criteria)
	assert.Nil(t, s.Judge)
}

func TestParseErrors(t *testing.T) {
	bomb := "x-0: &a0 [x]\n"
	for i := 1; i < 9; i++ {
		bomb += fmt.Sprintf("x-%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 10))
	}
	for text, expected := range map[string]string{
		"# nothing":                          "s.yaml: the file is empty",
		"name: a\n---\nname: b":              "s.yaml:2: a second YAML document starts here",
		"name: a\n\tb: c":                    "s.yaml:2: found a tab character",
		"name: @a":                           "indent with spaces, not tabs, and quote",
		"- a":                                "s.yaml:1: expected keys and values, found a list",
		"name: a\nname: b":                   `s.yaml:2: the key "name" is already set on line 1`,
		"prompt: {{.q}}":                     "s.yaml:1: prompt: expected text (in quotes, if it starts with { or [), found keys and values",
		"subject: {params: {a: {{.q}}}}":     "a key must be text",
		"<<: a":                              `<< takes keys and values, found the text "a"`,
		"repeats: 2.5":                       `repeats: expected an integer, found the text "2.5"`,
		"budget: {tokens: 2.5}":              "budget.tokens: expected an integer",
		"budget: {usd: .inf}":                "budget.usd: expected a number",
		"allow_self_grading: maybe":          "expected true or false",
		"subject: {timeout: 30}":             "subject.timeout: expected a duration such as 90s or 5m",
		"subject: {timeout: 0s}":             "expected a duration",
		"subject: {command: python a.py}":    "subject.command: expected a list such as [a, b]",
		"tasks:\n-\n- id: a":                 "s.yaml:2: tasks[0]: this item is empty",
		"tasks:\n- a\n- {x-id: a}":           `s.yaml:3: tasks[1]: unknown key "x-id"`,
		"evaluatoin: {}":                     `s.yaml:1: unknown key "evaluatoin"`,
		"evaluation:\n  modle:\n    - a":     `s.yaml:2: evaluation: unknown key "modle"`,
		"budget: {usd: .nan}":                "budget.usd: expected a number",
		"variants: [{promt: a}]":             `unknown key "promt"`,
		"subject: {criteria: []}":            `subject: unknown key "criteria"`,
		"budget: {usd: -.inf}":               "budget.usd: expected a number",
		"variants: [{judge: {}}]":            `a variant cannot set "judge"`,
		"variants: [{evaluation: {}}]":       `a variant cannot set "evaluation"`,
		"subject: {params: &a {a: *a}}":      "values may nest at most 64 deep",
		"subject: &a {<<: *a}":               "values may nest at most 64 deep",
		bomb + "subject: {params: {a: *a8}}": "a suite may contain at most 2000000 values",
		strings.Repeat("#", 8<<20+1):         "a suite may be at most 8 MiB",
	} {
		_, err := suite.Parse("s.yaml", []byte(text))
		assert.ErrorContains(t, err, expected)
	}
}

func TestCheck(t *testing.T) {
	criterion := func(text string) string { return "tasks.t.criteria.0=" + text }
	const first = "tasks[0].criteria[0]"
	for overrides, expected := range map[string]string{
		"tasks=[]":                        "tasks: the suite has no tasks",
		"variants.b.id=a":                 `variants[1].id: "a" is used twice`,
		"tasks.t.id= ":                    "tasks[0].id: is missing",
		"concurrency=0":                   "concurrency: must be at least 1, not 0",
		"repeats=10001":                   "variants[0].repeats: must be at most 10000, not 10001",
		"prompt=":                         "tasks[0].prompt: is missing: a task needs a prompt, messages, a transcript or a simulation",
		"budget.tokens=0":                 "budget.tokens: must be at least 1, not 0",
		"budget.usd=0":                    "budget.usd: must be above 0, not 0",
		"prices.m.input=1":                "prices.m: needs both input and output",
		"prices.m={input: 1, output: -1}": "prices.m.output: must be at least 0, not -1",
		"routes=":                         `evaluation.route: unknown route "r"; the routes are none`,
		"prices.m={input: -1, output: 1, cached_input: 1}": "prices.m.input: must be at least 0, not -1",
		"prices.m={input: 1, output: 1, cached_input: -1}": "prices.m.cached_input: must be at least 0, not -1",
		"evaluation.route=q":                                                  `evaluation.route: unknown route "q"; the routes are r`,
		"simulator={model: m}":                                                "simulator.route: is missing",
		"tasks.t.judge.model=":                                                "tasks[0].judge.model: is missing; no model is ever assumed",
		"judge_rules.0.judge.temperature=3":                                   "judge_rules[0].judge.temperature: must be at most 2, not 3",
		"evaluation.params.model=other":                                       "evaluation.params.model: cannot be set: the harness decides and records it",
		"evaluation.max_tokens=0":                                             "evaluation.max_tokens: must be at least 1, not 0",
		"variants=; subject=":                                                 "tasks[0].subject: is missing: set route and model, command, http or recorded",
		"variants=; subject={route: r}":                                       "tasks[0].subject.model: is missing; no model is ever assumed",
		"variants=; subject={model: m}":                                       "tasks[0].subject.route: is missing",
		"variants=; subject={func: f, route: r}":                              "tasks[0].subject.model: is missing; no model is ever assumed",
		"subject.timeout=1s":                                                  "variants[0].subject.timeout: does not apply to a chat model",
		"subject.command=[a]":                                                 "subject.temperature: does not apply to a command",
		"subject.func=f":                                                      "subject.temperature: does not apply to a func",
		"subject.func=f; subject.preset=x":                                    "variants[0].subject.func: does not apply to a command",
		"subject.tools=[{name: a}, {name: a}]":                                "variants[0].subject.tools[1]: needs a unique name",
		"workspace.setup=[[]]":                                                "variants[0].workspace.setup: a command is empty",
		"tasks.t.cases=[]":                                                    "tasks[0].cases: the list is empty",
		"tasks.t.cases=[{}]; tasks.t.dataset=a":                               "tasks[0].cases: a task takes dataset or cases, not both",
		"tasks.t.threshold=0":                                                 "tasks[0].threshold: must be above 0 and at most 1, not 0",
		"tasks.t.simulator={route: r, model: m}":                              "tasks[0].simulator: has no effect on a task without a simulation",
		"tasks.t.simulation.persona=p":                                        "tasks[0].simulation.goal: is missing",
		"tasks.t.simulation.max_turns=0":                                      "tasks[0].simulation.max_turns: must be at least 1, not 0",
		"tasks.t.simulation.budget.usd=-1":                                    "tasks[0].simulation.budget.usd: must be above 0, not -1",
		"routes.r.provider=ollama":                                            `routes.r.provider: must be one of anthropic, bedrock, openai, scripted, not "ollama"`,
		"routes.r.base_url=localhost:4000":                                    "routes.r.base_url: must be an http:// or https:// address with no password, and no query other than Azure's api-version",
		"routes.r.base_url=http://u:p@127.0.0.1":                              "routes.r.base_url: must be an http:// or https:// address with no password, and no query other than Azure's api-version",
		"routes.r.base_url=http://127.0.0.1?k=v":                              "routes.r.base_url: must be an http:// or https:// address with no password, and no query other than Azure's api-version",
		"routes.r.base_url=ftp://127.0.0.1":                                   "routes.r.base_url: must be an http:// or https:// address with no password, and no query other than Azure's api-version",
		"routes.r.api_key_env=sk-123":                                         "routes.r.api_key_env: must be the name of an environment variable, not its value",
		"routes.r.requests_per_minute=0":                                      "routes.r.requests_per_minute: must be at least 0.01, not 0",
		"routes.r.max_retries=-1":                                             "routes.r.max_retries: must be at least 0, not -1",
		"routes.r.region=x":                                                   "routes.r.region: does not apply to the provider openai",
		"routes.r.provider=bedrock":                                           "routes.r: needs a region",
		"routes.r={provider: scripted, replies: [{match: '*'}]}":              "routes.r.replies[0].match: error parsing regexp: missing argument to repetition operator: `*`",
		"routes.r={provider: bedrock, session_token_env: T}":                  "routes.r: needs both access_key_id_env and secret_access_key_env",
		"routes.r={provider: bedrock, profile: p, api_key_env: K}":            "routes.r: takes one kind of credentials: api_key_env, access keys, profile or default_chain",
		criterion("{type: contains}"):                                         first + ".value: contains needs value",
		criterion("{type: agent_judge, rubric: r}"):                           first + ".command: agent_judge needs command or preset",
		criterion("{type: equals, value: a, rubric: r}"):                      first + ".rubric: does not apply to equals",
		criterion("{type: equals, value: a, weight: 0}"):                      "tasks[0].criteria: no enabled criterion has any weight, so no trial could fail",
		criterion("{type: equals, value: a, weight: -1}"):                     first + ".weight: must be at least 0, not -1",
		criterion("{type: equals, value: a, threshold: 1.5}"):                 first + ".threshold: must be above 0 and at most 1, not 1.5",
		criterion("{type: llm_judge, rubric: r, judge: {model: m}}"):          first + ".judge.route: is missing",
		criterion("{type: json_schema, schema: {}, file: f}"):                 first + ".file: give schema or file, not both",
		criterion("{type: tool_called, tool: a, count: 1, max_count: 2}"):     first + ".count: give count, or min_count and max_count, not both",
		criterion("{type: tool_called, tool: a, min_count: 3, max_count: 2}"): first + ".min_count: must be at most 2, not 3",
		criterion("{type: tool_called, order: [a], count: 1}"):                first + ".tool: is missing: arguments and counts are those of one tool",
		criterion("{type: agent_judge, preset: other}"):                       first + `.preset: must be one of claude-code, not "other"`,
		criterion("{type: agent_judge, preset: claude-code, output: text}"):   first + ".output: does not apply to a preset",
		criterion("{type: agent_judge, output: xml}"):                         first + `.output: must be one of text, jsonl, not "xml"`,
		criterion("{type: command, max_output_bytes: 0}"):                     first + ".max_output_bytes: must be at least 1, not 0",
		"tasks.t.criteria=[{type: label, name: a}, {type: label, name: a}]":   `tasks[0].criteria[1].name: "a" is used twice in this task`,
	} {
		s := parseSuite(t, experiment)
		for assignment := range strings.SplitSeq(overrides, "; ") {
			require.NoError(t, s.Override(assignment))
		}
		var actual []string
		for _, problem := range s.Check() {
			actual = append(actual, string(problem.Key)+": "+problem.Message)
		}
		assert.Contains(t, actual, expected, overrides)
	}
}

func TestDecodeErrorIsReportedOnce(t *testing.T) {
	s, err := suite.Parse("s.yaml", []byte(strings.Replace(experiment, `"007"`, "[a]", 1)))
	require.Error(t, err)
	assert.EqualError(t, s.Check().Err(), err.Error())
}

func TestPublishedSchemaIsCurrentAndAcceptsExamples(t *testing.T) {
	const path = "../../docs/suite.schema.json"
	generated, err := suite.Schema()
	require.NoError(t, err)
	if os.Getenv("UPDATE_GOLDEN") != "" {
		require.NoError(t, os.WriteFile(path, generated, 0o666))
	}
	published, err := os.ReadFile(path)
	require.NoError(t, err)
	require.True(t, bytes.Equal(generated, published), "run UPDATE_GOLDEN=1 go test ./harness/suite")

	schema, err := jsonschema.NewCompiler().Compile(path)
	require.NoError(t, err)
	validate := func(text string) error {
		var document any
		require.NoError(t, yaml.Unmarshal([]byte(text), &document))
		return schema.Validate(document)
	}
	examplePaths, err := filepath.Glob("../../examples/*/suite.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, examplePaths)
	for _, examplePath := range examplePaths {
		example, err := os.ReadFile(examplePath)
		require.NoError(t, err)
		assert.NoError(t, validate(string(example)), examplePath)
	}
	assert.NoError(t, validate("x-anchors: 1\n"+strings.Replace(experiment, `"007"`, "7", 1)))
	assert.Error(t, validate(strings.Replace(experiment, "value:", "valeu:", 1)))
	assert.Error(t, validate(strings.Replace(experiment, "openai", "ollama", 1)))
}

func TestEveryDocumentedKeyIsAccepted(t *testing.T) {
	const command = "command: [a], env: {A: b}, pass_env: [B], timeout: 1s, max_output_bytes: 1"
	const judge = "rubric: r, reference: x, judge: {route: keys, model: m, temperature: 2, max_tokens: 1}"
	s := parseSuite(t, `routes:
  keys: {provider: bedrock, region: r, access_key_id_env: A, secret_access_key_env: B, session_token_env: C, requests_per_minute: 0.01, max_retries: 0, timeout: 1s}
  bearer: {provider: bedrock, base_url: "https://127.0.0.1", api_key_env: k_1}
  profile: {provider: bedrock, region: r, profile: p, max_retries: 100}
  chain: {provider: bedrock, region: r, default_chain: true}
  vendor: {provider: anthropic, api_key_env: K}
  offline: {provider: scripted, replies: [{text: a}], delay: 1s}
budget: {tokens: 1, usd: 0.001}
concurrency: 10000
prices: {m: {input: 0, output: 0, cached_input: 0, cache_write: 0}}
variants:
  - {id: func, subject: {func: f, model: m, system: s, timeout: 1s}, repeats: 10000}
  - {id: command, subject: {output: jsonl, providers: [openai], `+command+`}}
  - {id: chat, subject: {route: vendor, model: m, tools: [{name: a}, {name: b}]}}
tasks:
  - id: t
    threshold: 1
    simulation: {goal: g, max_turns: 1000}
    criteria:
      - {type: equals, value: v, ignore_case: true, name: n, enabled: true, negate: true, weight: 0, threshold: 1}
      - {type: contains, value: v, ignore_case: true}
      - {type: regex, value: v, ignore_case: true}
      - {type: json_schema, schema: {}}
      - {type: json_schema, file: f}
      - {type: json_path, path: p, value: v, ignore_case: true}
      - {type: label, value: v, labels: [v]}
      - {type: file_exists, path: p}
      - {type: file_contains, path: p, value: v, ignore_case: true}
      - {type: file_matches, path: p, value: v, ignore_case: true}
      - {type: command, `+command+`}
      - {type: reference, file: f, path: p}
      - {type: tool_called, tool: a, arguments: {}, count: 0}
      - {type: tool_called, tool: a, min_count: 0, max_count: 0}
      - {type: tool_called, order: [a]}
      - {type: llm_judge, path: p, `+judge+`}
      - {type: agent_judge, output: text, providers: [bedrock], `+judge+`, `+command+`}
      - {type: agent_judge, rubric: r, preset: claude-code}
      - {type: custom, func: f, value: v, arguments: {}}`)
	assert.NoError(t, s.Check().Err())

	var inWorkspace []suite.CriterionType
	for _, c := range s.Tasks[0].Criteria {
		if c.NeedsWorkspace() {
			inWorkspace = append(inWorkspace, c.Type)
		}
	}
	assert.Equal(t, "[file_exists file_contains file_matches command reference llm_judge agent_judge agent_judge]", fmt.Sprint(inWorkspace))
}

func TestCheckListsEveryProblem(t *testing.T) {
	s := parseSuite(t, `routes:
  a: {provider: bedrock, region: r, access_key_id_env: a-1}
  b: {provider: bedrock, region: r, secret_access_key_env: a-1, session_token_env: a-1, max_retries: 101}
  c: {provider: bedrock, api_key_env: K, base_url: "http://[", delay: 1s}
  d: {provider: bedrock, api_key_env: K}
  e: {provider: bedrock, region: r, profile: p, default_chain: true}
  f: {provider: scripted, base_url: "http://"}
  g: {provider: openai}
judge: {route: g, model: m, temperature: -1, params: {models: 1, fallbacks: 1, messages: 1, system: 1, stream: 1}}
concurrency: 10001
prices: {m: {input: -1, output: 1, cached_input: -1, cache_write: -1}, n: {output: 1}}
variants:
  - {id: func, repeats: 0, subject: {func: f, tools: [{}], env: {A: b}}}
  - {id: command, subject: {command: [a], tools: [{name: a}], providers: [x], max_output_bytes: 1073741825}}
  - {id: chat, subject: {route: g, model: m, max_tokens: 0}}
tasks:
  - id: t
    simulator: {route: g}
    simulation: {goal: g, max_turns: 1001}
    criteria:
      - {type: equals}
      - {type: regex}
      - {type: json_path}
      - {type: label}
      - {type: file_exists}
      - {type: file_contains}
      - {type: file_matches}
      - {type: command}
      - {type: reference}
      - {type: tool_called, arguments: {}}
      - {type: tool_called, order: [a], min_count: -1}
      - {type: tool_called, tool: a, count: -1, min_count: 1}
      - {type: tool_called, tool: a, max_count: -1}
      - {type: llm_judge}
      - {type: agent_judge, preset: claude-code, providers: [openai]}
      - {type: custom}
  - {id: t, prompt: p, criteria: [{type: guess}]}`)
	actual := s.Check().Err().Error() + "\n"
	if os.Getenv("UPDATE_GOLDEN") != "" {
		require.NoError(t, os.WriteFile("testdata/problems.txt", []byte(actual), 0o666))
	}
	expected, err := os.ReadFile("testdata/problems.txt")
	require.NoError(t, err)
	assert.Equal(t, string(expected), actual)
}

func TestEvaluatorOverrideAppliesOnlyToTasksThatSetIt(t *testing.T) {
	s := parseSuite(t, "tasks: [{id: a}, {id: b, simulator: {model: old}}, {id: c, judge: {model: old}}]")
	require.NoError(t, s.Override("simulator.model=user"))
	require.NoError(t, s.Override("judge.model=grader"))
	assert.Equal(t, []suite.Task{{ID: "a"}, {ID: "b", Simulator: &suite.Evaluator{Model: "user"}}, {ID: "c", Judge: &suite.Evaluator{Model: "grader"}}}, s.Tasks)
}

func TestLoadReturnsPathError(t *testing.T) {
	for _, path := range []string{t.TempDir(), filepath.Join(t.TempDir(), "none.yaml")} {
		_, err := suite.Load(path)
		assert.ErrorAs(t, err, new(*os.PathError))
	}
}

func TestVariantsDifferingOnlyInRepeatsAreIdentical(t *testing.T) {
	s := parseSuite(t, "variants: [{id: a, repeats: 2}, {id: b, prompt: other}]\ntasks: [{id: t}]")
	assert.ErrorContains(t, s.Override("prompt=same"), "this makes all variants identical")
}

func TestLayersMergeMapsKeyByKey(t *testing.T) {
	assert.Equal(t, map[string]any{"seed": 2, "top_p": 0.5}, parseSuite(t, experiment).Layer(0)[1].Subject.Params)
}

func TestUnusualValidSuitesAreAccepted(t *testing.T) {
	for _, text := range []string{
		"subject: {command: [a], model: called-by-the-command}\ntasks: [{id: t, prompt: p, criteria: [{type: json_schema}]}]",
		"subject: {func: f}\ntasks: [{id: t, prompt: p, criteria: [{type: json_schema}, {type: json_schema, weight: 0}]}]",
		"x-key: &key prompt\nx-all: &all [{id: t}]\nsubject: {func: f}\n*key : p\ntasks: [{<<: *all, criteria: [{type: json_schema}]}]",
	} {
		assert.NoError(t, parseSuite(t, text).Check().Err(), text)
	}
}

func TestOneErrorIsOneProblem(t *testing.T) {
	const rest = "\ntasks: [{id: t, prompt: p, criteria: [{type: json_schema}]}]"
	for _, text := range []string{
		"routes: {r: {provider: ollama, base_url: 'http://127.0.0.1'}}\nsubject: {route: r, model: m}" + rest,
		"routes: {r: {provider: openai, api_key_env: K}}\nsubject: {route: r}" + rest,
		"subject: {model: m}" + rest,
		rest,
		"subject: {func: f}\nvariants: [~, {id: a}]" + rest,
		"subject: {func: f, <<: [[a]]}" + rest,
	} {
		s, _ := suite.Parse("s.yaml", []byte(text))
		assert.Len(t, s.Check(), 1, text)
	}
}

func TestOverrideKeepsPositionsOfOtherItems(t *testing.T) {
	s := parseSuite(t, experiment)
	require.NoError(t, s.Override("variants.a={id: a, prompt: new}"))
	assert.Contains(t, formatOrigins(s, 0), "prompt=new -D:0")
	assert.Contains(t, formatOrigins(s, 1), "subject.model=big variant:28")
}

func TestOverrideOfSingleVariantIsAccepted(t *testing.T) {
	assert.NoError(t, parseSuite(t, "tasks: [{id: t}]").Override("variants=[{id: a}]"))
	assert.NoError(t, parseSuite(t, experiment).Override("variants=[{id: a}]"))
}
