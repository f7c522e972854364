package stats

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Proportion returns successes/total with Wilson's interval, or nil if total is 0.
func Proportion[T int | float64](successes, total T) *Estimate {
	if total == 0 {
		return nil
	}
	return computeWilsonInterval(float64(successes)/float64(total), float64(total))
}

// BinomialTail returns the probability of at least successes in total independent
// trials, each of which succeeds with the given probability.
func BinomialTail(successes, total int, probability float64) float64 {
	if successes <= 0 {
		return 1
	}
	// The upper tail of a binomial is a beta CDF, which stays accurate for tiny values.
	return distuv.Beta{Alpha: float64(successes), Beta: float64(total - successes + 1)}.CDF(probability)
}

// An Agreement compares a judge's verdicts with reference labels. Each case has a
// weight of 1, which its repeats share. The zero value is empty.
type Agreement struct {
	// onPasses and onFailures count correct verdicts as passed, by the case's label.
	all, onPasses, onFailures Sample
	cells                     confusionCells
}

// confusionCells holds case weights: true pass, false fail, false pass, true fail.
type confusionCells [4]float64

// Add adds a case, unless it has no verdict.
func (a *Agreement) Add(isLabelledPass bool, verdicts Tally) {
	if verdicts.Trials() == 0 {
		return
	}
	correctness, sample, firstCell := verdicts, &a.onPasses, 0
	if !isLabelledPass {
		correctness, sample, firstCell = Tally{Passed: verdicts.Failed, Failed: verdicts.Passed}, &a.onFailures, 2
	}
	a.all.Add(correctness)
	sample.Add(correctness)
	a.cells[firstCell] += verdicts.Rate()
	a.cells[firstCell+1] += 1 - verdicts.Rate()
}

// Accuracy returns the fraction of verdicts that match their label, or nil if there is none.
func (a *Agreement) Accuracy() *Estimate { return a.all.PassRate() }

// Sensitivity returns the accuracy on cases that are labelled pass, or nil if there is none.
func (a *Agreement) Sensitivity() *Estimate { return a.onPasses.PassRate() }

// Specificity returns the accuracy on cases that are labelled fail, or nil if there is none.
func (a *Agreement) Specificity() *Estimate { return a.onFailures.PassRate() }

// Kappa returns Cohen's kappa, or nil if it is undefined because all labels and
// verdicts are the same.
//
// The interval is that of the Jeffreys posterior of the four cells. The usual normal
// interval has no width at perfect agreement, which few labels often reach by chance.
func (a *Agreement) Kappa() *Estimate {
	kappa := a.cells.computeKappa()
	if math.IsNaN(kappa) {
		return nil
	}
	const drawCount, jeffreysPrior = 4000, 0.5
	source := rand.NewPCG(1, 1) // A fixed seed makes reports reproducible.
	draws := make([]float64, drawCount)
	for i := range draws {
		var drawn confusionCells
		for cell, weight := range a.cells {
			drawn[cell] = distuv.Gamma{Alpha: Round(weight) + jeffreysPrior, Beta: 1, Src: source}.Rand()
		}
		draws[i] = drawn.computeKappa()
	}
	slices.Sort(draws)
	low, high := stat.Quantile(Alpha/2, stat.Empirical, draws, nil), stat.Quantile(1-Alpha/2, stat.Empirical, draws, nil)
	return &Estimate{Round(kappa), Round(min(kappa, low)), Round(max(kappa, high))}
}

func (c confusionCells) computeKappa() float64 {
	truePass, falseFail, falsePass, trueFail := c[0], c[1], c[2], c[3]
	return 2 * (truePass*trueFail - falseFail*falsePass) /
		((truePass+falsePass)*(falsePass+trueFail) + (truePass+falseFail)*(falseFail+trueFail))
}

// FleissKappa returns the chance-corrected agreement of a panel, or nil if it is
// undefined. itemCounts[k] is the number of items that exactly k of the
// len(itemCounts)-1 judges passed.
func FleissKappa(itemCounts []int) *float64 {
	judgeCount := float64(len(itemCounts) - 1)
	var items, passes, disagreeingPairs float64
	for passCount, itemCount := range itemCounts {
		k, n := float64(passCount), float64(itemCount)
		items, passes, disagreeingPairs = items+n, passes+n*k, disagreeingPairs+n*k*(judgeCount-k)
	}
	passRate := passes / (items * judgeCount)
	kappa := 1 - disagreeingPairs/(items*judgeCount*(judgeCount-1)*passRate*(1-passRate))
	if math.IsNaN(kappa) {
		return nil
	}
	return new(Round(kappa))
}
