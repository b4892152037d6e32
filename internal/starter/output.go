package starter

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/regent/regent/pdp/engine"
)

// Output says where a new policy goes.
type Output struct {
	// Path is empty or "-" for standard output.
	Path string
	// Force replaces a file that exists.
	Force bool
}

// IsFile reports whether the policy goes to a file.
func (o Output) IsFile() bool { return o.Path != "" && o.Path != "-" }

// Write writes a policy that loads, and then its notes and warnings to stderr.
func (o Output) Write(stdout, stderr io.Writer, text []byte, notes []string) error {
	name := "output"
	if o.IsFile() {
		name = o.Path
	}
	policy, err := engine.ParsePolicy(name, text)
	if err != nil {
		return errors.New("nothing was written, as the policy would not load:\n" + err.Error())
	}
	if o.IsFile() {
		err = o.writeFile(text)
	} else {
		_, err = stdout.Write(text)
	}
	if err != nil {
		return err
	}
	for _, note := range notes {
		fmt.Fprintln(stderr, note)
	}
	for _, warning := range policy.Warnings() {
		fmt.Fprintln(stderr, warning)
	}
	if o.IsFile() {
		fmt.Fprintf(stderr, "Wrote %s.\n", o.Path)
	}
	return nil
}

func (o Output) writeFile(text []byte) error {
	ifPresent := os.O_EXCL
	if o.Force {
		ifPresent = os.O_TRUNC
	}
	file, err := os.OpenFile(o.Path, os.O_WRONLY|os.O_CREATE|ifPresent, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already; name another file, or replace it with --force", o.Path)
	}
	if err == nil {
		_, err = file.Write(text)
		err = cmp.Or(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("write the policy: %w", err)
	}
	return nil
}
