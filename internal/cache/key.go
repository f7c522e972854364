package cache

import (
	"crypto/sha256"
	"encoding/binary"
	"hash"
)

// A Key is the hash of all inputs of an entry.
type Key [sha256.Size]byte

// A Hasher builds a [Key] from parts. Part boundaries affect the key.
type Hasher struct{ hash hash.Hash }

// NewHasher starts a key with the given parts.
func NewHasher(parts ...string) Hasher { return Hasher{sha256.New()}.Strings(parts...) }

// Bytes adds a part.
func (h Hasher) Bytes(part []byte) Hasher {
	h.hash.Write(binary.AppendUvarint(nil, uint64(len(part))))
	h.hash.Write(part)
	return h
}

// Strings adds a part for each string.
func (h Hasher) Strings(parts ...string) Hasher {
	for _, part := range parts {
		h.Bytes([]byte(part))
	}
	return h
}

// Key adds another key as a part.
func (h Hasher) Key(part Key) Hasher { return h.Bytes(part[:]) }

// Sum returns the key.
func (h Hasher) Sum() Key { return Key(h.hash.Sum(nil)) }
