package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// A member has no owner and a fixed time, so that one commit always gives the same archive.
type member struct {
	name    string
	mode    fs.FileMode
	content []byte
}

// zipEpoch is the earliest time that both formats can hold.
var zipEpoch = time.Date(1980, time.January, 1, 0, 0, 0, 0, time.UTC)

// membersOf returns the licence and the programs in dir.
func membersOf(dir string) ([]member, error) {
	licence, err := os.ReadFile("LICENSE")
	if err != nil {
		return nil, err
	}
	members := []member{{"LICENSE", 0o644, licence}}
	programs, err := os.ReadDir(dir)
	for _, program := range programs {
		content, err := os.ReadFile(filepath.Join(dir, program.Name()))
		if err != nil {
			return nil, err
		}
		members = append(members, member{program.Name(), 0o755, content})
	}
	return members, err
}

func tarballOf(members []member) ([]byte, error) {
	var out bytes.Buffer
	compressed := gzip.NewWriter(&out)
	archive := tar.NewWriter(compressed)
	for _, m := range members {
		if err := archive.WriteHeader(&tar.Header{Name: m.name, Mode: int64(m.mode), Size: int64(len(m.content)), ModTime: zipEpoch}); err != nil {
			return nil, err
		}
		if _, err := archive.Write(m.content); err != nil {
			return nil, err
		}
	}
	err := errors.Join(archive.Close(), compressed.Close())
	return out.Bytes(), err
}

func zipOf(members []member) ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, m := range members {
		header := &zip.FileHeader{Name: m.name, Method: zip.Deflate, Modified: zipEpoch}
		header.SetMode(m.mode)
		file, err := archive.CreateHeader(header)
		if err != nil {
			return nil, err
		}
		if _, err := file.Write(m.content); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return out.Bytes(), err
}
