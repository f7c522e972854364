package runner

// A Status is the outcome for a mutant, under its name in Stryker's report schema.
type Status string

// The statuses.
const (
	Killed       Status = "Killed"
	Timeout      Status = "Timeout"
	Survived     Status = "Survived"
	NoCoverage   Status = "NoCoverage"
	CompileError Status = "CompileError"
	Ignored      Status = "Ignored"
	Pending      Status = "Pending"
)

// A Result is the status of a mutant, with its evidence. Tests are named IMPORTPATH.NAME.
type Result struct {
	Status   Status `json:",omitempty"`
	Reason   string `json:",omitempty"`
	KilledBy string `json:",omitempty"`
	// IsConfirmed is set for a repeated failure, a proof, or a violation of the full limit.
	IsConfirmed bool `json:",omitempty"`
	// FailureDigest identifies the messages with which KilledBy failed. It is empty if there were none.
	FailureDigest string `json:",omitempty"`
	// CoveredBy lists the tests that ran the code of a survivor.
	CoveredBy []string `json:",omitempty"`
}

func (r Result) isDetected() bool { return r.Status == Killed || r.Status == Timeout }

// An outcome is what one test binary says about one mutant. Its Status is empty if the binary passed.
type outcome struct {
	Result
	// IsShared is set for a pass in a run that other mutants shared.
	IsShared bool `json:",omitempty"`
	// Coverage is set if the binary passed.
	Coverage coverageLevel `json:",omitempty"`
}
