// Package configkey lists the struct tags that name a config key, and parses them.
package configkey

import (
	"reflect"
	"slices"
	"strings"
)

// FileTags returns the tags that name a key in a file. If a field has several, the
// earliest in this list is the one that users most likely write.
func FileTags() []string {
	return []string{"yaml", "toml", "mapstructure", "koanf", "hcl", "ini", "json"}
}

// EnvironmentTags returns the tags that name an environment variable.
func EnvironmentTags() []string { return []string{"env", "envconfig"} }

// FlagTags returns the tags that name a command-line flag.
func FlagTags() []string { return []string{"flag", "long", "name"} }

// An Option follows the key in a tag, after a comma.
type Option string

// The options that change which keys a struct has, or when they are written.
const (
	Inline    Option = "inline" // YAML libraries
	Squash    Option = "squash" // mapstructure
	Embed     Option = "embed"  // encoding/json/v2
	Remain    Option = "remain" // mapstructure: a map that takes all other keys
	OmitEmpty Option = "omitempty"
	OmitZero  Option = "omitzero"
)

// A Value is the value of one struct tag, such as "model,omitempty".
type Value string

// Lookup returns the value of the first of tagNames that the field has, or "".
func Lookup(tag reflect.StructTag, tagNames ...string) Value {
	for _, tagName := range tagNames {
		if value, ok := tag.Lookup(tagName); ok {
			return Value(value)
		}
	}
	return ""
}

// IsSkipped reports whether the tag excludes its field.
func (v Value) IsSkipped() bool { return v == "-" }

// Key returns the key that the tag names. It is "" if the tag names none or skips the field.
func (v Value) Key() string {
	if v.IsSkipped() {
		return ""
	}
	key, _, _ := strings.Cut(string(v), ",")
	return key
}

// HasOption reports whether the tag has any of the options.
func (v Value) HasOption(options ...Option) bool {
	_, list, _ := strings.Cut(string(v), ",")
	for option := range strings.SplitSeq(list, ",") {
		if slices.Contains(options, Option(option)) {
			return true
		}
	}
	return false
}

// ListKeys returns the names by which users set a field, in files, the environment or flags.
func ListKeys(tag reflect.StructTag) []string {
	if tag == "" {
		return nil
	}
	var keys []string
	for _, tagName := range slices.Concat(FileTags(), EnvironmentTags(), FlagTags()) {
		if key := Lookup(tag, tagName).Key(); key != "" {
			keys = append(keys, key)
		}
	}
	return keys
}

// A Field is what a struct field's tags say when its decoder is not known.
type Field struct {
	// Key is the name that users most likely write, or "" if no tag names one.
	Key string
	// KeysByTag has the name under each file or environment tag.
	KeysByTag map[string]string
	// Skipped is set if the preferred tag is "-" and no environment tag names a key.
	Skipped bool
	// Inline is set if the field's own keys replace it in its struct.
	Inline bool
}

// ParseField reads the [FileTags] and [EnvironmentTags] of a field, in that order.
func ParseField(tag reflect.StructTag) Field {
	field := Field{KeysByTag: map[string]string{}}
	preferredTagSkips := false
	for _, tagName := range slices.Concat(FileTags(), EnvironmentTags()) {
		value := Lookup(tag, tagName)
		field.Inline = field.Inline || value.HasOption(Inline, Squash, Embed)
		preferredTagSkips = preferredTagSkips || value.IsSkipped() && field.Key == ""
		// A secret is often kept out of files and read from the environment.
		if value.Key() == "" || preferredTagSkips && !slices.Contains(EnvironmentTags(), tagName) {
			continue
		}
		field.KeysByTag[tagName] = value.Key()
		if field.Key == "" {
			field.Key = value.Key()
		}
	}
	field.Skipped = preferredTagSkips && field.Key == ""
	return field
}
