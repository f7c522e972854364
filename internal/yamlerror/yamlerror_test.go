package yamlerror_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"go.yaml.in/yaml/v4"

	"github.com/evalvet/evalvet/internal/yamlerror"
)

func TestAMessageLeadsToTheFault(t *testing.T) {
	for text, want := range map[string]string{
		"a: 1\nb: \"x\nc: 2\n": "line 4: found unexpected end of stream while scanning a quoted scalar that starts on line 2",
		"a: 1\nb: \"x":         "line 2: found unexpected end of stream",
		"a: 1\nb: c: d":        "line 2: mapping values are not allowed in this context",
		"a: 1\nb: @c":          "line 2: found character that cannot start any token; indent with spaces, not tabs, and quote a value that starts with @, ` or %",
		"a: 1\na: 2":           `line 2: mapping key "a" already defined at line 1`,
	} {
		assert.Equal(t, want, yamlerror.Message(yaml.Unmarshal([]byte(text), new(map[string]string))))
	}
}
