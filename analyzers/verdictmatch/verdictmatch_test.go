package verdictmatch_test

import (
	"testing"

	"github.com/evalvet/evalvet/analyzers/verdictmatch"
	"github.com/evalvet/evalvet/internal/rule/ruletest"
)

func TestSubstrings(t *testing.T) { ruletest.Archive(t, "substring").Check(verdictmatch.Rule) }

func TestFirstMatches(t *testing.T) { ruletest.Archive(t, "first").Check(verdictmatch.Rule) }
