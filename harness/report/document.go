package report

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/internal/escape"
)

// A document is the content of a text, Markdown or HTML report.
type document struct {
	Title string
	// Lines are the conclusions, and Details the conditions under which they hold.
	Lines, Details []string
	Warnings       []string
	Tables         []table

	// Only the HTML page has the rest.
	Subtitle string
	Plots    []plot
	Pairs    []variantPair
	// HasAllTrials is false if trials has only those of the flipped cases, or is nil.
	HasAllTrials bool
	trials       iter.Seq2[*record.Trial, error]
}

type table struct {
	Title  string
	Header []string
	Rows   [][]string
	Notes  []string
}

func (t *table) addNote(format string, args ...any) {
	t.Notes = append(t.Notes, fmt.Sprintf(format, args...))
}

// addTable omits a table without rows.
func (d *document) addTable(t table) {
	if len(t.Rows) > 0 {
		d.Tables = append(d.Tables, t)
	}
}

func (t *table) addRow(cells ...any) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = fmt.Sprint(cell)
	}
	t.Rows = append(t.Rows, row)
}

func (d document) write(w io.Writer, format Format) error {
	return writeBuffered(w, func(out *bufio.Writer) error {
		switch format {
		case Text:
			d.writeText(out)
		case Markdown:
			d.writeMarkdown(out)
		case HTML:
			return d.writeHTML(out)
		case JUnit:
			return errors.New("only a run can be written as junit")
		default:
			return newFormatError(format)
		}
		return nil
	})
}

// writeText ends with the verdict, which stays visible after a terminal scrolls.
func (d document) writeText(out *bufio.Writer) {
	for _, t := range d.Tables {
		fmt.Fprintln(out, escape.CompactLine(t.Title))
		columns := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
		for _, row := range append([][]string{t.Header}, t.Rows...) {
			fmt.Fprintf(columns, "  %s\n", joinCells(row, escape.CompactLine, "\t"))
		}
		_ = columns.Flush() // out keeps the error
		for _, note := range t.Notes {
			fmt.Fprintf(out, "  %s\n", escape.CompactLine(note))
		}
		fmt.Fprintln(out)
	}
	for _, warning := range d.Warnings {
		fmt.Fprintf(out, "warning: %s\n", escape.CompactLine(warning))
	}
	for _, line := range slices.Concat(d.Details, d.Lines) {
		fmt.Fprintln(out, escape.CompactLine(line))
	}
}

func (d document) writeMarkdown(out *bufio.Writer) {
	fmt.Fprintf(out, "# %s\n", escape.Markdown(d.Title))
	for _, line := range slices.Concat(d.Lines, d.Details) {
		fmt.Fprintf(out, "\n%s\n", escape.Markdown(line))
	}
	for _, warning := range d.Warnings {
		fmt.Fprintf(out, "\n> **Warning:** %s\n", escape.Markdown(warning))
	}
	for _, t := range d.Tables {
		fmt.Fprintf(out, "\n## %s\n\n| %s |\n|%s\n", escape.Markdown(t.Title), joinCells(t.Header, escape.Markdown, " | "), strings.Repeat("---|", len(t.Header)))
		for _, row := range t.Rows {
			fmt.Fprintf(out, "| %s |\n", joinCells(row, escape.Markdown, " | "))
		}
		for _, note := range t.Notes {
			fmt.Fprintf(out, "\n%s\n", escape.Markdown(note))
		}
	}
}

func joinCells(cells []string, escapeCell func(string) string, separator string) string {
	escaped := make([]string, len(cells))
	for i, cell := range cells {
		escaped[i] = escapeCell(cell)
	}
	return strings.Join(escaped, separator)
}
