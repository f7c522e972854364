package record

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/evalvet/evalvet/harness/internal/pairing"
	"github.com/evalvet/evalvet/harness/stats"
)

// A summarizer keeps a few bytes for each case and variant, and no trial.
type summarizer struct {
	manifest *Manifest
	totals
	retries     Retries
	spend       SpendByRole
	variants    map[string]*variantTotals
	groups      groupIndex
	served      servedModels
	cutOffCount int
}

type totals struct {
	counts         Counts
	scoreSum       float64
	failureReasons map[FailureReason]int
}

type variantTotals struct {
	totals
	spend  SpendByRole
	tasks  map[string]*taskTotals
	groups map[string]*totals
}

type taskTotals struct {
	totals
	// cases and judgings are indexed by row, less 1. judgings is nil unless there are judged variants to compare.
	cases       []caseTotals
	judgings    []pairing.Judging
	criteria    map[string]*criterionTotals
	stopReasons map[StopReason]int
	// ungradedCount counts the trials in which the subject failed before grading.
	ungradedCount int
}

type caseTotals struct {
	tally    stats.Tally
	groupSet uint32
	hasTrial bool
}

func newSummarizer(manifest *Manifest) *summarizer {
	s := &summarizer{manifest: manifest, spend: SpendByRole{}, variants: map[string]*variantTotals{}, groups: newTagIndex(), served: servedModels{}}
	for _, id := range manifest.Plan.Variants {
		variant := &variantTotals{spend: SpendByRole{}, tasks: map[string]*taskTotals{}, groups: map[string]*totals{}}
		for _, task := range manifest.Plan.Tasks {
			variant.tasks[task.ID] = &taskTotals{cases: make([]caseTotals, task.Rows), criteria: map[string]*criterionTotals{}, stopReasons: map[StopReason]int{}}
		}
		s.variants[id] = variant
	}
	return s
}

// addCalls takes every line of the log, since a replaced one was paid for too.
func (s *summarizer) addCalls(trial *Trial) {
	for _, call := range trial.Calls {
		s.spend.add(call)
		s.variants[trial.Variant].spend.add(call)
		s.served.add(call)
	}
}

func (s *summarizer) addOutcome(trial *Trial) {
	variant := s.variants[trial.Variant]
	task := variant.tasks[trial.Task]
	s.add(trial)
	variant.add(trial)
	task.add(trial)
	c := &task.cases[trial.Row-1]
	trial.Outcome.AddTo(&c.tally)
	c.hasTrial, c.groupSet = true, s.groups.add(trial, variant)
	if len(s.variants) > 1 {
		task.addJudging(s.manifest, trial)
	}
	task.addResults(trial)
	isCutOff := slices.ContainsFunc(trial.Calls, func(call Call) bool { return call.Role == Subject && call.CutOff })
	if isCutOff && trial.Error == "" {
		s.cutOffCount++
	}
}

func (t *taskTotals) addResults(trial *Trial) {
	for _, result := range trial.Criteria {
		if t.criteria[result.Name] == nil {
			t.criteria[result.Name] = new(criterionTotals)
		}
		t.criteria[result.Name].add(result, trial.Row, len(t.cases))
	}
	if trial.Outcome == Failed && trial.Error != "" {
		t.ungradedCount++
	}
	if trial.StopReason != "" {
		t.stopReasons[trial.StopReason]++
	}
}

func (t *taskTotals) addJudging(manifest *Manifest, trial *Trial) {
	judges := trial.HashJudges()
	if judges == 0 || trial.Outcome == Errored {
		return
	}
	if t.judgings == nil {
		t.judgings = make([]pairing.Judging, len(t.cases))
	}
	judging := &t.judgings[trial.Row-1]
	judging.AddJudges(judges)
	if verdict := manifest.CombineVerdicts(trial); verdict != Errored {
		judging.AddVerdict(trial.HashConversation(), verdict == Passed)
	}
}

func (t *taskTotals) getCase(index int) pairing.Case {
	c := pairing.Case{Tally: t.cases[index].tally}
	if t.judgings != nil {
		c.Judging = t.judgings[index]
	}
	return c
}

// AddTo counts a pass or a failure. An error is neither.
func (o Outcome) AddTo(tally *stats.Tally) {
	switch o {
	case Passed:
		tally.Passed++
	case Failed:
		tally.Failed++
	}
}

// UnrecordedReason stands for the reason of an errored trial in a run that has none.
const UnrecordedReason FailureReason = "unrecorded"

// GetFailureReason returns FailureReason, or what the outcome implies if the run has none.
func (t *Trial) GetFailureReason() FailureReason {
	switch t.Outcome {
	case Failed:
		return cmp.Or(t.FailureReason, CriteriaNotMet)
	case Errored:
		return cmp.Or(t.FailureReason, UnrecordedReason)
	}
	return ""
}

func (t *totals) add(trial *Trial) {
	t.counts.Add(trial.Outcome)
	if trial.Score != nil {
		t.scoreSum = stats.Round(t.scoreSum + *trial.Score)
	}
	if reason := trial.GetFailureReason(); reason != "" {
		setEntry(&t.failureReasons, reason, t.failureReasons[reason]+1)
	}
}

// setEntry creates the map on first use, so that an unused one stays nil.
func setEntry[K comparable, V any](entries *map[K]V, key K, value V) {
	if *entries == nil {
		*entries = map[K]V{}
	}
	(*entries)[key] = value
}

func (t totals) computeFigures(sample *stats.Sample) Figures {
	figures := Figures{Counts: t.counts, PassRate: sample.PassRate(), PassK: sample.PassKs(), FailureReasons: t.failureReasons}
	if scoredCount := t.counts.Passed + t.counts.Failed; scoredCount > 0 {
		figures.MeanScore = new(stats.Round(t.scoreSum / float64(scoredCount)))
	}
	return figures
}

func (s *summarizer) buildSummary() Summary {
	summary := Summary{
		Counts: s.counts, FailureReasons: s.failureReasons, Retries: s.retries, Complete: s.counts.Total() == s.manifest.Plan.Trials,
		Spend: s.spend, Served: s.served.toSortedList(),
	}
	summary.Retries.Calls = s.spend.Total().Retries
	for _, id := range s.manifest.Plan.Variants {
		summary.Variants = append(summary.Variants, s.summarizeVariant(id))
	}
	if s.cutOffCount > 0 {
		summary.addWarning("a token limit or a filter cut off the subject in %d of the trials, whose partial answers were graded", s.cutOffCount)
	}
	summary.checkServedModels()
	summary.Comparisons = s.compareVariants(summary.DescribeInstrumentProblem())
	return summary
}

func (s *summarizer) summarizeVariant(id string) VariantSummary {
	variant := s.variants[id]
	summary := VariantSummary{ID: id, Spend: variant.spend, Tags: s.groups.summarize(variant)}
	var allCases stats.Sample
	for _, planned := range s.manifest.Plan.Tasks {
		task := variant.tasks[planned.ID]
		var sample stats.Sample
		for _, c := range task.cases {
			sample.Add(c.tally)
			allCases.Add(c.tally)
		}
		summary.Tasks = append(summary.Tasks, task.summarize(planned.ID, &sample))
	}
	summary.Figures = variant.computeFigures(&allCases)
	return summary
}

func (t *taskTotals) summarize(id string, sample *stats.Sample) TaskSummary {
	summary := TaskSummary{ID: id, Figures: t.computeFigures(sample), Criteria: map[string]Counts{}, StopReasons: t.stopReasons}
	for name, criterion := range t.criteria {
		summary.Criteria[name] = criterion.counts
		if criterion.classes != nil {
			setEntry(&summary.Classifications, name, criterion.computeClassification(t.ungradedCount))
		}
		if criterion.judges != nil {
			setEntry(&summary.Panels, name, criterion.computePanelAgreement())
		}
		if criterion.halfWins != nil {
			setEntry(&summary.WinRates, name, criterion.computeWinRate())
		}
	}
	return summary
}

func (s *summarizer) compareVariants(instrumentProblem string) []Comparison {
	baseline, candidates := s.manifest.Plan.Variants[0], s.manifest.Plan.Variants[1:]
	var pairings []*pairing.Comparison
	for _, candidate := range candidates {
		pairings = append(pairings, pairCases(s.variants[baseline], s.variants[candidate]))
	}
	pairing.Decide(pairings, 0, instrumentProblem)
	var comparisons []Comparison
	for i, paired := range pairings {
		if paired.Difference != nil {
			comparisons = append(comparisons, Comparison{baseline, candidates[i], paired.Difference})
		}
	}
	return comparisons
}

func pairCases(baseline, candidate *variantTotals) *pairing.Comparison {
	var paired pairing.Comparison
	for id, before := range baseline.tasks {
		after := candidate.tasks[id]
		for index := range before.cases {
			if before.cases[index].hasTrial {
				paired.BaselineCount++
			}
			if after.cases[index].hasTrial {
				paired.CandidateCount++
			}
			paired.Add(before.getCase(index), after.getCase(index))
		}
	}
	return &paired
}

func (s *Summary) addWarning(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(s.Warnings, warning) {
		s.Warnings = append(s.Warnings, warning)
	}
}
