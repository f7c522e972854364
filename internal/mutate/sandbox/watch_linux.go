package sandbox

import (
	"bytes"
	"encoding/binary"

	"golang.org/x/sys/unix"
)

// A watcher reports which directories of a copy were modified, which is far cheaper than
// comparing the whole copy after each mutant.
type watcher struct {
	root      string
	isStarted bool
	// fd is negative if the system's inotify limits were reached.
	fd     int
	dirs   map[int32]string
	buffer [16 << 10]byte
}

const (
	removalEvents = unix.IN_DELETE_SELF | unix.IN_MOVE_SELF
	writeEvents   = unix.IN_MODIFY | unix.IN_ATTRIB | unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_CLOSE_WRITE | removalEvents
)

func (w *watcher) isActive() bool { return w.isStarted && w.fd >= 0 }

// restart forgets all directories, and reports whether watching is possible.
func (w *watcher) restart() bool {
	if w.isStarted && w.fd < 0 {
		return false
	}
	w.close()
	w.isStarted, w.dirs = true, map[int32]string{}
	w.fd, _ = unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	return w.isActive()
}

func (w *watcher) close() {
	if w.isActive() {
		go unix.Close(w.fd) // blocks for tens of milliseconds
		w.fd = -1
	}
}

func (w *watcher) add(dir string) {
	id, err := unix.InotifyAddWatch(w.fd, dir, writeEvents)
	if err != nil {
		w.close()
		return
	}
	w.dirs[int32(id)] = dir
}

// listChanged maps each modified directory to whether it was itself removed or moved.
func (w *watcher) listChanged() (dirs map[string]bool, isKnown bool) {
	if !w.isActive() {
		return nil, false
	}
	dirs, isKnown = map[string]bool{}, true
	readEvents(w.fd, w.buffer[:], func(id int32, mask uint32, name string) {
		dir, wasRemoved := w.dirs[id], mask&removalEvents != 0
		switch {
		case mask&unix.IN_Q_OVERFLOW != 0 || wasRemoved && dir == w.root:
			isKnown = false
		case dir != "" && !(dir == w.root && isWorkerFile(name)):
			dirs[dir] = dirs[dir] || wasRemoved
		}
	})
	if !isKnown {
		return nil, false
	}
	return dirs, true
}

// discardEvents drops the events that restoring the copy caused.
func (w *watcher) discardEvents() {
	if w.isActive() {
		readEvents(w.fd, w.buffer[:], func(int32, uint32, string) {})
	}
}

// readEvents handles each queued struct inotify_event: descriptor, mask, cookie, name length and name.
func readEvents(fd int, buffer []byte, handle func(id int32, mask uint32, name string)) {
	for {
		n, _ := unix.Read(fd, buffer)
		if n <= 0 {
			return
		}
		for events := buffer[:n]; len(events) > 0; {
			end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(events[12:])
			name := bytes.TrimRight(events[unix.SizeofInotifyEvent:end], "\x00")
			handle(int32(binary.NativeEndian.Uint32(events)), binary.NativeEndian.Uint32(events[4:]), string(name))
			events = events[end:]
		}
	}
}

// watchOpens returns a function, to be called once, that returns the indexes of the files opened since.
func watchOpens(files []string) func() (indexes []int, isKnown bool) {
	if len(files) == 0 {
		return func() ([]int, bool) { return nil, true }
	}
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return func() ([]int, bool) { return nil, false }
	}
	// Symbolic links to one file share a watch.
	isComplete, indexesByID := true, map[int32][]int{}
	for i, file := range files {
		id, err := unix.InotifyAddWatch(fd, file, unix.IN_OPEN|unix.IN_ONESHOT)
		indexesByID[int32(id)] = append(indexesByID[int32(id)], i)
		isComplete = isComplete && err == nil
	}
	return func() (indexes []int, isKnown bool) {
		readEvents(fd, make([]byte, 4096), func(id int32, mask uint32, _ string) {
			isComplete = isComplete && mask&unix.IN_Q_OVERFLOW == 0
			if mask&unix.IN_OPEN != 0 {
				indexes = append(indexes, indexesByID[id]...)
			}
		})
		go unix.Close(fd)
		return indexes, isComplete
	}
}
