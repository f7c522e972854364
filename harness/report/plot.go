package report

import (
	"fmt"

	"github.com/evalvet/evalvet/harness/calibrate"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/stats"
)

// A plot is a figure of the HTML page. It has one of Rates, Costs and ScoreBins.
type plot struct {
	Title     string
	Rates     []rateBar
	Costs     []costBar
	ScoreBins []calibrate.ScoreBin
}

// A rateBar is a rate with its interval.
type rateBar struct {
	Group, Name string
	// Series selects the color.
	Series       int
	Rate         *stats.Estimate
	ErroredCount int
}

type costBar struct {
	Variant, Total string
	Parts          []costPart
}

type costPart struct {
	Role   record.Role
	Amount string
	// Fraction is relative to the most expensive variant's total.
	Fraction float64
}

// A namedVariant is a variant's summary under the name that the page gives it.
type namedVariant struct {
	name string
	record.VariantSummary
}

func (d *document) addPlot(p plot) {
	if len(p.Rates)+len(p.Costs)+len(p.ScoreBins) > 0 {
		d.Plots = append(d.Plots, p)
	}
}

func (d *document) addVariantPlots(variants []namedVariant) {
	d.addPlot(buildRatePlot("Pass rate, with its 95% interval", variants, func(variant record.VariantSummary) []record.Group {
		var groups []record.Group
		if len(variant.Tasks) > 1 {
			groups = append(groups, record.Group{Name: "all tasks", Figures: variant.Figures})
		}
		for _, task := range variant.Tasks {
			groups = append(groups, record.Group{Name: task.ID, Figures: task.Figures})
		}
		return groups
	}))
	d.addPlot(buildCostPlot(variants))
	const maxTagBars = 60 // The table has the others.
	tagPlot := buildRatePlot("Pass rate by tag", variants, func(variant record.VariantSummary) []record.Group { return variant.Tags })
	if len(tagPlot.Rates) <= maxTagBars {
		d.addPlot(tagPlot)
	}
}

// buildRatePlot puts the variants of each group in adjacent rows.
func buildRatePlot(title string, variants []namedVariant, listGroups func(record.VariantSummary) []record.Group) plot {
	const colorCount = 6
	var names []string
	barsByGroup := map[string][]rateBar{}
	for index, variant := range variants {
		for _, group := range listGroups(variant.VariantSummary) {
			bar := rateBar{Name: variant.name, Series: index % colorCount, Rate: group.PassRate, ErroredCount: group.Counts.Errored}
			if barsByGroup[group.Name] == nil {
				names, bar.Group = append(names, group.Name), group.Name
			}
			barsByGroup[group.Name] = append(barsByGroup[group.Name], bar)
		}
	}
	p := plot{Title: title}
	for _, name := range names {
		p.Rates = append(p.Rates, barsByGroup[name]...)
	}
	return p
}

// buildCostPlot falls back to tokens if any cost is unknown.
func buildCostPlot(variants []namedVariant) plot {
	isPriced, knownCost := true, 0.0
	for _, variant := range variants {
		total := variant.Spend.Total()
		isPriced, knownCost = isPriced && (total.Calls == 0 || total.CostUSD != nil), knownCost+total.KnownCostUSD
	}
	p := plot{Title: "Tokens by role"}
	measure := func(s record.Spend) (float64, string) { return float64(s.Total()), fmt.Sprint(s.Total(), " tokens") }
	if isPriced && knownCost > 0 {
		p.Title = "Cost by role"
		measure = func(s record.Spend) (float64, string) { return s.KnownCostUSD, formatDollars(s.CostUSD) }
	}
	var maxTotal float64
	for _, variant := range variants {
		total, _ := measure(variant.Spend.Total())
		maxTotal = max(maxTotal, total)
	}
	for _, variant := range variants {
		if len(variant.Spend) == 0 || maxTotal == 0 {
			continue
		}
		_, totalLabel := measure(variant.Spend.Total())
		bar := costBar{Variant: variant.name, Total: totalLabel}
		for _, role := range record.Roles() {
			if spend, wasCalled := variant.Spend[role]; wasCalled {
				amount, label := measure(spend)
				bar.Parts = append(bar.Parts, costPart{role, label, amount / maxTotal})
			}
		}
		p.Costs = append(p.Costs, bar)
	}
	return p
}

func (d *document) addCalibrationPlots(name string, c calibrate.Criterion) {
	d.addPlot(plot{Title: "Judge of " + name, Rates: []rateBar{
		{Group: "agreement", Name: "accuracy", Rate: c.Accuracy},
		{Name: "sensitivity", Rate: c.Sensitivity},
		{Name: "specificity", Rate: c.Specificity},
		{Group: "pass rate", Name: "by the judge", Series: 1, Rate: c.PassRate},
		{Name: "corrected", Series: 2, Rate: c.CorrectedPassRate},
	}})
	d.addPlot(plot{Title: "Labels by score of " + name, ScoreBins: c.ScoreBins})
}
