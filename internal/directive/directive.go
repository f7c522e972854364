// Package directive parses the evalvet comments in Go source and Markdown.
package directive

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"
	"unicode"
)

// Prefix starts every directive, after the comment marker.
const Prefix = "evalvet:"

// Kind is the word that follows [Prefix].
type Kind string

// The kinds of directive.
const (
	Route      Kind = "route"
	Subject    Kind = "subject"
	Evaluation Kind = "evaluation"
	Consumer   Kind = "consumer"
	Seams      Kind = "seams"
	Consumers  Kind = "consumers"
	Reference  Kind = "reference"
	Contract   Kind = "contract"
	Ignore     Kind = "ignore"
)

// A Directive is one well-formed evalvet comment.
type Directive struct {
	Kind Kind
	Args []string
	// Pos is the start of the comment. It is unset in Markdown.
	Pos token.Pos
}

// Rules returns the rules or checks that an [Ignore] directive suppresses.
func (d Directive) Rules() []string { return strings.Split(d.Args[0], ",") }

// Reason returns why an [Ignore] directive suppresses them.
func (d Directive) Reason() string { return strings.Join(d.Args[1:], " ") }

type form struct {
	kind             Kind
	usage            string
	minArgs, maxArgs int
	inGo, inMarkdown bool
}

const unlimited = 1 << 30

var forms = [...]form{
	{Route, "", 0, 0, true, false},
	{Subject, "", 0, 0, true, false},
	{Evaluation, "", 0, 0, true, false},
	{Consumer, " NAME [PARAM]", 1, 2, true, false},
	{Seams, "", 0, 0, true, false},
	{Consumers, " PKG.Type.Field", 1, 1, true, true},
	{Reference, " PKG.Type", 1, 1, false, true},
	{Contract, "", 0, 0, false, true},
	{Ignore, " RULE[,RULE] reason", 2, unlimited, true, true},
}

// ParseGo parses a Go comment, markers included. It reports whether the comment
// is intended as a directive, and an error if it is but is malformed.
func ParseGo(comment string) (d Directive, found bool, err error) {
	text, isLineComment := strings.CutPrefix(comment, "//")
	if !isLineComment {
		text = strings.TrimSuffix(strings.TrimPrefix(comment, "/*"), "*/")
	}
	text, hasLeadingSpace := strings.CutPrefix(text, " ")
	if !startsDirective(text) {
		return Directive{}, false, nil
	}
	// As with the go command's own directives, a second comment may follow.
	text, _, _ = strings.Cut(text, " //")
	d, f, err := parseDirective(text)
	switch {
	case err != nil:
	case !f.inGo:
		err = fmt.Errorf("%s%s belongs in a Markdown file, as <!-- %[1]s%[2]s%s -->", Prefix, f.kind, f.usage)
	case (hasLeadingSpace || !isLineComment) && d.Kind != Consumers:
		err = fmt.Errorf("this comment has no effect: write //%s%s, with no space after //", Prefix, f.kind)
	}
	return d, true, err
}

// ParseMarkdown is [ParseGo] for the text between <!-- and -->.
func ParseMarkdown(text string) (d Directive, found bool, err error) {
	text = strings.TrimSpace(text)
	if !startsDirective(text) {
		return Directive{}, false, nil
	}
	d, f, err := parseDirective(text)
	if err == nil && !f.inMarkdown {
		err = fmt.Errorf("%s%s belongs in Go source, not in Markdown", Prefix, f.kind)
	}
	return d, true, err
}

// startsDirective distinguishes "evalvet:route" from prose such as "evalvet: a linter".
func startsDirective(text string) bool {
	rest, ok := strings.CutPrefix(text, Prefix)
	return ok && rest != "" && !unicode.IsSpace([]rune(rest)[0])
}

func parseDirective(text string) (Directive, form, error) {
	words := strings.Fields(strings.TrimPrefix(text, Prefix))
	d := Directive{Kind: Kind(words[0]), Args: words[1:]}
	i := slices.IndexFunc(forms[:], func(f form) bool { return f.kind == d.Kind })
	if i < 0 {
		var known []string
		for _, f := range forms {
			known = append(known, string(f.kind))
		}
		return d, form{}, fmt.Errorf("unknown directive %s%s; the directives are %s", Prefix, d.Kind, strings.Join(known, ", "))
	}
	f := forms[i]
	// The list of rules may have a space after each comma.
	for d.Kind == Ignore && len(d.Args) > 1 && strings.HasSuffix(d.Args[0], ",") {
		d.Args = slices.Replace(d.Args, 0, 2, d.Args[0]+d.Args[1])
	}
	switch n := len(d.Args); {
	case d.Kind == Ignore && n == 1:
		return d, f, fmt.Errorf("%signore %s needs a reason after the rule's name", Prefix, d.Args[0])
	case n < f.minArgs || n > f.maxArgs:
		return d, f, fmt.Errorf("malformed directive: the form is %s%s%s", Prefix, f.kind, f.usage)
	}
	return d, f, nil
}

// In returns the well-formed directives in the comment groups, which may be nil.
func In(groups ...*ast.CommentGroup) []Directive {
	var all []Directive
	for _, group := range groups {
		if group == nil {
			continue
		}
		for _, comment := range group.List {
			if d, found, err := ParseGo(comment.Text); found && err == nil {
				d.Pos = comment.Pos()
				all = append(all, d)
			}
		}
	}
	return all
}
