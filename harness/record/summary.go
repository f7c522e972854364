package record

import (
	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/stats"
)

// A Summary is computed from the log, and does not depend on its order.
type Summary struct {
	Counts Counts `json:"counts"`
	// FailureReasons counts the failed and errored trials.
	FailureReasons map[FailureReason]int `json:"failure_reasons,omitempty"`
	Retries        Retries               `json:"retries"`
	// Complete is set once every planned trial is in the log.
	Complete bool `json:"complete"`
	// Warnings are reasons to doubt the figures.
	Warnings []string `json:"warnings,omitempty"`
	// ServedJudgeChanged is set if more than one model answered for one judge.
	ServedJudgeChanged bool             `json:"served_judge_changed"`
	Variants           []VariantSummary `json:"variants"`
	// Comparisons compare each later variant with the first.
	Comparisons []Comparison `json:"comparisons,omitempty"`
	// Spend is what the run paid for, in errored trials that were retried too.
	Spend  SpendByRole `json:"spend"`
	Served []Served    `json:"served"`
}

// Retries counts the work that was repeated after an error.
type Retries struct {
	// Trials counts the errored lines of the log that a retry replaced.
	Trials int `json:"trials"`
	// Calls counts the model calls that were repeated after a transient error.
	Calls int `json:"calls"`
}

// Counts counts trials, or one criterion's results, by outcome.
type Counts struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Errored int `json:"errored"`
}

// Total returns the sum of the three.
func (c Counts) Total() int { return c.Passed + c.Failed + c.Errored }

// Add counts one outcome.
func (c *Counts) Add(outcome Outcome) {
	switch outcome {
	case Passed:
		c.Passed++
	case Failed:
		c.Failed++
	case Errored:
		c.Errored++
	}
}

// Figures describe a group of trials. Errored ones are only in Counts.
type Figures struct {
	Counts Counts `json:"counts"`
	// PassRate and MeanScore are nil if no trial was scored.
	PassRate  *stats.Estimate `json:"pass_rate"`
	MeanScore *float64        `json:"mean_score"`
	PassK     []stats.PassK   `json:"pass_k,omitempty"`
	// FailureReasons counts the failed and errored trials.
	FailureReasons map[FailureReason]int `json:"failure_reasons,omitempty"`
}

// A VariantSummary covers all tasks under one variant.
type VariantSummary struct {
	ID string `json:"id"`
	Figures
	Spend SpendByRole   `json:"spend"`
	Tasks []TaskSummary `json:"tasks"`
	// Tags is empty if the run has more than [MaxGroups] of them.
	Tags []Group `json:"tags,omitempty"`
}

// A TaskSummary covers one task under one variant.
type TaskSummary struct {
	ID string `json:"id"`
	Figures
	Criteria    map[string]Counts  `json:"criteria"`
	StopReasons map[StopReason]int `json:"stop_reasons,omitempty"`
	// These have an entry for each criterion with labels, with a panel, and with a pairwise judge.
	Classifications map[string]Classification `json:"classifications,omitempty"`
	Panels          map[string]PanelAgreement `json:"panels,omitempty"`
	WinRates        map[string]WinRate        `json:"win_rates,omitempty"`
}

// A Comparison compares a candidate with a baseline, case by case.
type Comparison struct {
	Baseline  string `json:"baseline"`
	Candidate string `json:"candidate"`
	*stats.Difference
}

// Spend adds up calls.
type Spend struct {
	Calls int `json:"calls"`
	// Unmetered counts the calls and failed attempts whose tokens were not reported.
	Unmetered int `json:"unmetered_calls,omitempty"`
	// Retries counts the attempts that were repeated after a transient error.
	Retries int `json:"retries,omitempty"`
	chat.Usage
	// CostUSD is nil if the cost of any call is unknown.
	CostUSD *float64 `json:"cost_usd"`
	// KnownCostUSD is the cost of the calls that have one.
	KnownCostUSD float64 `json:"known_cost_usd,omitempty"`
}

// Add counts a call, unless it is reused.
func (s *Spend) Add(c Call) {
	if c.Reused {
		return
	}
	one := Spend{Calls: 1, Unmetered: 1, Retries: c.Retries, CostUSD: c.CostUSD}
	if c.Usage != nil {
		one.Usage, one.Unmetered = *c.Usage, 0
	}
	if c.CostUSD != nil {
		one.KnownCostUSD = *c.CostUSD
	}
	if c.UnmeteredAttempts > 0 {
		one.Unmetered, one.CostUSD = one.Unmetered+c.UnmeteredAttempts, nil
	}
	s.merge(one)
}

func (s *Spend) merge(other Spend) {
	known := other.CostUSD != nil && (s.CostUSD != nil || s.Calls == 0)
	s.Calls += other.Calls
	s.Unmetered += other.Unmetered
	s.Retries += other.Retries
	s.Usage.Add(other.Usage)
	s.CostUSD, s.KnownCostUSD = nil, stats.Round(s.KnownCostUSD+other.KnownCostUSD)
	if known {
		s.CostUSD = new(s.KnownCostUSD)
	}
}

// SpendByRole has an entry for each role that made a call.
type SpendByRole map[Role]Spend

func (s SpendByRole) add(c Call) {
	spend := s[c.Role]
	spend.Add(c)
	if spend.Calls > 0 {
		s[c.Role] = spend
	}
}

// Total adds up the roles.
func (s SpendByRole) Total() Spend {
	var total Spend
	for _, spend := range s {
		total.merge(spend)
	}
	return total
}
