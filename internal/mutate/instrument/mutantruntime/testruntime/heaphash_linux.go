//go:build go1.24

package testruntime

import (
	"cmp"
	"encoding/binary"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"syscall"
	"unsafe"
)

const (
	pointerSize  = unsafe.Sizeof(uintptr(0))
	maxWordCount = 1 << 13
)

// A heapHasher hashes package variables together with all memory that they reach. It reads a heap
// dump, which needs no types and no instrumentation, and also shows what closures have captured.
// A pointer is hashed as the label of its target, so equal structures have equal digests.
type heapHasher struct {
	variables []addressRange
	// anonymousData lists the gaps between symbols, which hold what initializers such as &T{} allocate.
	anonymousData []addressRange
	dumpFile      string
	// keepsWords sets the words of each variable that has at most maxWordCount.
	keepsWords bool

	dump heapDump
	// queue holds the blocks that the current component has reached.
	queue         []block
	visitedStatic map[uintptr]bool
	nextLabel     digest

	// components is the result for the latest dump. It holds while the ranges in reached have the content in reachedBytes.
	components   []component
	reached      []addressRange
	reachedBytes []byte
	// goroutineCount is the lowest count of goroutines since that dump. It is 0 if some ran in the background.
	goroutineCount int
}

type addressRange struct {
	start, end uintptr
	// maxObjectSize bounds the size of each object in a gap. For a variable, 0 means that its pointers are not followed.
	maxObjectSize uintptr
}

// newHeapHasher takes ranges as triples of numbers.
func newHeapHasher(variables, anonymousData []int64, tempDir string) heapHasher {
	parseRanges := func(numbers []int64) (ranges []addressRange) {
		for triple := range slices.Chunk(numbers, 3) {
			ranges = append(ranges, addressRange{uintptr(triple[0]), uintptr(triple[1]), uintptr(triple[2])})
		}
		return ranges
	}
	return heapHasher{variables: parseRanges(variables), anonymousData: parseRanges(anonymousData), dumpFile: tempDir + "/.heap" + strconv.Itoa(syscall.Getpid())}
}

// hashMemory returns a component for each variable, and one for the background goroutines.
func (h *heapHasher) hashMemory() (components []component, ok bool) {
	if h.isUnchanged() {
		return slices.Clone(h.components), true
	}
	data := h.mapHeapDump()
	if data == nil {
		return nil, false
	}
	defer func() {
		h.dump.data, h.dump.frames = nil, nil
		_ = syscall.Munmap(data) // cannot fail for a mapping of Mmap
	}()
	if !h.dump.parse(data) {
		return nil, false
	}
	h.visitedStatic, h.reached, h.reachedBytes = map[uintptr]bool{}, h.reached[:0], h.reachedBytes[:0]
	for _, variable := range h.variables {
		root := h.readStatic(variable.start, variable.end)
		if variable.maxObjectSize == 0 {
			root.pointers = nil
		}
		components = append(components, h.hashComponent(variable.start, root))
	}
	goroutines := h.hashComponent(0, h.dump.frames...)
	goroutines.words = nil // the words of stack frames have no fixed meaning
	h.components, h.goroutineCount = append(components, goroutines), 0
	if len(h.dump.frames) == 0 {
		h.goroutineCount = runtime.NumGoroutine()
	}
	return slices.Clone(h.components), true
}

// isUnchanged compares memory with the latest dump, which is far cheaper than a new one. An
// object that has been freed is never read, because the pointer to it is compared first.
//
//go:norace
//go:nocheckptr
func (h *heapHasher) isUnchanged() bool {
	goroutineCount := runtime.NumGoroutine()
	if goroutineCount > h.goroutineCount {
		return false
	}
	h.goroutineCount = goroutineCount
	expected := h.reachedBytes
	for _, r := range h.reached {
		size := r.end - r.start
		if string(viewMemory(r.start, size)) != string(expected[:size]) {
			return false
		}
		expected = expected[size:]
	}
	return true
}

//go:nocheckptr
func viewMemory(address, size uintptr) []byte {
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), size)
}

// mapHeapDump returns nil if the heap is too large to dump.
func (h *heapHasher) mapHeapDump() []byte {
	// A small heap is not collected first, because that would clear the sync.Pools that tests share.
	const maxUncollectedSize, maxSize = 16 << 20, 256 << 20
	var stats runtime.MemStats
	if runtime.ReadMemStats(&stats); stats.HeapAlloc > maxUncollectedSize {
		runtime.GC()
		runtime.ReadMemStats(&stats)
	}
	if stats.HeapAlloc > maxSize {
		return nil
	}
	fd, err := syscall.Open(h.dumpFile, syscall.O_RDWR|syscall.O_CREAT|syscall.O_EXCL|syscall.O_CLOEXEC, 0o600)
	if err != nil {
		return nil
	}
	defer syscall.Close(fd)
	_ = syscall.Unlink(h.dumpFile) // the sandbox removes it otherwise
	debug.WriteHeapDump(uintptr(fd))
	var info syscall.Stat_t
	if syscall.Fstat(fd, &info) != nil {
		return nil
	}
	data, _ := syscall.Mmap(fd, 0, int(info.Size), syscall.PROT_READ, syscall.MAP_SHARED|syscall.MAP_POPULATE)
	return data
}

// readStatic copies a range of the data segments. The dump omits the segments that have no pointers.
//
//go:norace
//go:nocheckptr
func (h *heapHasher) readStatic(start, end uintptr) block {
	b := block{address: start, content: make([]byte, end-start)}
	copy(b.content, viewMemory(start, end-start))
	first, _ := slices.BinarySearch(h.dump.staticPointers, start)
	for _, address := range h.dump.staticPointers[first:] {
		if address >= end {
			break
		}
		b.pointers = append(b.pointers, address-start)
	}
	return b
}

// hashComponent hashes roots and what they reach. An object belongs to the first component that reaches it.
func (h *heapHasher) hashComponent(identity uintptr, roots ...block) component {
	c := component{kind: memoryState}
	addWord := func(word uint64) {
		c.digest.addWord(word)
		if h.keepsWords && len(c.words) <= maxWordCount {
			c.words = append(c.words, word)
		}
	}
	h.queue, h.nextLabel = append(h.queue[:0], roots...), digest(identity)
	for i := 0; i < len(h.queue); i++ {
		b, position := h.queue[i], uintptr(0)
		h.recordReached(b)
		if slots, storage, isMap := h.listMapSlots(b); isMap {
			h.recordReached(storage...)
			addWord(uint64(readPointer(b.content)))
			h.queue = append(h.queue, slots...)
			continue
		}
		for _, offset := range b.pointers {
			if offset < position || offset+pointerSize > uintptr(len(b.content)) {
				continue
			}
			forEachWord(b.content[position:offset], addWord)
			position = offset + pointerSize
			addWord(h.followPointer(readPointer(b.content[offset:])))
		}
		forEachWord(b.content[position:], addWord)
	}
	clear(h.queue)
	if len(c.words) > maxWordCount {
		c.words = nil
	}
	return c
}

func (h *heapHasher) recordReached(blocks ...block) {
	for _, b := range blocks {
		h.reached = append(h.reached, addressRange{start: b.address, end: b.address + uintptr(len(b.content))})
		h.reachedBytes = append(h.reachedBytes, b.content...)
	}
}

// followPointer queues the target of a pointer on first sight, and returns a word that stands for address.
func (h *heapHasher) followPointer(address uintptr) uint64 {
	if o := h.dump.findObject(address); o != nil {
		// A goroutine's descriptor leads into the scheduler.
		if o.label == 0 && !h.dump.goroutines[address] {
			h.nextLabel.addWord(1)
			o.label, h.queue = h.nextLabel, append(h.queue, h.dump.readObject(o))
		}
		return uint64(o.label) + uint64(address-o.address)
	}
	i, _ := slices.BinarySearchFunc(h.anonymousData, address+1, func(r addressRange, target uintptr) int { return cmp.Compare(r.start, target) })
	if i > 0 && address < h.anonymousData[i-1].end && !h.visitedStatic[address] {
		gap := h.anonymousData[i-1]
		h.visitedStatic[address], h.queue = true, append(h.queue, h.readStatic(address, min(gap.end, address+gap.maxObjectSize)))
	}
	return uint64(address)
}

func readPointer(content []byte) uintptr {
	if pointerSize == 4 {
		return uintptr(binary.NativeEndian.Uint32(content))
	}
	return uintptr(binary.NativeEndian.Uint64(content))
}

// forEachWord passes each byte of a partial last word on its own.
func forEachWord(content []byte, use func(uint64)) {
	for ; len(content) >= 8; content = content[8:] {
		use(binary.NativeEndian.Uint64(content))
	}
	for _, b := range content {
		use(uint64(b))
	}
}
