package record

import (
	"maps"
	"slices"

	"github.com/evalvet/evalvet/harness/stats"
)

// A Classification summarizes a criterion with labels, over its trials.
type Classification struct {
	// Accuracy counts the task's trials in which the subject failed as wrong.
	Accuracy float64 `json:"accuracy"`
	// MacroF1 is the unweighted mean over Classes.
	MacroF1 float64        `json:"macro_f1"`
	Classes []ClassFigures `json:"classes"`
}

// ClassFigures describe one label. A ratio with no denominator is 0.
type ClassFigures struct {
	Label string `json:"label"`
	// Expected, Predicted and Correct count trials.
	Expected  int     `json:"expected"`
	Predicted int     `json:"predicted"`
	Correct   int     `json:"correct"`
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
	F1        float64 `json:"f1"`
}

// A PanelAgreement says how far the judges of a panel agree, over its trials.
type PanelAgreement struct {
	Unanimous *stats.Estimate `json:"unanimous"`
	// Kappa is Fleiss' kappa, or nil if all votes were the same.
	Kappa  *float64     `json:"kappa"`
	Judges []PanelJudge `json:"judges"`
}

// A PanelJudge counts the votes of one judge.
type PanelJudge struct {
	Model  string `json:"model"`
	Passed int    `json:"passed"`
	// Outvoted counts the trials in which it was in the minority.
	Outvoted int `json:"outvoted"`
}

// A WinRate summarizes a pairwise judge for one variant.
type WinRate struct {
	Wins   int `json:"wins"`
	Ties   int `json:"ties"`
	Losses int `json:"losses"`
	// Rate counts a tie as half a win.
	Rate *stats.Estimate `json:"win_rate"`
	// OrderConsistency is the fraction of pairs that got one answer in both orders.
	OrderConsistency *stats.Estimate `json:"order_consistency"`
	// FirstPosition is, among the pairs whose answer depended on the order, the
	// fraction that favored the conversation shown first. It is 0.5 without bias.
	FirstPosition *stats.Estimate `json:"first_position"`
}

// criterionTotals accumulates one criterion of one task under one variant.
type criterionTotals struct {
	counts  Counts
	classes map[string]*ClassFigures

	judges []PanelJudge
	// trialsByPassCount is indexed by the number of judges that passed a trial.
	trialsByPassCount []int

	preferences map[Preference]int
	// halfWins is indexed by row, less 1. It counts a win as two passes, and a tie as one of two.
	halfWins                                     []stats.Tally
	consistentCount, firstFavored, secondFavored int
}

func (c *criterionTotals) add(result Result, row, rowCount int) {
	c.counts.Add(result.Outcome)
	if result.Expected != "" {
		c.addClasses(result.Expected, result.Predicted)
	}
	if result.Panel != nil {
		c.addVotes(result.Panel.Votes)
	}
	if result.Pairwise != nil {
		if c.halfWins == nil {
			c.halfWins, c.preferences = make([]stats.Tally, rowCount), map[Preference]int{}
		}
		c.addPreference(*result.Pairwise, &c.halfWins[row-1])
	}
}

func (c *criterionTotals) addClasses(expected, predicted string) {
	if c.classes == nil {
		c.classes = map[string]*ClassFigures{}
	}
	getClass := func(label string) *ClassFigures {
		if c.classes[label] == nil {
			c.classes[label] = &ClassFigures{Label: label}
		}
		return c.classes[label]
	}
	getClass(expected).Expected++
	if predicted != "" {
		getClass(predicted).Predicted++
	}
	if predicted == expected {
		getClass(expected).Correct++
	}
}

func (c *criterionTotals) addVotes(votes []Vote) {
	if c.judges == nil {
		c.judges, c.trialsByPassCount = make([]PanelJudge, len(votes)), make([]int, len(votes)+1)
	}
	if len(votes) != len(c.judges) {
		return // The fingerprint fixes the panel, so only an edited log gets here.
	}
	var counts Counts
	for _, vote := range votes {
		counts.Add(vote.Outcome)
	}
	c.trialsByPassCount[counts.Passed]++
	for i, vote := range votes {
		judge, isPassed := &c.judges[i], vote.Outcome == Passed
		judge.Model = vote.Model
		if isPassed {
			judge.Passed++
		}
		if isPassed != (counts.Passed > counts.Failed) {
			judge.Outvoted++
		}
	}
}

// countHalfWins returns 2 for a win, 1 for a tie and 0 for a loss.
func (p Preference) countHalfWins() uint16 {
	return uint16(max(0, slices.Index([]Preference{Loss, Tie, Win}, p)))
}

func (c *criterionTotals) addPreference(verdict PairwiseVerdict, halfWins *stats.Tally) {
	c.preferences[verdict.Preference]++
	halfWins.Passed += verdict.Preference.countHalfWins()
	halfWins.Failed += verdict.Preference.Invert().countHalfWins()
	switch {
	case verdict.WhenFirst == "":
	case verdict.WhenFirst == verdict.WhenSecond:
		c.consistentCount++
	case verdict.WhenFirst.countHalfWins() > verdict.WhenSecond.countHalfWins():
		c.firstFavored++
	default:
		c.secondFavored++
	}
}

// computeClassification takes the number of failed trials that were never graded.
func (c *criterionTotals) computeClassification(ungradedCount int) Classification {
	divide := func(numerator, denominator int) float64 {
		return stats.Round(float64(numerator) / float64(max(1, denominator)))
	}
	var classification Classification
	correctCount, trialCount := 0, ungradedCount
	for _, label := range slices.Sorted(maps.Keys(c.classes)) {
		class := *c.classes[label]
		class.Precision, class.Recall = divide(class.Correct, class.Predicted), divide(class.Correct, class.Expected)
		class.F1 = divide(2*class.Correct, class.Expected+class.Predicted)
		classification.Classes = append(classification.Classes, class)
		classification.MacroF1 += class.F1 / float64(len(c.classes))
		correctCount, trialCount = correctCount+class.Correct, trialCount+class.Expected
	}
	classification.Accuracy, classification.MacroF1 = divide(correctCount, trialCount), stats.Round(classification.MacroF1)
	return classification
}

func (c *criterionTotals) computePanelAgreement() PanelAgreement {
	trialCount := 0
	for _, count := range c.trialsByPassCount {
		trialCount += count
	}
	unanimousCount := c.trialsByPassCount[0] + c.trialsByPassCount[len(c.judges)]
	return PanelAgreement{Unanimous: stats.Proportion(unanimousCount, trialCount), Kappa: stats.FleissKappa(c.trialsByPassCount), Judges: c.judges}
}

func (c *criterionTotals) computeWinRate() WinRate {
	var sample stats.Sample
	for _, tally := range c.halfWins {
		sample.Add(tally)
	}
	inconsistentCount := c.firstFavored + c.secondFavored
	return WinRate{
		Wins: c.preferences[Win], Ties: c.preferences[Tie], Losses: c.preferences[Loss], Rate: sample.PassRate(),
		OrderConsistency: stats.Proportion(c.consistentCount, c.consistentCount+inconsistentCount),
		FirstPosition:    stats.Proportion(c.firstFavored, inconsistentCount),
	}
}
