package rules

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp/engine"
)

// maxNotedBytes bounds the policies that get a note.
const maxNotedBytes = 4 << 20

// IgnoresReports reports whether the rules are known to have no use for results or prompts.
// It loads nothing, so it costs a hook next to no time. If in doubt, it says no.
func (s Source) IgnoresReports() bool {
	path := s.notePath()
	if path == "" {
		return false
	}
	note, err1 := os.ReadFile(path)
	text, err2 := source.Read(s.Policy, maxNotedBytes)
	return err1 == nil && err2 == nil && len(note) > 0 && bytes.Equal(note, noteFor(string(text)))
}

// NoteReports leaves the note for [Source.IgnoresReports], if that holds of some rules
// that the source has given.
func (s Source) NoteReports(set *Set) {
	policy, isLone := set.Policies.(*engine.Policy)
	if path := s.notePath(); path != "" && isLone && !policy.NeedsReports() && !s.IgnoresReports() && os.MkdirAll(s.Spares, 0o700) == nil {
		_ = source.Replace(path, noteFor(policy.Source()), 0o600) // Without it, a hook only takes longer.
	}
}

// WantReport removes the note, so that the hook's next event is reported. If another call
// comes first and leaves it again, a rewritten script only stays in doubt.
func (s Source) WantReport() {
	if path := s.notePath(); path != "" {
		_ = os.Remove(path) // There may be none.
	}
}

func (s Source) notePath() string {
	path, err := filepath.Abs(s.Policy)
	if err != nil || s.Spares == "" || s.Config != "" {
		return ""
	}
	return filepath.Join(s.Spares, fmt.Sprintf("%x.no-reports", sha256.Sum256([]byte(path))))
}

// noteFor stands for a text and for this program, as another version's presets may differ.
func noteFor(text string) []byte {
	program, _ := os.Executable() // Then there is no file either.
	info, err := os.Stat(program)
	if err != nil {
		return nil
	}
	return fmt.Appendf(nil, "%x %d %d\n", sha256.Sum256([]byte(program+"\x00"+text)), info.Size(), info.ModTime().UnixNano())
}
