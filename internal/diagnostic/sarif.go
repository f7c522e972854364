package diagnostic

import (
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/evalvet/evalvet/internal/rule"
)

// The part of SARIF 2.1.0 that evalvet writes.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name  string      `json:"name"`
				Rules []sarifRule `json:"rules,omitempty"`
			} `json:"driver"`
		} `json:"tool"`
		Invocations []sarifInvocation `json:"invocations"`
		ColumnKind  string            `json:"columnKind"`
		Results     []sarifResult     `json:"results"`
	}
	sarifRule struct {
		ID               string    `json:"id"`
		ShortDescription sarifText `json:"shortDescription"`
		Help             sarifText `json:"help"`
	}
	sarifInvocation struct {
		ExecutionSuccessful bool                `json:"executionSuccessful"`
		Notifications       []sarifNotification `json:"toolExecutionNotifications,omitempty"`
	}
	sarifNotification struct {
		Level   string    `json:"level"`
		Message sarifText `json:"message"`
	}
	sarifResult struct {
		RuleID     string          `json:"ruleId"`
		Level      string          `json:"level"`
		Message    sarifText       `json:"message"`
		Locations  []sarifLocation `json:"locations"`
		Properties sarifProperties `json:"properties,omitzero"`
	}
	sarifProperties struct {
		Check    rule.ID       `json:"check,omitempty"`
		Category rule.Category `json:"category,omitempty"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine   int `json:"startLine"`
				StartColumn int `json:"startColumn"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
)

func newSARIFLog(run Run) sarifLog {
	invocation := sarifInvocation{ExecutionSuccessful: len(run.Errors) == 0}
	for _, err := range run.Errors {
		invocation.Notifications = append(invocation.Notifications, sarifNotification{"error", sarifText{err.Error()}})
	}
	out := sarifRun{Invocations: []sarifInvocation{invocation}, ColumnKind: "utf16CodeUnits", Results: []sarifResult{}}
	out.Tool.Driver.Name = "evalvet"
	for _, name := range slices.Sorted(maps.Keys(run.RuleDocs)) {
		doc := run.RuleDocs[name]
		out.Tool.Driver.Rules = append(out.Tool.Driver.Rules, sarifRule{name, sarifText{Synopsis(doc)}, sarifText{doc}})
	}
	lines := sourceLines{}
	for _, f := range run.Findings {
		var location sarifLocation
		location.Physical.Artifact.URI = (&url.URL{Path: toRepositoryPath(f.File)}).String()
		location.Physical.Region.StartLine, location.Physical.Region.StartColumn = f.Line, lines.utf16Column(f)
		out.Results = append(out.Results, sarifResult{f.Rule, "error", sarifText{f.Message}, []sarifLocation{location}, sarifProperties{f.Check, f.Category}})
	}
	return sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{out}}
}

// Synopsis returns the first paragraph of a rule's documentation, on one line.
func Synopsis(doc string) string {
	first, _, _ := strings.Cut(doc, "\n\n")
	return strings.Join(strings.Fields(first), " ")
}

type sourceLines map[string][]string

// utf16Column converts the finding's column, as SARIF has none in bytes.
func (s sourceLines) utf16Column(f Finding) int {
	if s[f.File] == nil {
		content, _ := os.ReadFile(f.File) // Without the file, the column is not converted.
		s[f.File] = strings.Split(string(content), "\n")
	}
	if lines := s[f.File]; f.Line >= 1 && f.Line <= len(lines) && f.Column >= 1 && f.Column <= len(lines[f.Line-1]) {
		return len(utf16.Encode([]rune(lines[f.Line-1][:f.Column-1]))) + 1
	}
	return max(f.Column, 1)
}
