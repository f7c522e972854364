package configkeys

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode"

	extension "github.com/yuin/goldmark/v2/extension/ast"

	"github.com/evalvet/evalvet/internal/lexicon"
	"github.com/evalvet/evalvet/internal/markdown"
	"github.com/evalvet/evalvet/internal/rule"
)

var (
	// keyCell matches the names in a first cell: in code spans, or one that is alone.
	keyCell       = regexp.MustCompile("`([^`\\s:=]+):?`|^[*_]{0,2}([\\pL][\\w.\\[\\]-]*?)[*_]{0,2}$")
	indexRemover  = strings.NewReplacer("[]", "", "[*]", "", "[n]", "", "[i]", "", "[0]", "", `\`, "")
	noncurrentRow = regexp.MustCompile(`(?i)\b(removed|deprecated|planned|no longer|not yet)\b|~~`)
)

// parseKeyTable returns the keys in the first column of a table that is headed like a table of keys.
func parseKeyTable(doc *markdown.Document, table *extension.Table) []*sample {
	header := lexicon.Split(string(getText(doc, table.FirstChild().FirstChild())))
	if !lexicon.KeyColumnWords.ContainsAny(header) || lexicon.OtherColumnWords.ContainsAny(header) {
		return nil
	}
	// "Field | Value" shows one value, most often of some output.
	if cells := table.FirstChild(); cells.ChildCount() == 2 && lexicon.ValueColumnNouns.MatchesLastWord(string(getText(doc, cells.LastChild()))) {
		return nil
	}
	body, hasRows := table.LastChild().(*extension.TableBody)
	if !hasRows {
		return nil
	}
	root := &node{kind: mappingNode}
	for row := range body.Children() {
		start, end := markdown.Span(row.FirstChild())
		cell := doc.Source[start:end]
		if noncurrentRow.Match(getText(doc, row)) || bytes.ContainsAny(cell, "↳└├→") {
			continue
		}
		for i, match := range keyCell.FindAllSubmatchIndex(cell, -1) {
			if i == 0 && bytes.ContainsFunc(cell[:match[0]], unicode.IsLetter) {
				break // the cell is a sentence
			}
			from, to := max(match[2], match[4]), max(match[3], match[5])
			steps := strings.Split(indexRemover.Replace(string(cell[from:to])), ".")
			root.addPath(steps[:min(len(steps), maxDepth)], getPositionAt(doc, start+from))
			if !bytes.HasPrefix(bytes.TrimLeft(cell[match[1]:], " "), []byte(",")) {
				break // what follows explains the key
			}
		}
	}
	return []*sample{{form: keyTable, root: root, listsParameters: slices.Contains(header, "parameter")}}
}

// addPath adds the elements of a dotted key to the tree.
func (n *node) addPath(steps []string, position rule.Position) {
	for _, step := range steps {
		if n.children[step] == nil {
			n.addEntry(entry{step, position, new(node)})
		}
		n = n.children[step]
	}
}
