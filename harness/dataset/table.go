package dataset

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
)

// readTable takes the names of the columns from the first row if columns is empty.
func readTable(text *bufio.Reader, defaultSeparator rune, columns []string, yield func(Record) bool) (line int, err error) {
	sample, _ := text.Peek(sampleBytes) // a read error comes back with the first row
	t := newTableReader(text, detectDialect(sample, defaultSeparator, len(columns)))
	var header *tableHeader
	for {
		cells, line, err := t.readRecord()
		switch {
		case err == io.EOF:
			return 0, nil
		case err != nil:
			return line, err
		case line == 1 && t.hasSeparatorLine:
			continue
		}
		if header == nil {
			var isHeaderRow bool
			header, isHeaderRow, err = resolveHeader(cells, columns)
			if err != nil {
				return line, err
			}
			if isHeaderRow {
				continue
			}
		}
		row, err := header.buildRow(cells)
		if err != nil {
			return line, err
		}
		if !yield(Record{row, line}) {
			return 0, nil
		}
	}
}

// A tableReader reads CSV records, and retains the raw text of each for validation.
type tableReader struct {
	dialect
	source  io.Reader
	records *csv.Reader
	// pending is what has been read from source and belongs to no returned record.
	pending bytes.Buffer
	offset  int64
	line    int
}

func newTableReader(source io.Reader, d dialect) *tableReader {
	t := &tableReader{dialect: d, source: source}
	t.records = d.newReader(t)
	return t
}

func (t *tableReader) Read(p []byte) (int, error) {
	if t.pending.Len() > maxRowBytes {
		return 0, errLongRow
	}
	n, err := t.source.Read(p)
	t.pending.Write(p[:n])
	return n, err
}

// readRecord returns the next record that is not empty.
func (t *tableReader) readRecord() (cells []string, line int, err error) {
	for {
		if cells, err = t.records.Read(); err != nil {
			return nil, t.line + 1, err
		}
		line, _ = t.records.FieldPos(0)
		raw := t.pending.Next(int(t.records.InputOffset() - t.offset))
		t.offset, t.line = t.records.InputOffset(), t.line+bytes.Count(raw, []byte("\n"))
		switch {
		case !isText(raw):
			return nil, line, errEncoding
		case t.isMisquoted(raw):
			return nil, line, errors.New(`a cell that starts with " must end with one, with every " inside it doubled`)
		case !isBlank(cells):
			return cells, line, nil
		}
	}
}

// isMisquoted distinguishes the two inputs that lazy quoting accepts. A quote inside an
// unquoted cell, as in 5" nail, is harmless. An unclosed quote consumes later rows.
func (t *tableReader) isMisquoted(raw []byte) bool {
	if bytes.IndexByte(raw, '"') < 0 {
		return false
	}
	strict := t.newReader(bytes.NewReader(raw))
	strict.LazyQuotes = false
	_, err := strict.Read()
	parseErr, isParseError := errors.AsType[*csv.ParseError](err)
	if isParseError && parseErr.Err == csv.ErrBareQuote {
		// The strict reader stopped at the bare quote, so the later cells are known to be well
		// formed only if the record ends on that line.
		return bytes.Count(bytes.TrimRight(raw, "\r\n"), []byte("\n")) >= parseErr.Line
	}
	return isParseError
}

func isBlank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
}
