package stats

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
)

// A simulatedJudge grades cases that truly pass with probability passRate.
type simulatedJudge struct{ passRate, sensitivity, specificity float64 }

func (j simulatedJudge) drawCase(random *rand.Rand) (isTruePass bool, verdict Tally) {
	isTruePass = random.Float64() < j.passRate
	if isTruePass && random.Float64() < j.sensitivity || !isTruePass && random.Float64() >= j.specificity {
		return isTruePass, Tally{Passed: 1}
	}
	return isTruePass, Tally{Failed: 1}
}

func (e *Estimate) contains(value float64) bool { return e.Low <= value && value <= e.High }

// With -v, it prints the coverage table of docs/judges.md.
func TestCorrectedIntervalCoversTrueRateOfBiasedJudge(t *testing.T) {
	const simulationCount, caseCount = 2000, 500
	for _, judge := range []simulatedJudge{{0.6, 0.95, 0.7}, {0.6, 0.8, 0.98}, {0.9, 0.99, 0.5}, {0.3, 0.98, 0.9}} {
		for _, labelCount := range []int{20, 50, 200} {
			random := rand.New(rand.NewPCG(1, uint64(labelCount)))
			var correctedCoverage, plainCoverage, width, labelsOnlyWidth float64
			for range simulationCount {
				var corrected CorrectedRate
				judgedPasses, labelledPasses := 0, 0
				for i := range caseCount {
					isTruePass, verdict := judge.drawCase(random)
					judgedPasses += int(verdict.Passed)
					if i >= labelCount {
						corrected.AddUnlabelled(verdict.Rate())
						continue
					}
					corrected.AddLabelled(verdict.Rate(), isTruePass)
					if isTruePass {
						labelledPasses++
					}
				}
				estimate, labelsOnly := corrected.Estimate(), Proportion(labelledPasses, labelCount)
				if estimate.contains(judge.passRate) {
					correctedCoverage += 1.0 / simulationCount
				}
				if Proportion(judgedPasses, caseCount).contains(judge.passRate) {
					plainCoverage += 1.0 / simulationCount
				}
				width, labelsOnlyWidth = width+estimate.High-estimate.Low, labelsOnlyWidth+labelsOnly.High-labelsOnly.Low
			}
			name := fmt.Sprintf("%+v, %d labels", judge, labelCount)
			t.Logf("%s: corrected %.3f, plain %.3f, width relative to labels alone %.2f", name, correctedCoverage, plainCoverage, width/labelsOnlyWidth)
			assert.GreaterOrEqual(t, correctedCoverage, 0.94, name) // 0.95 less two standard errors of the simulation
			assert.Less(t, plainCoverage, 0.4, name)
			assert.Less(t, width, labelsOnlyWidth, name)
		}
	}
}

// newCorrectedRate takes the counts of true passes, false fails, false passes and true
// fails among the labelled cases, then the judged passes and fails among the others.
func newCorrectedRate(counts [6]int) *CorrectedRate {
	var corrected CorrectedRate
	for cell, count := range counts {
		for range count {
			if judgedRate := float64(1 - cell%2); cell < 4 {
				corrected.AddLabelled(judgedRate, cell < 2)
			} else {
				corrected.AddUnlabelled(judgedRate)
			}
		}
	}
	return &corrected
}

// The values are those of ppi_mean_pointestimate and ppi_mean_ci(alpha=0.05) in ppi_py.
func TestCorrectedRateMatchesPublishedImplementation(t *testing.T) {
	for counts, expected := range map[[6]int][3]float64{
		{57, 3, 12, 28, 621, 279}:       {0.6000000000, 0.5272949542, 0.6727050458},
		{20, 8, 1, 21, 40, 60}:          {0.5509540615, 0.4360976644, 0.6658104587},
		{900, 50, 250, 800, 6000, 4000}: {0.4903004335, 0.4737629725, 0.5068378944},
	} {
		corrected := newCorrectedRate(counts)
		value, standardError := corrected.computeEstimate(corrected.labelled, corrected.computeJudgeWeight())
		halfWidth := getCriticalValue() * standardError
		assert.InDeltaSlice(t, expected[:], []float64{value, value - halfWidth, value + halfWidth}, 1e-9)
		estimate := corrected.Estimate()
		assert.InDelta(t, expected[0], estimate.Value, 1e-9)
		assert.InDeltaSlice(t, expected[1:], []float64{estimate.Low, estimate.High}, 2/corrected.labelled.count, "the adjustment vanishes with more labels")
	}
}

func TestCorrectedRateFallsBackToLabels(t *testing.T) {
	assert.Nil(t, newCorrectedRate([6]int{4: 5}).Estimate())
	assert.Equal(t, Proportion(7, 10), newCorrectedRate([6]int{6, 1, 1, 2}).Estimate(), "every case is labelled")
	assert.Equal(t, Proportion(7, 10), newCorrectedRate([6]int{7, 0, 3, 0, 90}).Estimate(), "the judge passes everything")
}

func TestKappaIntervalCoverage(t *testing.T) {
	const simulationCount, labelCount = 200, 40
	judge, random := simulatedJudge{0.6, 0.95, 0.9}, rand.New(rand.NewPCG(1, 2))
	trueKappa := confusionCells{0.6 * 0.95, 0.6 * 0.05, 0.4 * 0.1, 0.4 * 0.9}.computeKappa()
	coveredCount := 0
	for range simulationCount {
		var agreement Agreement
		for range labelCount {
			agreement.Add(judge.drawCase(random))
		}
		if agreement.Kappa().contains(trueKappa) {
			coveredCount++
		}
	}
	assert.InDelta(t, 0.95, float64(coveredCount)/simulationCount, 0.035)
}

// The values are those of cohens_kappa and fleiss_kappa in statsmodels, and of pearsonr and binomtest in SciPy.
func TestAgreementMatchesReferenceValues(t *testing.T) {
	var agreement Agreement
	for cell, count := range []int{450, 50, 150, 350} {
		for range count {
			agreement.Add(cell < 2, []Tally{{Passed: 1}, {Failed: 1}}[cell%2])
		}
	}
	assert.Equal(t, []*Estimate{Proportion(800, 1000), Proportion(450, 500), Proportion(350, 500)}, []*Estimate{agreement.Accuracy(), agreement.Sensitivity(), agreement.Specificity()})
	kappa := agreement.Kappa()
	assert.InDeltaSlice(t, []float64{0.6000, 0.5514, 0.6486}, []float64{kappa.Value, kappa.Low, kappa.High}, 0.005)
	assert.InDelta(t, 0.6411483254, *FleissKappa([]int{5, 2, 3, 10}), 1e-9)
	assert.InDelta(t, 0.0196616369, BinomialTail(7, 10, 1.0/3), 1e-9)

	var moments Moments
	for x, y := range []float64{2, 1, 4, 3, 7, 5} {
		moments.Add(float64(x), y)
	}
	correlation := moments.Correlation()
	assert.InDeltaSlice(t, []float64{0.7917946549, -0.0553051597, 0.9761145801}, []float64{correlation.Value, correlation.Low, correlation.High}, 1e-9)

	var constant Agreement
	constant.Add(true, Tally{Passed: 3})
	assert.Nil(t, constant.Kappa())
	assert.Nil(t, FleissKappa([]int{0, 0, 0, 4}))
}
