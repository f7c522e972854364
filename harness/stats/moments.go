package stats

import "math"

// Moments accumulates the means and covariance of pairs of values in constant
// memory, by Welford's method. The zero value is empty.
type Moments struct {
	count, meanX, meanY            float64
	squaresX, squaresY, productsXY float64
}

// Add adds a pair.
func (m *Moments) Add(x, y float64) { m.addWeighted(x, y, 1) }

func (m *Moments) addWeighted(x, y, weight float64) {
	deltaX, deltaY := x-m.meanX, y-m.meanY
	m.count += weight
	m.meanX += deltaX * weight / m.count
	m.meanY += deltaY * weight / m.count
	m.squaresX += weight * deltaX * (x - m.meanX)
	m.squaresY += weight * deltaY * (y - m.meanY)
	m.productsXY += weight * deltaX * (y - m.meanY)
}

// Correlation returns Pearson's correlation with Fisher's interval, or nil if there
// are fewer than 4 pairs or one of the values is constant.
func (m *Moments) Correlation() *Estimate {
	const minPairs = 4
	if m.count < minPairs || m.squaresX == 0 || m.squaresY == 0 {
		return nil
	}
	correlation := max(-1, min(1, m.productsXY/math.Sqrt(m.squaresX*m.squaresY)))
	center, halfWidth := math.Atanh(correlation), getCriticalValue()/math.Sqrt(m.count-3)
	return &Estimate{Round(correlation), Round(math.Tanh(center - halfWidth)), Round(math.Tanh(center + halfWidth))}
}
