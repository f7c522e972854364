package stats_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/evalvet/evalvet/harness/stats"
)

type cases = map[stats.Tally]int

func newTally(passed, failed int) stats.Tally {
	return stats.Tally{Passed: uint16(passed), Failed: uint16(failed)}
}

var pass, fail = newTally(1, 0), newTally(0, 1)

func newSample(counts cases) *stats.Sample {
	var s stats.Sample
	for tally, n := range counts {
		for range n {
			s.Add(tally)
		}
	}
	return &s
}

func formatEstimate(e *stats.Estimate) string {
	return fmt.Sprintf("%.4f %.4f %.4f", e.Value, e.Low, e.High)
}

// The values are those of proportion_confint(method="wilson") in statsmodels 0.15.
func TestSingleTrialsGiveWilsonInterval(t *testing.T) {
	assert.Equal(t, "0.3080 0.2553 0.3662", formatEstimate(newSample(cases{pass: 81, fail: 182}).PassRate()))
	assert.Equal(t, "0.1014 0.0624 0.1605", formatEstimate(newSample(cases{pass: 15, fail: 133}).PassRate()))
	assert.Equal(t, "0.0000 0.0000 0.1611", formatEstimate(newSample(cases{fail: 20}).PassRate()))
	assert.Equal(t, "0.0345 0.0061 0.1718", formatEstimate(newSample(cases{pass: 1, fail: 28, {}: 5}).PassRate()))
	assert.Nil(t, newSample(cases{{}: 1}).PassRate())
}

func TestEffectiveSampleSizeOfRepeats(t *testing.T) {
	assert.Equal(t, newSample(cases{pass: 6, fail: 4}).PassRate(), newSample(cases{newTally(50, 0): 6, newTally(0, 50): 4}).PassRate())
	assert.Equal(t, newSample(cases{pass: 3}).PassRate(), newSample(cases{newTally(50, 0): 3}).PassRate())
	assert.Equal(t, "0.5000 0.0546 0.9454", formatEstimate(newSample(cases{newTally(50, 50): 1}).PassRate()))
	// The effective sizes are 10 × 4 × (1.960/2.262)² = 30.03 and 10 × 2 × (1.960/2.262)² = 15.01.
	assert.Equal(t, "0.5000 0.3316 0.6684", formatEstimate(newSample(cases{newTally(2, 2): 10}).PassRate()))
	assert.Equal(t, "0.5000 0.2743 0.7257", formatEstimate(newSample(cases{newTally(1, 1): 10}).PassRate()))
	// The cluster-robust variance of statsmodels 0.15 gives 31.29 here, with the same allowance for few cases.
	assert.Equal(t, "0.6500 0.4750 0.7922", formatEstimate(newSample(cases{newTally(4, 1): 6, newTally(3, 2): 3, newTally(5, 0): 6, newTally(1, 4): 2, newTally(0, 5): 3}).PassRate()))
}

func TestCoverageAndFalsePositiveRate(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	simulateCase := func(probability float64) stats.Tally {
		passed := 0
		for range 5 {
			if random.Float64() < probability {
				passed++
			}
		}
		return newTally(passed, 5-passed)
	}
	const runs = 400
	covered, falsePositives := 0, 0
	for range runs {
		var s stats.Sample
		var pairs stats.Pairs
		for range 20 {
			probability := random.Float64() // the mean is 0.5
			s.Add(simulateCase(probability))
			pairs.Add(simulateCase(probability), simulateCase(probability))
		}
		if rate := s.PassRate(); rate.Low <= 0.5 && 0.5 <= rate.High {
			covered++
		}
		if pairs.Difference().Verdict != stats.Inconclusive {
			falsePositives++
		}
	}
	assert.InDelta(t, 0.95, float64(covered)/runs, 0.025)
	assert.LessOrEqual(t, float64(falsePositives)/runs, stats.Alpha)
}

// The fractions for 3 passes in 10 are those of hypergeom in SciPy 1.18.
func TestPassK(t *testing.T) {
	ks := newSample(cases{newTally(3, 7): 1}).PassKs()
	require.Len(t, ks, 10)
	assert.Equal(t, stats.PassK{K: 2, Any: stats.Round(1 - 21.0/45), All: stats.Round(3.0 / 45), Cases: 1}, ks[1])
	assert.Equal(t, stats.PassK{K: 5, Any: stats.Round(1 - 21.0/252), All: 0, Cases: 1}, ks[4])
	ks = newSample(cases{newTally(12, 0): 1, fail: 3}).PassKs()
	require.Len(t, ks, 11)
	assert.Equal(t, []stats.PassK{{K: 1, Any: 0.25, All: 0.25, Cases: 4}, {K: 12, Any: 1, All: 1, Cases: 1}}, []stats.PassK{ks[0], ks[10]})
}

func computeDifference(counts map[[2]stats.Tally]int) *stats.Difference {
	var pairs stats.Pairs
	for pair, n := range counts {
		for range n {
			pairs.Add(pair[0], pair[1])
		}
	}
	return pairs.Difference()
}

// The table of Cavo et al. (2012), with the p-value and the Agresti-Min interval
// that the R package contingencytables expects of it in its own tests.
func TestSingleTrialsGiveMcNemarTest(t *testing.T) {
	d := computeDifference(map[[2]stats.Tally]int{{pass, pass}: 59, {fail, pass}: 6, {pass, fail}: 16, {fail, fail}: 80, {pass, {}}: 2, {{}, pass}: 2})
	assert.Equal(t, "161 6 16 0.4658 0.4037 0.052479 no significant difference", fmt.Sprintf("%d %d %d %.4f %.4f %.6f %s", d.Cases, d.Better, d.Worse, d.BaselineRate, d.CandidateRate, d.P, d.Verdict))
	assert.Equal(t, "-0.0621 -0.1182 -0.0045", formatEstimate(&d.Change))
	assert.Nil(t, computeDifference(nil))
	assert.Equal(t, stats.Inconclusive, computeDifference(map[[2]stats.Tally]int{{pass, fail}: 5}).Verdict)
	assert.Equal(t, stats.Regression, computeDifference(map[[2]stats.Tally]int{{pass, fail}: 6}).Verdict)
	assert.Equal(t, stats.Improvement, computeDifference(map[[2]stats.Tally]int{{fail, pass}: 6}).Verdict)
}

func computeDifferenceOfChanges(differences ...int) *stats.Difference {
	pairs := map[[2]stats.Tally]int{}
	for _, d := range differences {
		pairs[[2]stats.Tally{newTally(100, 100), newTally(100+d, 100-d)}]++
	}
	return computeDifference(pairs)
}

// The exact values are those of permutation_test in SciPy 1.18. The first data are Darwin's maize.
func TestRepeatsGiveFishersPermutationTest(t *testing.T) {
	assert.InDelta(t, 1726.0/32768, computeDifferenceOfChanges(49, -67, 8, 16, 6, 23, 28, 41, 14, 29, 56, 24, 75, 60, -48).P, 1e-9)
	assert.InDelta(t, 0.2421875, computeDifferenceOfChanges(1, 1, 1, 2, 2, -2, 3, 0, 0, -1).P, 1e-9)
	// Too many ways to list: z = 147/√3311.
	assert.InDelta(t, 0.010628, computeDifferenceOfChanges(-21, -20, -1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19).P, 1e-5)
}

// The values are those of multipletests(method="holm") in statsmodels 0.15.
func TestHolm(t *testing.T) {
	family := []*stats.Difference{{P: 0.01}, {P: 0.04}, {P: 0.03}, {P: 0.005}, {P: 0.9}}
	stats.Decide(family)
	var got []string
	for _, d := range family {
		got = append(got, fmt.Sprintf("%.3f %t", d.P, d.Verdict != stats.Inconclusive))
	}
	assert.Equal(t, []string{"0.040 true", "0.090 false", "0.090 false", "0.025 true", "0.900 false"}, got)
}

func TestSwappingTheSidesMirrorsTheResult(t *testing.T) {
	tallies := rapid.Custom(func(t *rapid.T) stats.Tally {
		passed := rapid.IntRange(0, 3).Draw(t, "passed")
		return newTally(passed, 3-passed)
	})
	rapid.Check(t, func(t *rapid.T) {
		var forward, reversed stats.Pairs
		for _, pair := range rapid.SliceOfN(rapid.SliceOfN(tallies, 2, 2), 1, 30).Draw(t, "pairs") {
			forward.Add(pair[0], pair[1])
			reversed.Add(pair[1], pair[0])
		}
		a, b := forward.Difference(), reversed.Difference()
		require.InDeltaSlice(t, []float64{a.P, a.Change.Low, a.Change.High}, []float64{b.P, -b.Change.High, -b.Change.Low}, 1e-9)
		require.True(t, -1 <= a.Change.Low && a.Change.Low < a.Change.High && a.Change.High <= 1 && 0 < a.P && a.P <= 1)
	})
}

func TestNormalApproximationDetectsRegression(t *testing.T) {
	var losses []int
	for i := range 21 {
		losses = append(losses, -1-i)
	}
	assert.Equal(t, stats.Regression, computeDifferenceOfChanges(losses...).Verdict)
}

func TestChangeIntervalIsClamped(t *testing.T) {
	improvedCount, down := computeDifference(map[[2]stats.Tally]int{{fail, pass}: 10}), computeDifference(map[[2]stats.Tally]int{{pass, fail}: 10})
	assert.Equal(t, []float64{1, -1}, []float64{improvedCount.Change.High, down.Change.Low})
}
