// Package dataset streams the rows of CSV, TSV, JSON and JSON Lines files, in the encodings
// and dialects that editors and spreadsheets write. It holds one row in memory at a
// time.
package dataset

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"unicode/utf8"

	"github.com/evalvet/evalvet/harness/internal/textfile"
)

const maxRowBytes = 16 << 20

var (
	errLongRow  = fmt.Errorf("a row may be at most %d MiB", maxRowBytes>>20)
	errEncoding = errors.New("this is not UTF-8 text; save the file as UTF-8")
)

// A Record is a row and the line on which it starts.
type Record struct {
	Row  Row
	Line int
}

// Read yields the rows of the file, whose extension gives its format. Empty
// rows are skipped. An error names the file and line, and ends the sequence.
func Read(path string) iter.Seq2[Record, error] { return ReadWithColumns(path, nil) }

// ReadWithColumns is like [Read] for a table that has no header and the given
// columns. With no columns, it is the same as Read.
func ReadWithColumns(path string, columns []string) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		line, err := readFile(path, columns, func(r Record) bool { return yield(r, nil) })
		if err != nil && line > 0 {
			err = fmt.Errorf("%s:%d: %w", path, line, err)
		}
		if err != nil {
			yield(Record{}, err)
		}
	}
}

// readFile returns the line of its error, if that has one.
func readFile(path string, columns []string, yield func(Record) bool) (line int, err error) {
	file, err := textfile.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	text := normalizeLineEndings(file)
	switch file.Extension {
	case ".csv":
		return readTable(text, ',', columns, yield)
	case ".tsv":
		return readTable(text, '\t', columns, yield)
	}
	if len(columns) > 0 {
		return 0, fmt.Errorf("%s: columns applies only to .csv and .tsv files", path)
	}
	switch file.Extension {
	case ".jsonl", ".ndjson":
		return readJSONLines(text, yield)
	case ".json":
		return readJSON(text, yield)
	}
	return 0, fmt.Errorf("%s: a dataset's name must end in .csv, .tsv, .jsonl or .json, which .gz may follow", path)
}

// readJSON reads an array of objects, or a sequence of them, which some tools write under the same extension.
func readJSON(text io.Reader, yield func(Record) bool) (line int, err error) {
	for value, err := range textfile.ReadJSONValues(text, maxRowBytes) {
		var row Row
		if err == nil {
			err = row.UnmarshalJSON(value.Text)
		}
		if err != nil {
			return value.Line, err
		}
		if !yield(Record{row, value.Line}) {
			break
		}
	}
	return 0, nil
}

var bareCarriageReturn = regexp.MustCompile(`^[^\r\n]*\r[^\r\n]`)

// normalizeLineEndings converts the CR line endings of Excel's "CSV (Macintosh)" to LF.
func normalizeLineEndings(text io.Reader) *bufio.Reader {
	buffered := bufio.NewReaderSize(text, sampleBytes)
	if sample, _ := buffered.Peek(sampleBytes); bareCarriageReturn.Match(sample) { // a read error comes back with the first row
		return bufio.NewReaderSize(carriageReturnReader{buffered}, sampleBytes)
	}
	return buffered
}

type carriageReturnReader struct{ text io.Reader }

func (c carriageReturnReader) Read(p []byte) (int, error) {
	n, err := c.text.Read(p)
	copy(p, bytes.ReplaceAll(p[:n], []byte("\r"), []byte("\n")))
	return n, err
}

func readJSONLines(lines *bufio.Reader, yield func(Record) bool) (line int, err error) {
	for line = 1; ; line++ {
		content, err := readLine(lines)
		switch {
		case err == io.EOF:
			return 0, nil
		case err != nil:
			return line, err
		case len(bytes.TrimSpace(content)) == 0:
			continue
		case !isText(content):
			return line, errEncoding
		}
		var row Row
		if err := row.UnmarshalJSON(content); err != nil {
			return line, fmt.Errorf("%w; JSON Lines has one object on each line", err)
		}
		if !yield(Record{row, line}) {
			return 0, nil
		}
	}
}

// readLine does what a Scanner would, without searching a long line again after each read.
func readLine(lines *bufio.Reader) ([]byte, error) {
	var line []byte
	for len(line) <= maxRowBytes {
		part, err := lines.ReadSlice('\n')
		line = append(line, part...)
		if err == io.EOF && len(line) > 0 {
			return line, nil
		}
		if err != bufio.ErrBufferFull {
			return line, err
		}
	}
	return nil, errLongRow
}

// isText is false for legacy encodings, and for UTF-16 without a byte-order mark.
func isText(content []byte) bool { return utf8.Valid(content) && bytes.IndexByte(content, 0) < 0 }
