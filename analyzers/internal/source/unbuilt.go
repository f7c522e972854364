package source

import (
	"regexp"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// InUnbuiltFiles reports whether any of the identifiers occurs, outside a line
// comment, in a Go file that build constraints keep out of the package. Such a
// file may declare or change what it names.
func InUnbuiltFiles(pass *analysis.Pass, identifiers ...string) (bool, error) {
	for _, name := range pass.IgnoredFiles {
		if !strings.HasSuffix(name, ".go") || IsTest(name) {
			continue
		}
		content, err := pass.ReadFile(name)
		if err != nil {
			return false, err
		}
		code := lineComment.ReplaceAll(content, nil)
		if regexp.MustCompile(`[^\pL\pN_](` + strings.Join(identifiers, "|") + `)[^\pL\pN_]`).Match(code) {
			return true, nil
		}
	}
	return false, nil
}

var lineComment = regexp.MustCompile(`(?m)(^|\s)//.*`)
