package sandbox

import (
	"io"
	"io/fs"
	"os"
)

// isPrivate is always true on Windows, where each user has a separate temporary directory.
func isPrivate(fs.FileInfo) bool { return true }

func getInode(fs.FileInfo) uint64 { return 0 }

func copyContent(target, source *os.File, _ fs.FileInfo) error {
	_, err := io.Copy(target, source)
	return err
}
