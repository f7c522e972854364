// Package record reads and writes a stored run: a directory with results.jsonl, an
// append-only log with one line per trial, and run.json, which records the plan, the
// fingerprints and the summary.
package record

import (
	"time"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/dataset"
)

// Outcome is how a trial or a criterion ended.
type Outcome string

// The outcomes. Errored means that nothing was measured, so it has no score.
const (
	Passed  Outcome = "passed"
	Failed  Outcome = "failed"
	Errored Outcome = "errored"
)

// Role is the part that a model plays in a trial.
type Role string

// The roles.
const (
	Subject   Role = "subject"
	Judge     Role = "judge"
	Simulator Role = "simulator"
)

// Roles lists every role, in the order that reports show them.
func Roles() []Role { return []Role{Subject, Judge, Simulator} }

// StopReason says why a dialog ended.
type StopReason string

// The reasons.
const (
	GoalMet        StopReason = "goal_met"
	GaveUp         StopReason = "gave_up"
	CriteriaPassed StopReason = "criteria_passed"
	TurnLimit      StopReason = "turn_limit"
	OverBudget     StopReason = "budget"
	StoppedByError StopReason = "error"
)

// A Trial is one attempt at one case under one variant: a line of results.jsonl.
type Trial struct {
	// Index is the trial's index in the plan, from 0, across all shards.
	Index   int    `json:"index"`
	Task    string `json:"task"`
	Case    string `json:"case"`
	Variant string `json:"variant"`
	// Repeat counts from 1.
	Repeat int `json:"repeat"`
	// Retry counts the earlier lines with the same Index that this one replaces.
	Retry int `json:"retry,omitempty"`

	Outcome Outcome `json:"outcome"`
	// Score is the weighted mean of the criteria's scores.
	Score *float64 `json:"score"`
	// FailureReason is empty if the trial passed.
	FailureReason FailureReason `json:"failure_reason,omitempty"`
	// Error describes why the conversation ended early or cannot be scored. If
	// FailureReason is the subject's, the trial is failed with a score of 0.
	Error string `json:"error,omitempty"`
	// Workspace is the directory, relative to the run's, where the workspace was kept.
	Workspace string `json:"workspace,omitempty"`

	// Row is the case's position in its task, from 1.
	Row int `json:"row"`
	// CaseHash is a hash of Vars.
	CaseHash uint64      `json:"case_hash,string"`
	Tags     []string    `json:"tags,omitempty"`
	Vars     dataset.Row `json:"vars,omitempty"`

	// Output is the subject's last reply.
	Output     string         `json:"output"`
	Transcript []chat.Message `json:"transcript"`
	Tools      []chat.Tool    `json:"tools,omitempty"`
	StopReason StopReason     `json:"stop_reason,omitempty"`
	Criteria   []Result       `json:"criteria"`
	Calls      []Call         `json:"calls"`
	// PermissionDenials are the tool calls that an agent was not permitted to make.
	PermissionDenials []PermissionDenial `json:"permission_denials,omitempty"`

	Started    time.Time `json:"started"`
	DurationMS int64     `json:"duration_ms"`
	// SubjectMS is the time of the subject's turns, or nil if it was not measured.
	SubjectMS *int64 `json:"subject_ms,omitempty"`
}

// Name identifies the trial's case within its run.
func (t *Trial) Name() string { return t.Task + "/" + t.Case }

// Faults returns the reasons why the trial did not pass, one per line.
func (t *Trial) Faults() []string {
	var faults []string
	if t.Error != "" {
		faults = append(faults, t.Error)
	}
	for _, r := range t.Criteria {
		if r.Outcome != Passed {
			faults = append(faults, r.Name+" "+string(r.Outcome)+": "+r.Reason+r.Error)
		}
	}
	return faults
}

// A Result is one criterion's verdict on a trial.
type Result struct {
	Name    string  `json:"name"`
	Type    string  `json:"type"`
	Outcome Outcome `json:"outcome"`
	// Score is from 0 to 1, after negation.
	Score  *float64 `json:"score"`
	Weight float64  `json:"weight"`
	Reason string   `json:"reason,omitempty"`
	Error  string   `json:"error,omitempty"`
	// FailureReason is empty if the criterion passed.
	FailureReason FailureReason `json:"failure_reason,omitempty"`
	// Expected and Predicted are the classes of a criterion with labels. Predicted is
	// empty if the answer names none or several.
	Expected  string `json:"expected,omitempty"`
	Predicted string `json:"predicted,omitempty"`
	// Panel and Pairwise hold the details of a verdict by several calls.
	Panel    *PanelVerdict    `json:"panel,omitempty"`
	Pairwise *PairwiseVerdict `json:"pairwise,omitempty"`
}

// A PermissionDenial is a tool call that did not run. It is not in the transcript.
type PermissionDenial struct {
	Role Role `json:"role"`
	// Criterion is set for a judge.
	Criterion string `json:"criterion,omitempty"`
	chat.ToolCall
}

// A Call records one call to a model, or one run of a command that calls one.
type Call struct {
	Role     Role   `json:"role"`
	Route    string `json:"route"`
	Provider string `json:"provider"`
	// Endpoint is a hash of the route's provider, URL and region, so it survives a rename.
	Endpoint string `json:"endpoint,omitempty"`
	// Model was asked for, and ServedModel is the one that the provider named.
	Model       string `json:"model"`
	ServedModel string `json:"served_model,omitempty"`
	Criterion   string `json:"criterion,omitempty"`
	// SamplingHash is a hash of the temperature, max_tokens and params, if any is set.
	SamplingHash string `json:"sampling_hash,omitempty"`
	// ChosenBy is the setting, rule or selector that picked the model.
	ChosenBy string `json:"chosen_by,omitempty"`
	// PromptHash is a hash of the prompt's template, before the case is filled in.
	PromptHash string `json:"prompt_hash,omitempty"`
	// Usage and CostUSD are nil where they are unknown.
	Usage   *chat.Usage `json:"usage"`
	CostUSD *float64    `json:"cost_usd"`
	CutOff  bool        `json:"cut_off,omitempty"`
	Error   string      `json:"error,omitempty"`
	// Retries counts the attempts after the first.
	Retries int `json:"retries,omitempty"`
	// UnmeteredAttempts counts earlier attempts, such as timeouts, that may have been
	// billed. Usage and CostUSD do not include them.
	UnmeteredAttempts int `json:"unmetered_attempts,omitempty"`
	// SessionID is the one that an HTTP subject was sent.
	SessionID string `json:"session_id,omitempty"`
	// IsSubagent marks a model that an agent called besides its own.
	IsSubagent bool `json:"subagent,omitempty"`
	// Reused marks a call that an earlier line or run made, and paid for.
	Reused bool `json:"reused,omitempty"`
}
