package receivers

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/internal/lexicon"
)

var (
	// A sentence ends at a period, an empty line, or the next list item or table row.
	sentenceEndPattern  = regexp.MustCompile(`[.!?]["')*_]*(\s+|$)|\n\s*(\n|[-*+|#] |\d+\. )`)
	abbreviationPattern = regexp.MustCompile(`(?i)\b(e\.g|i\.e|vs|cf)$`)
	// An identifier, a flag or a file name is one token, so that judge_model does not mention the judge.
	tokenPattern = regexp.MustCompile(`\]\([^)]*\)|--[\w-]+|[\pL\pN]+(?:(?:[._]|['’])[\pL\pN]+)*|[,;()—–]`)
)

// splitSentences yields each sentence of text with its byte offset.
func splitSentences(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		start := 0
		for _, terminator := range append(sentenceEndPattern.FindAllStringIndex(text, -1), []int{len(text), len(text)}) {
			end := terminator[0]
			if end < len(text) && abbreviationPattern.MatchString(text[start:end]) {
				continue
			}
			trimmed := strings.TrimLeft(text[start:end], " \t\n")
			if trimmed != "" && !yield(end-len(trimmed), trimmed) {
				return
			}
			start = terminator[1]
		}
	}
}

func tokenize(text string) []string { return tokenPattern.FindAllString(text, -1) }

// A topic is the route field that a text describes.
type topic struct {
	name        string
	hasConsumer bool
}

// findClaimedConsumers returns those of consumers that receive the route according to sentence.
func findClaimedConsumers(sentence string, consumers []string, field topic) (claimed []string) {
	for _, clause := range splitClauses(tokenize(sentence)) {
		if isNonAssertive(clause) || field.isOffTopic(clause) {
			continue
		}
		for _, consumer := range consumers {
			if mentionsConsumer(clause, consumer) && !slices.Contains(claimed, consumer) {
				claimed = append(claimed, consumer)
			}
		}
	}
	return claimed
}

// splitClauses splits tokens where the scope of a negation starts or ends. A comma
// alone does not end it: "not the judge, the simulator or the agent".
func splitClauses(tokens []string) (clauses [][]string) {
	getToken := func(i int) string {
		if i < 0 || i >= len(tokens) {
			return ""
		}
		return strings.ToLower(tokens[i])
	}
	start := 0
	for i := 1; i < len(tokens); i++ {
		current := getToken(i)
		endsSubordinateClause := lexicon.SubordinateClauseOpeners.Contains(getToken(start)) && (current == "," || current == ")")
		if endsSubordinateClause || startsClause(getToken(i-1), current, getToken(i+1)) {
			clauses = append(clauses, tokens[start:i])
			start = i
		}
	}
	return append(clauses, tokens[start:])
}

func startsClause(previous, current, next string) bool {
	switch {
	case current == "(":
		return lexicon.ParentheticalOpeners.Contains(next)
	case current == "which":
		return previous == ","
	case current == "and":
		return lexicon.RouteAnaphors.Contains(previous) || lexicon.PredicateOpeners.Contains(next)
	case lexicon.NegatedClauseOpeners.Contains(current):
		return (previous == "," || previous == "and") && next != "only"
	}
	return lexicon.SubordinateClauseOpeners.Contains(current) || lexicon.ClauseSeparators.Contains(current)
}

// normalizeTokens returns tokens in lower case, with ASCII apostrophes.
func normalizeTokens(tokens []string) []string {
	return strings.Fields(strings.ToLower(strings.ReplaceAll(strings.Join(tokens, " "), "’", "'")))
}

// isNonAssertive reports whether clause is negative, hypothetical or historical.
func isNonAssertive(clause []string) bool {
	clause = normalizeTokens(clause)
	for i, token := range clause {
		isNotOnly := token == "not" && i+1 < len(clause) && (clause[i+1] == "only" || clause[i+1] == "just")
		if !isNotOnly && (strings.HasSuffix(token, "n't") || lexicon.NonAssertiveWords.Contains(token)) {
			return true
		}
	}
	return false
}

// assignsOtherRoute reports whether the tokens after a consumer's name give it a different
// route. Before the name, the same words describe this one: "a separate route for the judge".
func assignsOtherRoute(following []string) bool {
	return lexicon.OtherRouteQualifiers.ContainsAny(following) && !lexicon.GradedOutputWords.ContainsAny(following)
}

// isOffTopic reports whether clause describes another route, or what a consumer does to the subject.
func (t topic) isOffTopic(clause []string) bool {
	nameWords := lexicon.Split(t.name)
	isThisRoute := func(token string) bool {
		return slices.Equal(lexicon.Split(token[strings.LastIndex(token, ".")+1:]), nameWords)
	}
	isRouteIdentifier := func(token string) bool {
		return len(lexicon.Split(token)) > 1 && !strings.ContainsAny(token, "'’") && lexicon.IsRouteName(token)
	}
	if slices.ContainsFunc(clause, isRouteIdentifier) && !slices.ContainsFunc(clause, isThisRoute) {
		return true
	}
	role := lexicon.RoleOfWords(nameWords)
	if role.IsEvaluator() || lexicon.EvaluationRouteWords.ContainsAny(nameWords) {
		return false
	}
	clause = normalizeTokens(clause)
	mayBeSubjectRoute := !t.hasConsumer || role == lexicon.Subject
	return lexicon.EvaluatorActionWords.ContainsAny(clause) || mayBeSubjectRoute && lexicon.AmbiguousEvaluatorActionWords.ContainsAny(clause)
}

func mentionsConsumer(clause []string, consumer string) bool {
	clause = normalizeTokens(clause)
	stems := make([]string, len(clause))
	for i, token := range clause {
		stems[i] = strings.TrimSuffix(strings.TrimSuffix(token, "'s"), "s")
	}
	nameWords, role := lexicon.Split(consumer), lexicon.RoleOfName(consumer)
	for i, stem := range stems {
		phrase := strings.Join(stems[i:min(i+len(nameWords), len(stems))], " ")
		isMention := stem == strings.ToLower(consumer) || phrase == strings.TrimSuffix(strings.Join(nameWords, " "), "s") ||
			role.IsEvaluator() && lexicon.RoleOfWords(stems[i:min(i+2, len(stems))]) == role
		if isMention && !assignsOtherRoute(clause[i+1:]) {
			return true
		}
	}
	return false
}
