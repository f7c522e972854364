package planner

import (
	"slices"

	"github.com/evalvet/evalvet/harness/suite"
)

// SelectJudge returns the judge that the suite assigns to a criterion, given
// the case's tags and the transcript's length in characters.
func (p *Plan) SelectJudge(c *Criterion, tags []string, transcriptLength int) Evaluator {
	if c.Judge == nil {
		if ruleIndex := p.findFirstRule(c, tags, transcriptLength); ruleIndex >= 0 {
			return p.ruleJudges[ruleIndex]
		}
	}
	return *c.defaultJudge
}

// listJudges returns every judge that the criterion can get, its default judge first.
func (p *Plan) listJudges(task *Task, c *Criterion) []Evaluator {
	if c.defaultJudge == nil {
		return c.PanelJudges
	}
	judges := []Evaluator{*c.defaultJudge}
	if c.Judge != nil {
		return judges
	}
	for _, ruleIndex := range p.findReachableRules(task, c) {
		judges = append(judges, p.ruleJudges[ruleIndex])
	}
	return slices.Concat(judges, p.SelectorJudges)
}

// findFirstRule returns the index of the first matching judge rule, or -1.
func (p *Plan) findFirstRule(c *Criterion, tags []string, transcriptLength int) int {
	return slices.IndexFunc(p.Suite.JudgeRules, func(rule suite.JudgeRule) bool {
		return rule.When.Selects(c.Criterion, tags) && rule.When.Admits(transcriptLength)
	})
}

// findReachableRules returns the indexes of the rules that can be the first to
// match the criterion, for the tags of the task's cases and any transcript length.
func (p *Plan) findReachableRules(task *Task, c *Criterion) []int {
	if !c.Judged() || c.Judge != nil || len(c.Panel) > 0 {
		return nil
	}
	// The first match changes only at the boundaries of the rules' length ranges.
	boundaries := []int{0}
	for _, rule := range p.Suite.JudgeRules {
		boundaries = append(boundaries, max(0, suite.Or(rule.When.MinChars, 0)), max(0, suite.Or(rule.When.MaxChars, 0)+1))
	}
	var ruleIndexes []int
	for _, tags := range task.scan.ruleTagSets {
		for _, length := range boundaries {
			if ruleIndex := p.findFirstRule(c, tags, length); ruleIndex >= 0 {
				ruleIndexes = append(ruleIndexes, ruleIndex)
			}
		}
	}
	slices.Sort(ruleIndexes)
	return slices.Compact(ruleIndexes)
}

// checkJudgeRules rejects an unreachable rule, because its author expects it to apply.
func (b *builder) checkJudgeRules() {
	isReachable := map[int]bool{}
	for _, task := range b.Tasks {
		if task.scan.isUnreadable {
			return // the tags of its cases are unknown
		}
		for _, c := range task.EnabledCriteria {
			for _, ruleIndex := range b.findReachableRules(task, c) {
				isReachable[ruleIndex] = true
			}
		}
	}
	for ruleIndex := range b.Suite.JudgeRules {
		if !isReachable[ruleIndex] {
			b.addProblem(suite.Key("").At("judge_rules", ruleIndex), "unreachable rule: no judged criterion of any case matches it, or a criterion's own judge or an earlier rule always takes precedence")
		}
	}
}

// filterRuleTags returns, sorted, the tags that some judge rule tests.
func (p *Plan) filterRuleTags(tags []string) []string {
	return slices.DeleteFunc(slices.Sorted(slices.Values(tags)), func(tag string) bool {
		return !slices.ContainsFunc(p.Suite.JudgeRules, func(rule suite.JudgeRule) bool { return slices.Contains(rule.When.Tags, tag) })
	})
}
