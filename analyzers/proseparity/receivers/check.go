// Package receivers compares what docs claim about the consumers of a route with the flows in the code.
package receivers

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/analyzers/internal/taint"
	"github.com/evalvet/evalvet/internal/directive"
	"github.com/evalvet/evalvet/internal/lexicon"
	"github.com/evalvet/evalvet/internal/markdown"
	"github.com/evalvet/evalvet/internal/rule"
)

// CheckName is the name of the check within its rule.
const CheckName = "consumers"

// Check reports the sentences that name a consumer which does not receive the route.
var Check = rule.ProjectPass{Summaries: []*analysis.Analyzer{summaryAnalyzer, taint.Analyzer}, Run: run}

type checker struct {
	fields      []*projectField
	fieldsByKey map[symbol.Key][]*projectField
	// declaredConsumers and inferredConsumers are the names of the project's consumers.
	declaredConsumers, inferredConsumers []string
	diagnostics                          []rule.Diagnostic
}

// A projectField includes its package's directory, because two modules of a project can have the same path.
type projectField struct {
	field
	dir  string
	uses []taint.FieldUse
}

func run(project *rule.Project) ([]rule.Diagnostic, error) {
	summaries, err := rule.Summaries[summary](project, summaryAnalyzer)
	if err != nil {
		return nil, err
	}
	taintResults, err := rule.Summaries[taint.Result](project, taint.Analyzer)
	if err != nil {
		return nil, err
	}
	c := &checker{fieldsByKey: map[symbol.Key][]*projectField{}}
	for _, summary := range summaries {
		for _, declared := range summary.Value.Fields {
			f := &projectField{field: declared, dir: summary.Package.Dir}
			c.fields = append(c.fields, f)
			c.fieldsByKey[f.Key] = append(c.fieldsByKey[f.Key], f)
		}
	}
	for _, result := range taintResults {
		c.addTaintResult(result.Value, result.Package.Dir)
	}

	for _, f := range c.fields {
		if f.IsDeclaredRoute || len(c.listReceivers(f)) > 0 {
			c.checkSentences(f, f.Doc)
		}
	}
	for _, summary := range summaries {
		for _, comment := range summary.Value.Passages {
			c.checkPassage(comment)
		}
	}
	for _, document := range project.Docs {
		for _, parsed := range document.Directives() {
			if parsed.Err == nil && parsed.Kind == directive.Consumers {
				c.checkPassage(extractPassage(document, parsed))
			}
		}
	}
	return c.diagnostics, nil
}

func appendUnique[E comparable](elements []E, element E) []E {
	if slices.Contains(elements, element) {
		return elements
	}
	return append(elements, element)
}

func (c *checker) addTaintResult(result *taint.Result, dir string) {
	for _, consumer := range result.Consumers {
		if consumer.Inferred {
			c.inferredConsumers = appendUnique(c.inferredConsumers, consumer.Role)
		} else {
			c.declaredConsumers = appendUnique(c.declaredConsumers, consumer.Role)
		}
	}
	for _, use := range result.FieldUses {
		for _, f := range selectNearest(c.fieldsByKey[use.Field], dir) {
			f.uses = append(f.uses, use)
		}
		if !use.Inferred { // the consumer may be declared in a dependency
			c.declaredConsumers = appendUnique(c.declaredConsumers, use.Consumer)
		}
	}
}

// selectNearest returns the fields whose directory has the longest common prefix with dir.
func selectNearest(fields []*projectField, dir string) (nearest []*projectField) {
	maxLength, segments := 0, strings.Split(dir, "/")
	for _, f := range fields {
		length := 0
		for segment := range strings.SplitSeq(f.dir+"/", "/") {
			if length == len(segments) || segment != segments[length] {
				break
			}
			length++
		}
		if length > maxLength {
			maxLength, nearest = length, nil
		}
		if length == maxLength {
			nearest = append(nearest, f)
		}
	}
	return nearest
}

// extractPassage returns the block that follows a consumers directive in Markdown.
func extractPassage(document *markdown.Document, parsed markdown.Directive) passage {
	getPosition := func(offset int) rule.Position {
		line, column := document.Position(offset)
		return rule.Position{File: document.Path, Line: line, Column: column}
	}
	extracted := passage{FieldName: parsed.Args[0], Position: getPosition(parsed.Offset)}
	block := parsed.Block()
	if block == nil {
		return extracted
	}
	start, end := markdown.Span(block)
	text := strings.TrimSpace(string(document.Source[start:end]))
	introducesNextBlock := block.Kind() == ast.KindHeading || strings.HasSuffix(text, ":")
	if next := block.NextSibling(); next != nil && introducesNextBlock && !isNonAssertive(tokenize(text)) {
		_, nextEnd := markdown.Span(next)
		end = max(end, nextEnd)
	}
	for offset, sentenceText := range splitSentences(string(document.Source[start:end])) {
		extracted.Sentences = append(extracted.Sentences, sentence{sentenceText, getPosition(start + offset)})
	}
	return extracted
}

func (c *checker) checkPassage(text passage) {
	matches := slices.DeleteFunc(slices.Clone(c.fields), func(f *projectField) bool { return !f.matchesName(text.FieldName) })
	matches = selectNearest(matches, path.Dir(text.Position.File))
	switch len(matches) {
	case 0:
		c.reportf(text.Position, "evalvet:consumers names %s, which is not a field that holds a route", text.FieldName)
	case 1:
		c.checkSentences(matches[0], text.Sentences)
	default:
		c.reportf(text.Position, "evalvet:consumers names %s, which is in both %s and %s: write the end of the package's path",
			text.FieldName, matches[0].dir, matches[1].dir)
	}
}

func (c *checker) checkSentences(f *projectField, sentences []sentence) {
	receivers, consumers := c.listReceivers(f), c.listConsumers()
	for _, s := range sentences {
		claimed := findClaimedConsumers(s.Text, consumers, topic{f.Key.Name(), len(receivers) > 0})
		falseClaims := slices.DeleteFunc(claimed, func(consumer string) bool {
			return slices.Contains(receivers, consumer) || slices.Contains(f.Owners, consumer)
		})
		if len(falseClaims) == 0 {
			continue
		}
		actual := "no consumer does"
		if len(receivers) > 0 {
			actual = "it reaches only the " + strings.Join(receivers, " and the ")
		}
		verb := "receives"
		if len(falseClaims) > 1 {
			verb = "receive"
		}
		c.reportf(s.Position, "this says that the %s %s %s, but %s", strings.Join(falseClaims, " and the "), verb, f.Name, actual)
	}
}

// listConsumers returns the consumers that a sentence can name.
func (c *checker) listConsumers() []string {
	if len(c.declaredConsumers) == 0 {
		return c.inferredConsumers
	}
	consumers := slices.Clone(c.declaredConsumers)
	for _, role := range []lexicon.Role{lexicon.Judge, lexicon.Simulator} {
		if !c.isRoleDeclared(role) {
			consumers = append(consumers, role.String())
		}
	}
	return consumers
}

func (c *checker) isRoleDeclared(role lexicon.Role) bool {
	return slices.ContainsFunc(c.declaredConsumers, func(name string) bool { return lexicon.RoleOfName(name) == role })
}

// listReceivers returns the consumers that receive f. It uses names only for the roles that no directive declares.
func (c *checker) listReceivers(f *projectField) (receivers []string) {
	for _, use := range f.uses {
		if !use.Inferred || !c.isRoleDeclared(lexicon.RoleOfName(use.Consumer)) {
			receivers = append(receivers, use.Consumer)
		}
	}
	if role := lexicon.RoleOfName(f.Key.Name()); role.IsEvaluator() && !c.isRoleDeclared(role) {
		receivers = append(receivers, role.String())
	}
	slices.Sort(receivers)
	return slices.Compact(receivers)
}

// reportf drops a duplicate, which arises if a field's own doc is also a passage.
func (c *checker) reportf(position rule.Position, format string, args ...any) {
	c.diagnostics = appendUnique(c.diagnostics, rule.Diagnostic{Position: position, Check: CheckName, Message: fmt.Sprintf(format, args...)})
}
