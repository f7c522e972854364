//go:build unix

package sandbox

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// isPrivate reports whether only the current user can access the directory.
func isPrivate(directory fs.FileInfo) bool {
	return int(directory.Sys().(*syscall.Stat_t).Uid) == os.Getuid() && directory.Mode().Perm() == 0o700
}

func getInode(info fs.FileInfo) uint64 { return info.Sys().(*syscall.Stat_t).Ino }

// copyContent copies only the data regions of a sparse file.
func copyContent(target, source *os.File, info fs.FileInfo) error {
	const blockSize = 512
	if info.Sys().(*syscall.Stat_t).Blocks*blockSize >= info.Size() {
		_, err := io.Copy(target, source)
		return err
	}
	for offset := int64(0); ; {
		start, err := source.Seek(offset, unix.SEEK_DATA)
		if errors.Is(err, syscall.ENXIO) { // no data remain
			return target.Truncate(info.Size())
		} else if err != nil {
			return err
		}
		offset, err = source.Seek(start, unix.SEEK_HOLE)
		if err != nil {
			return err
		}
		if _, err := io.Copy(io.NewOffsetWriter(target, start), io.NewSectionReader(source, start, offset-start)); err != nil {
			return err
		}
	}
}
