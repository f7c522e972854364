package cache

import (
	"bytes"
	"debug/elf"
	"io"
	"os"
	"sync"
)

// HashProgram returns the key of the running executable, since another build may compute other results.
func HashProgram() (Key, error) { return hashProgramOnce() }

var hashProgramOnce = sync.OnceValues(func() (Key, error) {
	path, err := os.Executable()
	if err != nil {
		return Key{}, err
	}
	file, err := os.Open(path)
	if err != nil {
		return Key{}, err
	}
	defer file.Close()
	hasher := NewHasher()
	// Hashing the whole file would take a tenth of a warm run.
	if buildID := readBuildID(file); buildID != nil {
		return hasher.Bytes(buildID).Sum(), nil
	}
	_, err = io.Copy(hasher.hash, file)
	return hasher.Sum(), err
})

// readBuildID returns the ELF note with the go command's build ID, whose last part is a
// hash of the executable. It returns nil for another format, or for an ID set by -buildid.
func readBuildID(file io.ReaderAt) []byte {
	executable, err := elf.NewFile(file)
	if err != nil {
		return nil
	}
	section := executable.Section(".note.go.buildid")
	if section == nil {
		return nil
	}
	note, err := section.Data()
	if err != nil || bytes.Count(note, []byte("/")) != 3 {
		return nil
	}
	return note
}
