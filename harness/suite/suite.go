// Package suite is the suite file: its keys, and how they are read, checked,
// layered and saved. A suite can as well be written as a Go literal.
//
// An optional key is a pointer wherever its zero value would mean something,
// and no default is ever written into a Suite, so what is unset stays unset.
// Each field's jsonschema tag is its description, here and in editors.
package suite

// A Suite says what to test, on which cases, and with which instrument.
type Suite struct {
	Name   string           `yaml:"name,omitempty" json:"name,omitempty" jsonschema:"The title of reports."`
	Routes map[string]Route `yaml:"routes,omitempty" json:"routes,omitempty" jsonschema:"The endpoints that model calls go to, by name."`

	Settings `yaml:",inline"`

	Evaluation       *Evaluator  `yaml:"evaluation,omitempty" json:"evaluation,omitempty" jsonschema:"The model that serves judges and the simulated user."`
	Judge            *Evaluator  `yaml:"judge,omitempty" json:"judge,omitempty" jsonschema:"Overrides evaluation for judges only."`
	Simulator        *Evaluator  `yaml:"simulator,omitempty" json:"simulator,omitempty" jsonschema:"Overrides evaluation for the simulated user only."`
	JudgeRules       []JudgeRule `yaml:"judge_rules,omitempty" json:"judge_rules,omitempty" jsonschema:"Choose the judge per case. The first rule that matches wins."`
	AllowSelfGrading bool        `yaml:"allow_self_grading,omitempty" json:"allow_self_grading,omitempty" jsonschema:"Allows the model under test to be part of the instrument."`

	Prices      map[string]Price `yaml:"prices,omitempty" json:"prices,omitempty" jsonschema:"US dollars per million tokens, by MODEL or by ROUTE/MODEL."`
	Budget      Budget           `yaml:"budget,omitempty" json:"budget,omitzero" jsonschema:"Stops the run, ready to resume, once all roles together have spent this much."`
	Concurrency *int             `yaml:"concurrency,omitempty" json:"concurrency,omitempty" jsonschema:"How many trials run at once. The default is 8."`

	Sandbox Sandbox `yaml:"sandbox,omitempty" json:"sandbox,omitzero" jsonschema:"How commands are confined: auto, none, or {image: NAME}. The default is auto."`

	Variants []Variant `yaml:"variants,omitempty" json:"variants,omitempty" jsonschema:"The versions of the subject to compare. The first is the baseline."`
	Tasks    []Task    `yaml:"tasks" json:"tasks" jsonschema:"What the subject is asked to do."`

	// Dir is the directory that the suite's relative paths are resolved against.
	Dir string `yaml:"-" json:"-"`

	source source
}

// Settings are the keys that layer: a task's override the suite's, and a
// variant's over both. None belongs to the instrument, so a variant cannot
// change how it is measured.
type Settings struct {
	Subject    Subject   `yaml:"subject,omitempty" json:"subject,omitzero" jsonschema:"The model, command, Go function, endpoint or recorded answer under test."`
	Prompt     string    `yaml:"prompt,omitempty" json:"prompt,omitempty" jsonschema:"The first user message, a template over the case's columns."`
	Messages   Messages  `yaml:"messages,omitempty" json:"messages,omitempty" jsonschema:"In place of prompt: fixed turns and few-shot examples."`
	Transcript string    `yaml:"transcript,omitempty" json:"transcript,omitempty" jsonschema:"In place of prompt: a template that yields a stored conversation, which is graded without a subject."`
	Repeats    *int      `yaml:"repeats,omitempty" json:"repeats,omitempty" jsonschema:"How often each case is tried. The default is 1."`
	Workspace  Workspace `yaml:"workspace,omitempty" json:"workspace,omitzero" jsonschema:"The fresh directory that each trial works in."`
}

// A Variant is one configuration of the subject in an experiment.
type Variant struct {
	ID       string `yaml:"id" json:"id" jsonschema:"The variant's name in reports."`
	Settings `yaml:",inline"`
}

// A Task is a kind of request, its cases, and what makes an answer good.
type Task struct {
	ID          string              `yaml:"id" json:"id" jsonschema:"The task's name in reports."`
	Description string              `yaml:"description,omitempty" json:"description,omitempty" jsonschema:"A note for the suite's readers."`
	Tags        []string            `yaml:"tags,omitempty" json:"tags,omitempty" jsonschema:"Tags of all its cases, for selection and for judge rules."`
	Dataset     string              `yaml:"dataset,omitempty" json:"dataset,omitempty" jsonschema:"A .csv, .tsv, .jsonl or .json file with one case a row. It may be compressed, as .gz."`
	Columns     []string            `yaml:"columns,omitempty" json:"columns,omitempty" jsonschema:"The names of the columns of a .csv or .tsv dataset that has no header."`
	Cases       []map[string]string `yaml:"cases,omitempty" json:"cases,omitempty" jsonschema:"Cases written in place of a dataset."`

	Settings `yaml:",inline"`

	Simulation *Simulation `yaml:"simulation,omitempty" json:"simulation,omitempty" jsonschema:"Makes each trial a dialog with a simulated user."`
	Simulator  *Evaluator  `yaml:"simulator,omitempty" json:"simulator,omitempty" jsonschema:"The model of this task's simulated user."`
	Judge      *Evaluator  `yaml:"judge,omitempty" json:"judge,omitempty" jsonschema:"The model of this task's judges."`
	Criteria   []Criterion `yaml:"criteria" json:"criteria" jsonschema:"What a trial is graded on."`
	Threshold  *float64    `yaml:"threshold,omitempty" json:"threshold,omitempty" jsonschema:"The weighted mean score at which a trial passes. Unset, every criterion must pass."`
}

// A Workspace specifies the initial contents of a trial's directory.
type Workspace struct {
	Template string     `yaml:"template,omitempty" json:"template,omitempty" jsonschema:"A directory that is copied in."`
	Setup    [][]string `yaml:"setup,omitempty" json:"setup,omitempty" jsonschema:"Commands that run in the copy before the trial."`
	Timeout  Duration   `yaml:"timeout,omitempty" json:"timeout,omitempty" jsonschema:"The time limit of each set-up command. The default is 10m."`
}

// A Simulation configures a simulated user.
type Simulation struct {
	Persona        string   `yaml:"persona,omitempty" json:"persona,omitempty" jsonschema:"Who the user is."`
	Goal           string   `yaml:"goal" json:"goal" jsonschema:"What the user wants."`
	Constraints    []string `yaml:"constraints,omitempty" json:"constraints,omitempty" jsonschema:"Rules that the user keeps to."`
	MaxTurns       *int     `yaml:"max_turns,omitempty" json:"max_turns,omitempty" jsonschema:"The most user messages in a dialog. The default is 10."`
	StopWhenPassed bool     `yaml:"stop_when_passed,omitempty" json:"stop_when_passed,omitempty" jsonschema:"Grades after every turn, and ends the dialog once it passes."`
	Budget         Budget   `yaml:"budget,omitempty" json:"budget,omitzero" jsonschema:"Ends a dialog that has spent this much."`
}

// A Budget limits token usage and cost.
type Budget struct {
	Tokens *int64   `yaml:"tokens,omitempty" json:"tokens,omitempty" jsonschema:"Input and output tokens."`
	USD    *float64 `yaml:"usd,omitempty" json:"usd,omitempty" jsonschema:"US dollars, at the suite's prices."`
}

// A Price is in US dollars per million tokens.
type Price struct {
	Input       *float64 `yaml:"input" json:"input" jsonschema:"Input tokens."`
	Output      *float64 `yaml:"output" json:"output" jsonschema:"Output tokens."`
	CachedInput *float64 `yaml:"cached_input,omitempty" json:"cached_input,omitempty" jsonschema:"Input tokens read from the cache. The default is the input price."`
	CacheWrite  *float64 `yaml:"cache_write,omitempty" json:"cache_write,omitempty" jsonschema:"Input tokens written to the cache. The default is the input price."`
}

// Or returns the value of an optional key, or fallback if it is unset.
func Or[T any](key *T, fallback T) T {
	if key == nil {
		return fallback
	}
	return *key
}
