package deadknob

import (
	"slices"

	"github.com/evalvet/evalvet/internal/rule"
)

// checkTemperatures reports a temperature of 0 that never reaches the model, which then samples at its default.
func (x *usageIndex) checkTemperatures() {
	graph := x.Temperatures
	successors, drops := map[temperatureNode][]temperatureNode{}, map[temperatureNode][]temperatureDrop{}
	// A comment can define what 0 means in a setting. It does not suppress the finding for a constant 0 that another function passes.
	settingSuccessors := map[temperatureNode][]temperatureNode{}
	for _, edge := range graph.Edges {
		if !edge.IsZeroUnset {
			settingSuccessors[edge.From] = append(settingSuccessors[edge.From], edge.To)
		}
		successors[edge.From] = append(successors[edge.From], edge.To)
	}
	for _, drop := range graph.Drops {
		// A struct whose temperature is passed on, or tested, is not the one that is sent.
		isTested := func(other temperatureDrop) bool { return other.Node == getFieldNode(drop.Field) }
		_, isInProject := x.fields[drop.Field]
		if !isInProject || slices.Contains(x.Encoded, drop.Field) && len(successors[getFieldNode(drop.Field)]) == 0 && !slices.ContainsFunc(graph.Drops, isTested) {
			drops[drop.Node] = append(drops[drop.Node], drop)
		}
	}
	// One finding for each drop is enough, since the fix is there. A judge's own zero says the most.
	isReported, isReportedFile, isReportedField := map[rule.Position]bool{}, map[string]bool{}, fieldSet{}
	for _, isSelected := range []func(temperatureOrigin) bool{
		func(origin temperatureOrigin) bool { return origin.IsJudge },
		func(origin temperatureOrigin) bool { return origin.IsEval && !origin.IsSetting },
		func(origin temperatureOrigin) bool { return origin.IsSetting },
		func(origin temperatureOrigin) bool { return !origin.IsEval },
	} {
		for _, origin := range graph.Origins {
			if !isSelected(origin) {
				continue
			}
			edges := successors
			if origin.IsSetting {
				edges = settingSuccessors
			}
			reached := listReachableDrops(origin.Node, edges, drops)
			reached = slices.DeleteFunc(reached, func(drop temperatureDrop) bool {
				// An eval's constant 0 asks for repeatable scores, whatever 0 is documented to mean.
				return drop.IsZeroUnset && (origin.IsSetting || !origin.IsEval) || !origin.IsEval && isReportedField[drop.Field]
			})
			// Judges in different files give different scores, so each gets a finding.
			isNewJudge := origin.IsJudge && origin.IsEval && !isReportedFile[origin.Position.File]
			if len(reached) == 0 || isReported[reached[0].Position] && !isNewJudge || isReported[origin.Position] {
				continue
			}
			isReported[origin.Position], isReportedFile[origin.Position.File] = !origin.IsSetting, true
			for _, drop := range reached {
				isReported[drop.Position], isReportedField[drop.Field] = true, drop.Field != 0
			}
			x.reportTemperature(origin, reached[0])
		}
	}
}

func (x *usageIndex) reportTemperature(origin temperatureOrigin, drop temperatureDrop) {
	const advice = "so the model samples at a default temperature; use a pointer, with nil for unset"
	if origin.IsSetting {
		x.report(drop.Position, selectCheck(temperatureCheck, origin.IsEval, "temperature"), "a configured temperature of 0 is not sent: %s, %s", drop.Cause, advice)
		return
	}
	x.report(origin.Position, selectCheck(temperatureCheck, origin.IsEval, "temperature"), "this temperature of 0 is not sent: at %s, %s, %s", formatPosition(drop.Position), drop.Cause, advice)
}

// listReachableDrops returns the drops that start flows to, nearest first.
func listReachableDrops(start temperatureNode, successors map[temperatureNode][]temperatureNode, drops map[temperatureNode][]temperatureDrop) []temperatureDrop {
	var reached []temperatureDrop
	visited := map[temperatureNode]bool{}
	for queue := []temperatureNode{start}; len(queue) > 0; queue = queue[1:] {
		if node := queue[0]; !visited[node] {
			visited[node] = true
			reached = append(reached, drops[node]...)
			queue = append(queue, successors[node]...)
		}
	}
	return reached
}

func (s *temperatureSummary) merge(other temperatureSummary) {
	s.Origins = append(s.Origins, other.Origins...)
	s.Edges = append(s.Edges, other.Edges...)
	s.Drops = append(s.Drops, other.Drops...)
}
