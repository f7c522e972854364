package settings

import (
	"fmt"
	"regexp"
)

// Narration is the settings of the narration rule.
type Narration struct {
	// Wide adds phrases that often describe history but have valid uses too, such as
	// "previously" and "for now".
	Wide bool `yaml:"wide" json:"wide"`
	// Patterns lists further phrases to report.
	Patterns []Pattern `yaml:"patterns" json:"patterns"`
}

// A Pattern is a regular expression in Go's syntax.
type Pattern string

// UnmarshalText rejects a pattern that is malformed or that would match every comment.
func (p *Pattern) UnmarshalText(text []byte) error {
	*p = Pattern(text)
	_, err := p.Compile()
	return err
}

// Compile returns the pattern's regular expression.
func (p Pattern) Compile() (*regexp.Regexp, error) {
	re, err := regexp.Compile(string(p))
	if err != nil {
		return nil, fmt.Errorf("narration pattern %q: %w", p, err)
	}
	if re.MatchString("") {
		return nil, fmt.Errorf("narration pattern %q matches empty text, and so every comment", p)
	}
	return re, nil
}
