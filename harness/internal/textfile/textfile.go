// Package textfile streams users' data files, which may be compressed and have a byte-order mark.
package textfile

import (
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A File reads the decompressed text of a file as UTF-8.
type File struct {
	io.Reader
	io.Closer
	// Extension is that of the file's name without ".gz", in lower case.
	Extension string
}

// Open opens the file at path. It decompresses it if its name ends in ".gz".
func Open(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	var content io.Reader = file
	name, isCompressed := strings.CutSuffix(strings.ToLower(path), ".gz")
	if isCompressed {
		content, err = gzip.NewReader(file)
		if err != nil {
			file.Close()
			return nil, fmt.Errorf("%s: the name ends in .gz, but the file is not gzip data: %w", path, err)
		}
	}
	text := transform.NewReader(content, unicode.BOMOverride(transform.Nop))
	return &File{Reader: text, Closer: file, Extension: filepath.Ext(name)}, nil
}
