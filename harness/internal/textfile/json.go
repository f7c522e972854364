package textfile

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"iter"
)

// A JSONValue is the text of one value, which is valid until the next is read,
// and the line on which it starts.
type JSONValue struct {
	Text []byte
	Line int
}

// ReadJSONValues yields the elements of a top-level array or, if text does not
// start with one, its top-level values. It keeps one value in memory, of at most
// maxValueBytes. An error comes with its line and ends the sequence.
func ReadJSONValues(text io.Reader, maxValueBytes int) iter.Seq2[JSONValue, error] {
	return func(yield func(JSONValue, error) bool) {
		source := &lineCounter{source: text, maxPendingBytes: maxValueBytes}
		err := decodeValues(source, func(value JSONValue) bool { return yield(value, nil) })
		if syntaxError, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			yield(JSONValue{Line: source.advanceTo(syntaxError.ByteOffset)}, fmt.Errorf("invalid JSON: %w", syntaxError.Err))
		} else if err != nil {
			yield(JSONValue{Line: source.newlineCount + 1}, err)
		}
	}
}

func decodeValues(source *lineCounter, yield func(JSONValue) bool) error {
	decoder := jsontext.NewDecoder(source)
	isArray := decoder.PeekKind() == '['
	if isArray {
		if _, err := decoder.ReadToken(); err != nil {
			return err
		}
	}
	for !isArray || decoder.PeekKind() != ']' {
		value, err := decoder.ReadValue()
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return err
		}
		line := source.advanceTo(decoder.InputOffset() - int64(len(value)))
		source.advanceTo(decoder.InputOffset())
		if !yield(JSONValue{value, line}) {
			return nil
		}
	}
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	if _, err := decoder.ReadToken(); err != io.EOF {
		return errors.New("invalid JSON: there is more text after the array")
	}
	return nil
}

// A lineCounter converts increasing byte offsets of its source to line numbers.
type lineCounter struct {
	source io.Reader
	// pending is what has been read after offset.
	pending         bytes.Buffer
	maxPendingBytes int
	offset          int64
	newlineCount    int
}

func (c *lineCounter) Read(p []byte) (int, error) {
	if c.pending.Len() > c.maxPendingBytes {
		return 0, fmt.Errorf("a JSON value may be at most %d MiB", c.maxPendingBytes>>20)
	}
	n, err := c.source.Read(p)
	c.pending.Write(p[:n])
	return n, err
}

func (c *lineCounter) advanceTo(offset int64) (line int) {
	consumed := c.pending.Next(int(max(offset-c.offset, 0)))
	c.offset += int64(len(consumed))
	c.newlineCount += bytes.Count(consumed, []byte("\n"))
	return c.newlineCount + 1
}
