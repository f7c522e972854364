// Package settings reads .evalvet.yaml.
package settings

// FileName is the name of the optional settings file at a module's root.
const FileName = ".evalvet.yaml"

// Settings are the keys of the settings file. The zero value is the default.
// The golangci-lint plugin decodes the same keys by their json tags.
type Settings struct {
	// Enable lists the only rules or checks to run. Empty means all.
	Enable []string `yaml:"enable" json:"enable"`
	// Disable lists rules or checks not to run.
	Disable []string `yaml:"disable" json:"disable"`
	// Exclude lists globs of files and directories in which the linter reports nothing.
	Exclude []Glob `yaml:"exclude" json:"exclude"`
	// ExcludeRules lists, for a rule or check, globs in which it reports nothing.
	ExcludeRules map[string][]Glob `yaml:"exclude_rules" json:"exclude_rules"`
	// Tags lists build tags.
	Tags []string `yaml:"tags" json:"tags"`

	// Narration configures the narration rule.
	Narration Narration `yaml:"narration" json:"narration"`

	// Mutate configures the mutation gate.
	Mutate Mutate `yaml:"mutate" json:"mutate"`

	// ReleaseLabel configures the release-label check.
	ReleaseLabel ReleaseLabel `yaml:"release_label" json:"release_label"`
}
