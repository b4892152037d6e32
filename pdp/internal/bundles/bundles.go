// Package bundles reads the OPA bundles that a policy names, and keeps a copy of
// the last good one from each URL.
package bundles

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp/internal/policy"
)

// timeout bounds one fetch.
const timeout = 10 * time.Second

// Store has one policy's copies. Each policy has its own, as a bundle is good only
// if the policy loads with it. Processes may share a store.
type Store struct {
	// Folder is empty if no copies are kept.
	Folder string
	// Owner is the policy's absolute path.
	Owner string
	// Patience, unless zero, bounds a fetch for which there is a copy to fall back on.
	Patience time.Duration
}

// Bundle is an entry of a policy, and one version of what it names.
type Bundle struct {
	policy.Bundle
	*Content
	// stem is the path of the copy and its note, less their endings. It may be empty.
	stem string
	// raw is set until a download is kept, and lastGood is then the copy that it would replace, if any.
	raw      []byte
	lastGood *Bundle
	fetched  bool

	mu   sync.Mutex
	note note
	// refused is the digest of the download that this version is used in place of.
	refused string
}

// note is what is known of a URL. It is how hooks, which start for each call, share one fetch.
type note struct {
	Checked time.Time `json:"checked"`
	// ETag is that of the version with this Digest.
	ETag    string `json:"etag,omitempty"`
	Digest  string `json:"digest"`
	Problem string `json:"problem,omitempty"`
}

// Open returns the newest version of a bundle that can be verified. It asks a URL only if
// there is no copy, or a poll is due. Once the policy has loaded, call [Bundle.Keep].
func (s Store) Open(from policy.Bundle) (*Bundle, error) {
	k, err := readKey(from.KeyFile)
	if err != nil {
		return nil, err
	}
	b := &Bundle{Bundle: from}
	if from.File != "" {
		return b, b.readFile(from.File, k)
	}
	wait := timeout
	if s.Folder != "" {
		b.stem = filepath.Join(s.Folder, digestOf([]byte(s.Owner + "\x00" + from.URL))[:32])
	}
	// The copy is verified like any download, so it goes when the key is changed.
	if b.stem != "" && b.readFile(b.stem+".tar.gz", k) == nil {
		if b.readNote(); !b.isDue() {
			return b, nil
		}
		wait, b.note.Checked = cmp.Or(s.Patience, timeout), time.Now()
		_ = b.writeNote() // Others then need not wait too. Keep reports a failure.
	}
	ctx, cancel := context.WithTimeout(context.Background(), wait)
	defer cancel()
	return b.update(ctx, k)
}

func (b *Bundle) readFile(name string, k *key) error {
	raw, err := source.Read(name, maxBytes)
	if err == nil {
		b.Content, err = read(raw, k)
	}
	return err
}

func (b *Bundle) isDue() bool {
	age := time.Since(b.note.Checked)
	return age < 0 || age >= b.Poll
}

// update returns what the URL has now, or else b, if that has a copy.
func (b *Bundle) update(ctx context.Context, k *key) (*Bundle, error) {
	got, err := fetch(ctx, b.Bundle, b.note.ETag)
	b.fetched, b.note.Problem = true, ""
	if err == nil && b.isSame(got) {
		b.note.ETag = got.etag
		return b, nil
	}
	newer := &Bundle{Bundle: b.Bundle, stem: b.stem, raw: got.raw, fetched: true}
	if err == nil {
		b.refused = digestOf(got.raw)
		newer.Content, err = read(got.raw, k)
	}
	switch {
	case err != nil && b.Content == nil:
		return nil, err
	case err != nil:
		b.note.Problem = source.Tame(err.Error())
		return b, nil
	case b.Content != nil:
		newer.lastGood = b
	}
	newer.note = note{Checked: time.Now(), ETag: got.etag, Digest: newer.Digest}
	return newer, nil
}

func (b *Bundle) isSame(got download) bool {
	return b.Content != nil && (got.raw == nil || digestOf(got.raw) == b.Digest)
}

// FallBack returns the version to try if the policy does not load with this one,
// or nil if there is none.
func (b *Bundle) FallBack(cause error) *Bundle {
	if b.lastGood != nil {
		b.lastGood.note.Problem = source.Tame(fmt.Sprintf("the policy does not load with revision %s: %v", source.Quote(b.Revision), cause))
	}
	return b.lastGood
}

// Keep records this version as the last good one.
func (b *Bundle) Keep() error {
	raw := b.raw
	if b.raw, b.lastGood = nil, nil; !b.fetched || b.stem == "" {
		return nil
	}
	if raw != nil {
		if err := errors.Join(os.MkdirAll(filepath.Dir(b.stem), 0o700), source.Replace(b.stem+".tar.gz", raw, 0o600)); err != nil {
			return err
		}
	}
	return b.writeNote()
}

// readNote takes a note that is missing, or about another version, to say that a poll is due.
func (b *Bundle) readNote() {
	text, err := source.Read(b.stem+".json", maxSecretBytes)
	if err != nil || json.Unmarshal(text, &b.note) != nil || b.note.Digest != b.Digest {
		b.note = note{Digest: b.Digest}
	}
}

func (b *Bundle) writeNote() error {
	text, err := json.Marshal(b.note)
	if err != nil || b.stem == "" {
		return err
	}
	return source.Replace(b.stem+".json", text, 0o600)
}

// Problem says why this may not be the newest version, or is empty.
func (b *Bundle) Problem() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.note.Problem
}

// Changed asks the URL, if a poll is due, and reports whether it has a version that has
// not been tried. The next [Store.Open] then fetches that.
func (b *Bundle) Changed(ctx context.Context) bool {
	b.mu.Lock()
	etag, due := b.note.ETag, b.URL != "" && b.isDue()
	if due {
		b.note.Checked = time.Now()
		_ = b.writeNote() // A reload meanwhile then need not wait too.
	}
	b.mu.Unlock()
	if !due {
		return false
	}
	bounded, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	got, err := fetch(bounded, b.Bundle, etag)

	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case ctx.Err() != nil:
		return false
	case err != nil:
		b.note.Problem, b.refused = source.Tame(err.Error()), ""
	case b.isSame(got):
		b.note.Problem, b.note.ETag, b.refused = "", got.etag, ""
	default:
		// The next load fetches even a version that was refused, as an edited policy may take it.
		if b.stem != "" {
			_ = os.Remove(b.stem + ".json") // If it stays, it falls due.
		}
		return digestOf(got.raw) != b.refused
	}
	_ = b.writeNote() // Without it, the next load only asks again.
	return false
}
