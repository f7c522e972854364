package baddirective_test

import (
	"testing"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers/baddirective"
	"github.com/evalvet/evalvet/internal/rule"
	"github.com/evalvet/evalvet/internal/rule/ruletest"
)

func Test(t *testing.T) {
	ruletest.Packages(t, "a").Check(baddirective.New([]rule.Rule{{Analyzer: &analysis.Analyzer{Name: "evalroute"}}}))
}

func TestMarkdownAndGroups(t *testing.T) {
	ruletest.Archive(t, "more").Check(baddirective.New([]rule.Rule{{Analyzer: &analysis.Analyzer{Name: "evalroute"}}}))
}

func TestUnreachedConsumers(t *testing.T) {
	ruletest.Archive(t, "consumers").Check(baddirective.New(nil))
}
