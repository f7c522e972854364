// Package pairing decides what a paired comparison may conclude. A run's summary
// and the compare package both use it, so that they give the same verdicts.
package pairing

import (
	"cmp"
	"fmt"
	"math"

	"github.com/evalvet/evalvet/harness/stats"
)

const (
	// minPairedFraction is the part of each side's cases that a verdict must rest on.
	minPairedFraction = 0.8
	// largeDrop is a fall in the pass rate that is never reported as no difference.
	largeDrop = 0.25
	// baseJudgeNoise is how often a judge may reverse its verdict on one conversation,
	// unless repeats show that it does so more often.
	baseJudgeNoise = 0.02
)

// A Case is the result of one case under one variant.
type Case struct {
	Tally   stats.Tally
	Judging Judging
}

// A Comparison accumulates the cases that a baseline and a candidate share.
type Comparison struct {
	// BaselineCount and CandidateCount are the sides' numbers of cases, shared or not.
	BaselineCount, CandidateCount int
	// Difference is set by [Decide], and stays nil if no case was scored on both sides.
	Difference *stats.Difference

	pairs stats.Pairs
	// passingCount counts the pairs that could get worse.
	passingCount int
	// splitCount counts the pairs whose trials had different judges.
	splitCount int
	// identicalCount counts the pairs with the same conversation on both sides.
	// riseCount and fallCount are the expected numbers of opposite verdicts among them.
	identicalCount       int
	riseCount, fallCount float64
	// repeatedCount and selfDisagreementCount are the same within a side.
	repeatedCount         int
	selfDisagreementCount float64
}

// Add adds a shared case, and reports whether both sides have a scored trial of it.
func (c *Comparison) Add(baseline, candidate Case) bool {
	if !c.pairs.Add(baseline.Tally, candidate.Tally) {
		return false
	}
	if baseline.Tally.Passed > 0 {
		c.passingCount++
	}
	if !baseline.Judging.hasSameJudges(candidate.Judging) {
		c.splitCount++
	}
	before, after := baseline.Judging.Repetition, candidate.Judging.Repetition
	if before.conversation == 0 || before.conversation != after.conversation {
		return true
	}
	c.identicalCount++
	c.riseCount = stats.Round(c.riseCount + stats.Round((1-before.verdicts.Rate())*after.verdicts.Rate()))
	c.fallCount = stats.Round(c.fallCount + stats.Round(before.verdicts.Rate()*(1-after.verdicts.Rate())))
	for _, side := range []Repetition{before, after} {
		if fraction, isDefined := side.ComputeDisagreement(); isDefined {
			c.repeatedCount++
			c.selfDisagreementCount = stats.Round(c.selfDisagreementCount + stats.Round(fraction))
		}
	}
	return true
}

// CountOppositeVerdicts returns how many of the conversations that are identical on
// both sides got opposite verdicts, and how many are identical.
func (c *Comparison) CountOppositeVerdicts() (opposite, identical int) {
	return int(math.Round(c.riseCount + c.fallCount)), c.identicalCount
}

// Decide sets the differences and verdicts of comparisons that are read together.
// maxDrop is the tolerated fall in the pass rate. A nonempty instrumentProblem says
// why the sides were not measured alike, and withholds every verdict.
func Decide(comparisons []*Comparison, maxDrop float64, instrumentProblem string) {
	var family []*stats.Difference
	for _, c := range comparisons {
		c.Difference = c.pairs.Difference()
		if c.Difference != nil {
			family = append(family, c.Difference)
		}
	}
	stats.Decide(family)
	for _, c := range comparisons {
		if c.Difference != nil {
			c.Difference.Verdict, c.Difference.Reason = c.reviseVerdict(len(family), maxDrop, instrumentProblem)
		}
	}
}

func (c *Comparison) reviseVerdict(familySize int, maxDrop float64, instrumentProblem string) (verdict stats.Verdict, reason string) {
	if problem := cmp.Or(instrumentProblem, c.describeJudgeSplit(), c.describeJudgeDrift()); problem != "" {
		return stats.NotComparable, problem
	}
	difference := c.Difference
	isTolerated := -difference.Change.Value <= maxDrop
	if difference.Verdict == stats.Regression && !isTolerated {
		return stats.Regression, ""
	}
	problem := c.describeUnpairedCases()
	if difference.Verdict == stats.Inconclusive {
		problem = cmp.Or(problem, c.describeLowPower(familySize, maxDrop))
	}
	switch {
	case problem != "":
		return stats.InsufficientData, problem
	case difference.Verdict == stats.Regression:
		return stats.ToleratedDrop, fmt.Sprintf("the drop of %.1f points is significant, and within the tolerated %.1f", -100*difference.Change.Value, 100*maxDrop)
	}
	return difference.Verdict, ""
}

func (c *Comparison) describeJudgeSplit() string {
	if c.splitCount == 0 {
		return ""
	}
	return fmt.Sprintf("a judge rule or selector gave the sides different judges in %d of %d cases; regrade with rules that do not depend on the answer", c.splitCount, c.Difference.Cases)
}

// describeJudgeDrift tests for more opposite verdicts than the judge's noise
// explains, and for opposite verdicts that go in one direction.
func (c *Comparison) describeJudgeDrift() string {
	opposite, identical := c.CountOppositeVerdicts()
	noise := baseJudgeNoise
	if c.selfDisagreementCount > 0 {
		noise = max(noise, stats.Proportion(int(math.Ceil(c.selfDisagreementCount)), c.repeatedCount).High)
	}
	isTooFrequent := stats.BinomialTail(opposite, identical, noise) < stats.Alpha
	isOneSided := 2*stats.BinomialTail(min(opposite, int(math.Round(max(c.riseCount, c.fallCount)))), opposite, 0.5) < stats.Alpha
	if !isTooFrequent && !isOneSided {
		return ""
	}
	return fmt.Sprintf("the judge gave opposite verdicts on %d of %d identical conversations; check it with evalrun drift and regrade both sides, or measure its noise with repeats: 2", opposite, identical)
}

func (c *Comparison) describeUnpairedCases() string {
	neededCount := int(math.Ceil(stats.Round(minPairedFraction * float64(max(c.BaselineCount, c.CandidateCount)))))
	if c.Difference.Cases >= neededCount {
		return ""
	}
	return fmt.Sprintf("only %d cases were scored on both sides, of %d in the baseline and %d in the candidate; a verdict needs %d, so run both on the same cases and retry errors",
		c.Difference.Cases, c.BaselineCount, c.CandidateCount, neededCount)
}

// describeLowPower says why a result that is not significant is no evidence against a regression.
func (c *Comparison) describeLowPower(familySize int, maxDrop float64) string {
	// If k cases all get worse, p is 2/2^k before Holm's adjustment.
	neededCount := int(math.Log2(2*float64(familySize)/stats.Alpha)) + 1
	if c.passingCount < neededCount {
		return fmt.Sprintf("no regression could be significant: that needs at least %d cases that pass in the baseline, and there are %d; repeats do not add cases", neededCount, c.passingCount)
	}
	change := c.Difference.Change
	if change.High >= -maxDrop && -change.Value < maxDrop+largeDrop {
		return ""
	}
	// The standard error must shrink until the drop is 2.8 of them, for a power of 80%.
	const powerFactor = 2.8 / 1.96
	growth := math.Pow(powerFactor*(change.High-change.Low)/2/change.Value, 2)
	return fmt.Sprintf("the pass rate fell by %.1f points, but too few cases changed to confirm it; that needs about %.0f cases",
		-100*change.Value, math.Ceil(max(2, growth)*float64(c.Difference.Cases)))
}
