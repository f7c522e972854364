package suite

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/evalvet/evalvet/internal/yamlerror"
)

const maxFileBytes = 8 << 20

// Load reads a suite file. See [Parse] for its results.
func Load(path string) (*Suite, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	return Parse(path, content)
}

// Parse reads a suite in YAML or JSON, as if from the file at path.
//
// If the text is YAML but has unknown keys or values of the wrong kind, the
// error is [Problems] and the rest of the suite is returned too, so that a plan
// can report those together with its own. Such a suite never runs.
func Parse(path string, content []byte) (*Suite, error) {
	if len(content) > maxFileBytes {
		return nil, fmt.Errorf("%s: a suite may be at most %d MiB; move its cases to a dataset", path, maxFileBytes>>20)
	}
	root, err := parseSingleDocument(content)
	if err != nil {
		message := yamlerror.Message(err)
		if located, ok := strings.CutPrefix(message, "line "); ok {
			return nil, fmt.Errorf("%s:%s", path, located)
		}
		return nil, fmt.Errorf("%s: %s", path, message)
	}
	s := &Suite{Dir: filepath.Dir(path), source: source{file: path, lines: map[Key]int{"": root.Line}}}
	if err := s.source.decode(root, reflect.ValueOf(s).Elem()); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, s.source.problems.Err()
}

func parseSingleDocument(content []byte) (*yaml.Node, error) {
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case err == io.EOF && root == nil:
			return nil, errors.New("the file is empty")
		case err == io.EOF:
			return root, nil
		case err != nil:
			return nil, err
		case isNull(document.Content[0]):
		case root != nil:
			return nil, fmt.Errorf("line %d: a second YAML document starts here; remove the ---", document.Line)
		default:
			root = document.Content[0]
		}
	}
}

// Save writes the suite as YAML. Only what is set is written, and paths stay
// as they are, so they become relative to the new file's directory.
func (s *Suite) Save(path string) error {
	var content bytes.Buffer
	encoder := yaml.NewEncoder(&content)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(s), encoder.Close()); err != nil {
		return err
	}
	return os.WriteFile(path, content.Bytes(), 0o666)
}

// Clone returns a copy that can be changed without changing s.
func (s *Suite) Clone() *Suite { return deepCopy(s) }
