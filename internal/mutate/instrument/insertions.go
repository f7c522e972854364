package instrument

import (
	"cmp"
	"go/token"
	"slices"
)

// insertions are the texts to insert into one file.
type insertions []insertion

type insertion struct {
	pos token.Pos
	// order sorts insertions at one position so that pairs nest: closing texts, then unpaired ones, then opening ones.
	order [3]int
	text  string
}

func (all *insertions) insertAt(pos token.Pos, text string) {
	*all = append(*all, insertion{pos, [3]int{1}, text})
}

func (all *insertions) insertAround(n switchNode, before, after string) {
	*all = append(*all,
		insertion{n.node.Pos(), [3]int{2, -int(n.node.End()), int(n.form)}, before},
		insertion{n.node.End(), [3]int{0, -int(n.node.Pos()), -int(n.form)}, after})
}

func (all insertions) apply(file *token.File, source []byte) []byte {
	slices.SortStableFunc(all, func(a, b insertion) int {
		return cmp.Or(cmp.Compare(a.pos, b.pos), slices.Compare(a.order[:], b.order[:]))
	})
	var result []byte
	offset := 0
	for _, in := range all {
		result = append(append(result, source[offset:file.Offset(in.pos)]...), in.text...)
		offset = file.Offset(in.pos)
	}
	return append(result, source[offset:]...)
}
