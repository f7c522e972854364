package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"go.yaml.in/yaml/v4"

	"github.com/evalvet/evalvet/internal/yamlerror"
)

const maxFileSize = 1 << 20

// A File is the settings that apply in a directory.
type File struct {
	Settings
	// Dir is the directory of the settings file, to which its globs are relative.
	// It is empty if there is no file.
	Dir string
}

// Load reads the nearest settings file in or above dir, which is absolute,
// looking no higher than the repository's root.
func Load(dir string) (File, error) {
	for {
		name := filepath.Join(dir, FileName)
		settings, err := readFile(name)
		if err == nil {
			return File{settings, dir}, nil
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return File{}, fmt.Errorf("%s: %w", name, err)
		}
		misnamedFile := filepath.Join(dir, ".evalvet.yml")
		if _, err := os.Stat(misnamedFile); err == nil {
			return File{}, fmt.Errorf("%s is not read: rename it to %s", misnamedFile, FileName)
		}
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil || dir == filepath.Dir(dir) {
			return File{}, nil
		}
		dir = filepath.Dir(dir)
	}
}

// The decoder's message names Go types, which mean nothing to the user.
var unknownField = regexp.MustCompile(`field (.+?) not found in type [^\s;]+`)

func readFile(name string) (Settings, error) {
	var settings Settings
	info, err := os.Stat(name)
	if err != nil {
		return settings, err
	}
	if info.Size() > maxFileSize {
		return settings, fmt.Errorf("the file is over the limit of %d MiB", maxFileSize>>20)
	}
	content, err := os.ReadFile(name)
	if err != nil {
		return settings, err
	}
	return Parse(content)
}

// Parse decodes the content of a settings file.
func Parse(content []byte) (Settings, error) {
	var settings Settings
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	decoder.KnownFields(true)
	if err := decoder.Decode(&settings); err != nil && err != io.EOF {
		return settings, errors.New(unknownField.ReplaceAllString(yamlerror.Message(err), `unknown key "$1"`))
	}
	for {
		var rest map[string]yaml.Node
		if err := decoder.Decode(&rest); err == io.EOF {
			return settings, nil
		} else if err != nil || len(rest) > 0 {
			return settings, errors.New("the file contains more than one YAML document: remove the --- between them")
		}
	}
}
