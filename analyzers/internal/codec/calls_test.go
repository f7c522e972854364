package codec_test

import (
	"cmp"
	"go/types"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/internal/rule"
	"github.com/evalvet/evalvet/internal/rule/ruletest"
)

func TestFindsDecodedAndEncodedTypes(t *testing.T) {
	report := func(pass *analysis.Pass) (any, error) {
		for verb, calls := range map[string][]codec.Call{"decodes": codec.Of(pass).Decodes, "encodes": codec.Of(pass).Encodes} {
			assert.True(t, slices.IsSortedFunc(calls, func(a, b codec.Call) int { return cmp.Compare(a.Expr.Pos(), b.Expr.Pos()) }), "in source order")
			for _, call := range calls {
				pass.Reportf(call.Expr.Pos(), "%s %s", verb, types.TypeString(call.Type, types.RelativeTo(pass.Pkg)))
			}
		}
		return nil, nil
	}
	ruletest.Archive(t, "calls").Check(rule.Rule{
		Analyzer: &analysis.Analyzer{Name: "calls", Doc: "reports them", Requires: []*analysis.Analyzer{codec.Analyzer}, Run: report},
	})
}
