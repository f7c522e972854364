package proseparity

import (
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strings"
)

// go/doc/comment is not used to find links: it gives no positions, and rejects
// links to unexported names, which editors follow.
var (
	linkPattern       = regexp.MustCompile(`(?:^|[\s(,;/])\[\*?((?:[\w.-]+/)*[\pL_][\pL\pN_]*(?:\.[\pL_][\pL\pN_]*){0,2})\]`)
	definitionPattern = regexp.MustCompile(`(?m)^\s*\[([^\]]+)\]:\s+\S+`)
	trailingWord      = regexp.MustCompile(`\pL\p{Ll}*,? $`)
)

// A docLink is a name in square brackets in a doc comment.
type docLink struct {
	target string
	pos    token.Pos
	// isInSentence is set if a word precedes the link.
	isInSentence bool
	// line is the line of the comment, without the link.
	line string
}

func listDocComments(file *ast.File) []*ast.CommentGroup {
	groups := []*ast.CommentGroup{file.Doc}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			groups = append(groups, node.Doc)
			return false
		case *ast.FuncLit, *ast.CompositeLit:
			return false
		case *ast.GenDecl:
			if node.Tok == token.IMPORT { // the comment may be C
				return false
			}
			groups = append(groups, node.Doc)
		case *ast.TypeSpec:
			groups = append(groups, node.Doc, node.Comment)
		case *ast.ValueSpec:
			groups = append(groups, node.Doc, node.Comment)
		case *ast.Field:
			groups = append(groups, node.Doc, node.Comment)
		}
		return true
	})
	return slices.DeleteFunc(groups, func(group *ast.CommentGroup) bool { return group == nil })
}

func listLinks(group *ast.CommentGroup) []docLink {
	var links []docLink
	for i, comment := range group.List {
		if !strings.Contains(comment.Text, "[") {
			continue
		}
		previousText := ""
		if i > 0 {
			previousText = group.List[i-1].Text
		}
		nextOffset := len("//")
		for line := range strings.Lines(comment.Text[nextOffset:]) {
			lineOffset := nextOffset
			nextOffset += len(line)
			if isCodeLine(line) {
				continue
			}
			for _, match := range linkPattern.FindAllStringSubmatchIndex(line, -1) {
				before, target, after := line[:match[2]-1], line[match[2]:match[3]], line[match[1]:]
				if isDelimited(before, after) && !hasDefinition(group, target) {
					isInSentence := trailingWord.MatchString(previousText + strings.TrimSuffix(before, "["))
					links = append(links, docLink{target, comment.Pos() + token.Pos(lineOffset+match[2]-1), isInSentence, before + after})
				}
			}
		}
	}
	return links
}

// isCodeLine reports whether a comment line is indented code, an annotation or a grammar rule.
func isCodeLine(line string) bool {
	isListItem := strings.HasPrefix(strings.TrimLeft(line, " "), "- ")
	isIndented := strings.HasPrefix(line, "\t") || strings.HasPrefix(line, "  ") && !isListItem
	return isIndented || strings.ContainsAny(line[:min(2, len(line))], "@+") || strings.Contains(line, " = ")
}

// isDelimited distinguishes a link from an index expression, a Markdown link and quoted text.
func isDelimited(before, after string) bool {
	isQuoted := strings.Count(before, "`")%2 == 1 || strings.Count(before, `"`)%2 == 1
	return !isQuoted && (after == "" || strings.ContainsAny(after[:1], " \r\n.,;:)'/?!"))
}

func hasDefinition(group *ast.CommentGroup, target string) bool {
	definitions := definitionPattern.FindAllStringSubmatch(group.Text(), -1)
	return slices.ContainsFunc(definitions, func(match []string) bool { return match[1] == target })
}
