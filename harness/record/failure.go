package record

// A FailureReason says why a trial or a criterion did not pass. It determines
// the outcome: see [FailureReason.Outcome]. Runs stored by the first release have none.
type FailureReason string

// Failures of the subject. The trial is [Failed] and counts in the pass rate.
const (
	// CriteriaNotMet is an answer that was graded and did not pass.
	CriteriaNotMet FailureReason = "criteria"
	// Crash is a nonzero exit code, a signal, a panic, a Go subject's error or an HTTP subject's status 500.
	Crash   FailureReason = "crash"
	Timeout FailureReason = "timeout"
	// OutputLimit is a command that exceeded max_output_bytes.
	OutputLimit FailureReason = "output_limit"
	// InvalidOutput is output that does not follow the subject's declared format.
	InvalidOutput FailureReason = "invalid_output"
	// ToolRoundLimit is a turn that never stopped calling tools.
	ToolRoundLimit FailureReason = "tool_round_limit"
	// TokenLimit is a context overflow, or a token limit that was reached before any answer.
	TokenLimit FailureReason = "token_limit"
	// Refusal is a refusal or a content filter that the provider reported.
	Refusal FailureReason = "refusal"
)

// Failures of anything else. The trial is [Errored] and has no score.
const (
	// ProviderError is a failed call to the subject's provider or endpoint.
	ProviderError FailureReason = "provider"
	// InfrastructureError is a failure that a command or a Go subject reported as not its own.
	InfrastructureError FailureReason = "infrastructure"
	// SetupError is a failure to create the workspace, to start a command or to sandbox it.
	SetupError     FailureReason = "setup"
	ToolError      FailureReason = "tool"
	SimulatorError FailureReason = "simulator"
	JudgeError     FailureReason = "judge"
	// CriterionError is a criterion other than a judge that could not grade.
	CriterionError FailureReason = "criterion"
	// GraderChanged is a script, reference or schema that differs from its fingerprint.
	GraderChanged FailureReason = "grader_changed"
	// SelfGrading is a judge or simulated user that was served by the subject's model.
	SelfGrading FailureReason = "self_grading"
)

// Outcome returns [Failed] if the reason is the subject's, [Passed] if it is
// empty, and [Errored] otherwise.
func (r FailureReason) Outcome() Outcome {
	switch r {
	case "":
		return Passed
	case CriteriaNotMet, Crash, Timeout, OutputLimit, InvalidOutput, ToolRoundLimit, TokenLimit, Refusal:
		return Failed
	}
	return Errored
}

// WorkspacesDirectory contains the kept workspaces, inside the directory of a run.
const WorkspacesDirectory = "workspaces"

// A Sandbox describes how a run's commands were confined.
type Sandbox struct {
	// Kind is landlock, docker, podman or none.
	Kind  string `json:"kind"`
	Image string `json:"image,omitempty"`
	// Network is "unrestricted": no sandbox limits connections.
	Network string `json:"network"`
}

func (s Sandbox) String() string {
	kind := s.Kind
	if s.Image != "" {
		kind += " with the image " + s.Image
	}
	return kind + ", network " + s.Network
}
