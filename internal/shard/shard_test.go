package shard_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/internal/shard"
)

func TestParse(t *testing.T) {
	parsed, err := shard.Parse("2/3")
	require.NoError(t, err)
	assert.Equal(t, shard.Shard{Index: 2, Count: 3}, parsed)
	for text, expected := range map[string]string{
		"3/2": "invalid shard 3/2: index must be 1 to 2",
		"0/2": "invalid shard 0/2: index must be 1 to 2",
		"0/0": "invalid shard 0/0: count must be at least 1",
		"2":   `invalid shard "2": the format is I/N, with I from 1 to N`,
		"a/2": `invalid shard "a/2": the format is I/N, with I from 1 to N`,
	} {
		_, err := shard.Parse(text)
		assert.EqualError(t, err, expected)
	}
}

func TestShardsPartitionTheItems(t *testing.T) {
	for itemIndex := range 7 {
		assert.True(t, shard.Shard{}.Contains(itemIndex))
		for index := 1; index <= 3; index++ {
			assert.Equal(t, itemIndex%3+1 == index, shard.Shard{Index: index, Count: 3}.Contains(itemIndex))
		}
	}
}

func TestOrder(t *testing.T) {
	newPart := func(path string, index, count int) shard.Part[string] {
		return shard.Part[string]{Shard: shard.Shard{Index: index, Count: count}, Path: path, Value: path}
	}
	values, err := shard.Order([]shard.Part[string]{newPart("b", 2, 2), newPart("a", 1, 2)})
	require.NoError(t, err)
	assert.Equal(t, []string{"a", "b"}, values)

	for expected, parts := range map[string][]shard.Part[string]{
		"there are no shards to merge":               nil,
		"shard 2/2 is missing":                       {newPart("a", 1, 2)},
		"shard 1/2 is repeated: a and b":             {newPart("a", 1, 2), newPart("b", 1, 2)},
		"a is shard 1/2, but b is shard 2/3":         {newPart("a", 1, 2), newPart("b", 2, 3)},
		"a: invalid shard 3/2: index must be 1 to 2": {newPart("a", 3, 2)},
	} {
		_, err := shard.Order(parts)
		assert.EqualError(t, err, expected)
	}
}
