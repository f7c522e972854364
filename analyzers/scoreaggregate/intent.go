package scoreaggregate

import (
	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/analyzers/internal/intent"
)

const (
	failurePattern = `(\b(err(or|ored|ors)?|fail(s|ed|ure|ures)|timeouts?|crash\w*|skipped|un(scored|judged|graded)|inconclusive)\b|失败|错误|出错)`
	zeroPattern    = `(\b(count|scor|treat|record|grad|contribut)\w*\s+(\w+\s+){0,3}(as\s+(an?\s+)?(0|zero|fail|miss|wrong|incorrect|worst|non-?pass)|against|0\b|zero)|` +
		`in\s+the\s+denominator|penali[sz]|[记计按算][为作]?\s*0|分母)`
)

var (
	// zeroTopic is a failure that is meant to lower the score. A reason to record an error and continue does not say so.
	zeroTopic = intent.NewTopic(failurePattern+`.*`+zeroPattern, zeroPattern)
	// defaultTopic is a failure that is meant to get a default score.
	defaultTopic = intent.NewTopic(failurePattern, zeroPattern)
)

// hasZeroIntent reports whether a comment at or around cursor says that a failure is meant to score 0.
func (c *checker) hasZeroIntent(cursor inspector.Cursor) bool {
	return zeroTopic.IsStatedAt(c.index, cursor.Node())
}
