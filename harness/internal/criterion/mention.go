package criterion

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// contextBytes bounds the text around a mention that patterns are matched against,
// which keeps the time linear in the answer's length.
const contextBytes = 80

// A mention is an occurrence of a label as a whole word.
type mention struct {
	label         string
	start, end    int
	before, after string
}

// findLabels returns the distinct labels that text names. If preferStated is set and
// text states one of several as its answer, only that one is returned.
func findLabels(text string, labels []string, preferStated bool) []string {
	if slices.Contains(labels, "a") || slices.Contains(labels, "i") {
		text = maskOneLetterWords(text)
	}
	text = normalizeText(text, true)
	mentions := findMentions(text, labels)
	var named []string
	for _, mention := range mentions {
		if !slices.Contains(named, mention.label) {
			named = append(named, mention.label)
		}
	}
	if len(named) > 1 && preferStated {
		if label, found := findStatedLabel(text, mentions); found {
			return []string{label}
		}
	}
	return named
}

var (
	oneLetterWord = regexp.MustCompile(`\b([aAiI]) +(\pL+)`)
	sentenceStart = regexp.MustCompile(`(^|[.!?\n])[\s*"']*$`)
	// wordsAfterLabel cannot follow the article "a" or the pronoun "I".
	wordsAfterLabel = []string{"or", "and", "is", "because", "since", "as", "seems", "appears", "looks", "fits", "matches"}
	// verbsAfterLabel can follow only the pronoun.
	verbsAfterLabel = []string{"was", "would", "should", "must", "might"}
)

// maskOneLetterWords replaces the English article and pronoun, which are not the labels A and I.
func maskOneLetterWords(text string) string {
	masked := []byte(text)
	for _, match := range oneLetterWord.FindAllStringSubmatchIndex(text, -1) {
		offset, nextWord := match[2], text[match[4]:match[5]]
		isWord := !slices.Contains(wordsAfterLabel, strings.ToLower(nextWord))
		switch text[offset] {
		case 'A':
			nextInitial, _ := utf8.DecodeRuneInString(nextWord)
			isWord = isWord && !slices.Contains(verbsAfterLabel, nextWord) && unicode.IsLower(nextInitial) &&
				sentenceStart.MatchString(text[max(0, offset-contextBytes):offset])
		case 'a':
			isWord = isWord && !slices.Contains(verbsAfterLabel, nextWord)
		}
		if isWord {
			masked[offset] = '_'
		}
	}
	return string(masked)
}

var negationSuffix = regexp.MustCompile(`(\bnot|n['’]t|\bneither|\bnor|\brather than|\binstead of) +(an? |_ |option |choice )?[("'*]*$`)

// findMentions returns the mentions that are not negated, in order. Longer labels
// are tried first, so that "not spam" is not also "spam".
func findMentions(text string, labels []string) []mention {
	labels = slices.SortedStableFunc(slices.Values(labels), func(a, b string) int { return len(b) - len(a) })
	var mentions []mention
	for start := 0; start < len(text); start++ {
		index := slices.IndexFunc(labels, func(label string) bool {
			return label != "" && strings.HasPrefix(text[start:], label) && isWholeWord(text, start, start+len(label))
		})
		if index < 0 {
			continue
		}
		end := start + len(labels[index])
		found := mention{labels[index], start, end, text[max(0, start-contextBytes):start], text[end:min(len(text), end+contextBytes)]}
		if !negationSuffix.MatchString(found.before) {
			mentions = append(mentions, found)
		}
		start = end - 1
	}
	return mentions
}

// isWholeWord treats an apostrophe or a hyphen between letters as part of the word,
// as in "I'd" and "non-spam". For a single character a period is too, as in "e.g." and "1.5".
func isWholeWord(text string, start, end int) bool {
	joiners := "'’-"
	if isSingleCharacter(text[start:end]) {
		joiners += "."
	}
	previous, size := utf8.DecodeLastRuneInString(text[:start])
	if strings.ContainsRune(joiners, previous) {
		previous, _ = utf8.DecodeLastRuneInString(text[:start-size])
	}
	next, size := utf8.DecodeRuneInString(text[end:])
	rest := text[end+size:]
	// "A.Bacteria" is a label and its option's text, unlike "e.g." and "1.5".
	isOptionText := next == '.' && len(rest) > 1 && isLetterPair(rest)
	if strings.ContainsRune(joiners, next) && !isOptionText {
		next, _ = utf8.DecodeRuneInString(rest)
	}
	return !isWordCharacter(previous) && !isWordCharacter(next)
}

func isLetterPair(text string) bool {
	first, size := utf8.DecodeRuneInString(text)
	second, _ := utf8.DecodeRuneInString(text[size:])
	return unicode.IsLetter(first) && unicode.IsLetter(second)
}

// isWordCharacter is false in scripts that put no spaces between words.
func isWordCharacter(r rune) bool {
	if r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) {
		return false
	}
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_'
}

var (
	statementPrefix = regexp.MustCompile(`(\banswer\W*( is| would be| must be)?|\b(correct|right|best|final|my) (choice|option|one)\W*( is)?|\b(choose|pick|select|go with)|\\boxed\{(\\text\w*\{)?)[\s:=*"'(\[$]*(option |choice )?[*"'(\[]*$`)
	statementSuffix = regexp.MustCompile(`^[*"')\]]* is (the )?(correct|right|best|answer)\b`)
	rejectionSuffix = regexp.MustCompile(`^[*"')\]]* (is|are) (not|wrong|incorrect|false)\b`)
	alternativeGap  = regexp.MustCompile(`^[*"')\] ]*(,? ?(or|and)( maybe| possibly)?|[/,&])[ *"'(\[]*$`)
	lineStart       = regexp.MustCompile(`(^|\n)[\s*"'(\[#-]*(option |choice )?$`)
	optionDelimiter = regexp.MustCompile(`^[*"']*([).:\]\n]| [-–—(]|,? (because|since)\b)`)
)

// findStatedLabel returns the label of the last statement such as "the answer is B"
// or, if there is none, the label that starts the answer, as in "B) Vitamin C".
func findStatedLabel(text string, mentions []mention) (label string, found bool) {
	// isHedged reports whether the mention is one of several alternatives, as in "A or B".
	isHedged := func(index int) bool {
		isJoined := func(first, second mention) bool {
			return first.label != second.label && !rejectionSuffix.MatchString(second.after) && alternativeGap.MatchString(text[first.end:second.start])
		}
		return index+1 < len(mentions) && isJoined(mentions[index], mentions[index+1]) || index > 0 && isJoined(mentions[index-1], mentions[index])
	}
	for index, mention := range slices.Backward(mentions) {
		isStated := statementPrefix.MatchString(mention.before) || statementSuffix.MatchString(mention.after)
		if isStated && !rejectionSuffix.MatchString(mention.after) {
			return mention.label, !isHedged(index)
		}
	}
	isOption := func(m mention) bool { return lineStart.MatchString(m.before) && optionDelimiter.MatchString(m.after) }
	first := mentions[0]
	listsOptions := slices.ContainsFunc(mentions, func(other mention) bool {
		return other.label != first.label && (isOption(other) || strings.HasPrefix(other.after, ")"))
	})
	return first.label, isOption(first) && !strings.Contains(strings.TrimSpace(first.before), "\n") && !isHedged(0) && !listsOptions
}
