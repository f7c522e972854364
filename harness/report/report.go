// Package report writes a stored run, a comparison, a calibration or a drift check,
// for people and for CI. Text from a model or a dataset stays text in every format.
package report

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/harness/calibrate"
	"github.com/evalvet/evalvet/harness/compare"
	"github.com/evalvet/evalvet/harness/drift"
	"github.com/evalvet/evalvet/harness/record"
)

// Format is the format of a report.
type Format string

// The formats.
const (
	Text     Format = "text"
	Markdown Format = "markdown"
	JSON     Format = "json"
	JUnit    Format = "junit"
	HTML     Format = "html"
)

// FormatOf returns the format that a file's extension suggests.
func FormatOf(path string) Format {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".md":
		return Markdown
	case ".json":
		return JSON
	case ".xml":
		return JUnit
	case ".html", ".htm":
		return HTML
	}
	return Text
}

func (f Format) String() string { return string(f) }

// Set makes a Format a [flag.Value].
func (f *Format) Set(name string) error {
	if !slices.Contains([]Format{Text, Markdown, JSON, JUnit, HTML}, Format(name)) {
		return newFormatError(Format(name))
	}
	*f = Format(name)
	return nil
}

func newFormatError(f Format) error {
	return fmt.Errorf("unknown format %q; the formats are text, markdown, json, junit and html", f)
}

// Options add sections to the report of a run, in every format but JUnit.
type Options struct {
	// GroupBy names dataset columns, and adds the rates by each one's values.
	GroupBy []string
	// Calibration adds the figures of the run's judges.
	Calibration *calibrate.Result
}

// A runReport is a run with its optional sections. It is also the JSON report.
type runReport struct {
	*record.Manifest
	// Groups is indexed by column, then by variant.
	Groups      map[string]map[string][]record.Group `json:"groups,omitempty"`
	Calibration *calibrate.Result                    `json:"calibration,omitempty"`

	run *record.Run
}

// Write writes the report of a run. It holds one trial in memory at a time.
func Write(w io.Writer, run *record.Run, format Format) error { return Options{}.Write(w, run, format) }

// Write is the function [Write] with options.
func (o Options) Write(w io.Writer, run *record.Run, format Format) error {
	report := runReport{Manifest: &run.Manifest, Groups: map[string]map[string][]record.Group{}, Calibration: o.Calibration, run: run}
	for _, column := range o.GroupBy {
		groups, err := run.GroupBy(column)
		if err != nil {
			return err
		}
		report.Groups[column] = groups
	}
	switch format {
	case JSON:
		return writeJSON(w, report)
	case JUnit:
		return writeBuffered(w, func(out *bufio.Writer) error { return writeJUnit(out, run) })
	}
	d, err := buildRunDocument(report, format)
	if err != nil {
		return err
	}
	return d.write(w, format)
}

// WriteComparison writes a comparison in any format but JUnit. The HTML page has the
// trials of the cases that flipped.
func WriteComparison(w io.Writer, result *compare.Result, format Format) error {
	if format == JSON {
		return writeJSON(w, result)
	}
	d := buildComparisonDocument(result, format)
	if format == HTML {
		if err := d.addComparisonPage(result); err != nil {
			return err
		}
	}
	return d.write(w, format)
}

// WriteCalibration writes a calibration in any format but JUnit.
func WriteCalibration(w io.Writer, result *calibrate.Result, format Format) error {
	if format == JSON {
		return writeJSON(w, result)
	}
	return buildCalibrationDocument(result).write(w, format)
}

// WriteDrift writes a drift check in any format but JUnit.
func WriteDrift(w io.Writer, result *drift.Result, format Format) error {
	if format == JSON {
		return writeJSON(w, result)
	}
	return buildDriftDocument(result).write(w, format)
}

// writeBuffered lets write ignore write errors, since Flush returns the first one.
func writeBuffered(w io.Writer, write func(*bufio.Writer) error) error {
	out := bufio.NewWriter(w)
	if err := write(out); err != nil {
		return err
	}
	return out.Flush()
}

func writeJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
