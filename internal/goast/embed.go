package goast

import (
	"go/ast"
	"go/token"
	"path"
	"strings"
)

// ParseEmbedDirective returns the patterns of a //go:embed comment without their "all:" prefix,
// or nil for any other comment.
func ParseEmbedDirective(comment string) []string {
	directive, ok := ast.ParseDirective(token.NoPos, comment)
	if !ok || directive.Tool != "go" || directive.Name != "embed" {
		return nil
	}
	args, _ := directive.ParseArgs() // the compiler reports a malformed directive
	var patterns []string
	for _, arg := range args {
		patterns = append(patterns, strings.TrimPrefix(arg.Arg, "all:"))
	}
	return patterns
}

// MatchesEmbedPattern reports whether a go:embed pattern matches the slash-separated name, one of its
// ancestors, or possibly something under it. Both are relative to the same directory.
func MatchesEmbedPattern(pattern, name string) bool {
	patternElements, nameElements := strings.Split(pattern, "/"), strings.Split(name, "/")
	for i := range min(len(patternElements), len(nameElements)) {
		if matches, _ := path.Match(patternElements[i], nameElements[i]); !matches {
			return false
		}
	}
	return true
}
