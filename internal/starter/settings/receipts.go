package settings

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/regent/regent/internal/source"
)

// Receipts is a folder in which init notes what its files cannot tell uninstall:
// which policies it wrote, and whether an empty file or member was there before.
// A receipt is named for a file's content, so an edit voids it. Without one,
// uninstall keeps the policy and leaves settings that mean the same, so a failure
// to write one is not reported. The zero value notes nothing.
type Receipts string

// maxPatchBytes allows for layout, and keeps the user's settings out of a receipt.
const maxPatchBytes = 256

// patch replaces the bytes from Start to End.
type patch struct {
	Start, End int
	Text       []byte
}

func (r Receipts) path(file, subject string, text []byte) string {
	return filepath.Join(string(r), fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %s", source.FollowLinks(file), subject, text))))
}

func (r Receipts) write(path string, p patch) {
	if text, err := json.Marshal(p); err == nil && r != "" && os.MkdirAll(string(r), 0o700) == nil {
		_ = source.Replace(path, text, 0o600)
	}
}

// noteLayout records how a file differed from what taking the subject out will leave.
func (r Receipts) noteLayout(file, subject string, stripped, original []byte) {
	path := r.path(file, subject, stripped)
	_ = os.Remove(path)
	start, end, originalEnd := 0, len(stripped), len(original)
	for start < min(end, originalEnd) && stripped[start] == original[start] {
		start++
	}
	for start < min(end, originalEnd) && stripped[end-1] == original[originalEnd-1] {
		end, originalEnd = end-1, originalEnd-1
	}
	if !same(stripped, original) && original != nil && originalEnd-start <= maxPatchBytes {
		r.write(path, patch{start, end, original[start:originalEnd]})
	}
}

// restore returns the original that noteLayout was given, or else stripped.
func (r Receipts) restore(file, subject string, stripped []byte) []byte {
	var p patch
	text, err := os.ReadFile(r.path(file, subject, stripped))
	if err != nil || json.Unmarshal(text, &p) != nil || p.Start < 0 || p.Start > p.End || p.End > len(stripped) {
		return stripped
	}
	return append([]byte{}, slices.Concat(stripped[:p.Start], p.Text, stripped[p.End:])...)
}

func (r Receipts) policy(path string) string {
	text, _ := os.ReadFile(path) // a file that cannot be read has no receipt
	return r.path(path, "policy", text)
}

// NotePolicy records that init has made the policy at path, or with false that
// uninstall must not delete it.
func (r Receipts) NotePolicy(path string, ours bool) {
	if ours {
		r.write(r.policy(path), patch{})
	} else {
		_ = os.Remove(r.policy(path))
	}
}

// HasPolicy reports whether init made the policy at path, as it is now.
func (r Receipts) HasPolicy(path string) bool {
	_, err := os.Stat(r.policy(path))
	return err == nil
}
