package sandbox

import (
	"io"
)

// outputLimit is the minimum number of bytes kept from each end of a process's output.
const outputLimit = 64 << 10

// readTruncated reads r until an error, and returns the start and the end of the
// content. A mutant can make a test's output unbounded.
func readTruncated(r io.Reader) []byte {
	var head, tail []byte
	chunk := make([]byte, 4096)
	for {
		n, err := r.Read(chunk)
		if len(head) < outputLimit {
			head = append(head, chunk[:n]...)
		} else {
			tail = append(tail, chunk[:n]...)
		}
		if len(tail) > 2*outputLimit {
			tail = append(tail[:0], tail[len(tail)-outputLimit:]...)
		}
		if err != nil {
			return append(head, tail...)
		}
	}
}
