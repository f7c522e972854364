package criterion_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/evalvet/evalvet/harness/chat"
)

// findPassingValues returns the values for which answer passes a criterion.
func findPassingValues(t *testing.T, criterionYAML, answer string, values ...string) string {
	var passing []string
	for _, value := range values {
		if strings.HasPrefix(gradeTranscript(t, fmt.Sprintf("%s, value: '%s'", criterionYAML, value), newReply(answer)), "1 ") {
			passing = append(passing, value)
		}
	}
	return strings.Join(passing, " ")
}

func TestLetterLabels(t *testing.T) {
	for expected, answers := range map[string][]string{
		"A": {
			"A) Carbon dioxide", "A. Bacteria", "A.Bacteria", "Answer: A (Canada)", "(a)", "A because it is a prime", "A) Vitamin C", "**A** - vitamin D",
			"A is correct, B is not", "It is A, not B", "The answer is A, and B is wrong", "I think A", "A\n\nVitamin C is unrelated.",
		},
		"B": {
			"B because it is a prime", "A prime is needed, so B", "B. A prime number", "I would say B, e.g. for size", "b", "答案是B", "It's B.",
			"A) is too small. C) is too large.\nThe answer is **(B)**.", "Answer: A\nWait.\nFinal answer: B", `A and C fail, so $\boxed{\text{B}}$`,
			"Answer A is wrong; the correct option is B", "The answer isn't A, it's B", "B since a + c = 3",
		},
		"I": {"I", "I) Ninth", "I think the answer is I.", "I is correct"},
		"": {
			"I'd prefer not to respond", "I’d rather not", "I cannot answer a question like this", "A good question!", "i.e. unknown", "A or B", "Answer: A or B",
			"The answer is A/C", "A) one\nB) two\nC) three", "A. one\nB. two", "Not B", "An A-list actor", "A, B, C, D", "",
		},
	} {
		for _, answer := range answers {
			for _, criterionType := range []string{"label", "choice"} {
				assert.Equal(t, expected, findPassingValues(t, criterionType+", labels: [A, B, C, D, E, I]", answer, "A", "B", "C", "D", "E", "I"), "%s: %q", criterionType, answer)
			}
		}
	}
	assert.Equal(t, "A", findPassingValues(t, "label", "A) Carbon dioxide", "A", "C"))
	assert.Equal(t, "1", findPassingValues(t, "label, labels: [1, 2, 5]", "1, since 2.5 is too high", "1", "2", "5"))
}

func TestWordLabels(t *testing.T) {
	for answer, expected := range map[string][2]string{
		"Positive, not negative.": {"positive", "positive"},
		"It is not positive":      {"", ""},
		"non-negative":            {"", ""},
		"Partly negative. Overall my answer is positive": {"", "positive"},
	} {
		for i, criterionType := range []string{"label", "choice"} {
			assert.Equal(t, expected[i], findPassingValues(t, criterionType+", labels: [positive, negative]", answer, "positive", "negative"), answer)
		}
	}
}

func TestLastNumber(t *testing.T) {
	for answer, expected := range map[string]string{
		"3 + 15 = 18.": "18", "A: $1,234,567.50": "1234567.5", "18.00": "18", "007": "7", "1,2,3": "3", "12,3456": "3456", "about .5": "0.5", "so...5": "5", "Done.5": "5",
		"x = -4": "-4", "−4": "-4", "-$4": "-4", "$-4": "-4", "(-4)": "-4", "10-3": "3", "COVID-19": "19", "- 4": "4", "1.5e3": "1500", "2E-2": "0.02", "the5": "5",
		"3/4": "0.75", `-\frac{3}{4}`: "-0.75", "010/4": "2.5", "1/0": "0", "1/2/2020": "2020", `\boxed{1{,}000}`: "1000", "45%": "45", "1e999999": "999999",
		"9007199254740993": "9007199254740993",
	} {
		assert.Equal(t, expected, findPassingValues(t, "number", answer, expected, "9007199254740992", "-0.001"), answer)
	}
	assert.Equal(t, "0.9 1.1", findPassingValues(t, "number, tolerance: 0.1", "1", "0.89", "0.9", "1.1", "1.11"))
	assert.Equal(t, "0 the answer contains no number, and the expected one is 2", gradeTranscript(t, "number, value: '{{.n}}'", newReply("two")))
	assert.Equal(t, `value: "two" contains no number`, gradeTranscript(t, "number, value: two"))
	assert.Contains(t, gradeTranscript(t, "number, value: '1,5'"), "is ambiguous")
}

func TestAnyAnswerGetsAVerdict(t *testing.T) {
	fragments := rapid.SampledFrom(strings.Split("1|0|,|.|/|e|E|-|+| |000|A|a|I|B|)|'|é|\xff|\n|answer is |not |\\frac{|}{|}", "|"))
	rapid.Check(t, func(property *rapid.T) {
		answer := strings.Join(rapid.SliceOf(fragments).Draw(property, "fragments"), "")
		for _, criterionYAML := range []string{"number, value: 1", "choice, value: A, labels: [A, B, I]"} {
			assert.Regexp(property, "^[01] the answer", gradeTranscript(t, criterionYAML, newReply(answer)))
		}
	})
}

func TestExtract(t *testing.T) {
	reply := newReply("Answer: Lyon\r\nAnswer: Paris\r\n3 tries")
	for criterionYAML, expected := range map[string]string{
		`equals, value: Paris, extract: "Answer: (.+)"`:          `1 the answer is "Paris"`,
		`contains, value: Lyon, extract: "Answer: (.+)"`:         `0 the answer does not contain "Lyon"`,
		`equals, value: "3", extract: '\d'`:                      `1 the answer is "3"`,
		`regex, value: ".*", extract: "City: (.+)"`:              "0 the answer does not match the extract pattern /City: (.+)/",
		`contains, value: '{{extract "^ (P..)" .padded}}'`:       `1 the answer contains "Par"`,
		`number, value: '{{extract "." .n}}', extract: "(.) tr"`: "0 the answer's last number is 3, and the expected one is 2",
	} {
		assert.Equal(t, expected, gradeTranscript(t, criterionYAML, reply))
	}
	assert.Contains(t, gradeTranscript(t, `equals, value: '{{extract "x" .n}}'`), `pattern "x" does not match "2"`)
	assert.Contains(t, gradeTranscript(t, `equals, value: a, extract: "("`), "extract: error parsing regexp")
}

func TestReplySelection(t *testing.T) {
	user := chat.Message{Role: chat.User, Content: "u"}
	dialog := []chat.Message{user, newReply(`{"n": 1}`), user, newReply("2")}
	for criterionYAML, expected := range map[string]byte{
		"contains, value: n": '1', "contains, value: n, reply: last": '0', "number, value: 1": '0', "number, value: 1, reply: any": '1',
		"json_path, path: n": '0', "json_path, path: n, reply: any": '1', "equals, value: 2, reply: any": '1',
	} {
		assert.Equal(t, expected, gradeTranscript(t, criterionYAML, dialog...)[0], criterionYAML)
	}
}
