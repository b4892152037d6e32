package policy

import (
	"errors"
	"io"
	"io/fs"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/internal/toolspec"
	"github.com/regent/regent/pdp/internal/jsonc"
)

// AnnotationsRoot has the annotations that the call's tool was pinned with.
const AnnotationsRoot = "annotations"

// Pin is the lock file that "pin" names.
type Pin struct {
	Origin
	// Path is as the policy's own path is: absolute, or from the working folder.
	Path string
	// Lock is nil until [Pin.Load].
	Lock *toolspec.Lock
}

func (l *loader) pin(n *jsonc.Node) *Pin { return &Pin{Origin: origin(n), Path: l.file(n)} }

// Load reads the lock file, and writes its bytes to digest.
func (p *Pin) Load(digest io.Writer) (problems source.List) {
	data, err := source.Read(p.Path, toolspec.MaxBytes)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		problems.Errorf(p.Position, `the lock file %s does not exist; "regent pin" writes it from the server`, source.Quote(p.Path))
	case err != nil:
		problems.Errorf(p.Position, "%v", err)
	default:
		_, _ = digest.Write(data) // A hash takes everything.
		if p.Lock, err = toolspec.ParseLock(data); err != nil {
			problems.Errorf(p.Position, "%s: %s", p.Path, source.Tame(err.Error()))
		}
	}
	return problems
}
