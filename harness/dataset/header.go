package dataset

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A tableHeader is the names of a table's columns.
type tableHeader struct {
	names []string
	// isConfigured is set if the names come from the suite.
	isConfigured bool
}

// resolveHeader returns the configured columns or, if there are none, the names
// in firstRow. A first row that repeats the configured columns is a header too.
func resolveHeader(firstRow, columns []string) (header *tableHeader, isHeaderRow bool, err error) {
	if len(columns) == 0 {
		names, err := parseNames(firstRow)
		return &tableHeader{names: names}, true, err
	}
	names, err := parseNames(columns)
	if err != nil {
		return nil, false, err
	}
	expected, actual := normalizeNames(names), normalizeNames(firstRow)
	isHeaderRow = slices.Equal(expected, actual)
	slices.Sort(expected)
	slices.Sort(actual)
	if !isHeaderRow && slices.Equal(expected, actual) {
		return nil, false, errors.New("this row is a header with the columns in another order; remove columns from the task")
	}
	if len(columns) > 2 && isBlank(firstRow[1:]) {
		return nil, false, errors.New("only the first cell of this row has a value; remove the row if it is a title, or else add a header above it")
	}
	return &tableHeader{names: names, isConfigured: true}, isHeaderRow, nil
}

func normalizeNames(cells []string) []string {
	var names []string
	for _, cell := range cells {
		if name := strings.ToLower(strings.TrimSpace(cell)); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func parseNames(cells []string) ([]string, error) {
	names, seen := make([]string, len(cells)), map[string]bool{}
	for i, cell := range cells {
		name := strings.TrimSpace(cell)
		if name != "" && seen[name] {
			return nil, fmt.Errorf("two columns are named %q", name)
		}
		names[i], seen[name] = name, true
	}
	return names, nil
}

// buildRow omits columns with no name, such as the index that pandas writes.
func (h *tableHeader) buildRow(cells []string) (Row, error) {
	commonCount := min(len(h.names), len(cells))
	if !isBlank(h.names[commonCount:]) || !isBlank(cells[commonCount:]) {
		source, advice := "the header has", "the header must be the first row, and "
		if h.isConfigured {
			source, advice = "columns names", ""
		}
		return nil, fmt.Errorf("this row has %d cells, but %s %d (%.200s); %sa cell that contains the separator needs quotes",
			len(cells), source, len(h.names), strings.Join(h.names, ", "), advice)
	}
	row := make(Row, commonCount)
	for i, name := range h.names[:commonCount] {
		if name != "" {
			row[name] = cells[i]
		}
	}
	return row, nil
}
