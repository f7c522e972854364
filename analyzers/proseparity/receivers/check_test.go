package receivers_test

import (
	"testing"

	"github.com/evalvet/evalvet/analyzers/proseparity/receivers"
	"github.com/evalvet/evalvet/internal/rule"
	"github.com/evalvet/evalvet/internal/rule/ruletest"
)

var receiversRule = rule.Rule{ProjectPasses: []rule.ProjectPass{receivers.Check}}

func TestClaimsAboutDeclaredConsumers(t *testing.T) {
	ruletest.Archive(t, "declared").Check(receiversRule)
}

func TestClaimsWithNoDirectives(t *testing.T) {
	ruletest.Archive(t, "inferred").Check(receiversRule)
}

func TestFieldUses(t *testing.T) {
	ruletest.Archive(t, "field_uses").Check(receiversRule)
}
