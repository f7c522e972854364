package baddirective

import (
	_ "embed"
	"fmt"
	"go/ast"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers/internal/source"
	"github.com/evalvet/evalvet/internal/directive"
	"github.com/evalvet/evalvet/internal/rule"
)

//go:embed doc.go
var doc string

// New returns the rule, given the rules that can be ignored. The driver finds
// unused ignore directives, because it sees the findings of all rules.
func New(rules []rule.Rule) rule.Rule {
	checker := checker{ignorableRules: rules}
	return rule.Rule{
		Analyzer: &analysis.Analyzer{
			Name:     rule.DirectiveRule,
			Doc:      rule.Doc(doc),
			Requires: []*analysis.Analyzer{source.Analyzer},
			Run:      checker.checkGo,
		},
		Category:      rule.Hygiene,
		ProjectPasses: []rule.ProjectPass{{Run: checker.checkDocs}, unreachedConsumers},
	}
}

type checker struct{ ignorableRules []rule.Rule }

func (c checker) validateIgnore(d directive.Directive) error {
	if d.Kind != directive.Ignore {
		return nil
	}
	for _, id := range d.Rules() {
		if _, err := rule.Find(c.ignorableRules, rule.ID(id)); err != nil && id != rule.Mutate {
			return fmt.Errorf("evalvet:ignore takes %s or a rule, but names the %w", rule.Mutate, err)
		}
	}
	return nil
}

func (c checker) checkGo(pass *analysis.Pass) (any, error) {
	files := source.Of(pass)
	for _, file := range slices.Concat(files.Code, files.Tests) {
		var targets map[*ast.CommentGroup]target
		for _, group := range file.Comments {
			for _, comment := range group.List {
				d, found, err := directive.ParseGo(comment.Text)
				if !found {
					continue
				}
				if targets == nil {
					targets = findTargets(file)
				}
				if err == nil {
					err = c.validateIgnore(d)
				}
				if err == nil {
					err = validateTarget(d, targets[group], slices.Contains(files.Tests, file))
				}
				if err != nil {
					pass.Reportf(comment.Pos(), "%v", err)
				}
			}
		}
	}
	return nil, nil
}

func (c checker) checkDocs(project *rule.Project) ([]rule.Diagnostic, error) {
	var diagnostics []rule.Diagnostic
	for _, document := range project.Docs {
		for _, comment := range document.Directives() {
			err := comment.Err
			if err == nil {
				err = c.validateIgnore(comment.Directive)
			}
			if err != nil {
				line, column := document.Position(comment.Offset)
				position := rule.Position{File: document.Path, Line: line, Column: column}
				diagnostics = append(diagnostics, rule.Diagnostic{Position: position, Message: err.Error()})
			}
		}
	}
	return diagnostics, nil
}
