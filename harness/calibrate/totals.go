package calibrate

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/internal/pairing"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/stats"
)

type label int8

const (
	unlabelled label = iota
	labelledPass
	labelledFail
)

// parseLabel also accepts the spellings that spreadsheets and data frames write.
func parseLabel(text string) (parsed label, isValid bool) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "":
		return unlabelled, true
	case "pass", "passed", "true", "yes", "1", "1.0":
		return labelledPass, true
	case "fail", "failed", "false", "no", "0", "0.0":
		return labelledFail, true
	}
	return unlabelled, false
}

// taskTotals accumulates one task under one variant. Its slices are indexed by row, less 1.
type taskTotals struct {
	cases    []caseTotals
	criteria map[string]*criterionTotals
	// hasVaryingAnswers is set if the repeats of a labelled case differ.
	hasVaryingAnswers bool
}

type caseTotals struct {
	label label
	// subjectFailureCount counts the trials that failed before any judge saw them.
	subjectFailureCount uint16
	conversation        uint32
}

type criterionTotals struct {
	cases         []judgedCase
	confusion     Confusion
	erroredCount  int
	disagreements []Disagreement
}

type judgedCase struct {
	verdicts               stats.Tally
	scoreSum, logLengthSum float32
	repetition             pairing.Repetition
}

func newTaskTotals(rowCount int) *taskTotals {
	return &taskTotals{cases: make([]caseTotals, rowCount), criteria: map[string]*criterionTotals{}}
}

func (t *taskTotals) addTrial(run *record.Run, trial *record.Trial, options Options) error {
	c := &t.cases[trial.Row-1]
	text := trial.Vars.Text(options.LabelColumn)
	parsed, isValid := parseLabel(text)
	if !isValid {
		return fmt.Errorf("invalid label %.50q in the column %q of the case %s: write pass or fail, true or false, 1 or 0, or nothing", text, options.LabelColumn, trial.Name())
	}
	c.label = parsed
	if trial.Error != "" && trial.Outcome == record.Failed {
		c.subjectFailureCount++
		return nil
	}
	conversation := trial.HashConversation()
	t.hasVaryingAnswers = t.hasVaryingAnswers || c.label != unlabelled && c.conversation != 0 && c.conversation != conversation
	c.conversation = conversation
	for _, result := range trial.Criteria {
		if !isJudged(result) || options.Criterion != "" && options.Criterion != result.Name {
			continue
		}
		if t.criteria[result.Name] == nil {
			t.criteria[result.Name] = &criterionTotals{cases: make([]judgedCase, len(t.cases))}
		}
		criterion := t.criteria[result.Name]
		if result.Score == nil {
			criterion.erroredCount++
			continue
		}
		criterion.addVerdict(trial, result, c.label)
		if run.DependsOnConversationOnly(trial.Task, result) {
			criterion.cases[trial.Row-1].repetition.AddVerdict(conversation, result.Outcome == record.Passed)
		}
	}
	return nil
}

func (c *criterionTotals) addVerdict(trial *record.Trial, result record.Result, caseLabel label) {
	judged := &c.cases[trial.Row-1]
	result.Outcome.AddTo(&judged.verdicts)
	judged.scoreSum += float32(*result.Score)
	answerLength := utf8.RuneCountInString(strings.Join(chat.Replies(trial.Transcript), ""))
	judged.logLengthSum += float32(math.Log1p(float64(answerLength)))

	isPassed := result.Outcome == record.Passed
	switch {
	case caseLabel == unlabelled:
	case caseLabel == labelledPass && isPassed:
		c.confusion.TruePass++
	case caseLabel == labelledFail && !isPassed:
		c.confusion.TrueFail++
	case isPassed:
		c.confusion.FalsePass++
		c.addDisagreement(trial, result, record.Failed)
	default:
		c.confusion.FalseFail++
		c.addDisagreement(trial, result, record.Passed)
	}
}

func (c *criterionTotals) addDisagreement(trial *record.Trial, result record.Result, caseLabel record.Outcome) {
	position, _ := slices.BinarySearchFunc(c.disagreements, trial.Index, func(d Disagreement, index int) int { return d.index - index })
	disagreement := Disagreement{trial.Name(), trial.Repeat, caseLabel, result.Outcome, result.Reason, trial.Output, trial.Index}
	c.disagreements = slices.Insert(c.disagreements, position, disagreement)
	c.disagreements = c.disagreements[:min(len(c.disagreements), MaxDisagreements)]
}

// summarize returns the figures of a criterion, and reasons to doubt them.
func (t *taskTotals) summarize(totals *criterionTotals) (Criterion, []string) {
	criterion := Criterion{Errored: totals.erroredCount, Confusion: totals.confusion, Disagreements: append([]Disagreement{}, totals.disagreements...)}
	t.computeAgreement(totals, &criterion)
	isRandomSample := t.computePassRates(totals, &criterion)
	criterion.SelfConsistency = totals.computeSelfConsistency()

	var warnings []string
	if totals.erroredCount > 0 {
		warnings = append(warnings, fmt.Sprintf("%d trials have no verdict, and are in no figure", totals.erroredCount))
	}
	if !isRandomSample {
		warnings = append(warnings, "the judge passes labelled and unlabelled cases at different rates, and the corrected pass rate holds only if the labelled ones were chosen at random")
	}
	if t.hasVaryingAnswers {
		warnings = append(warnings, "the repeats of a labelled case have different answers, which one label may not describe")
	}
	return criterion, warnings
}

func (t *taskTotals) computeAgreement(totals *criterionTotals, criterion *Criterion) {
	const binCount = 11
	var agreement stats.Agreement
	var lengthAndError stats.Moments
	var bins [binCount]struct{ caseCount, passCount int }
	for index, judged := range totals.cases {
		verdictCount, caseLabel := float64(judged.verdicts.Trials()), t.cases[index].label
		if verdictCount == 0 {
			continue
		}
		if caseLabel == unlabelled {
			criterion.UnlabelledCases++
			continue
		}
		criterion.LabelledCases++
		agreement.Add(caseLabel == labelledPass, judged.verdicts)
		meanScore := max(0, min(1, float64(judged.scoreSum)/verdictCount))
		bin, judgeError := &bins[int(math.Round(meanScore*(binCount-1)))], judged.verdicts.Rate()
		bin.caseCount++
		if caseLabel == labelledPass {
			bin.passCount++
			judgeError--
		}
		lengthAndError.Add(float64(judged.logLengthSum)/verdictCount, judgeError)
	}
	criterion.Accuracy, criterion.Kappa = agreement.Accuracy(), agreement.Kappa()
	criterion.Sensitivity, criterion.Specificity = agreement.Sensitivity(), agreement.Specificity()
	criterion.LengthBias, criterion.ScoreBins = lengthAndError.Correlation(), []ScoreBin{}
	for index, bin := range bins {
		if bin.caseCount > 0 {
			criterion.ScoreBins = append(criterion.ScoreBins, ScoreBin{float64(index) / (binCount - 1), bin.caseCount, stats.Proportion(bin.passCount, bin.caseCount)})
		}
	}
}

// computePassRates counts a subject's failure as a failing verdict. It reports whether
// the labelled cases could be a random sample, going by the judge's verdicts.
func (t *taskTotals) computePassRates(totals *criterionTotals, criterion *Criterion) (isRandomSample bool) {
	var all, withLabel, withoutLabel stats.Sample
	var corrected stats.CorrectedRate
	for index, judged := range totals.cases {
		c, verdicts := t.cases[index], judged.verdicts
		verdicts.Failed += c.subjectFailureCount
		all.Add(verdicts)
		switch {
		case verdicts.Trials() == 0:
		case c.label == unlabelled:
			withoutLabel.Add(verdicts)
			corrected.AddUnlabelled(verdicts.Rate())
		default:
			withLabel.Add(verdicts)
			corrected.AddLabelled(verdicts.Rate(), c.label == labelledPass)
		}
	}
	criterion.PassRate, criterion.CorrectedPassRate = all.PassRate(), corrected.Estimate()
	a, b := withLabel.PassRate(), withoutLabel.PassRate()
	return a == nil || b == nil || a.Low <= b.High && b.Low <= a.High
}

func (c *criterionTotals) computeSelfConsistency() *stats.Estimate {
	var agreementSum, caseCount float64
	for _, judged := range c.cases {
		if disagreement, isDefined := judged.repetition.ComputeDisagreement(); isDefined {
			agreementSum, caseCount = agreementSum+1-disagreement, caseCount+1
		}
	}
	return stats.Proportion(agreementSum, caseCount)
}
