package settings

// ReleaseLabel is the settings of the release-label gate.
type ReleaseLabel struct {
	// Enabled turns the check on or off. Unset, evalvet gate runs it only in a
	// repository that uses conventional commits.
	Enabled *bool `yaml:"enabled" json:"enabled"`
	// Include lists globs of files in which every struct with key tags is config.
	Include []Glob `yaml:"include" json:"include"`
	// Exclude lists globs of files that hold no config and no contract.
	Exclude []Glob `yaml:"exclude" json:"exclude"`
}

// Off reports whether the check is turned off.
func (r ReleaseLabel) Off() bool { return r.Enabled != nil && !*r.Enabled }
