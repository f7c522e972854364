//go:build go1.24

package testruntime

import (
	"bytes"
	"cmp"
	"slices"
)

// The layout of the runtime's maps on 64-bit systems. A heap dump has no types, so a map is recognized by
// this layout. One that is not recognized is hashed with its random seed, which only makes more tests run.
const (
	mapSize, mapSeedOffset, mapDirectoryOffset, mapDirectoryLengthOffset = 48, 8, 16, 24
	tableSize, tableGroupsOffset, tableGroupMaskOffset                   = 32, 16, 24
	// A group is a control byte for each slot, and then the slots. A control byte below emptySlot marks a full one.
	slotsPerGroup, emptySlot, deletedSlot = 8, 0x80, 0xfe
)

// listMapSlots returns the entries of the map that header describes, in an order that does not
// depend on its seed, and the blocks that hold them. It reports false if header is not a map.
func (h *heapHasher) listMapSlots(header block) (slots, storage []block, ok bool) {
	if pointerSize != 8 || len(header.content) != mapSize || !slices.Equal(header.pointers, []uintptr{mapDirectoryOffset}) {
		return nil, nil, false
	}
	entryCount, tableCount := readPointer(header.content), readPointer(header.content[mapDirectoryLengthOffset:])
	if hasSeed := uint64(readPointer(header.content[mapSeedOffset:]))>>32 != 0; !hasSeed {
		return nil, nil, false
	}
	directory := h.readTarget(header, mapDirectoryOffset)
	if uintptr(len(directory.content))/pointerSize < max(tableCount, 1) {
		return nil, nil, false
	}
	storage = []block{directory}
	if tableCount == 0 {
		// A small map is one group, which it fills in the order of insertion.
		fullCount := 0
		for _, control := range directory.content[:slotsPerGroup] {
			if control < emptySlot {
				fullCount++
			}
		}
		return []block{directory.slice(slotsPerGroup, len(directory.content))}, storage, uintptr(fullCount) == entryCount
	}
	for i := range tableCount {
		// Adjacent elements of the directory may share a table.
		table := h.readTarget(directory, i*pointerSize)
		if i > 0 && table.address == readPointer(directory.content[(i-1)*pointerSize:]) {
			continue
		}
		if len(table.content) != tableSize {
			return nil, nil, false
		}
		groups := h.readTarget(table, tableGroupsOffset)
		storage = append(storage, table, groups)
		slots = append(slots, findFullSlots(groups, int(readPointer(table.content[tableGroupMaskOffset:]))+1)...)
	}
	h.sortSlots(slots)
	return slots, storage, uintptr(len(slots)) == entryCount && entryCount > 0
}

// findFullSlots tries each slot size that fits, because the allocator has rounded up the size of groups.
func findFullSlots(groups block, groupCount int) []block {
	for slotSize := len(groups.content)/max(groupCount, 1)/slotsPerGroup - 1; slotSize > 0; slotSize-- {
		if slots, ok := splitGroups(groups, groupCount, slotSize); ok {
			return slots
		}
	}
	return nil
}

// splitGroups returns the full slots. It reports false if that would drop a byte other than a control byte or zero.
func splitGroups(groups block, groupCount, slotSize int) (slots []block, ok bool) {
	isZero := func(content []byte) bool { return len(bytes.TrimLeft(content, "\x00")) == 0 }
	groupSize := slotsPerGroup * (1 + slotSize)
	for start := 0; start < groupCount*groupSize; start += groupSize {
		for i, control := range groups.content[start : start+slotsPerGroup] {
			slot := groups.slice(start+slotsPerGroup+i*slotSize, start+slotsPerGroup+(i+1)*slotSize)
			if control < emptySlot {
				slots = append(slots, slot)
			} else if control != emptySlot && control != deletedSlot || !isZero(slot.content) {
				return nil, false
			}
		}
		// The padding after the last group is zero, and no group of a table is.
		if isZero(groups.content[start : start+slotsPerGroup]) {
			return nil, false
		}
	}
	return slots, isZero(groups.content[groupCount*groupSize:])
}

// sortSlots sorts by the bytes that are equal in all processes, and by the text of a string key.
func (h *heapHasher) sortSlots(slots []block) {
	for i := range slots {
		slot := &slots[i]
		content := slices.Clone(slot.content)
		for _, offset := range slot.pointers {
			target := h.dump.readContentAt(readPointer(slot.content[offset:]))
			if target != nil {
				clear(content[offset : offset+pointerSize])
			}
			if offset == 0 && len(content) >= 2*int(pointerSize) {
				forEachWord(target[:min(uintptr(len(target)), readPointer(content[pointerSize:]))], slot.sortKey.addWord)
			}
		}
		forEachWord(content, slot.sortKey.addWord)
	}
	slices.SortFunc(slots, func(a, b block) int { return cmp.Compare(a.sortKey, b.sortKey) })
}

// readTarget returns the heap object that the pointer at offset in b points into, from that address on. It is empty if there is none.
func (h *heapHasher) readTarget(b block, offset uintptr) block {
	address := readPointer(b.content[offset:])
	o := h.dump.findObject(address)
	if o == nil {
		return block{}
	}
	return h.dump.readObject(o).slice(int(address-o.address), int(o.size))
}

func (b block) slice(start, end int) block {
	part := block{address: b.address + uintptr(start), content: b.content[start:end]}
	first, _ := slices.BinarySearch(b.pointers, uintptr(start))
	for _, offset := range b.pointers[first:] {
		if offset+pointerSize > uintptr(end) {
			break
		}
		part.pointers = append(part.pointers, offset-uintptr(start))
	}
	return part
}
