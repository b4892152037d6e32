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

// TestOnce is an [engine.Loader]'s RunTests. It leaves a note in s.Spares once a policy's tests
// pass. They start from empty state at a fixed time, so they pass again until the policy,
// the place of its files or the program changes.
//
// The note holds no rules. A forged one could only load a policy whose tests fail, as it is written.
func (s Source) TestOnce(p *engine.Policy, run func() error) error {
	name, err := filepath.Abs(p.Name())
	note := noteFor(fmt.Sprintf("%s %q", p.Revision(), source.AllNames(p.Files()...)))
	if err != nil || s.Spares == "" || note == nil {
		return run()
	}
	path := filepath.Join(s.Spares, fmt.Sprintf("%x.tested", sha256.Sum256([]byte(name))))
	if found, _ := os.ReadFile(path); bytes.Equal(found, note) {
		return nil
	}
	if err := run(); err != nil {
		return err
	}
	if os.MkdirAll(s.Spares, 0o700) == nil {
		_ = source.Replace(path, note, 0o600) // Without it, a hook only takes longer.
	}
	return nil
}
