package chat_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/evalvet/evalvet/harness/chat"
)

func TestSplitReasoning(t *testing.T) {
	for text, expected := range map[string][2]string{
		"<think>Sydney? No.</think>\nCanberra":   {"Canberra", "Sydney? No."},
		"\n <think>\n\n</think>\n\nCanberra\n":   {"Canberra\n", ""},
		"<think>a</think><think>b</think> c":     {"c", "a\n\nb"},
		"[THINK]a[/THINK]b":                      {"b", "a"},
		"<think>Canberra, or":                    {"", "Canberra, or"},
		"Sydney? No.\n</think>\n\nCanberra":      {"Canberra", "Sydney? No."},
		"Sydney? No.</think>Canberra":            {"Canberra", "Sydney? No."},
		"End with `</think>`.":                   {"End with `</think>`.", ""},
		`{"text": "a</think>b"}`:                 {`{"text": "a</think>b"}`, ""},
		" Write <think>x</think>\nto reason.":    {" Write <think>x</think>\nto reason.", ""},
		`{"reason": "has </think>", "score": 0}`: {`{"reason": "has </think>", "score": 0}`, ""},
	} {
		answer, reasoning := chat.SplitReasoning(text)
		assert.Equal(t, expected, [2]string{answer, reasoning}, text)
	}
}
