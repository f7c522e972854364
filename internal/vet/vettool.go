package vet

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/tools/go/analysis/unitchecker"

	"github.com/evalvet/evalvet/internal/cache"
	"github.com/evalvet/evalvet/internal/directive"
	"github.com/evalvet/evalvet/internal/gomodule"
	"github.com/evalvet/evalvet/internal/rule"
	"github.com/evalvet/evalvet/internal/settings"
	"github.com/evalvet/evalvet/internal/vet/standalone"
)

// IsCalledByGoVet reports whether the arguments are those that go vet gives its -vettool.
func IsCalledByGoVet(args []string) bool {
	return len(args) > 0 && (args[0] == "-V=full" || args[0] == "-flags" || strings.HasSuffix(args[len(args)-1], ".cfg"))
}

// ServeGoVet implements the protocol of go vet, which starts the tool in each package's
// directory. It exits the process, unless it fails or only prints the version.
func ServeGoVet(registry rule.Registry, args []string) error {
	directory, err := os.Getwd()
	if err != nil {
		return err
	}
	file, err := settings.Load(directory)
	if err != nil {
		return err
	}
	module := gomodule.FindRoot(directory)
	if args[0] == "-V=full" {
		return printVersionForGoVet(file.Settings, cmp.Or(module, gomodule.FindAncestor(directory, "go.work")))
	}
	if module != "" {
		file = file.ForModule(module)
	}
	analyzers, err := standalone.NewAnalyzers(registry, file)
	if err != nil {
		return fmt.Errorf("%s: %w", settings.FileName, err)
	}
	unitchecker.Main(analyzers...)
	return nil
}

// printVersionForGoVet prints the key of go vet's cache. The key covers the inputs
// that go vet does not know about, so that editing them invalidates its results.
func printVersionForGoVet(s settings.Settings, root string) error {
	program, err := cache.HashProgram()
	if err != nil {
		return err
	}
	encodedSettings, err := json.Marshal(s)
	if err != nil {
		return err
	}
	hasher := cache.NewHasher().Key(program).Bytes(encodedSettings)
	if root != "" {
		hashExternalRegistries(hasher, root)
	}
	_, err = fmt.Printf("evalvet version devel buildID=%x\n", hasher.Sum())
	return err
}

var externalTestPattern = regexp.MustCompile(`(?m)^package \w+_test\b`)

// hashExternalRegistries adds the seam registries in external test packages.
// go vet itself reports an unreadable file, if it is part of the build.
func hashExternalRegistries(hasher cache.Hasher, root string) {
	names, _ := walkFiles(root)
	for _, name := range names {
		if !strings.HasSuffix(name, "_test.go") {
			continue
		}
		content, _ := os.ReadFile(filepath.Join(root, name))
		if bytes.Contains(content, []byte(directive.Prefix+directive.Seams)) && externalTestPattern.Match(content) {
			hasher.Strings(name).Bytes(content)
		}
	}
}
