package suite

import (
	"cmp"
	"slices"
)

// A Criterion is one check of a trial. Its Type decides which other keys apply.
type Criterion struct {
	Type      CriterionType `yaml:"type" json:"type" jsonschema:"The kind of check."`
	Name      string        `yaml:"name,omitempty" json:"name,omitempty" jsonschema:"Its name in reports and judge rules. The default is its type."`
	Enabled   *bool         `yaml:"enabled,omitempty" json:"enabled,omitempty" jsonschema:"False leaves it out. The default is true."`
	Negate    bool          `yaml:"negate,omitempty" json:"negate,omitempty" jsonschema:"Turns a pass into a failure and back. An error stays an error."`
	Weight    *float64      `yaml:"weight,omitempty" json:"weight,omitempty" jsonschema:"Its share of the trial's score. The default is 1; at 0 it decides nothing."`
	Threshold *float64      `yaml:"threshold,omitempty" json:"threshold,omitempty" jsonschema:"The score at which it passes. The default is 0.5, and 1 for reference."`

	Value      string         `yaml:"value,omitempty" json:"value,omitempty" jsonschema:"The expected text, pattern or label, a template."`
	IgnoreCase bool           `yaml:"ignore_case,omitempty" json:"ignore_case,omitempty" jsonschema:"Compares without regard to case."`
	Path       string         `yaml:"path,omitempty" json:"path,omitempty" jsonschema:"A file in the workspace, a template; for json_path, a JSONPath template."`
	File       string         `yaml:"file,omitempty" json:"file,omitempty" jsonschema:"A file beside the suite: the reference, or the JSON Schema."`
	Schema     map[string]any `yaml:"schema,omitempty" json:"schema,omitempty" jsonschema:"The JSON Schema that the answer must follow."`
	Labels     []string       `yaml:"labels,omitempty" json:"labels,omitempty" jsonschema:"All the labels that an answer could name."`
	Extract    string         `yaml:"extract,omitempty" json:"extract,omitempty" jsonschema:"A regular expression. The first group of its last match is graded instead of the whole reply."`
	Tolerance  *float64       `yaml:"tolerance,omitempty" json:"tolerance,omitempty" jsonschema:"The largest absolute difference at which numbers are equal. The default is 0."`
	Reply      ReplySelection `yaml:"reply,omitempty" json:"reply,omitempty" jsonschema:"The replies of a dialog that can pass. The default is any for contains and regex, and last for the others."`
	Input      CommandInput   `yaml:"input,omitempty" json:"input,omitempty" jsonschema:"The standard input of a command criterion. The default is answer."`

	State State `yaml:"state,omitempty" json:"state,omitzero" jsonschema:"Grades a file of the workspace or the result of a tool, in place of the answer."`

	Tool      string         `yaml:"tool,omitempty" json:"tool,omitempty" jsonschema:"The tool that must be called, a template."`
	Arguments map[string]any `yaml:"arguments,omitempty" json:"arguments,omitempty" jsonschema:"Arguments that a call must have, among others."`
	Count     *int           `yaml:"count,omitempty" json:"count,omitempty" jsonschema:"The exact number of such calls."`
	MinCount  *int           `yaml:"min_count,omitempty" json:"min_count,omitempty" jsonschema:"The fewest such calls. The default is 1."`
	MaxCount  *int           `yaml:"max_count,omitempty" json:"max_count,omitempty" jsonschema:"The most such calls."`
	Order     []string       `yaml:"order,omitempty" json:"order,omitempty" jsonschema:"Tools that must be called in this order, with any others between."`

	Rubric    string      `yaml:"rubric,omitempty" json:"rubric,omitempty" jsonschema:"What to grade, a template, or the name of a built-in rubric."`
	Reference string      `yaml:"reference,omitempty" json:"reference,omitempty" jsonschema:"The right answer or the source text, shown only to the judge. A template."`
	Judge     *Evaluator  `yaml:"judge,omitempty" json:"judge,omitempty" jsonschema:"This criterion's own judge, which wins over every other."`
	Panel     []Evaluator `yaml:"panel,omitempty" json:"panel,omitempty" jsonschema:"An odd number of judges that vote, instead of one judge."`

	Program `yaml:",inline"`
	Func    string `yaml:"func,omitempty" json:"func,omitempty" jsonschema:"The name of a Go function in harness.Options.Criteria."`
}

// CriterionType is the kind of a [Criterion].
type CriterionType string

// The kinds of criterion.
const (
	Equals        CriterionType = "equals"
	Contains      CriterionType = "contains"
	Regex         CriterionType = "regex"
	JSONSchema    CriterionType = "json_schema"
	JSONPath      CriterionType = "json_path"
	Label         CriterionType = "label"
	Choice        CriterionType = "choice"
	Number        CriterionType = "number"
	FileExists    CriterionType = "file_exists"
	FileContains  CriterionType = "file_contains"
	FileMatches   CriterionType = "file_matches"
	Command       CriterionType = "command"
	Reference     CriterionType = "reference"
	ToolCalled    CriterionType = "tool_called"
	LLMJudge      CriterionType = "llm_judge"
	AgentJudge    CriterionType = "agent_judge"
	PairwiseJudge CriterionType = "pairwise_judge"
	Custom        CriterionType = "custom"
)

// ReplySelection selects the replies of a dialog that a criterion grades.
type ReplySelection string

// The reply selections.
const (
	LastReply ReplySelection = "last"
	// AnyReply grades every reply, and takes the best score.
	AnyReply ReplySelection = "any"
)

// SelectedReply returns Reply or its default. Searches cover every reply, so that a
// negated one cannot miss an early turn.
func (c Criterion) SelectedReply() ReplySelection {
	if c.Type == Contains || c.Type == Regex {
		return cmp.Or(c.Reply, AnyReply)
	}
	return cmp.Or(c.Reply, LastReply)
}

// CommandInput selects what a command criterion reads.
type CommandInput string

// The inputs.
const (
	// AnswerInput is the text of the last reply.
	AnswerInput CommandInput = "answer"
	// TranscriptInput is a JSON object with the last reply and all messages.
	TranscriptInput CommandInput = "transcript"
)

// IsEnabled reports whether the criterion takes part in grading.
func (c Criterion) IsEnabled() bool { return Or(c.Enabled, true) }

// Judged reports whether a model of the instrument scores the criterion.
func (c Criterion) Judged() bool {
	return c.Type == LLMJudge || c.Type == AgentJudge || c.Type == PairwiseJudge
}

// NeedsWorkspace reports whether grading takes more than the transcript.
func (c Criterion) NeedsWorkspace() bool {
	return c.State.IsSet() || c.Runs() || c.Path != "" && c.Type != JSONPath
}

// Clone returns a copy that shares no memory with c.
func (c Criterion) Clone() Criterion { return deepCopy(c) }

// A JudgeRule gives some criteria of some cases another judge.
type JudgeRule struct {
	When  Condition `yaml:"when,omitempty" json:"when,omitzero" jsonschema:"All that is set here must hold."`
	Judge Evaluator `yaml:"judge" json:"judge" jsonschema:"The model that then judges."`
}

// A Condition selects judged criteria and cases.
type Condition struct {
	Type     CriterionType `yaml:"type,omitempty" json:"type,omitempty" jsonschema:"The criterion's type."`
	Name     string        `yaml:"name,omitempty" json:"name,omitempty" jsonschema:"The criterion's name."`
	Tags     []string      `yaml:"tags,omitempty" json:"tags,omitempty" jsonschema:"Tags that the case must all have."`
	MinChars *int          `yaml:"min_chars,omitempty" json:"min_chars,omitempty" jsonschema:"The least length of the transcript, in characters."`
	MaxChars *int          `yaml:"max_chars,omitempty" json:"max_chars,omitempty" jsonschema:"The greatest length of the transcript, in characters."`
}

// Selects reports whether the condition, its lengths aside, holds for a
// criterion of a case with these tags.
func (w Condition) Selects(c Criterion, tags []string) bool {
	lacks := func(tag string) bool { return !slices.Contains(tags, tag) }
	return (w.Type == "" || w.Type == c.Type) && (w.Name == "" || w.Name == c.Name) && !slices.ContainsFunc(w.Tags, lacks)
}

// Admits reports whether a transcript of this length meets the condition.
func (w Condition) Admits(chars int) bool {
	return Or(w.MinChars, 0) <= chars && chars <= Or(w.MaxChars, chars)
}
