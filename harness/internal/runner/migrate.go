package runner

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/suite"
)

// Grading version 1 stored no failure reasons, and errored every trial that ended
// early. A regrade derives the reasons from its error messages, which are fixed.

// version1MaxToolRounds is the limit at which that version ended a turn without an error.
const version1MaxToolRounds = 20

type messagePattern struct {
	pattern string
	reason  record.FailureReason
}

// version1TrialErrors is in order of precedence.
var version1TrialErrors = compileOnce([]messagePattern{
	{`^the simulated user`, record.SimulatorError},
	{`^the subject failed: \S+ exited with code 75\b`, record.InfrastructureError},
	{`(?s)^the subject failed: (claude failed \(success\)|\S+ exited with code 1: .*"is_error": ?true)`, record.InfrastructureError},
	{`^the subject failed: (\S+ exited with code|panic: |claude )`, record.Crash},
	{`^the subject failed: \S+ it ran past its time limit`, record.Timeout},
	{`^the subject failed: \S+ it printed more than its limit`, record.OutputLimit},
	{`^the subject failed: line \d+ of the command's output`, record.InvalidOutput},
	{`(?is)^the subject failed: HTTP 400: .*(content.?(filter|policy|management)|was filtered)`, record.Refusal},
	{`(?is)^the subject failed: HTTP 400: .*(context.(length|window)|prompt is too long)`, record.TokenLimit},
	{`^the subject failed: \S+ fork/exec `, record.SetupError},
	{`^the subject failed: `, record.ProviderError},
	{``, record.SetupError},
})

var version1CommandErrors = compileOnce([]messagePattern{
	{`^\S+ it ran past its time limit`, record.Timeout},
	{`^\S+ it printed more than its limit`, record.OutputLimit},
	{``, record.CriterionError},
})

// compileOnce returns a function that yields the reason of the first pattern that matches a message.
func compileOnce(patterns []messagePattern) func(message string) record.FailureReason {
	getCompiled := sync.OnceValue(func() (compiled []*regexp.Regexp) {
		for _, entry := range patterns {
			compiled = append(compiled, regexp.MustCompile(entry.pattern))
		}
		return compiled
	})
	return func(message string) record.FailureReason {
		return patterns[slices.IndexFunc(getCompiled(), func(pattern *regexp.Regexp) bool { return pattern.MatchString(message) })].reason
	}
}

// migrateVersion1Trial gives a stored trial the reasons that this version would have recorded.
func migrateVersion1Trial(trial *record.Trial) {
	subjectCalls := slices.DeleteFunc(slices.Clone(trial.Calls), func(call record.Call) bool { return call.Role != record.Subject })
	var lastCall record.Call
	if len(subjectCalls) > 0 {
		lastCall = subjectCalls[len(subjectCalls)-1]
	}
	answer, _ := chat.SplitReasoning(chat.LastReply(trial.Transcript))
	switch {
	case trial.Error != "":
		trial.FailureReason = version1TrialErrors(trial.Error)
	case len(subjectCalls) >= version1MaxToolRounds && hasEndlessToolLoop(trial.Transcript):
		trial.FailureReason, trial.Error = record.ToolRoundLimit, subjectErrorPrefix+errToolRoundLimit.Error()
	case lastCall.CutOff && strings.TrimSpace(answer) == "":
		trial.FailureReason, trial.Error = record.TokenLimit, subjectErrorPrefix+"a token limit or a content filter left no answer"
	}
	for i, result := range trial.Criteria {
		switch {
		case result.Outcome == record.Failed:
			trial.Criteria[i].FailureReason = record.CriteriaNotMet
		case result.Outcome == record.Errored && result.Type == string(suite.Command):
			setFailure(&trial.Criteria[i], version1CommandErrors(result.Error), result.Error)
		case result.Outcome == record.Errored:
			trial.Criteria[i].FailureReason = record.CriterionError
		}
	}
}

func hasEndlessToolLoop(transcript []chat.Message) bool {
	roundCount := 0
	for _, message := range transcript {
		roundCount++
		if len(message.ToolCalls) == 0 {
			roundCount = 0
		}
		if roundCount == version1MaxToolRounds {
			return true
		}
	}
	return false
}
