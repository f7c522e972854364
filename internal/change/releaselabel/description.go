package releaselabel

import (
	"go/ast"
	"regexp"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/internal/directive"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// A schemaOption is one entry of a jsonschema tag in the style "required,description=Text,default=1".
var schemaOption = regexp.MustCompile(`(?:^|,)(\w+)=((?:\\,|[^,])*)`)

func (k key) lookupSchemaOption(name string) (string, bool) {
	for _, option := range schemaOption.FindAllStringSubmatch(k.tag.Get("jsonschema"), -1) {
		if option[1] == name {
			return option[2], true
		}
	}
	return "", false
}

// toolComment matches the lines of a comment that are not written for users.
var toolComment = regexp.MustCompile(`^\s*(\+\w|` + directive.Prefix + `\w|nolint\b|#nosec\b|(TODO|FIXME)\b|[-=]{3,}\s*$)`)

// listDescriptions returns the descriptions in the key's comments and tags, each as one line.
func (k key) listDescriptions() []string {
	var texts []string
	for _, comment := range []*ast.CommentGroup{k.field.Doc, k.field.Comment} {
		texts = append(texts, strings.Join(slices.DeleteFunc(strings.Split(comment.Text(), "\n"), toolComment.MatchString), " "))
	}
	for _, name := range lexicon.KeyDescriptionTags {
		texts = append(texts, k.tag.Get(name))
	}
	if text, ok := k.lookupSchemaOption("description"); ok {
		texts = append(texts, text)
	} else if text := k.tag.Get("jsonschema"); strings.Contains(text, " ") && !schemaOption.MatchString(text) {
		texts = append(texts, text)
	}
	for i, text := range texts {
		texts[i] = strings.Join(strings.Fields(text), " ")
	}
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

// normalizeWords returns the words of text without what cannot change its meaning: wrapping, case,
// surrounding punctuation, and the Go names in renamed.
func normalizeWords(text string, renamed map[string]string) []string {
	var words []string
	for word := range strings.FieldsSeq(text) {
		word = strings.Trim(strings.TrimRight(word, ".,;:"), "`'\"()[]")
		word = strings.TrimRight(word, ".,;:")
		if renamed[word] != "" {
			word = renamed[word]
		}
		if word != "" && word != "-" && word != "*" && word != "—" {
			words = append(words, strings.ToLower(word))
		}
	}
	return words
}

// hasDescription reports whether text equals one of the key's descriptions, or their concatenation.
func (k key) hasDescription(text string, renamed map[string]string) bool {
	current := k.listDescriptions()
	return slices.ContainsFunc(append(current, strings.Join(current, " ")), func(description string) bool {
		words := normalizeWords(description, nil)
		return slices.Equal(normalizeWords(text, nil), words) || slices.Equal(normalizeWords(text, renamed), words)
	})
}

// compareDescriptions returns two equal texts unless one of the key's descriptions changed or was removed.
func compareDescriptions(previous, current key, siblings []key, renamed map[string]string) (from, to string) {
	if previous.field == current.field {
		return "", ""
	}
	oldTexts, newTexts := previous.listDescriptions(), current.listDescriptions()
	for _, text := range oldTexts {
		// The comment of a group of fields moves to a field that is inserted first in the group.
		movedToSibling := len(newTexts) < len(oldTexts) && slices.ContainsFunc(siblings, func(k key) bool {
			_, existed := renamed[k.ident.Name]
			return !existed && k.hasDescription(text, renamed)
		})
		if !current.hasDescription(text, renamed) && !movedToSibling {
			return text, strings.Join(slices.DeleteFunc(newTexts, func(text string) bool { return previous.hasDescription(text, nil) }), " ")
		}
	}
	return "", ""
}

// formatValueChange shortens only long values, such as prompts.
func formatValueChange(before, after string) string {
	if len(before)+len(after) > 160 {
		return formatTextChange(strings.Trim(before, `"`), strings.Trim(after, `"`))
	}
	return "from " + before + " to " + after
}

// countCommonWords returns the lengths of the common prefix and suffix, which do not overlap.
func countCommonWords(a, b []string) (prefix, suffix int) {
	for prefix < min(len(a), len(b)) && a[prefix] == b[prefix] {
		prefix++
	}
	for prefix+suffix < min(len(a), len(b)) && a[len(a)-1-suffix] == b[len(b)-1-suffix] {
		suffix++
	}
	return prefix, suffix
}

// formatTextChange quotes the part in which two texts differ, with a few words around it.
func formatTextChange(before, after string) string {
	const context, maxWords = 4, 24
	previous, current := strings.Fields(before), strings.Fields(after)
	start, end := countCommonWords(previous, current)
	quote := func(words []string) string {
		from := max(0, start-context)
		to := min(len(words), len(words)-end+context, from+maxWords)
		text := strings.Join(words[from:to], " ")
		if from > 0 {
			text = "… " + text
		}
		if to < len(words) {
			text += " …"
		}
		return `"` + text + `"`
	}
	return "from " + quote(previous) + " to " + quote(current)
}
