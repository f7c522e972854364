package configkey_test

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/evalvet/evalvet/internal/configkey"
)

func TestParseField(t *testing.T) {
	type keys = map[string]string
	for tag, expected := range map[reflect.StructTag]configkey.Field{
		``:                            {KeysByTag: keys{}},
		`json:"j" yaml:"y,omitempty"`: {Key: "y", KeysByTag: keys{"json": "j", "yaml": "y"}},
		`yaml:"-" json:"j"`:           {KeysByTag: keys{}, Skipped: true},
		`yaml:"y" json:"-"`:           {Key: "y", KeysByTag: keys{"yaml": "y"}},
		`yaml:"-" env:"KEY"`:          {Key: "KEY", KeysByTag: keys{"env": "KEY"}},
		`json:"-,"`:                   {Key: "-", KeysByTag: keys{"json": "-"}},
		`mapstructure:",squash"`:      {KeysByTag: keys{}, Inline: true},
		`yaml:"inline"`:               {Key: "inline", KeysByTag: keys{"yaml": "inline"}},
	} {
		assert.Equal(t, expected, configkey.ParseField(tag), tag)
	}
}

func TestLookupTakesFirstPresentTag(t *testing.T) {
	assert.Equal(t, configkey.Value("y"), configkey.Lookup(`json:"j" yaml:"y"`, "toml", "yaml", "json"))
	assert.Empty(t, configkey.Lookup(`json:"j" yaml:""`, "yaml", "json"))
}

func TestListKeys(t *testing.T) {
	assert.Equal(t, []string{"j", "KEY", "key"}, configkey.ListKeys(`long:"key" env:"KEY" json:"j,omitempty" yaml:"-" db:"d"`))
}
