// Package render renders the suite's templates with a case's values. Only text
// from the suite is parsed: a value that contains {{ is copied literally.
package render

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"text/template"

	"github.com/evalvet/evalvet/harness/dataset"
	"github.com/evalvet/evalvet/harness/suite"
)

// Templates parses each template once. It is safe for concurrent use.
type Templates struct {
	// Dir is the suite's directory, as an absolute path.
	Dir string
	// TargetsContainer is set if commands run in an image, whose programs are not on PATH here.
	TargetsContainer      bool
	parsed, foundPrograms sync.Map

	patterns     sync.Map
	patternCount atomic.Int64
}

// CheckProgram returns an error if a command's program does not exist. It
// searches PATH once for each name, and not for each case.
func (t *Templates) CheckProgram(name string) error {
	if _, isFound := t.foundPrograms.Load(name); isFound || t.TargetsContainer {
		return nil
	}
	_, err := exec.LookPath(name)
	if err == nil && filepath.Base(name) == name {
		t.foundPrograms.Store(name, true)
	}
	return err
}

// A Renderer renders templates for one case, and collects the errors.
type Renderer struct {
	*Templates
	Errors []FieldError
	// UsedColumns, unless nil, receives each column that a rendered template refers to, with the template's key.
	UsedColumns       map[string]suite.Key
	row, addedColumns dataset.Row
}

// A FieldError is the error of one key of the suite for one case.
type FieldError struct {
	Key suite.Key
	Err error
}

// A MissingColumnError reports that a template refers to a column that the case lacks.
type MissingColumnError struct {
	Name    string
	columns []string
}

func (m *MissingColumnError) Error() string {
	switch len(m.columns) {
	case 0:
		return fmt.Sprintf("column %q not found: the case has no columns", m.Name)
	case 1:
		return fmt.Sprintf("column %q not found; the only one is %.300q, so check for a title row above the header", m.Name, m.columns[0])
	}
	return fmt.Sprintf("column %q not found; the columns are %.300s", m.Name, strings.Join(m.columns, ", "))
}

// NewRenderer returns a renderer for the case with this row.
func (t *Templates) NewRenderer(row dataset.Row) *Renderer { return &Renderer{Templates: t, row: row} }

// AddError records a non-nil err unless key already has an error, which is then the cause.
func (r *Renderer) AddError(key suite.Key, err error) {
	if err != nil && !slices.ContainsFunc(r.Errors, func(fieldError FieldError) bool { return fieldError.Key == key }) {
		r.Errors = append(r.Errors, FieldError{key, err})
	}
}

// Err returns the collected errors as one error, or nil.
func (r *Renderer) Err() error {
	var errs []error
	for _, fieldError := range r.Errors {
		errs = append(errs, fmt.Errorf("%s: %w", fieldError.Key, fieldError.Err))
	}
	return errors.Join(errs...)
}

// IsTemplate reports whether source contains a template action.
func IsTemplate(source string) bool { return strings.Contains(source, "{{") }

// Text renders a template.
func (r *Renderer) Text(key suite.Key, source string) string { return r.render(key, source, r.row) }

// NonEmpty is [Renderer.Text] for a key whose empty result is an error.
func (r *Renderer) NonEmpty(key suite.Key, source string) string {
	text := r.Text(key, source)
	if source != "" && strings.TrimSpace(text) == "" && IsTemplate(source) {
		r.AddError(key, errors.New("is empty for this case"))
	}
	return text
}

// Pattern renders a regular expression, with the case's values quoted. A template
// that consists of a single action supplies the whole pattern, unquoted.
func (r *Renderer) Pattern(key suite.Key, source string) string {
	return r.renderQuoted(key, source, regexp.QuoteMeta)
}

var jsonPathSyntaxPattern = regexp.MustCompile(`[[:punct:][:cntrl:]]`)

// JSONPath is [Renderer.Pattern] for a JSONPath, in which the case's values are escaped for a quoted name.
func (r *Renderer) JSONPath(key suite.Key, source string) string {
	return r.renderQuoted(key, source, func(text string) string {
		return jsonPathSyntaxPattern.ReplaceAllStringFunc(text, func(character string) string { return fmt.Sprintf(`\u%04x`, character[0]) })
	})
}

func (r *Renderer) renderQuoted(key suite.Key, source string, quote func(string) string) string {
	isSingleAction := strings.LastIndex(source, "{{") == 0 && strings.Index(source, "}}") == len(source)-2
	if isSingleAction || !IsTemplate(source) {
		return r.NonEmpty(key, source)
	}
	return r.render(key, source, r.row.Map(quote))
}

// Path renders a file path, resolved against the suite's directory.
func (r *Renderer) Path(key suite.Key, source string) string {
	path := filepath.FromSlash(r.NonEmpty(key, source))
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(r.Dir, path)
}

// URL renders a URL, with the case's values percent-encoded.
func (r *Renderer) URL(key suite.Key, source string) string {
	if !IsTemplate(source) {
		return source
	}
	return r.render(key, source, r.row.Map(func(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }))
}

// Value is [Renderer.Text], except that a template that is only a column, such
// as {{.turns}}, yields the column's value with its JSON type.
func (r *Renderer) Value(key suite.Key, source string) any {
	if IsTemplate(source) && r.UsedColumns == nil {
		if parsed, err := r.parseTemplate(source); err == nil && parsed.fieldPath != nil {
			if value := indexOptionalValue(r.row, parsed.fieldPath...); value != "" {
				return value
			}
		}
	}
	return r.Text(key, source)
}

// Tree renders each string in a value that was decoded from YAML.
func (r *Renderer) Tree(key suite.Key, value any) any {
	return mapStrings(value, func(source string) any { return r.Text(key, source) })
}

// TypedTree is [Renderer.Tree] with [Renderer.Value] for each string.
func (r *Renderer) TypedTree(key suite.Key, value any) any {
	return mapStrings(value, func(source string) any { return r.Value(key, source) })
}

func mapStrings(value any, convert func(string) any) any {
	switch value := value.(type) {
	case string:
		return convert(value)
	case []any:
		converted := make([]any, len(value))
		for i, item := range value {
			converted[i] = mapStrings(item, convert)
		}
		return converted
	case map[string]any:
		converted := make(map[string]any, len(value))
		for name, item := range value {
			converted[name] = mapStrings(item, convert)
		}
		return converted
	}
	return value
}

// AddColumns adds values to the case for the templates that are rendered afterwards.
func (r *Renderer) AddColumns(columns dataset.Row) {
	r.addedColumns = columns
	row := make(dataset.Row, len(r.row)+len(columns))
	maps.Copy(row, r.row)
	maps.Copy(row, columns)
	r.row = row
}

var missingKeyPattern = regexp.MustCompile(`map has no entry for key "(.*)"$`)

func (r *Renderer) render(key suite.Key, source string, row dataset.Row) string {
	if !IsTemplate(source) {
		return source
	}
	parsed, err := r.parseTemplate(source)
	if err != nil {
		r.AddError(key, err)
		return ""
	}
	if r.UsedColumns != nil {
		for _, column := range parsed.columns {
			if r.addedColumns[column] == nil {
				r.UsedColumns[column] = key
			}
		}
	}
	// A column that is not found by its exact name is added, and the template
	// is tried again. A missing one gets a placeholder, so that later ones are reported too.
	for patched := row; ; {
		var text strings.Builder
		err := parsed.Execute(&text, patched)
		if err == nil {
			return text.String()
		}
		missing := missingKeyPattern.FindStringSubmatch(err.Error())
		if missing == nil || patched[missing[1]] != nil {
			r.AddError(key, err)
			return ""
		}
		name := missing[1]
		patched = maps.Collect(maps.All(patched))
		patched[name] = row.Value(name)
		if patched[name] == nil {
			r.Errors = append(r.Errors, FieldError{key, &MissingColumnError{name, slices.Sorted(maps.Keys(row))}})
			patched[name] = ""
		}
	}
}

type parsedTemplate struct {
	*template.Template
	columns []string
	// fieldPath is set if the template is a single lookup, such as {{.a.b}}.
	fieldPath []any
}

func (t *Templates) parseTemplate(source string) (*parsedTemplate, error) {
	if cached, isCached := t.parsed.Load(source); isCached {
		return cached.(*parsedTemplate), nil
	}
	root, err := template.New("").Option("missingkey=error").Funcs(t.listFunctions()).Parse(source)
	if err != nil {
		return nil, fmt.Errorf(`%s; a column is {{.name}} or {{index . "odd name"}}, and a literal {{ is {{"{{"}}`, strings.TrimPrefix(err.Error(), "template: :"))
	}
	parsed := &parsedTemplate{root, listColumns(root.Root), findFieldPath(root.Root)}
	for _, defined := range root.Templates() {
		makeGuardsOptional(defined.Root)
	}
	t.parsed.Store(source, parsed)
	return parsed, nil
}

// HasMissingColumn reports whether the template at key refers to a column that the case lacks.
func (r *Renderer) HasMissingColumn(key suite.Key) bool {
	return slices.ContainsFunc(r.Errors, func(fieldError FieldError) bool {
		_, missing := errors.AsType[*MissingColumnError](fieldError.Err)
		return missing && fieldError.Key == key
	})
}
