package stats

import "math"

// A CorrectedRate estimates the true pass rate from a judge's verdicts on all cases
// and reference labels on a random subset, by prediction-powered inference with
// power tuning (Angelopoulos, Duchi and Zrnic, 2023). The zero value is empty.
type CorrectedRate struct {
	// In each, x is the case's pass rate by the judge. In labelled, y is its label.
	labelled, unlabelled, all Moments
}

// AddLabelled adds a case with a label.
func (c *CorrectedRate) AddLabelled(judgedRate float64, isLabelledPass bool) {
	label := 0.0
	if isLabelledPass {
		label = 1
	}
	c.labelled.Add(judgedRate, label)
	c.all.Add(judgedRate, 0)
}

// AddUnlabelled adds a case without a label.
func (c *CorrectedRate) AddUnlabelled(judgedRate float64) {
	c.unlabelled.Add(judgedRate, 0)
	c.all.Add(judgedRate, 0)
}

// Estimate returns the corrected pass rate, or nil if no case has a label.
//
// The published interval is asymptotic: if a few dozen labels happen to show no
// error, it treats the judge as perfect. This one adds pseudo-observations to the
// labelled cases, as Agresti and Coull do for a proportion, and converges to it.
func (c *CorrectedRate) Estimate() *Estimate {
	if c.labelled.count == 0 {
		return nil
	}
	judgeWeight := c.computeJudgeWeight()
	if judgeWeight == 0 {
		return computeWilsonInterval(c.labelled.meanY, c.labelled.count)
	}
	value, _ := c.computeEstimate(c.labelled, judgeWeight)
	adjusted := c.labelled
	for _, cell := range [][2]float64{{0, 0}, {0, 1}, {1, 0}, {1, 1}} {
		adjusted.addWeighted(cell[0], cell[1], pseudoObservationsPerCell)
	}
	center, standardError := c.computeEstimate(adjusted, judgeWeight)
	halfWidth := getCriticalValue() * standardError
	clamp := func(rate float64) float64 { return Round(max(0, min(1, rate))) }
	return &Estimate{clamp(value), clamp(min(value, center-halfWidth)), clamp(max(value, center+halfWidth))}
}

const pseudoObservationsPerCell = 1

// computeJudgeWeight returns the paper's λ: the weight of the judge's verdicts that
// minimizes the variance. At 0 the estimate rests on the labels alone.
func (c *CorrectedRate) computeJudgeWeight() float64 {
	if c.unlabelled.count == 0 || c.all.squaresX == 0 {
		return 0
	}
	covariance, variance := c.labelled.productsXY/c.labelled.count, c.all.squaresX/(c.all.count-1)
	return max(0, min(1, covariance/((1+c.labelled.count/c.unlabelled.count)*variance)))
}

func (c *CorrectedRate) computeEstimate(labelled Moments, judgeWeight float64) (value, standardError float64) {
	value = labelled.meanY + judgeWeight*(c.unlabelled.meanX-labelled.meanX)
	residualSquares := labelled.squaresY - 2*judgeWeight*labelled.productsXY + judgeWeight*judgeWeight*labelled.squaresX
	variance := residualSquares/(labelled.count*labelled.count) + judgeWeight*judgeWeight*c.unlabelled.squaresX/(c.unlabelled.count*c.unlabelled.count)
	return value, math.Sqrt(variance)
}
