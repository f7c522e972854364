package diagnostic

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/internal/rule"
)

// FormatCounts returns a table of the number of findings of each rule or check,
// integrity first and then the most frequent. It is empty if there are no findings.
func FormatCounts(findings []Finding) string {
	if len(findings) == 0 {
		return ""
	}
	type row struct {
		category rule.Category
		id       rule.ID
	}
	counts := map[row]int{}
	for _, f := range findings {
		counts[row{f.Category, f.ID()}]++
	}
	rows := slices.SortedFunc(maps.Keys(counts), func(a, b row) int {
		return cmp.Or(compareCategories(a.category, b.category), counts[b]-counts[a], cmp.Compare(a.id, b.id))
	})
	var table strings.Builder
	for _, r := range rows {
		fmt.Fprintf(&table, "%5d  %-9s  %s\n", counts[r], r.category, r.id)
	}
	fmt.Fprintf(&table, "%5d  in total; evalvet explain RULE describes a rule\n", len(findings))
	return table.String()
}
