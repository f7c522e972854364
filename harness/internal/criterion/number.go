package criterion

import (
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/evalvet/evalvet/harness/suite"
)

func bindNumber(b *binding) Func {
	value := b.renderer.NonEmpty("value", b.Value)
	expected, found := findLastNumber(value)
	switch {
	case b.Value == "": // suite.Check reports it.
	case !found:
		b.renderer.AddError("value", fmt.Errorf("%.100q contains no number", value))
	case decimalComma.MatchString(value):
		b.renderer.AddError("value", fmt.Errorf("%q is ambiguous: write decimals with a point", value))
	}
	// The decimal text is exact where the float64 is not: 0.1 must admit a difference of 0.1.
	toleranceText := strconv.FormatFloat(suite.Or(b.Tolerance, 0), 'g', -1, 64)
	tolerance, _ := new(big.Rat).SetString(toleranceText) // suite.Check rejects NaN and infinity.
	return b.gradeReplies(func(text string) (Verdict, error) {
		actual, found := findLastNumber(text)
		if !found {
			return newVerdict(false, "the answer contains no number, and the expected one is %.50s", expected.text)
		}
		difference := new(big.Rat).Sub(actual.value, expected.value)
		isEqual := difference.Abs(difference).Cmp(tolerance) <= 0
		return newVerdict(isEqual, "the answer's last number is %.50s, and the expected one is %.50s", actual.text, expected.text)
	})
}

// A number is exact, so that long integers and decimals are not rounded.
type number struct {
	text  string
	value *big.Rat
}

var (
	decimalComma = regexp.MustCompile(`^\s*-?\d+,\d\d?\s*$`)

	latexFraction  = regexp.MustCompile(`\\[dt]?frac\{(-?[\d.]+)\}\{([\d.]+)\}`)
	numberNotation = strings.NewReplacer("\u2212", "-", "{,}", ",", `,\!`, ",", `\,`, ",", "\u202f", ",", "\u2009", ",", `\$`, "$")

	// The exponent has at most 3 digits, which bounds the size of an exact value.
	numberPattern = regexp.MustCompile(`(?:\d{1,3}(?:,\d{3})+\b(?:\.\d+)?|\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d{1,3}\b)?`)
	signSuffix    = regexp.MustCompile(`(?:^|[^\pL\d)\]%-])-\p{Sc}?$`)
)

// findLastNumber reads integers, decimals, thousands separators, exponents and
// fractions. A hyphen after a word or a number, as in 10-3, is not a sign.
func findLastNumber(text string) (number, bool) {
	text = numberNotation.Replace(text)
	if strings.Contains(text, "frac{") {
		text = latexFraction.ReplaceAllString(text, "$1/$2")
	}
	end := strings.LastIndexAny(text, "0123456789") + 1
	// Only the last run of number characters is searched, however long the text is.
	const maxNumberLength = 10_000
	runStart := max(len(strings.TrimRight(text[:end], "0123456789.,/eE+-")), end-maxNumberLength)
	spans := numberPattern.FindAllStringIndex(text[runStart:end], -1)
	if len(spans) == 0 {
		return number{}, false
	}
	start := runStart + spans[len(spans)-1][0]
	previous, _ := utf8.DecodeLastRuneInString(text[:start])
	if text[start] == '.' && (previous == '.' || isWordCharacter(previous)) {
		start++ // The point ends a sentence or an ellipsis.
	}
	value := parseDecimal(text[start:end])

	// Two slashes make a date, not a fraction.
	if len(spans) >= 2 && strings.Count(text[runStart:end], "/") == 1 && value.Sign() != 0 {
		numeratorStart, numeratorEnd := runStart+spans[len(spans)-2][0], runStart+spans[len(spans)-2][1]
		if text[numeratorEnd:start] == "/" {
			start = numeratorStart
			value.Quo(parseDecimal(text[numeratorStart:numeratorEnd]), value)
		}
	}
	const maxSignBytes = 12
	if signSuffix.MatchString(text[max(0, start-maxSignBytes):start]) {
		return number{"-" + text[start:end], value.Neg(value)}, true
	}
	return number{text[start:end], value}, true
}

// parseDecimal parses a match of numberPattern.
func parseDecimal(text string) *big.Rat {
	value, _ := new(big.Rat).SetString(strings.ReplaceAll(text, ",", ""))
	return value
}
