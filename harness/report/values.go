package report

import (
	"fmt"
	"strconv"
	"time"

	"github.com/evalvet/evalvet/harness/stats"
	"github.com/evalvet/evalvet/internal/escape"
)

const notAvailable = "n/a"

// formatExcerpt returns the start of text as one line.
func formatExcerpt(text string) string {
	const maxLength = 240
	text = escape.CompactLine(text)
	if runes := []rune(text); len(runes) > maxLength {
		return string(runes[:maxLength]) + "…"
	}
	return text
}

func formatPercent(fraction float64) string { return fmt.Sprintf("%.1f%%", 100*fraction) }

func formatPoints(change float64) string { return fmt.Sprintf("%+.1f", 100*change) }

func formatCoefficient(value float64) string { return fmt.Sprintf("%.2f", value) }

// formatEstimate returns the value and the interval of an estimate that may be nil.
func formatEstimate(estimate *stats.Estimate, format func(float64) string) (value, interval string) {
	if estimate == nil {
		return notAvailable, notAvailable
	}
	return format(estimate.Value), format(estimate.Low) + " to " + format(estimate.High)
}

// formatWithInterval is [formatEstimate] for one cell.
func formatWithInterval(estimate *stats.Estimate, format func(float64) string) string {
	value, interval := formatEstimate(estimate, format)
	if estimate == nil {
		return value
	}
	return value + " (" + interval + ")"
}

func formatMilliseconds(milliseconds int32) string {
	if milliseconds == 0 {
		return "<1ms"
	}
	return (time.Duration(milliseconds) * time.Millisecond).String()
}

func formatDollars(amount *float64) string {
	switch {
	case amount == nil:
		return "unknown"
	case *amount == 0 || *amount >= 1:
		return fmt.Sprintf("$%.2f", *amount)
	}
	// Small amounts get three significant digits.
	rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.3g", *amount), 64)
	return "$" + strconv.FormatFloat(rounded, 'f', -1, 64)
}
