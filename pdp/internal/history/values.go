package history

import (
	"bytes"
	"encoding/binary"
	"slices"
	"sort"
	"strconv"

	"github.com/regent/regent/pdp/internal/store"
)

// A name's values are spread over buckets by their hashes, so that a look-up reads one
// small note and a long list is written in few. 50,000 values fit with room to spare.
const (
	bucketsPerName  = 128
	valuesPerBucket = 512

	hashSize  = 16
	stampSize = 16
	rowSize   = hashSize + 2*stampSize
)

type valueHash [hashSize]byte

type bucketID struct {
	name   string
	number byte
}

// bucket is rows in the order of their hashes: a hash, and then its sure and its maybe stamp.
type bucket struct {
	rows []byte
	// changed says that rows is no longer the store's own.
	changed bool
}

func (l *ledger) bucketKey(id bucketID) string {
	return "values:" + digest(l.Secret+id.name) + ":" + strconv.Itoa(int(id.number))
}

func (l *ledger) bucketOf(name string, hash valueHash) *bucket {
	id := bucketID{name, hash[hashSize-1] % bucketsPerName}
	if l.buckets == nil {
		l.buckets = map[bucketID]*bucket{}
	}
	if l.buckets[id] == nil {
		rows := l.book.Get(l.bucketKey(id))
		if len(rows)%rowSize != 0 {
			rows, l.err = nil, errDamaged
		}
		l.buckets[id] = &bucket{rows: rows}
	}
	return l.buckets[id]
}

// find returns the offset at which a hash's row is, or would be.
func (b *bucket) find(hash valueHash) (offset int, found bool) {
	i, found := sort.Find(len(b.rows)/rowSize, func(i int) int { return bytes.Compare(hash[:], b.rows[i*rowSize:][:hashSize]) })
	return i * rowSize, found
}

func readStamp(data []byte) stamp {
	return stamp{int64(binary.BigEndian.Uint64(data)), store.Instant(binary.BigEndian.Uint64(data[8:]))}
}

func (s stamp) appendTo(data []byte) []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(data, uint64(s.Step)), uint64(s.Expires))
}

func readBounds(row []byte) bounds {
	return bounds{Sure: readStamp(row[hashSize:]), Maybe: readStamp(row[hashSize+stampSize:])}
}

func (l *ledger) value(name string, hash valueHash) bounds {
	b := l.bucketOf(name, hash)
	if at, found := b.find(hash); found {
		return readBounds(b.rows[at:])
	}
	return bounds{}
}

// setValue reports false if there is no room.
func (l *ledger) setValue(name string, hash valueHash, value bounds) bool {
	b := l.bucketOf(name, hash)
	if !b.changed {
		b.rows, b.changed = l.liveRows(l.Names[name], b.rows), true
	}
	row := value.Maybe.appendTo(value.Sure.appendTo(append(make([]byte, 0, rowSize), hash[:]...)))
	switch at, found := b.find(hash); {
	case found:
		copy(b.rows[at:], row)
	case len(b.rows) >= valuesPerBucket*rowSize:
		return false
	default:
		b.rows = slices.Insert(b.rows, at, row...)
	}
	return true
}

// liveRows copies the rows that matter. Forgotten ones do while a refund can bring them back.
func (l *ledger) liveRows(n *name, rows []byte) (live []byte) {
	var forgot int64
	if l.now-n.ForgotAt > store.Instant(store.RefundPeriod) {
		forgot = n.Forgot
	}
	for row := range slices.Chunk(rows, rowSize) {
		if readBounds(row).Maybe.holds(forgot, l.now) {
			live = append(live, row...)
		}
	}
	return live
}

func (l *ledger) saveBuckets() {
	for id, b := range l.buckets {
		if !b.changed {
			continue
		}
		note := store.Note{Key: l.bucketKey(id), Holder: l.Owner.Holder(), Value: b.rows}
		for row := range slices.Chunk(b.rows, rowSize) {
			note.Expires = max(note.Expires, readBounds(row).Maybe.Expires)
		}
		l.book.Put(note)
	}
}
