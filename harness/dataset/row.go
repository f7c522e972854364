package dataset

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

const maxNesting = 64

// A Row holds a case's values by column. Each is a string or, from JSON, also a
// bool, a [json.Number], a [List] or a Row. JSON's null is the empty string.
type Row map[string]any

// A List is a JSON array in a [Row].
type List []any

// String returns the row as JSON, which is how a template prints it.
func (r Row) String() string { return formatJSON(r) }

// String returns the list as JSON, which is how a template prints it.
func (l List) String() string { return formatJSON(l) }

func formatJSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err.Error()
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// Value returns a column, or nil. With none of exactly that name, it takes the
// only one whose name differs just in case.
func (r Row) Value(column string) any {
	if value, exact := r[column]; exact {
		return value
	}
	var found any
	for name, value := range r {
		if !strings.EqualFold(name, column) {
			continue
		}
		if found != nil {
			return nil
		}
		found = value
	}
	return found
}

// Text returns [Row.Value] as a template prints it, or "" if there is none.
func (r Row) Text(column string) string {
	if value := r.Value(column); value != nil {
		return fmt.Sprint(value)
	}
	return ""
}

// Map returns a deep copy of the row in which transform has replaced each string
// and number.
func (r Row) Map(transform func(string) string) Row { return mapValue(r, transform).(Row) }

func mapValue(value any, transform func(string) string) any {
	switch value := value.(type) {
	case Row:
		mapped := make(Row, len(value))
		for column, inner := range value {
			mapped[column] = mapValue(inner, transform)
		}
		return mapped
	case List:
		mapped := make(List, len(value))
		for i, inner := range value {
			mapped[i] = mapValue(inner, transform)
		}
		return mapped
	case json.Number:
		if text := transform(string(value)); text != string(value) {
			return text
		}
	case string:
		return transform(value)
	}
	return value
}

// UnmarshalJSON reads an object, and keeps its numbers as they are written.
func (r *Row) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	value, err := decodeValue(decoder, 0)
	if err == io.EOF {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return err
	}
	row, isObject := value.(Row)
	if _, err := decoder.Token(); !isObject || err != io.EOF {
		return errors.New("expected one JSON object")
	}
	*r = row
	return nil
}

// decodeValue reads tokens because Decode silently drops a duplicate key.
func decodeValue(decoder *json.Decoder, depth int) (any, error) {
	if depth > maxNesting {
		return nil, fmt.Errorf("values may nest at most %d deep", maxNesting)
	}
	token, err := decoder.Token()
	switch {
	case err != nil:
		return nil, err
	case token == nil:
		return "", nil
	case token == json.Delim('['):
		return decodeList(decoder, depth)
	case token == json.Delim('{'):
		return decodeObject(decoder, depth)
	}
	return token, nil
}

func decodeList(decoder *json.Decoder, depth int) (List, error) {
	list := List{}
	for decoder.More() {
		item, err := decodeValue(decoder, depth+1)
		if err != nil {
			return nil, err
		}
		list = append(list, item)
	}
	_, err := decoder.Token()
	return list, err
}

func decodeObject(decoder *json.Decoder, depth int) (Row, error) {
	row := Row{}
	for decoder.More() {
		token, err := decoder.Token()
		if err != nil {
			return nil, err
		}
		key, _ := token.(string) // the decoder yields no other key
		if _, repeated := row[key]; repeated {
			return nil, fmt.Errorf("the key %q appears twice", key)
		}
		if row[key], err = decodeValue(decoder, depth+1); err != nil {
			return nil, err
		}
	}
	_, err := decoder.Token()
	return row, err
}
