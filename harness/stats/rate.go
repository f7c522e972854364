// Package stats estimates pass rates and their differences. The case is the sampling
// unit: repeats of one case are correlated, so they carry less information than the same
// number of distinct cases.
package stats

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// Alpha is the significance level. Intervals cover 1 - Alpha.
const Alpha = 0.05

// A Tally counts the scored trials of one case. Errors are not among them.
type Tally struct {
	Passed uint16 `json:"passed"`
	Failed uint16 `json:"failed"`
}

// Trials returns how many trials were scored.
func (t Tally) Trials() int { return int(t.Passed) + int(t.Failed) }

// Rate returns the fraction of them that passed.
func (t Tally) Rate() float64 { return float64(t.Passed) / float64(t.Trials()) }

// An Estimate is a value with its 95% confidence interval.
type Estimate struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// A Sample holds the tallies of many cases, in memory that does not grow with
// their number. The zero value is empty.
type Sample struct{ cases map[Tally]int }

// Add adds a case, unless none of its trials was scored.
func (s *Sample) Add(t Tally) {
	if t.Trials() == 0 {
		return
	}
	if s.cases == nil {
		s.cases = map[Tally]int{}
	}
	s.cases[t]++
}

// computeMean averages f over the cases with at least k trials, in a fixed order so
// that the rounding is the same every time.
func (s *Sample) computeMean(k int, f func(Tally) float64) (mean float64, cases int) {
	var sum float64
	for _, t := range slices.SortedFunc(maps.Keys(s.cases), func(a, b Tally) int {
		return cmp.Or(cmp.Compare(a.Passed, b.Passed), cmp.Compare(a.Failed, b.Failed))
	}) {
		if t.Trials() >= k {
			sum += float64(s.cases[t]) * f(t)
			cases += s.cases[t]
		}
	}
	return sum / float64(cases), cases
}

// PassRate returns the mean of the cases' pass rates, or nil if there is no case.
//
// The interval is Wilson's, on an effective sample size after Korn and Graubard
// (1998). That size is the number of cases if repeats always agree, and approaches
// the number of trials if they vary as much as different cases do.
func (s *Sample) PassRate() *Estimate {
	rate, cases := s.computeMean(1, Tally.Rate)
	if cases == 0 {
		return nil
	}
	effectiveSize := float64(cases)
	if cases > 1 && 0 < rate && rate < 1 {
		variance, _ := s.computeMean(1, func(t Tally) float64 { return (t.Rate() - rate) * (t.Rate() - rate) })
		inverseRepeats, _ := s.computeMean(1, func(t Tally) float64 { return 1 / float64(t.Trials()) })
		designGain := min(rate*(1-rate)/variance, 1/inverseRepeats)
		// Student's t accounts for a variance that is estimated from few cases.
		smallSampleFactor := getCriticalValue() / distuv.StudentsT{Sigma: 1, Nu: effectiveSize - 1}.Quantile(1-Alpha/2)
		effectiveSize *= max(1, designGain*smallSampleFactor*smallSampleFactor)
	}
	return computeWilsonInterval(rate, effectiveSize)
}

func getCriticalValue() float64 { return distuv.UnitNormal.Quantile(1 - Alpha/2) }

func computeWilsonInterval(rate, effectiveSize float64) *Estimate {
	z := getCriticalValue()
	denominator := 1 + z*z/effectiveSize
	center := (rate + z*z/(2*effectiveSize)) / denominator
	halfWidth := z * math.Sqrt(rate*(1-rate)/effectiveSize+z*z/(4*effectiveSize*effectiveSize)) / denominator
	return &Estimate{Round(rate), Round(center - halfWidth), Round(center + halfWidth)}
}

// PassK holds the pass probabilities of k attempts at a case.
type PassK struct {
	K int `json:"k"`
	// Any is pass@k, the probability that at least one of k attempts passes.
	Any float64 `json:"pass_at_k"`
	// All is pass^k, the probability that all of them do.
	All float64 `json:"pass_hat_k"`
	// Cases counts the cases with at least k scored trials, from which both are computed.
	Cases int `json:"cases"`
}

const maxConsecutiveK = 10

// PassKs returns the unbiased estimates of Chen et al. (2021) and Yao et al.
// (2024) for each k up to 10, and for the most repeats that any case has.
func (s *Sample) PassKs() []PassK {
	maxTrials := 0
	for t := range s.cases {
		maxTrials = max(maxTrials, t.Trials())
	}
	var all []PassK
	for k := 1; k <= maxTrials; k++ {
		if k > maxConsecutiveK && k < maxTrials {
			continue
		}
		allFail, cases := s.computeMean(k, func(t Tally) float64 { return computeAllDrawnProbability(k, int(t.Failed), t.Trials()) })
		allPass, _ := s.computeMean(k, func(t Tally) float64 { return computeAllDrawnProbability(k, int(t.Passed), t.Trials()) })
		all = append(all, PassK{k, Round(1 - allFail), Round(allPass), cases})
	}
	return all
}

// computeAllDrawnProbability returns the probability that k of n trials, drawn without
// replacement, are all among successCount given trials.
func computeAllDrawnProbability(k, successCount, n int) float64 {
	probability := 1.0
	for i := range k {
		probability *= float64(max(0, successCount-i)) / float64(n-i)
	}
	return probability
}

// Round drops the digits that depend on the order in which a sum was taken.
func Round(x float64) float64 {
	const scale = 1e10
	return math.Round(x*scale)/scale + 0 // adding 0 turns -0 into 0
}
