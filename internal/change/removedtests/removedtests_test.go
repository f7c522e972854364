package removedtests_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/evalvet/evalvet/internal/change"
	"github.com/evalvet/evalvet/internal/change/changetest"
	"github.com/evalvet/evalvet/internal/change/guard"
	"github.com/evalvet/evalvet/internal/change/removedtests"
)

func findAndReport(t *testing.T, c *change.Change) (guard.Result, error) {
	return removedtests.Check(t.Context(), c)
}

func TestChanges(t *testing.T) { changetest.Run(t, findAndReport) }

func TestRemovalIsFoundAmongShuffledAndRenamedRows(t *testing.T) {
	table := func(label string, rows []int) map[string]string {
		var source strings.Builder
		source.WriteString("package p\nfunc TestDouble(t *testing.T) {\nfor _, tt := range []struct{ name string; in, expected int }{\n")
		for _, n := range rows {
			fmt.Fprintf(&source, "{\"%s %d\", %[2]d, %d},\n", label, n, 1000+2*n)
		}
		return map[string]string{"p_test.go": source.String() + "} { t.Run(tt.name, func(t *testing.T) { check(t, tt.in, tt.expected) }) }\n}\n"}
	}
	for seed := range 10 {
		rows := rapid.SliceOfNDistinct(rapid.IntRange(0, 999), 2, 40, rapid.ID).Example(seed)
		shuffled := rapid.Permutation(rows).Example(seed)
		result, err := findAndReport(t, changetest.New(t, table("old", rows), table("new", slices.Concat(shuffled[1:], []int{5000})), "change"))
		require.NoError(t, err)
		assert.Equal(t, fmt.Sprintf("table row TestDouble/old %d is gone\n", shuffled[0]), changetest.FormatMessages(result))
	}
}

func TestBulkRenameOfSimilarTests(t *testing.T) {
	file := func(name string, count int) map[string]string {
		var source strings.Builder
		source.WriteString("package p\n")
		for i := range count {
			fmt.Fprintf(&source, "func Test%s%d(t *testing.T) { expect(t, NewClient(base).Do(%[2]d), same) }\n", name, i)
		}
		return map[string]string{"p_test.go": source.String()}
	}
	result, err := findAndReport(t, changetest.New(t, file("Old", 3001), file("New", 3000), "change"))
	require.NoError(t, err)
	assert.Equal(t, "test TestOld3000 is gone\n", changetest.FormatMessages(result))
}

func TestExponentialHelperCallsExceedStepLimit(t *testing.T) {
	source := "package p\nfunc TestDeep(t *testing.T) { h0(t) }\n"
	for i := range 20 {
		source += fmt.Sprintf("func h%d(t *testing.T) { %s }\n", i, strings.Repeat(fmt.Sprintf("h%d(t);", i+1), 9))
	}
	_, err := findAndReport(t, changetest.New(t, map[string]string{"p_test.go": source}, map[string]string{"p_test.go": ""}, "change"))
	assert.ErrorContains(t, err, "p_test.go: TestDeep takes over")
}
