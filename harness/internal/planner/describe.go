package planner

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/suite"
)

// Describe returns the output of "evalrun plan": each role's route, the origin
// of each setting, and the number of trials.
func (p *Plan) Describe() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, task := range p.Tasks {
		if task.isActive() {
			p.describeTask(table, task)
		}
	}
	if p.Manifest.Sandbox != nil {
		fmt.Fprintf(table, "sandbox %s\n", p.Manifest.Sandbox)
	}
	extent := p.Manifest.Plan
	fmt.Fprintf(table, "instrument %s\n%s", p.Manifest.Instrument.Hash, formatCount(extent.Trials, "trial"))
	if extent.Shard != record.Whole() {
		fmt.Fprintf(table, " in shard %s, of %d in all", extent.Shard, extent.TotalTrials)
	}
	fmt.Fprintf(table, ", %d at a time\n", p.Concurrency())
	_ = table.Flush() // writes to a strings.Builder cannot fail
	return text.String()
}

func (p *Plan) describeTask(table io.Writer, task *Task) {
	caseCount := task.scan.shardCaseCount
	fmt.Fprintf(table, "task %s: %s, %s\n", task.ID, formatCount(caseCount, "case"), formatCount(caseCount*task.countTrialsPerCase(), "trial"))
	var routeLines []string
	for _, use := range p.listRouteUses(task) {
		key := use.key
		if use.role != record.Subject {
			key = key.Dot("model") // -D may have overridden the model alone
		}
		line := fmt.Sprintf("  %s\t%s\t%s\n", use.role, use.target, p.formatOrigin(use.chosenBy, key))
		if !slices.Contains(routeLines, line) {
			routeLines = append(routeLines, line)
		}
	}
	fmt.Fprint(table, strings.Join(routeLines, ""))
	for _, variant := range task.Variants {
		fmt.Fprintf(table, "  settings of variant %s\n", variant.Variant)
		for _, origin := range variant.Origins {
			fmt.Fprintf(table, "    %s\t%s\t%s\n", origin.Name, p.abbreviateValue(origin.Value), p.formatOrigin(origin.Layer, origin.Key))
		}
	}
	fmt.Fprintln(table)
}

func (p *Plan) formatOrigin(origin string, key suite.Key) string {
	position := p.Suite.Position(key).String()
	if key == "" || position == "" || position == origin {
		return "from " + origin
	}
	return fmt.Sprintf("from %s (%s)", origin, position)
}

// abbreviateValue formats a setting's value for one table cell, with credentials redacted.
func (p *Plan) abbreviateValue(value any) string {
	const maxWidth = 60
	if duration, isDuration := value.(suite.Duration); isDuration {
		value = duration.Or(0)
	}
	// Lists of tools, messages and the like are structs, which are readable only with their keys.
	if kind := reflect.ValueOf(value).Kind(); kind == reflect.Slice || kind == reflect.Map {
		if encoded, err := json.Marshal(value); err == nil {
			value = string(encoded)
		}
	}
	text := []rune(strings.Join(strings.Fields(p.Routes.Redact(fmt.Sprint(value))), " "))
	if len(text) > maxWidth {
		text = append(text[:maxWidth], '…')
	}
	return cmp.Or(string(text), `""`)
}

func formatCount(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}
