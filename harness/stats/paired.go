package stats

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// Pairs holds cases that were scored under both a baseline and a candidate.
// The zero value is empty.
type Pairs struct {
	baseline, candidate Sample
	// differences counts the cases by how far their pass rate moved.
	differences map[float64]int
}

// Add adds a case, and reports whether both sides had a scored trial of it.
func (p *Pairs) Add(baseline, candidate Tally) bool {
	if baseline.Trials() == 0 || candidate.Trials() == 0 {
		return false
	}
	if p.differences == nil {
		p.differences = map[float64]int{}
	}
	p.baseline.Add(baseline)
	p.candidate.Add(candidate)
	p.differences[Round(candidate.Rate()-baseline.Rate())]++
	return true
}

// A Difference is how a candidate's pass rate compares with a baseline's, on
// the cases that they share.
type Difference struct {
	Cases         int     `json:"cases"`
	Better        int     `json:"better"`
	Worse         int     `json:"worse"`
	BaselineRate  float64 `json:"baseline_rate"`
	CandidateRate float64 `json:"candidate_rate"`
	// Change is the candidate's rate minus the baseline's.
	Change Estimate `json:"change"`
	// P is the two-sided p-value, adjusted by [Decide] for the comparisons made with it.
	P       float64 `json:"p_value"`
	Verdict Verdict `json:"verdict"`
	// Reason explains a verdict that does not follow from P alone, and says what it needs.
	Reason string `json:"reason,omitempty"`
}

// Verdict is what a [Difference] shows.
type Verdict string

// The verdicts.
const (
	Improvement Verdict = "improvement"
	Regression  Verdict = "regression"
	// Inconclusive means that the test found no difference.
	Inconclusive Verdict = "no significant difference"
	// ToleratedDrop is a significant regression within the tolerance that the caller set.
	ToleratedDrop Verdict = "tolerated drop"
	// InsufficientData means that too few cases were paired to rule out a regression.
	InsufficientData Verdict = "inconclusive"
	// NotComparable means that the two sides were not measured alike.
	NotComparable Verdict = "not comparable"
)

// Difference compares the two sides, or returns nil if there is no pair.
//
// The interval is that of Agresti and Min (2005), which adds half a case to
// each cell of the two-by-two table and so has a width even if all cases agree.
func (p *Pairs) Difference() *Difference {
	var d Difference
	var sum, sumOfSquares float64
	for _, change := range slices.Sorted(maps.Keys(p.differences)) {
		cases := p.differences[change]
		d.Cases += cases
		sum += float64(cases) * change
		sumOfSquares += float64(cases) * change * change
		if change > 0 {
			d.Better += cases
		} else if change < 0 {
			d.Worse += cases
		}
	}
	if d.Cases == 0 {
		return nil
	}
	d.BaselineRate, _ = p.baseline.computeMean(1, Tally.Rate)
	d.CandidateRate, _ = p.candidate.computeMean(1, Tally.Rate)
	n := float64(d.Cases) + 2
	halfWidth := getCriticalValue() * math.Sqrt(sumOfSquares+1-sum*sum/n) / n
	d.Change = Estimate{Round(sum / float64(d.Cases)), Round(max(-1, sum/n-halfWidth)), Round(min(1, sum/n+halfWidth))}
	d.P = p.computePermutationPValue(sum, sumOfSquares)
	Decide([]*Difference{&d})
	return &d
}

// maxOutcomes bounds the work of the exact test.
const maxOutcomes = 1 << 20

// computePermutationPValue is the paired permutation test: under the null hypothesis,
// each case's change is equally likely to have either sign. With one trial per case, it
// is McNemar's exact test. Beyond maxOutcomes it uses the normal approximation.
func (p *Pairs) computePermutationPValue(sum, sumOfSquares float64) float64 {
	countByMagnitude := map[float64]int{}
	for change, cases := range p.differences {
		if change != 0 {
			countByMagnitude[math.Abs(change)] += cases
		}
	}
	type outcome struct{ sum, probability float64 }
	outcomes := []outcome{{0, 1}}
	for _, magnitude := range slices.Sorted(maps.Keys(countByMagnitude)) {
		cases := countByMagnitude[magnitude]
		if len(outcomes)*(cases+1) > maxOutcomes {
			return 2 * distuv.UnitNormal.CDF(-math.Abs(sum)/math.Sqrt(sumOfSquares))
		}
		var next []outcome
		for improvedCount := range cases + 1 {
			probability := distuv.Binomial{N: float64(cases), P: 0.5}.Prob(float64(improvedCount))
			for _, o := range outcomes {
				next = append(next, outcome{o.sum + magnitude*float64(2*improvedCount-cases), o.probability * probability})
			}
		}
		outcomes = next
	}
	const tolerance = 1e-6
	var tailProbability float64
	for _, o := range outcomes {
		if math.Abs(o.sum) > math.Abs(sum)-tolerance {
			tailProbability += o.probability
		}
	}
	return min(1, tailProbability)
}

// Decide sets the verdicts of a family of comparisons. It adjusts their p-values by
// Holm's method, which bounds the family-wise error rate.
func Decide(family []*Difference) {
	var adjustedP float64
	for i, d := range slices.SortedStableFunc(slices.Values(family), func(a, b *Difference) int { return cmp.Compare(a.P, b.P) }) {
		adjustedP = max(adjustedP, min(1, d.P*float64(len(family)-i)))
		d.P = adjustedP
		switch {
		case d.P >= Alpha:
			d.Verdict = Inconclusive
		case d.Change.Value < 0:
			d.Verdict = Regression
		default:
			d.Verdict = Improvement
		}
	}
}
