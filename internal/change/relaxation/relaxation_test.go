package relaxation

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/internal/change"
	"github.com/evalvet/evalvet/internal/change/changetest"
	"github.com/evalvet/evalvet/internal/change/guard"
	"github.com/evalvet/evalvet/internal/settings"
)

func TestChanges(t *testing.T) {
	changetest.Run(t, func(t *testing.T, c *change.Change) (guard.Result, error) { return Check(t.Context(), c) })
}

func TestCompareSettings(t *testing.T) {
	compare := func(before, after string) (message string) {
		oldSettings, err := settings.Parse([]byte(before))
		require.NoError(t, err)
		newSettings, err := settings.Parse([]byte(after))
		require.NoError(t, err)
		for _, r := range compareSettings(revision{oldSettings, "."}, revision{newSettings, "."}, ".") {
			message += r.key + " " + r.description
		}
		return message
	}
	for _, test := range []struct{ strict, loose, expected string }{
		{"", "enable: [deadknob]", "enable is set, which omits everything else"},
		{"enable: [proseparity]", "enable: [proseparity/links]", `enable drops "proseparity"`},
		{"disable: [proseparity/links]", "disable: [proseparity]", `disable adds "proseparity"`},
		{"exclude: [a/b/c.go]", "exclude: [a/b]", `exclude adds "a/b"`},
		{"exclude: [a/*/x]", "exclude: [a/**/x]", `exclude adds "a/**/x"`},
		{"exclude: [/gen]", "exclude: [gen]", `exclude adds "gen"`},
		{"", "exclude_rules: {deadknob: [a]}", `exclude_rules.deadknob adds "a"`},
		{"tags: [e2e]", "", `tags drops "e2e"`},
		{"narration: {wide: true}", "", "narration.wide is turned off"},
		{"narration: {patterns: [a]}", "", `narration.patterns drops "a"`},
		{"", "mutate: {min_score: 99.5}", "mutate.min_score falls from 100 to 99.5"},
		{"mutate: {include: [a/**]}", "mutate: {include: [a/b]}", `mutate.include drops "a/**"`},
		{"mutate: {exclude: ['*_gen.go']}", "mutate: {exclude: ['*.go']}", `mutate.exclude adds "*.go"`},
		{"mutate: {test_flags: [-v]}", "mutate: {test_flags: [-skip, TestA]}", `mutate.test_flags adds "-skip=TestA"`},
		{"mutate: {test_flags: [-race, -skip=A]}", "mutate: {test_flags: [-skip, A]}", `mutate.test_flags drops "-race"`},
		{"mutate: {operators: [negate, revert]}", "mutate: {operators: [negate]}", `mutate.operators drops "revert"`},
		{"mutate: {max_duration: 1s}", "mutate: {timeout: 1s}", "mutate.timeout falls to 1s"},
		{"", "mutate: {pass_env: [A_KEY]}", `mutate.pass_env adds "A_KEY"`},
		{"", "mutate: {writable_paths: [/data]}", `mutate.writable_paths adds "/data"`},
		{"", "mutate: {copy_exclude: [data]}", `mutate.copy_exclude adds "data"`},
		{"mutate: {destructive: true}", "", "mutate.destructive is turned off"},
		{"", "release_label: {enabled: false}", "release_label.enabled is turned off"},
		{"release_label: {enabled: true}", "", "release_label.enabled is no longer set"},
		{"release_label: {include: [a]}", "", `release_label.include drops "a"`},
		{"", "release_label: {exclude: [a]}", `release_label.exclude adds "a"`},
	} {
		assert.Equal(t, test.expected, compare(test.strict, test.loose))
		assert.Empty(t, compare(test.loose, test.strict), "tightening to %s", test.strict)
		assert.Empty(t, compare(test.loose, test.loose))
	}
}

func TestFindKeyLine(t *testing.T) {
	source := []byte("exclude: [a]\n# mutate: is below\nmutate:\n  exclude: [b]\n")
	for key, expected := range map[string]int{"exclude": 1, "mutate.exclude": 4, "mutate.min_score": 3, "tags": 1} {
		assert.Equal(t, expected, findKeyLine(source, key), key)
	}
}
