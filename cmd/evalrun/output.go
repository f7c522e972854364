package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/report"
)

// A reportOutput is the format and the destination of a report.
type reportOutput struct {
	format report.Format
	path   string
}

func defineOutputFlags(flags *flag.FlagSet, formats string) *reportOutput {
	output := new(reportOutput)
	flags.Var(&output.format, "format", formats+" (default: by the extension of --out, else text)")
	flags.Func("out", "write to this `file` and not to standard output", func(path string) error {
		if name := filepath.Base(path); name == record.ManifestFile || name == record.LogFile {
			return fmt.Errorf("%s is the name of a run's own file: choose another", name)
		}
		output.path = path
		return nil
	})
	return output
}

func (o *reportOutput) write(writeReport func(io.Writer, report.Format) error) error {
	format := cmp.Or(o.format, report.FormatOf(o.path))
	if o.path == "" {
		return writeReport(os.Stdout, format)
	}
	file, err := os.Create(o.path)
	if err != nil {
		return err
	}
	return errors.Join(writeReport(file, format), file.Close())
}
