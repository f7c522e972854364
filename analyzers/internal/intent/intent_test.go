package intent_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/intent"
)

// sample has a slot for a comment at each position that a test uses.
const sample = `package p

//type
type record struct {
	//field
	score int
	//sibling
	count int
}

//function
func grade(r *record, failed bool) {
	//outer

	//branch
	if failed {
		//block

		r.count++ //previous
		r.score = 0 //line
	} else {
		//else
		r.count--
	}
}
`

func TestIsStatedAt(t *testing.T) {
	topic := intent.NewTopic(`\berrors?\b`, `counts as 0`)
	for _, test := range []struct {
		slot, comment string
		expected      bool
	}{
		{"line", "deliberate", true},
		{"line", "resets the score", false},
		{"previous", "deliberate", false},
		{"block", "An error, e.g. a timeout,\n// counts as 0.", true},
		{"branch", "An error scores 0.0 so that the run continues.", true},
		{"function", "grade deliberately ignores an error.", true},
		{"function", "grade is deliberately slow. It may see an error.", false},
		{"function", "grade handles an error.", false},
		{"field", "An error counts as 0.", true},
		{"type", "An error counts as 0.", true},
		{"sibling", "An error counts as 0.", false},
		{"else", "An error counts as 0.", false},
		{"outer", "An error counts as 0.", false},
	} {
		fset := token.NewFileSet()
		file, err := parser.ParseFile(fset, "p.go", strings.Replace(sample, "//"+test.slot, "// "+test.comment, 1), parser.ParseComments)
		require.NoError(t, err)
		info := &types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
		_, err = new(types.Config).Check("p", fset, []*ast.File{file}, info)
		require.NoError(t, err)
		index := codeindex.New(fset, []*ast.File{file}, info)
		write := index.Writes()[1]
		require.Equal(t, test.expected, topic.IsStatedAt(index, write.Cursor.Node(), write.Field), "%s: %s", test.slot, test.comment)
	}
}
