// Package shard splits a job with --shard I/N, and checks that the parts given to merge are the whole job.
package shard

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A Shard is part Index, from 1, of a job that is split into Count parts. A
// struct with the same fields and its own JSON tags converts to and from it.
type Shard struct {
	Index int
	Count int
}

// Parse parses "I/N".
func Parse(text string) (Shard, error) {
	indexText, countText, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(indexText)
	count, countErr := strconv.Atoi(countText)
	if indexErr != nil || countErr != nil {
		return Shard{}, fmt.Errorf("invalid shard %q: the format is I/N, with I from 1 to N", text)
	}
	parsed := Shard{Index: index, Count: count}
	return parsed, parsed.Validate()
}

// Validate returns an error unless Index is from 1 to Count.
func (s Shard) Validate() error {
	if s.Count < 1 {
		return fmt.Errorf("invalid shard %s: count must be at least 1", s)
	}
	if s.Index < 1 || s.Index > s.Count {
		return fmt.Errorf("invalid shard %s: index must be 1 to %d", s, s.Count)
	}
	return nil
}

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// Contains reports whether the job's item with the zero-based itemIndex belongs
// to s. The zero Shard contains every item.
func (s Shard) Contains(itemIndex int) bool {
	return s.Count == 0 || itemIndex%s.Count == s.Index-1
}

// A Part is the output of one shard.
type Part[T any] struct {
	Shard Shard
	// Path identifies the part in errors.
	Path  string
	Value T
}

// Order returns the values of parts by shard index. It returns an error unless
// parts contains each shard of one split exactly once.
func Order[T any](parts []Part[T]) ([]T, error) {
	if len(parts) == 0 {
		return nil, errors.New("there are no shards to merge")
	}
	first := parts[0]
	byIndex := map[int]Part[T]{}
	for _, part := range parts {
		if err := part.Shard.Validate(); err != nil {
			return nil, fmt.Errorf("%s: %w", part.Path, err)
		}
		if part.Shard.Count != first.Shard.Count {
			return nil, fmt.Errorf("%s is shard %s, but %s is shard %s", first.Path, first.Shard, part.Path, part.Shard)
		}
		if earlier, isRepeated := byIndex[part.Shard.Index]; isRepeated {
			return nil, fmt.Errorf("shard %s is repeated: %s and %s", part.Shard, earlier.Path, part.Path)
		}
		byIndex[part.Shard.Index] = part
	}
	var values []T
	for index := 1; index <= first.Shard.Count; index++ {
		part, isPresent := byIndex[index]
		if !isPresent {
			return nil, fmt.Errorf("shard %s is missing", Shard{Index: index, Count: first.Shard.Count})
		}
		values = append(values, part.Value)
	}
	return values, nil
}
