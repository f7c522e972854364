package narration

import (
	_ "embed"
	"go/token"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers/internal/source"
	"github.com/evalvet/evalvet/internal/rule"
	"github.com/evalvet/evalvet/internal/settings"
)

//go:embed doc.go
var doc string

// Analyzer looks for the default phrases.
var Analyzer = New(settings.Narration{}).Analyzer

// New returns the rule with the phrases that the settings ask for.
func New(s settings.Narration) rule.Rule {
	phrases, err := selectPhrases(s)
	return rule.Rule{Category: rule.Hygiene, Analyzer: &analysis.Analyzer{
		Name:             "narration",
		Doc:              rule.Doc(doc),
		Requires:         []*analysis.Analyzer{source.Analyzer},
		RunDespiteErrors: true,
		Run: func(pass *analysis.Pass) (any, error) {
			run(pass, phrases)
			return nil, err
		},
	}}
}

func selectPhrases(s settings.Narration) ([]phrase, error) {
	phrases := listDefaultPhrases()
	if s.Wide {
		phrases = append(phrases, listWidePhrases()...)
	}
	for _, pattern := range s.Patterns {
		re, err := pattern.Compile()
		if err != nil {
			return nil, err
		}
		phrases = append(phrases, phrase{pattern: func() *regexp.Regexp { return re }, message: customMessage})
	}
	return phrases, nil
}

func run(pass *analysis.Pass, phrases []phrase) {
	files := source.Of(pass)
	packageTopics := sync.OnceValue(func() topicSet { return findTopics(files.Code...) })
	for i, file := range slices.Concat(files.Code, files.Tests) {
		if i == len(files.Code) {
			phrases = slices.DeleteFunc(slices.Clone(phrases), func(p phrase) bool { return p.isCodeOnly })
		}
		topics := sync.OnceValue(func() topicSet { return packageTopics() | findTopics(file) })
		for _, group := range file.Comments {
			checkComment(pass, extractText(pass.Fset, group), phrases, topics)
		}
	}
}

// In a comment with such a link, "this PR" is the one that it links to.
var changeURL = regexp.MustCompile(`https?://\S+/(pull|commit|merge_requests)/\w`)

// checkComment reports at most one phrase on each line of a comment.
func checkComment(pass *analysis.Pass, comment commentText, phrases []phrase, topics func() topicSet) {
	lowerCaseText := strings.ToLower(comment.text)
	reported := map[line]bool{}
	for _, p := range phrases {
		if !p.mayMatch(lowerCaseText) || !p.pattern().MatchString(comment.text) {
			continue
		}
		hasLiteralMeaning := p.topic != 0 && (changeURL.MatchString(comment.text) || topics()&p.topic != 0)
		if hasLiteralMeaning {
			continue
		}
		for _, match := range p.pattern().FindAllStringIndex(comment.maskQuotations(), -1) {
			start, end := match[0], match[1]
			matchLine := comment.findLine(start)
			if reported[matchLine] || !p.isNarration(comment.findSentence(start, end), comment.text) {
				continue
			}
			reported[matchLine] = true
			pass.Reportf(matchLine.pos+token.Pos(start-matchLine.offset), "%q %s", comment.text[start:end], p.message)
		}
	}
}
