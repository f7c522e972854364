// Package golangci is evalvet's module plugin for golangci-lint v2. Importing it
// registers the linter "evalvet".
package golangci

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/golangci/plugin-module-register/register"
	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers"
	"github.com/evalvet/evalvet/internal/settings"
	"github.com/evalvet/evalvet/internal/vet/standalone"
)

func init() { register.Plugin("evalvet", newPlugin) }

type plugin struct{ analyzers []*analysis.Analyzer }

// newPlugin takes its settings from golangci-lint alone. golangci-lint keys its cache on
// its own config, so an edit to .evalvet.yaml would leave stale results.
func newPlugin(config any) (register.LinterPlugin, error) {
	decoded, err := register.DecodeSettings[settings.Settings](config)
	if err != nil {
		return nil, fmt.Errorf("evalvet: %w", err)
	}
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	all, err := standalone.NewAnalyzers(analyzers.Registry(), settings.File{Settings: decoded, Dir: findConfigDirectory(dir)})
	return plugin{all}, err
}

// findConfigDirectory returns the directory of the config file that golangci-lint finds from dir, else dir.
func findConfigDirectory(dir string) string {
	for ancestor := dir; ; ancestor = filepath.Dir(ancestor) {
		for _, extension := range []string{"yml", "yaml", "toml", "json"} {
			if _, err := os.Stat(filepath.Join(ancestor, ".golangci."+extension)); err == nil {
				return ancestor
			}
		}
		if _, err := os.Stat(filepath.Join(ancestor, ".git")); err == nil || ancestor == filepath.Dir(ancestor) {
			return dir
		}
	}
}

func (p plugin) BuildAnalyzers() ([]*analysis.Analyzer, error) { return p.analyzers, nil }

func (plugin) GetLoadMode() string { return register.LoadModeTypesInfo }
