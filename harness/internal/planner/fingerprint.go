package planner

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/harness/internal/simulator"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/suite"
)

// The names and values of fingerprint parts are stored in runs. Changing one
// makes earlier runs incomparable with later ones.

const (
	gradingVersionPart = "grading_version"
	// gradingVersion must be incremented when the same transcript can get another outcome.
	gradingVersion = "2"
	imagePart      = "image"
)

// simulationPrefix starts the names of the instrument's parts that describe the simulated user.
const simulationPrefix = "simulation."

// partPrefix starts the names of the instrument's parts that describe the criterion.
func (c *Criterion) partPrefix() string { return "criteria[" + c.Name + "]." }

// buildInstrumentParts returns everything that determines how the task's trials are measured.
func (b *builder) buildInstrumentParts(task *Task) record.Parts {
	parts := record.Parts{gradingVersionPart: gradingVersion}
	b.addParts(parts, "threshold", task.Threshold)
	if task.SimulatedUser != nil {
		simulation := *task.Simulation
		simulation.MaxTurns = cmp.Or(simulation.MaxTurns, new(suite.DefaultMaxTurns))
		b.addParts(parts, simulationPrefix, simulation)
		b.addParts(parts, simulationPrefix+"simulator", task.SimulatedUser.Route.Identity())
		parts[simulationPrefix+"prompt_hash"] = simulator.PromptHash(simulation)
	}
	for _, c := range task.EnabledCriteria {
		prefix, spec := c.partPrefix(), c.Criterion
		spec.Name, spec.Judge, spec.Panel, spec.Program = "", nil, nil, normalizeProgram(spec.Program)
		b.addParts(parts, prefix, spec)
		b.addParts(parts, prefix+"version", b.options.CustomCriteria[c.Func].Version)
		b.addParts(parts, prefix+"file_contents", c.fileDigest.String())
		if c.Runs() {
			b.addParts(parts, prefix+imagePart, b.getImageID())
		}
		b.addParts(parts, prefix+"prompt_hash", c.PromptHash)
		for i, judge := range c.PanelJudges {
			b.addParts(parts, fmt.Sprintf("%spanel[%d]", prefix, i), judge.Route.Identity())
		}
		if c.defaultJudge != nil {
			b.addJudgeParts(parts, task, c)
		}
	}
	return parts
}

func (b *builder) addJudgeParts(parts record.Parts, task *Task, c *Criterion) {
	prefix := c.partPrefix()
	b.addParts(parts, prefix+"judge", c.defaultJudge.Route.Identity())
	for position, ruleIndex := range b.findReachableRules(task, c) {
		rulePrefix := fmt.Sprintf("%srules[%d].", prefix, position)
		b.addParts(parts, rulePrefix+"when", b.Suite.JudgeRules[ruleIndex].When)
		b.addParts(parts, rulePrefix+"judge", b.ruleJudges[ruleIndex].Route.Identity())
	}
	if b.options.Selector != nil && c.Judge == nil {
		b.addParts(parts, prefix+"selector.version", b.options.Selector.Version)
		for i, judge := range b.SelectorJudges {
			b.addParts(parts, fmt.Sprintf("%sselector.judges[%d]", prefix, i), judge.Route.Identity())
		}
	}
}

// buildExperimentParts returns everything that determines the task's trials and their subjects.
func (b *builder) buildExperimentParts(task *Task) record.Parts {
	parts := record.Parts{"cases": fmt.Sprintf("%d with the hash %016x", task.scan.selectedCaseCount, task.scan.selectedCaseDigest)}
	// An unconfined subject could have read the expected answers.
	if b.runsSubjectCommands(task) && b.Suite.Sandbox.Mode != suite.NoSandbox {
		parts["sandbox"] = cmp.Or(b.getImageID(), "landlock")
	}
	for _, variant := range task.Variants {
		prefix, settings := "variants["+variant.Variant+"].", variant.Settings
		settings.Subject, settings.Workspace.Timeout = normalizeSubject(settings.Subject), 0
		b.addParts(parts, prefix, settings)
		b.addParts(parts, prefix+"subject", variant.Route.Identity())
		b.addParts(parts, prefix+"script_contents", variant.scriptDigest.String())
		b.addParts(parts, prefix+"workspace.template_contents", variant.templateDigest.String())
	}
	return parts
}

// normalizeSubject removes what cannot affect a reply, and hashes what may be private.
func normalizeSubject(subject suite.Subject) suite.Subject {
	subject.Route, subject.Program = "", normalizeProgram(subject.Program)
	subject.Tools, subject.MCPServers = slices.Clone(subject.Tools), slices.Clone(subject.MCPServers)
	for i, tool := range subject.Tools {
		subject.Tools[i].Program = normalizeProgram(tool.Program)
	}
	for i, server := range subject.MCPServers {
		subject.MCPServers[i].Program = normalizeProgram(server.Program)
	}
	endpoint := &subject.HTTP
	endpoint.AllowInsecureHTTP, endpoint.RequestsPerMinute, endpoint.MaxRetries, endpoint.Headers = false, nil, nil, hashValues(endpoint.Headers)
	if address, query, hasQuery := strings.Cut(endpoint.URL, "?"); hasQuery {
		endpoint.URL = address + "?" + record.Hash(query)
	}
	return subject
}

func hashValues(values map[string]string) map[string]string {
	hashes := maps.Clone(values)
	for name, value := range hashes {
		hashes[name] = record.Hash(value)
	}
	return hashes
}

// normalizeProgram clears the limits, which may be raised before a retry, and
// hashes the environment variables, which may be private.
func normalizeProgram(program suite.Program) suite.Program {
	program.Timeout, program.MaxOutputBytes, program.Env = 0, nil, hashValues(program.Env)
	return program
}

// addParts adds one part for each field that is set in value, named by its JSON path under name.
func (b *builder) addParts(parts record.Parts, name string, value any) {
	encoded, err := json.Marshal(value)
	if err != nil {
		b.addProblem("", "%s cannot be recorded: %v", name, err)
		return
	}
	b.flattenJSON(parts, name, encoded, 0)
}

func (b *builder) flattenJSON(parts record.Parts, name string, encoded json.RawMessage, depth int) {
	// Deeper objects are user data, such as schemas, in which null and {} are significant.
	const maxDepth = 2
	var object map[string]json.RawMessage
	var text string
	switch {
	case depth < maxDepth && json.Unmarshal(encoded, &object) == nil:
		for key, member := range object {
			b.flattenJSON(parts, strings.TrimSuffix(name, ".")+"."+key, member, depth+1)
		}
	case encoded[0] != '"' || json.Unmarshal(encoded, &text) != nil:
		parts[name] = b.Routes.Redact(string(encoded))
	case text != "":
		parts[name] = b.Routes.Redact(text)
	}
}
