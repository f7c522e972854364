package main

import (
	"context"
	"embed"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/evalvet/evalvet/harness/suite"
)

//go:embed starter
var starter embed.FS

const schemaFile = "suite.schema.json"

func setUpInit(*flag.FlagSet) action {
	return func(_ context.Context, operands []string) (exitCode, error) {
		dir := append(operands, ".")[0]
		if err := writeStarter(dir); err != nil {
			return exitInvalid, err
		}
		path := filepath.Join(dir, "suite.yaml")
		fmt.Printf("Wrote %s. Next:\n\n  evalrun plan %[1]s\n  evalrun run --out runs/first %[1]s\n  evalrun report --out report.html runs/first\n", path)
		return exitPassed, nil
	}
}

// writeStarter writes nothing if any of its files exists.
func writeStarter(dir string) error {
	for _, name := range []string{"suite.yaml", "capitals.csv", schemaFile} {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return fmt.Errorf("%s already exists, so nothing was written", filepath.Join(dir, name))
		}
	}
	files, err := fs.Sub(starter, "starter")
	if err != nil {
		return err
	}
	schema, err := suite.Schema()
	if err != nil {
		return err
	}
	if err := os.CopyFS(dir, files); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, schemaFile), schema, 0o666)
}

func setUpSchema(*flag.FlagSet) action {
	return func(context.Context, []string) (exitCode, error) {
		schema, err := suite.Schema()
		if err == nil {
			_, err = os.Stdout.Write(schema)
		}
		return exitPassed, err
	}
}
