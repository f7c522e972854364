package report

import (
	"bufio"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"iter"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/harness/compare"
	"github.com/evalvet/evalvet/harness/record"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// A variantPair names two variants whose trials the page shows side by side.
type variantPair struct{ Baseline, Candidate string }

func (d *document) addRunPage(run *record.Run) {
	d.Subtitle, d.trials, d.HasAllTrials = "Started "+run.Started.Format("2 Jan 2006, 15:04 MST"), run.Trials(), true
	for _, candidate := range run.Variants[1:] {
		d.Pairs = append(d.Pairs, variantPair{run.Variants[0].ID, candidate.ID})
	}
	laterPlots := d.Plots
	d.Plots = nil
	d.addVariantPlots(listVariants(run))
	d.Plots = append(d.Plots, laterPlots...)
}

type taskRow struct {
	task string
	row  int
}

// addComparisonPage adds the trials of the flipped cases. Each gets its side's name
// as its variant and the candidate's row, by which the page pairs them.
func (d *document) addComparisonPage(result *compare.Result) error {
	var sides []compare.Side
	candidateRows := map[compare.Side]map[taskRow]int{}
	for _, c := range result.Comparisons {
		baseline, candidate := c.Sides()
		if baseline.Run == nil {
			continue
		}
		for _, side := range []compare.Side{baseline, candidate} {
			if candidateRows[side] == nil {
				sides, candidateRows[side] = append(sides, side), map[taskRow]int{}
			}
		}
		for _, flip := range c.Flips {
			candidateRows[baseline][taskRow{flip.Task, flip.BaselineRow}] = flip.CandidateRow
			candidateRows[candidate][taskRow{flip.Task, flip.CandidateRow}] = flip.CandidateRow
		}
		d.Pairs = append(d.Pairs, variantPair{baseline.String(), candidate.String()})
	}
	var variants []namedVariant
	var runs []*record.Run
	for _, side := range sides {
		if !slices.Contains(runs, side.Run) {
			runs = append(runs, side.Run)
		}
		variants = append(variants, namedVariant{side.String(), side.Run.Variants[slices.Index(side.Run.Plan.Variants, side.Variant)]})
	}
	d.addVariantPlots(variants)
	d.Subtitle, d.trials = "Only the paired comparison leaves out unpaired cases", selectTrials(sides, candidateRows)
	d.addTable(buildReasonTable(variants))
	latencies, err := buildLatencyTable(runs, compare.Side.String)
	d.addTable(latencies)
	return err
}

func selectTrials(sides []compare.Side, candidateRows map[compare.Side]map[taskRow]int) iter.Seq2[*record.Trial, error] {
	return func(yield func(*record.Trial, error) bool) {
		for _, side := range sides {
			for trial, err := range side.Run.Trials() {
				if err != nil {
					yield(nil, err)
					return
				}
				row, isFlipped := candidateRows[side][taskRow{trial.Task, trial.Row}]
				if !isFlipped || trial.Variant != side.Variant {
					continue
				}
				trial.Variant, trial.Row = side.String(), row
				if !yield(trial, nil) {
					return
				}
			}
		}
	}
}

// writeHTML streams the trials into a data block, which the page's script shows a
// few at a time. The JSON encoder escapes each <, so no trial can end the block.
func (d document) writeHTML(out *bufio.Writer) error {
	functions := template.FuncMap{"percent": formatPercent, "roles": record.Roles, "complement": func(fraction float64) float64 { return 1 - fraction }}
	layout, err := template.New("").Funcs(functions).Parse(pageSource)
	if err != nil {
		return err
	}
	// A browser hashes the script with LF line endings, whatever the checkout has.
	hash := sha256.Sum256([]byte(strings.ReplaceAll(pageScript, "\r\n", "\n")))
	page := struct {
		document
		Style      template.CSS
		Script     template.JS
		ScriptHash string
	}{d, template.CSS(pageStyle), template.JS(pageScript), base64.StdEncoding.EncodeToString(hash[:])}
	if err := layout.ExecuteTemplate(out, "top", page); err != nil {
		return err
	}
	fmt.Fprint(out, `<script id="data" type="application/x-ndjson">`)
	if d.trials != nil {
		encoder := json.NewEncoder(out)
		for trial, err := range d.trials {
			if err == nil {
				err = encoder.Encode(trial)
			}
			if err != nil {
				return err
			}
		}
	}
	fmt.Fprint(out, "</script>\n")
	return layout.ExecuteTemplate(out, "bottom", page)
}
