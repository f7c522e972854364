package vet

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/evalvet/evalvet/internal/rule"
	"github.com/evalvet/evalvet/internal/settings"
)

// loadSelection returns the rules that the settings of directory enable, under the flags in options.
func loadSelection(directory, projectRoot string, options Options) (*rule.Selection, error) {
	file, err := settings.Load(directory)
	if err != nil {
		return nil, err
	}
	// The file is validated alone first, so that an error names its source.
	if _, err := options.Registry.Select(file); err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(file.Dir, settings.FileName), err)
	}
	if len(options.Enable) > 0 {
		file.Enable, file.Disable = options.Enable, nil
	}
	file.Disable = slices.Concat(file.Disable, options.Disable)
	if len(options.Tags) > 0 {
		file.Tags = options.Tags
	}
	return options.Registry.Select(file.ForModule(projectRoot))
}
