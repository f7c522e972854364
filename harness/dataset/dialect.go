package dataset

import (
	"bytes"
	"encoding/csv"
	"io"
	"regexp"
	"slices"
	"strings"
)

const sampleBytes = 64 << 10

// A dialect is how a table separates its cells.
type dialect struct {
	separator rune
	// hasSpaceAfterSeparator is set if a space follows each separator.
	hasSpaceAfterSeparator bool
	// hasSeparatorLine is set if the first line is Excel's sep=; and not the header.
	hasSeparatorLine bool
}

func (d dialect) newReader(text io.Reader) *csv.Reader {
	r := csv.NewReader(text)
	r.Comma, r.TrimLeadingSpace, r.LazyQuotes, r.FieldsPerRecord = d.separator, d.hasSpaceAfterSeparator, true, -1
	return r
}

var separatorLine = regexp.MustCompile(`^"?sep=([,;|\t])"?\r?\n`)

// detectDialect returns the dialect under which the first row has the most cells,
// because column names rarely contain a separator. Data often does, so for a table
// with no header it returns the first under which that row has columnCount cells.
// Spreadsheets write semicolons in locales with a decimal comma.
func detectDialect(sample []byte, defaultSeparator rune, columnCount int) dialect {
	if match := separatorLine.FindSubmatch(sample); match != nil {
		return dialect{separator: rune(match[1][0]), hasSeparatorLine: true}
	}
	best, maxCellCount := dialect{separator: defaultSeparator}, 1
	for _, separator := range []rune{defaultSeparator, ',', ';', '\t', '|'} {
		d := dialect{separator: separator}
		cells := d.readFirstRow(sample)
		d.hasSpaceAfterSeparator = separator != '\t' && len(cells) > 1 &&
			!slices.ContainsFunc(cells[1:], func(cell string) bool { return !strings.HasPrefix(cell, " ") })
		if columnCount > 0 && len(cells) >= columnCount && isBlank(cells[columnCount:]) {
			return d
		}
		if columnCount == 0 && len(cells) > maxCellCount {
			best, maxCellCount = d, len(cells)
		}
	}
	return best
}

func (d dialect) readFirstRow(sample []byte) []string {
	for records := d.newReader(bytes.NewReader(sample)); ; {
		cells, err := records.Read()
		if err != nil || strings.Trim(strings.Join(cells, ""), ",;|\t \"") != "" {
			return cells
		}
	}
}
