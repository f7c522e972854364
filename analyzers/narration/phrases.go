package narration

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/evalvet/evalvet/analyzers/internal/intent"
)

// A phrase is one pattern of narration.
type phrase struct {
	// substrings are lower-case texts of which every match contains one. Searching
	// for them first skips the regular expression for nearly all comments.
	substrings []string
	pattern    func() *regexp.Regexp
	message    string
	// topic, if set, exempts code that handles that topic, where the phrase has a literal meaning.
	topic topicSet
	// context, if set, must match the sentence.
	context func() *regexp.Regexp
	// isCodeOnly exempts tests, whose reason is often the fault that they guard against.
	isCodeOnly bool
	// reasonScope is where a reason for today's code makes the phrase a part of that reason.
	reasonScope reasonScope
	// exception, if set, matches a sentence in which the phrase is not narration.
	exception func() *regexp.Regexp
}

type reasonScope uint8

const (
	noScope reasonScope = iota
	sentenceScope
	commentScope
)

// guardPattern matches text on a failure that the code or the test exists to prevent.
var guardPattern = compileLazily(`(?i)\b(?:regress\w*|guard(?:s|ed|ing)?|prevent\w*|bugs?|otherwise|if an? (?:future|later))\b`)

func givesReason(text string) bool {
	return intent.IsJustification(text) || guardPattern().MatchString(text)
}

func (p phrase) mayMatch(lowerCaseText string) bool {
	return p.substrings == nil || slices.ContainsFunc(p.substrings, func(substring string) bool { return strings.Contains(lowerCaseText, substring) })
}

// isNarration reports whether sentence, which contains the phrase and is a part of comment, uses it as narration.
func (p phrase) isNarration(sentence, comment string) bool {
	isReason := p.reasonScope == sentenceScope && givesReason(sentence) || p.reasonScope == commentScope && givesReason(comment)
	return !isReason && (p.context == nil || p.context().MatchString(sentence)) && (p.exception == nil || !p.exception().MatchString(sentence))
}

// compileLazily defers compiling, which most runs never need.
func compileLazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

const (
	historyMessage = "tells the history of a change; say what the code does now, and leave the rest to the commit message"
	futureMessage  = "guesses at the future; say why the code is as it is today"
	customMessage  = "matches one of the narration patterns in the settings"

	request = `(?:PR|MR|(?i:pull request|merge request))`
	// A number that is cited as a source points to the reasons, and tells no history itself.
	citation = `\b(?:see|cf\.?|(?:described|discussed|documented|explained|reported) in|review on) (?:also )?PR|\(PR ?#\d+\)`
	// Without such a word, the number names an incident or a discussion, or the comment is not in English.
	changeWord = `(?i)\b(?:(?:since|before|after|until|as of|prior to|new in|pre-?) ?(?:PR|MR|pull|merge)|add(?:ed|s)|introduce[ds]|change[ds]|remove[ds]|fix(?:e[ds])?|move[ds]|rename[ds]|replace[ds]|refactored|extracted|split|landed|made|did)\b`
	// Things that grow while a program runs.
	storage = `(?:buf|buffer|heap|stack|slice|array|map|table|file|log|queue|pool|cache|window|size|length|len|count|capacity|memory|arena|backlog|delay|backoff|history|context|input|output|it)s?`
)

func listDefaultPhrases() []phrase {
	requests := []string{" pr", " mr", " request"}
	return []phrase{
		{substrings: []string{"this pr", "this mr", "this pull", "this merge", "this cl"}, message: historyMessage, topic: pullRequests, reasonScope: sentenceScope,
			pattern:   compileLazily(`\b[Tt]his (?:` + request + `|CL|pr)\b`),
			exception: compileLazily(`(?i)\bthis [\w ]+'s (?:reviewers?|author|title|number|branch|head|base|labels?|body|url)\b`)},
		{substrings: []string{"pr #", "pr#", "mr !", "request #"}, message: historyMessage, topic: pullRequests, reasonScope: commentScope,
			pattern:   compileLazily(`\b` + request + ` ?[#!]\d+\b`),
			context:   compileLazily(changeWord),
			exception: compileLazily(`(?i)\bupstream\b|https?://|\b[\w.-]+/[\w.-]+(?:'s)?,? \(?(?:PR|pull request)|\d (?:in|of|to|on) [\w.-]+/[\w.-]+|` + citation)},
		{substrings: requests, message: futureMessage, topic: pullRequests, reasonScope: commentScope,
			pattern: compileLazily(`\b(?i:future|follow-?up|follow-on|later|subsequent|next|upcoming) ` + request + `s?\b`),
			// A change that someone might make, and that the code guards against or allows for, is no promise.
			exception: compileLazily(request + `s? (?:that|which|cannot|can't|\w+ing)\b`)},
		{substrings: requests, message: historyMessage, topic: pullRequests, reasonScope: commentScope,
			pattern: compileLazily(`\b(?i:previous|earlier|prior) ` + request + `s?\b`)},
		{substrings: []string{"this commit", "this patch"}, message: historyMessage, topic: commits, reasonScope: sentenceScope,
			pattern: compileLazily(`(?i)\b(?:this (?:commit|patch) (?:adds|removes|changes|introduces|fixes|moves|renames|replaces)|(?:added|removed|changed|introduced|fixed|moved|renamed) (?:in|by) this (?:commit|patch))\b`)},
		{substrings: []string{"before this", "prior to this"}, message: historyMessage, isCodeOnly: true, reasonScope: commentScope,
			pattern: compileLazily(`\b(?:Before|Prior to) this (?:change|fix|refactor|refactoring)\b|\b(?:before|prior to) this (?:fix|refactor|refactoring)\b`)},
		{substrings: []string{"review"}, message: historyMessage, topic: pullRequests, reasonScope: commentScope,
			pattern: compileLazily(`(?i)\b(?:per|addresses|addressing|in response to) (?:the )?(?:code |PR )?review(?:er)?(?:'s)? (?:feedback|comments?)\b`)},
		{substrings: []string{"to grow"}, message: futureMessage,
			pattern:   compileLazily(`(?i)\bintended to grow\b`),
			exception: compileLazily(`(?i)\bnot intended|\b(?:buffer|heap|stack|slice|array|queue|pool)s? (?:is|are) intended|to grow (?:by|without|unbounded|dynamically|on demand)\b`)},
		{substrings: []string{"grow"}, message: futureMessage,
			pattern:   compileLazily(`(?i)\buntil (?:[\w.'/-]+ ){1,5}?(?:grows|grow (?:an?|their|our))\b`),
			exception: compileLazily(`(?i)\buntil (?:no|none|nothing)\b|\b(?:fail|repeat|loop|iterate|wait|spin|retr[yi]|block|poll|sleep)\w*\b.* until\b|\b` + storage + ` grows(?:$|[^ ]| (?:and|or|again|enough)\b)|\bgrows (?:past|beyond|above|over|to|by|too|large|larger|big|bigger|long|longer)\b`)},
	}
}

func listWidePhrases() []phrase {
	return []phrase{
		{message: historyMessage,
			pattern: compileLazily(`(?i)\b(?:previously|formerly|originally|no longer|(?:we|it|this|that|which) used to|used to be|(?:was|were) (?:renamed|moved|changed|removed|refactored)|this (?:change|fix|refactor)|the old (?:code|behaviou?r|implementation))\b`)},
		{message: futureMessage,
			pattern: compileLazily(`(?i)\b(?:for now|in the future|for future use|some ?day|eventually|for the time being|(?:will|may|might) (?:later )?be (?:added|extended|implemented))\b`)},
	}
}
