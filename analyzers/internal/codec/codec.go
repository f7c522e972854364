// Package codec finds the calls that decode a Go value from JSON, YAML and the
// like, or encode one, also through helpers, and knows which struct tags each
// library reads.
package codec

import (
	"reflect"
	"strings"

	"github.com/evalvet/evalvet/internal/configkey"
)

// A Codec is a family of libraries that agree on a format and on its keys.
type Codec uint8

// The codecs.
const (
	JSON       Codec = iota
	YAML             // yaml tags
	YAMLAsJSON       // YAML that is converted to JSON first, so json tags
	YAMLOrJSON       // yaml tags, else json tags
	TOML
	Map // any format, read into a map and then by mapstructure, viper or koanf
)

// ReadsYAML reports whether users may write the codec's input as YAML.
func (c Codec) ReadsYAML() bool { return c != JSON && c != TOML }

// ReadsJSON reports whether users may be expected to write the codec's input as JSON.
func (c Codec) ReadsJSON() bool { return c == JSON || c == YAMLAsJSON || c == Map }

// FoldsCase reports whether the codec matches keys case-insensitively.
func (c Codec) FoldsCase() bool { return c != YAML && c != YAMLOrJSON }

// lookupTag returns the value of the struct tag that the codec reads.
func (c Codec) lookupTag(tag reflect.StructTag) configkey.Value {
	switch c {
	case YAML:
		return configkey.Lookup(tag, "yaml")
	case YAMLOrJSON:
		return configkey.Lookup(tag, "yaml", "json")
	case TOML:
		return configkey.Lookup(tag, "toml")
	case Map:
		// These libraries can be configured to read any tag, and a type then has only that one.
		return configkey.Lookup(tag, "koanf", "mapstructure", "yaml", "json")
	}
	return configkey.Lookup(tag, "json")
}

// Key returns the key of a field, or "" if the codec skips it. If isInline is set,
// the field's own keys replace it in its struct.
func (c Codec) Key(fieldName string, tag reflect.StructTag, isEmbedded bool) (key string, isInline bool) {
	value := c.lookupTag(tag)
	switch {
	case value.IsSkipped():
		return "", false
	case c.inlines(value, isEmbedded):
		return "", true
	case value.Key() != "":
		return value.Key(), false
	case c.FoldsCase():
		return fieldName, false
	}
	return strings.ToLower(fieldName), false
}

func (c Codec) inlines(value configkey.Value, isEmbedded bool) bool {
	if c == YAML || c == YAMLOrJSON {
		return value.HasOption(configkey.Inline)
	}
	return isEmbedded && value.Key() == "" || value.HasOption(configkey.Embed) ||
		c == Map && value.HasOption(configkey.Squash, configkey.Remain, configkey.Inline)
}
