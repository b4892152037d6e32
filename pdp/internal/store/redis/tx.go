package redis

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/regent/regent/pdp/internal/store"
)

// tx is a [store.Tx] for one run of a batch. It never asks the server. It guesses
// that what it does not know is absent, and notes its reads and writes for the script.
//
// This file has the records and indexes that each kind of memory is made of.
type tx struct {
	// now is the server's time, or the caller's until the server has answered.
	now          time.Time
	cleanupDelay time.Duration
	known        map[string]result

	reads   []read
	asked   map[string]bool
	guessed bool
	writes  [][]any
	err     error
	// frees is set by a ruling, a refund, a reset or the use of an approval. These must
	// work on a full server, and add little to it.
	frees bool

	// written has the records that were set or deleted, and added how many live
	// members each index has gained.
	written map[string]string
	added   map[string]int
	// requests has the keys of the requests that were written.
	requests []string
	// A counter's [store.CounterID] is its place in counters, from 1.
	counters []*counter
	names    map[store.Counter][2]string
	ids      map[[2]string]store.CounterID
}

func newTx(at time.Time, reads []read, answer reply, cleanupDelay time.Duration) *tx {
	if answer.Results != nil {
		at = time.UnixMicro(answer.Now)
	}
	known := make(map[string]result, len(reads))
	for i, result := range answer.Results {
		known[strings.Join(reads[i].Command, " ")] = result
	}
	return &tx{
		now: at.Truncate(time.Microsecond).UTC(), cleanupDelay: cleanupDelay, known: known,
		asked: map[string]bool{}, written: map[string]string{}, added: map[string]int{},
		names: map[store.Counter][2]string{}, ids: map[[2]string]store.CounterID{},
	}
}

func (tx *tx) run(batch []*job) {
	defer func() {
		if cause := recover(); cause != nil {
			tx.err = fmt.Errorf("a panic of type %T", cause)
		}
	}()
	for _, j := range batch {
		j.Work.run(tx)
	}
}

// check remembers the first error.
func (tx *tx) check(err error) bool {
	tx.err = cmp.Or(tx.err, err)
	return err == nil
}

// read returns what a command gives before any of the transaction's writes.
func (tx *tx) read(command ...string) []string {
	text := strings.Join(command, " ")
	result, known := tx.known[text]
	if !tx.asked[text] {
		tx.asked[text], tx.guessed = true, tx.guessed || !known
		tx.reads = append(tx.reads, read{Command: command, Hash: result.Hash})
	}
	return result.Value
}

// number reads a count or a score, which is zero if there is none.
func (tx *tx) number(command ...string) int64 {
	n, err := strconv.ParseFloat(cmp.Or(cmp.Or(tx.read(command...)...), "0"), 64)
	if err != nil {
		tx.check(errMalformed)
	}
	return int64(n)
}

// after is the start of a range of scores. The script fills in the present, so
// that a read of it can be made before the server's time is known.
func (tx *tx) after(t store.Instant) string {
	if t == store.InstantOf(tx.now) {
		return "(now"
	}
	return "(" + strconv.FormatInt(micros(t), 10)
}

func (tx *tx) write(words ...any) { tx.writes = append(tx.writes, words) }

func get[T any](tx *tx, key string) (record T, found bool) {
	packed, written := tx.written[key]
	if !written {
		packed = cmp.Or(tx.read("GET", key)...)
	}
	found = packed != "" && tx.check(unpack(packed, &record))
	return record, found
}

func (tx *tx) set(key string, record any, expires int64) {
	tx.written[key] = pack(record)
	tx.write("set", key, tx.written[key], expires)
}

func (tx *tx) delete(key string) {
	tx.written[key] = ""
	tx.write("UNLINK", key)
}

// move changes when a member of an index expires. Zero stands for not being in it.
func (tx *tx) move(index, member string, from, to int64) {
	if from > tx.now.UnixMicro() {
		tx.added[index]--
	}
	if to > tx.now.UnixMicro() {
		tx.added[index]++
	}
	switch to {
	case from:
	case 0:
		tx.write("leave", index, member)
	default:
		tx.write("enter", index, member, to)
	}
}

// countLive counts the members of an index that have not expired.
func (tx *tx) countLive(index string) int {
	return int(tx.number("ZCOUNT", index, "(now", "+inf")) + tx.added[index]
}
