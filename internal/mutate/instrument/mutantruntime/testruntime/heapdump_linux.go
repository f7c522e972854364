//go:build go1.24

package testruntime

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"runtime"
	"slices"
	"strings"
)

// A heapDump indexes the output of debug.WriteHeapDump. The format is described at
// https://go.dev/wiki/heapdump15-through-heapdump17.
type heapDump struct {
	data []byte
	// objects is sorted by address.
	objects []heapObject
	// staticPointers lists the addresses of the pointers in the data and bss segments, in ascending order.
	staticPointers []uintptr
	// frames are the stack frames of the goroutines that tests have left running.
	frames []block
	// goroutines holds the addresses of the goroutines' descriptors.
	goroutines map[uintptr]bool
}

type heapObject struct {
	address, size uintptr
	// offset locates the object's content and fields in the dump.
	offset int
	// label is nonzero once the object has been reached.
	label digest
}

// A block is a range of memory, with the offsets of the pointers in it.
type block struct {
	address  uintptr
	content  []byte
	pointers []uintptr
	// sortKey orders the slots of a map.
	sortKey digest
}

// The tags of the records that are interpreted. They precede all others but those of skippedRecords.
const (
	objectTag    = 1
	goroutineTag = 4
	frameTag     = 5
	dataTag      = 12
	bssTag       = 13
)

// skippedRecords gives the layout of each other record: i is an integer, and s a string.
var skippedRecords = map[uintptr]string{2: "si", 3: "iisi", 6: "iiiissi", 8: "ii", 9: "iii", 14: "iiiiiii", 15: "iiiiii"}

// statelessCreators are the packages whose goroutines hold no state that tests share, such as idle connections.
var statelessCreators = []string{"testing.", "database/sql.", "net.", "net/http.", "net/http/", "os/exec.", "os/signal."}

// parse indexes data, and reports whether it has the expected format.
func (d *heapDump) parse(data []byte) bool {
	rest, ok := bytes.CutPrefix(data, []byte("go1.7 heap dump\n"))
	*d = heapDump{data: data, objects: d.objects[:0], staticPointers: d.staticPointers[:0], goroutines: map[uintptr]bool{}}
	r, isBackgroundGoroutine := &dumpReader{rest}, false
	for scratch := []uintptr(nil); ok; {
		switch tag := r.readInteger(); tag {
		case objectTag:
			address, offset := r.readInteger(), len(data)-len(r.rest)
			d.objects = append(d.objects, heapObject{address: address, size: uintptr(len(r.readBytes())), offset: offset})
			scratch = r.appendFields(scratch[:0], 0)
		case goroutineTag:
			d.goroutines[r.readInteger()] = true
			r.skip("i")
			isMain, creator := r.readInteger() == 1, runtime.FuncForPC(r.readInteger()).Name()
			r.skip("i")
			isSystem := r.readInteger() != 0
			r.skip("iisiiii")
			isBackgroundGoroutine = !isMain && !isSystem && !slices.ContainsFunc(statelessCreators, func(prefix string) bool { return strings.HasPrefix(creator, prefix) })
		case frameTag:
			r.skip("iii")
			content := r.readBytes()
			r.skip("iiis")
			if pointers := r.appendFields(nil, 0); isBackgroundGoroutine {
				d.frames = append(d.frames, block{content: content, pointers: slices.Sorted(slices.Values(pointers))})
			}
		case dataTag, bssTag:
			address := r.readInteger()
			r.skip("s")
			d.staticPointers = r.appendFields(d.staticPointers, address)
			if tag == bssTag {
				slices.SortFunc(d.objects, func(a, b heapObject) int { return cmp.Compare(a.address, b.address) })
				return true
			}
		default:
			ok = skippedRecords[tag] != ""
			r.skip(skippedRecords[tag])
		}
	}
	return false
}

// findObject returns the object that contains address, or nil.
func (d *heapDump) findObject(address uintptr) *heapObject {
	i, _ := slices.BinarySearchFunc(d.objects, address+1, func(o heapObject, target uintptr) int { return cmp.Compare(o.address, target) })
	if i == 0 || address >= d.objects[i-1].address+d.objects[i-1].size {
		return nil
	}
	return &d.objects[i-1]
}

func (d *heapDump) readObject(o *heapObject) block {
	r := dumpReader{d.data[o.offset:]}
	return block{address: o.address, content: r.readBytes(), pointers: r.appendFields(nil, 0)}
}

// readContentAt returns the content of the object that contains address, from that address on, or nil.
func (d *heapDump) readContentAt(address uintptr) []byte {
	o := d.findObject(address)
	if o == nil {
		return nil
	}
	return (&dumpReader{d.data[o.offset:]}).readBytes()[address-o.address:]
}

// A dumpReader returns zero values after the end of its input.
type dumpReader struct{ rest []byte }

func (r *dumpReader) readInteger() uintptr {
	value, length := binary.Uvarint(r.rest)
	r.rest = r.rest[max(length, 0):]
	return uintptr(value)
}

func (r *dumpReader) readBytes() (content []byte) {
	length := r.readInteger()
	length = min(length, uintptr(len(r.rest)))
	content, r.rest = r.rest[:length], r.rest[length:]
	return content
}

// appendFields appends base plus the offset of each pointer in a field list.
func (r *dumpReader) appendFields(offsets []uintptr, base uintptr) []uintptr {
	for r.readInteger() != 0 {
		offsets = append(offsets, base+r.readInteger())
	}
	return offsets
}

func (r *dumpReader) skip(layout string) {
	for _, kind := range layout {
		if kind == 's' {
			r.readBytes()
		} else {
			r.readInteger()
		}
	}
}
