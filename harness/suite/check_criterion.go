package suite

import (
	"math"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/harness/chat"
)

// A criterionKind declares the keys of one criterion type. Among requiredKeys,
// "a|b" requires a or b.
type criterionKind struct {
	criterionType              CriterionType
	requiredKeys, optionalKeys string
}

const (
	commonCriterionKeys = "type name enabled negate weight threshold"
	commandKeys         = "env pass_env timeout max_output_bytes"
	replyKeys           = "extract reply"
)

var criterionKinds = [...]criterionKind{
	{Equals, "value", "state ignore_case " + replyKeys},
	{Contains, "value", "state ignore_case " + replyKeys},
	{Regex, "value", "state ignore_case " + replyKeys},
	{JSONSchema, "", "state schema file " + replyKeys},
	{JSONPath, "path", "state value ignore_case " + replyKeys},
	{Label, "value", "state labels " + replyKeys},
	{Choice, "value labels", replyKeys},
	{Number, "value", "state tolerance " + replyKeys},
	{FileExists, "path", ""},
	{FileContains, "path value", "ignore_case"},
	{FileMatches, "path value", "ignore_case"},
	{Command, "command", "state input output " + commandKeys},
	{Reference, "file", "path"},
	{ToolCalled, "tool|order", "arguments count min_count max_count"},
	{LLMJudge, "rubric", "reference path judge panel"},
	{PairwiseJudge, "rubric", "reference judge"},
	{AgentJudge, "rubric command|preset", "reference judge output providers " + commandKeys},
	{Custom, "func", "value arguments"},
}

func criterionTypes() []CriterionType {
	types := make([]CriterionType, len(criterionKinds))
	for i, kind := range criterionKinds {
		types[i] = kind.criterionType
	}
	return types
}

func (c *validator) checkCriteria(task Key, criteria []Criterion) {
	names, hasWeight := map[string]bool{}, false
	for i, criterion := range criteria {
		key := task.At("criteria", i)
		if !checkEnum(c, key.Dot("type"), criterion.Type, criterionTypes()...) {
			hasWeight = true
			continue
		}
		if !criterion.IsEnabled() {
			continue
		}
		if criterion.Name != "" && names[criterion.Name] {
			c.addProblem(key.Dot("name"), "%q is used twice in this task", criterion.Name)
		}
		names[criterion.Name] = true
		hasWeight = hasWeight || Or(criterion.Weight, 1) != 0
		c.checkCriterionKeys(key, criterion)
		c.checkCriterionValues(key, criterion)
	}
	if !hasWeight {
		c.addProblem(task.Dot("criteria"), "no enabled criterion has any weight, so no trial could fail")
	}
}

func (c *validator) checkCriterionKeys(key Key, criterion Criterion) {
	kind := criterionKinds[slices.Index(criterionTypes(), criterion.Type)]
	usedKeys := listSetKeys(criterion)
	for requirement := range strings.FieldsSeq(kind.requiredKeys) {
		alternatives := strings.Split(requirement, "|")
		if len(without(slices.Clone(alternatives), usedKeys)) == len(alternatives) {
			c.addProblem(key.Dot(alternatives[0]), "%s needs %s", kind.criterionType, strings.Join(alternatives, " or "))
		}
	}
	acceptedKeys := strings.Fields(strings.ReplaceAll(kind.requiredKeys, "|", " ") + " " + kind.optionalKeys + " " + commonCriterionKeys)
	c.rejectKeys(key.Dot, string(kind.criterionType), without(usedKeys, acceptedKeys))
}

func (c *validator) checkCriterionValues(key Key, criterion Criterion) {
	checkRange(c, key.Dot("weight"), criterion.Weight, 0, math.MaxFloat32)
	c.checkThreshold(key.Dot("threshold"), criterion.Threshold)
	c.checkEvaluator(key.Dot("judge"), criterion.Judge)
	c.checkProgram(key.Dot, criterion.Program)
	c.checkPanel(key, criterion)
	checkRange(c, key.Dot("tolerance"), criterion.Tolerance, 0, math.MaxFloat64)
	if criterion.Reply != "" {
		checkEnum(c, key.Dot("reply"), criterion.Reply, LastReply, AnyReply)
	}
	if criterion.Input != "" {
		checkEnum(c, key.Dot("input"), criterion.Input, AnswerInput, TranscriptInput)
	}
	if criterion.Schema != nil && criterion.File != "" {
		c.addProblem(key.Dot("file"), "give schema or file, not both")
	}

	checkRange(c, key.Dot("count"), criterion.Count, 0, math.MaxInt)
	checkRange(c, key.Dot("min_count"), criterion.MinCount, 0, Or(criterion.MaxCount, math.MaxInt))
	checkRange(c, key.Dot("max_count"), criterion.MaxCount, 0, math.MaxInt)
	hasRange := criterion.MinCount != nil || criterion.MaxCount != nil
	if criterion.Count != nil && hasRange {
		c.addProblem(key.Dot("count"), "give count, or min_count and max_count, not both")
	}
	if criterion.Type == ToolCalled && criterion.Tool == "" && (hasRange || criterion.Count != nil || criterion.Arguments != nil) {
		c.addProblem(key.Dot("tool"), "is missing: arguments and counts are those of one tool")
	}
}

func (c *validator) checkPanel(key Key, criterion Criterion) {
	for i := range criterion.Panel {
		c.checkEvaluator(key.At("panel", i), &criterion.Panel[i])
	}
	switch judgeCount := len(criterion.Panel); {
	case criterion.Panel == nil:
	case criterion.Judge != nil:
		c.addProblem(key.Dot("panel"), "give judge or panel, not both")
	case judgeCount < 3 || judgeCount%2 == 0:
		c.addProblem(key.Dot("panel"), "needs an odd number of judges, at least 3, so that a vote cannot tie; it has %d", judgeCount)
	}
}

func (c *validator) checkProgram(key func(string) Key, p Program) {
	if p.Preset != "" && checkEnum(c, key("preset"), p.Preset, ClaudeCode) {
		c.rejectKeys(key, "a preset", listSetKeys(Program{Output: p.Output, Providers: p.Providers}))
	}
	if p.Output != "" {
		checkEnum(c, key("output"), p.Output, Text, JSONL)
	}
	for _, provider := range p.Providers {
		checkEnum(c, key("providers"), provider, chat.Providers()...)
	}
	checkRange(c, key("max_output_bytes"), p.MaxOutputBytes, 1, 1<<30)
}
