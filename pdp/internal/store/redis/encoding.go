package redis

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math/bits"
	"strconv"
	"strings"
	"time"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/internal/amount"
	"github.com/regent/regent/pdp/internal/store"
)

// All of this file is part of the stored format. Records are MessagePack maps, and
// times are microseconds. An index is a sorted set, scored by when its members expire.
//
//	format         the version of everything under the prefix
//	created        when the first of it was written
//	count:NAME     a [counterRecord]
//	entries:NAME   index of a sliding counter's entries
//	held:GRANT     index of the counters and entries that count against a grant
//	counts         index of all counters, which outlives them until it is cleaned up
//	floors         by slot, the latest expiry that was removed from counts
//	receipt:ID     a [spendRecord]
//	approval:KEY   an [approvalRecord]
//	call:ID        a [callRecord]
//	approvals      index of all requests, but for the copies that are kept
//	pending:GRANT  index of a grant's requests that wait for a person
//	done:REPLICA   the number of a replica's latest commit
//	turns          the replicas that wait to commit

const slotsPerSize = 1024

var errMalformed = errors.New("a stored record is malformed")

// digest stands for any text in a key. It has a fixed length, and no character
// that is special in a key, a member or a pattern.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return base64.RawURLEncoding.EncodeToString(sum[:18])
}

// grantTag lets a scan pass over nearly all of other grants' counters.
func grantTag(grant string) string { return ":" + digest(grant)[:6] + ":" }

// nameOf returns a counter's name in keys, and its stored form. The name starts
// with its [store.Slot].
func nameOf(c store.Counter) (name, stored string) {
	seconds := int64(c.Window / time.Second)
	stored = join(c.Name, strconv.FormatInt(seconds, 10), strconv.FormatBool(c.Sliding), c.Scope, c.Policy, c.Server, c.Grant, c.Session, c.Per)
	sum := sha256.Sum256([]byte(stored))
	slot := bits.Len64(uint64(seconds))*slotsPerSize + int(binary.BigEndian.Uint16(sum[30:])%slotsPerSize)
	return fmt.Sprint(slot, grantTag(c.Grant), digest(stored)), stored
}

func counterOf(stored string) (c store.Counter, err error) {
	var seconds, sliding string
	if err := splitInto(stored, &c.Name, &seconds, &sliding, &c.Scope, &c.Policy, &c.Server, &c.Grant, &c.Session, &c.Per); err != nil {
		return c, err
	}
	n, err := strconv.ParseInt(seconds, 10, 64)
	c.Window, c.Sliding = time.Duration(n)*time.Second, sliding == "true"
	return c, err
}

func micros(t store.Instant) int64 {
	if t == store.Never {
		return store.Exact
	}
	return min(int64(t/1000), store.Exact-1)
}

func instant(micros int64) store.Instant {
	if micros >= store.Exact {
		return store.Never
	}
	return store.Instant(micros * 1000)
}

// wrap keeps a running total below [store.Exact].
func wrap(total amount.Amount) amount.Amount { return total & (store.Exact - 1) }

type counterRecord struct {
	// ID tells a counter from one of the same name that was reset.
	ID      string        `msgpack:"id"`
	Counter string        `msgpack:"counter"`
	Sliding bool          `msgpack:"sliding"`
	Holder  string        `msgpack:"holder"`
	Latest  int64         `msgpack:"latest"`
	Expires int64         `msgpack:"expires"`
	Total   amount.Amount `msgpack:"total"`
	Max     amount.Amount `msgpack:"max"`
}

func encodeEntry(e store.Entry) string {
	return pack(micros(e.Expires), wrap(e.Before), e.Amount, e.Holder)
}

func decodeEntry(id store.CounterID, member string) (e store.Entry, err error) {
	var expires int64
	err = unpack(member, &expires, &e.Before, &e.Amount, &e.Holder)
	e.Counter, e.Expires = id, instant(expires)
	return e, err
}

type spendRecord struct {
	Secret  string         `msgpack:"secret"`
	Expires int64          `msgpack:"expires"`
	Charges []chargeRecord `msgpack:"postings"`
}

type chargeRecord struct {
	Name    string        `msgpack:"name"`
	ID      string        `msgpack:"id"`
	Expires int64         `msgpack:"expires"`
	Amount  amount.Amount `msgpack:"amount"`
}

// approvalRecord is a request, but for its arguments and commands.
type approvalRecord struct {
	Key      string       `msgpack:"key"`
	ID       string       `msgpack:"id"`
	Holder   string       `msgpack:"holder"`
	Summary  string       `msgpack:"summary"`
	Status   admin.Status `msgpack:"status"`
	Created  int64        `msgpack:"created"`
	Expires  int64        `msgpack:"expires"`
	Approver string       `msgpack:"approver"`
	Note     string       `msgpack:"note"`
	// Details is JSON, like a call's Holds. Release 1 wrote neither.
	Details string `msgpack:"details"`
}

// callRecord is the rest of a request.
type callRecord struct {
	Key       string `msgpack:"key"`
	Arguments string `msgpack:"arguments"`
	Commands  string `msgpack:"commands"`
	Holds     string `msgpack:"holds"`
}

func summaryOf(a *store.Approval) []*string {
	return []*string{&a.ID, &a.Grant, &a.Server, &a.Session, &a.Tool, &a.Policy, &a.PolicyRevision, &a.Rule, &a.Reason}
}

func encodeApproval(a *store.Approval) approvalRecord {
	var summary []string
	for _, field := range summaryOf(a) {
		summary = append(summary, *field)
	}
	return approvalRecord{
		Key: hex.EncodeToString(a.Key[:]), ID: digest(a.ID), Holder: digest(a.Grant), Summary: join(summary...),
		Status: a.Status, Created: a.Created.UnixMicro(), Expires: a.Expires.UnixMicro(), Approver: a.Approver, Note: a.Note,
		Details: toJSON(a.JSONPart()),
	}
}

func (stored *approvalRecord) decode() (a store.Approval, err error) {
	a.Status, a.Approver, a.Note = stored.Status, stored.Approver, stored.Note
	a.Created, a.Expires = time.UnixMicro(stored.Created).UTC(), time.UnixMicro(stored.Expires).UTC()
	key, err := hex.DecodeString(stored.Key)
	if err != nil || len(key) != len(a.Key) {
		return a, errMalformed
	}
	copy(a.Key[:], key)
	err = cmp.Or(splitInto(stored.Summary, summaryOf(&a)...), fromJSON(stored.Details, a.JSONPart()))
	return a, err
}

func toJSON(value any) string {
	data, _ := json.Marshal(value) // Strings and numbers always encode.
	return string(data)
}

func fromJSON(text string, into any) error {
	if text != "" && json.Unmarshal([]byte(text), into) != nil {
		return errMalformed
	}
	return nil
}

// pack returns a string, since the server's MessagePack has no type for bytes.
func pack(values ...any) string {
	var packed strings.Builder
	encoder := msgpack.NewEncoder(&packed)
	encoder.UseCompactInts(true)
	_ = encoder.EncodeMulti(values...) // Strings, numbers and structs of them always encode.
	return packed.String()
}

func unpack(packed string, into ...any) error {
	if msgpack.NewDecoder(strings.NewReader(packed)).DecodeMulti(into...) != nil {
		return errMalformed
	}
	return nil
}

// join keeps every byte of its texts, which JSON would not. It escapes all but
// ASCII, so that the result does not depend on the version of Unicode.
func join(texts ...string) string {
	var joined []byte
	for _, text := range texts {
		joined = strconv.AppendQuoteToASCII(joined, text)
	}
	return string(joined)
}

// split reads what [join] wrote.
func split(joined string) (texts []string, err error) {
	for joined != "" {
		quoted, _ := strconv.QuotedPrefix(joined) // If there is none, Unquote fails.
		text, err := strconv.Unquote(quoted)
		if err != nil {
			return nil, errMalformed
		}
		texts, joined = append(texts, text), joined[len(quoted):]
	}
	return texts, nil
}

func splitInto(joined string, fields ...*string) error {
	texts, err := split(joined)
	if err != nil || len(texts) != len(fields) {
		return errMalformed
	}
	for i, text := range texts {
		*fields[i] = text
	}
	return nil
}
