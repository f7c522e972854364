package settings

import (
	"fmt"
	"time"
)

// Mutate is the settings of the mutation gate.
type Mutate struct {
	// MinScore is the percentage of mutants that the tests must detect. Unset means all of them.
	MinScore *float64 `yaml:"min_score" json:"min_score"`
	// Include lists globs of the only files to mutate. Empty means all.
	Include []Glob `yaml:"include" json:"include"`
	// Exclude lists globs of files not to mutate.
	Exclude []Glob `yaml:"exclude" json:"exclude"`
	// Operators lists the mutation operators to apply. Empty means all.
	Operators []string `yaml:"operators" json:"operators"`
	// TestFlags lists flags of go test, such as -short.
	TestFlags []string `yaml:"test_flags" json:"test_flags"`
	// Timeout limits one run of the tests with a mutant. Zero derives it from the baseline.
	Timeout Duration `yaml:"timeout" json:"timeout"`
	// MaxDuration limits the whole run. Zero means no limit.
	MaxDuration Duration `yaml:"max_duration" json:"max_duration"`
	// PassEnv lists the environment variables that tests get although they look like credentials.
	PassEnv []string `yaml:"pass_env" json:"pass_env"`
	// WritablePaths lists paths outside the checkout that tests may write, and paths inside it that
	// are copied however large they are.
	WritablePaths []string `yaml:"writable_paths" json:"writable_paths"`
	// CopyExclude lists globs of data files that the tests' copies omit.
	CopyExclude []Glob `yaml:"copy_exclude" json:"copy_exclude"`
	// Destructive runs mutants that could remove or overwrite files or signal processes, even where the kernel cannot confine them.
	Destructive bool `yaml:"destructive" json:"destructive"`
}

// A Duration is a positive time, written as in "90s" or "1h30m".
type Duration time.Duration

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err != nil || parsed <= 0 {
		return fmt.Errorf("invalid duration %q: must be positive and have a unit, as in 90s or 10m", text)
	}
	*d = Duration(parsed)
	return nil
}
