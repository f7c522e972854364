// Package cache stores results on disk between runs, addressed by the hash of
// their inputs. A missing, corrupt or unwritable entry only costs time, so its
// methods return no errors.
package cache

import (
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"os"
	"path/filepath"
	"time"
)

const (
	// touchInterval is the resolution of an entry's time of last use, which saves most reads a write.
	touchInterval = time.Hour
	trimInterval  = 24 * time.Hour
	maxUnusedAge  = 5 * 24 * time.Hour
)

// A Cache is a directory of entries. The zero value stores nothing.
type Cache struct{ directory string }

// Open returns the cache with the given name in the directory EVALVET_CACHE, by
// default "evalvet" in the user's cache directory.
func Open(name string) Cache {
	root := os.Getenv("EVALVET_CACHE")
	if root == "off" {
		return Cache{}
	}
	if root == "" {
		userDirectory, err := os.UserCacheDir()
		if err != nil {
			return Cache{}
		}
		root = filepath.Join(userDirectory, "evalvet")
	}
	// Entries get their own subdirectory, because Trim removes any old file in it.
	directory := filepath.Join(root, name+"-entries")
	if os.MkdirAll(directory, 0o700) != nil {
		return Cache{}
	}
	return Cache{directory}
}

func (c Cache) entryPath(key Key) string {
	return filepath.Join(c.directory, hex.EncodeToString(key[:]))
}

// Get returns the entry stored under key.
func (c Cache) Get(key Key) ([]byte, bool) {
	if c.directory == "" {
		return nil, false
	}
	path := c.entryPath(key)
	entry, err := os.ReadFile(path)
	if err != nil || len(entry) < crc32.Size {
		return nil, false
	}
	data := entry[crc32.Size:]
	if binary.LittleEndian.Uint32(entry) != crc32.ChecksumIEEE(data) {
		return nil, false
	}
	if isOlderThan(path, touchInterval) {
		now := time.Now()
		_ = os.Chtimes(path, now, now)
	}
	return data, true
}

// Put stores data under key, atomically.
func (c Cache) Put(key Key, data []byte) {
	if c.directory == "" {
		return
	}
	file, err := os.CreateTemp(c.directory, "partial-")
	if err != nil {
		return
	}
	_, err = file.Write(append(binary.LittleEndian.AppendUint32(nil, crc32.ChecksumIEEE(data)), data...))
	if file.Close() != nil || err != nil || os.Rename(file.Name(), c.entryPath(key)) != nil {
		_ = os.Remove(file.Name())
	}
}

// Trim removes the entries that have not been used for five days. It scans at most once a day.
func (c Cache) Trim() {
	if c.directory == "" {
		return
	}
	timestampFile := filepath.Join(c.directory, "trimmed")
	if !isOlderThan(timestampFile, trimInterval) || os.WriteFile(timestampFile, []byte{'\n'}, 0o600) != nil {
		return
	}
	entries, _ := os.ReadDir(c.directory)
	for _, entry := range entries {
		path := filepath.Join(c.directory, entry.Name())
		if isOlderThan(path, maxUnusedAge) {
			_ = os.Remove(path)
		}
	}
}

// isOlderThan is also true if the file does not exist.
func isOlderThan(path string, age time.Duration) bool {
	info, err := os.Stat(path)
	return err != nil || time.Since(info.ModTime()) > age
}
