package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/regent/regent/internal/source"
)

const (
	maxFileBytes  = 16 << 20
	byteOrderMark = "\uFEFF"
)

// Change is an edit to a settings file that has not been written yet.
type Change struct {
	// Notes tell the user what was replaced, or what keeps the hook from running.
	Notes []string

	// target is the file that will be written, with links followed.
	target        string
	before, after []byte
}

// Needed reports whether the settings lack the hook as it should be.
func (c *Change) Needed() bool { return !bytes.Equal(c.before, c.after) }

// Plan works out how to add the hook to the settings at path, which need not exist.
func (h Host) Plan(path string, command Command) (*Change, error) {
	if !utf8.ValidString(command.String()) {
		return nil, errors.New("the hook's command is not valid UTF-8, so JSON cannot hold it")
	}
	before, err := source.Read(path, maxFileBytes)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	c := &Change{target: source.FollowLinks(path), before: before}
	if err := h.edit(c, command); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if h.ignoresLinks && behindLink(path) {
		c.Notes = append(c.Notes, fmt.Sprintf("Warning: %s may ignore settings behind a symbolic link.", h.Title))
	}
	return c, nil
}

func (h Host) edit(c *Change, command Command) error {
	text := bytes.TrimPrefix(c.before, []byte(byteOrderMark))
	mark := c.before[:len(c.before)-len(text)]
	if !utf8.Valid(text) || bytes.ContainsRune(text, 0) {
		return fmt.Errorf("it is not UTF-8, which %s needs", h.Title)
	}
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}\n")
	}
	d, err := parse(text)
	if err != nil {
		return err
	}
	if err := d.ensure("", append(slices.Clip(h.required), member{"hooks", object{}})...); err != nil {
		return err
	}
	for _, e := range h.events {
		if err := h.install(c, d, e, command); err != nil {
			return err
		}
	}
	c.after, c.Notes = slices.Concat(mark, d.text), append(slices.Compact(c.Notes), h.warnings(d)...)
	return nil
}

// install brings Regent's handler of an event up to date, or adds one.
func (h Host) install(c *Change, d *document, e event, command Command) error {
	if err := d.ensure("/hooks", member{e.name, array{}}); err != nil {
		return err
	}
	earlier := regexp.MustCompile(`(?i)regent[^/\\\s]* hook ` + h.Name + `\b`)
	for _, handler := range h.handlers(d, e) {
		switch line := d.literal(handler + "/command"); {
		case line == command.String() || strings.HasPrefix(line, command.call+" -"):
			return d.ensure(handler, h.after...)
		case earlier.MatchString(line) && !h.isPlain(line):
			c.Notes = append(c.Notes, "Kept the hook's command, which has changes of yours: "+line+"\nTo replace it, delete the entry and run this again.")
			return d.ensure(handler, h.after...)
		case earlier.MatchString(line):
			c.Notes = append(c.Notes, "Replaced the hook's command, which was: "+line)
			if err := d.replace(d.find(handler+"/command"), command.String()); err != nil {
				return err
			}
			return d.ensure(handler, h.after...)
		}
	}

	entry := slices.Concat(h.before, object{{"command", command.String()}}, h.after)
	if h.grouped {
		entry = object{{"hooks", array{entry}}}
	}
	if e.matcher != "" {
		entry = slices.Insert(entry, 0, member{"matcher", e.matcher})
	}
	return d.append("/hooks/"+e.name, entry)
}

// handlers returns the pointers of those that see every tool that Regent must.
func (h Host) handlers(d *document, e event) (pointers []string) {
	for _, entry := range d.elements("/hooks/" + e.name) {
		switch {
		case !slices.Contains([]string{"", "*", ".*", e.matcher}, d.literal(entry+"/matcher")):
		case h.grouped:
			pointers = append(pointers, d.elements(entry+"/hooks")...)
		default:
			pointers = append(pointers, entry)
		}
	}
	return pointers
}

func (h Host) warnings(d *document) (notes []string) {
	for _, pointer := range slices.Sorted(maps.Keys(h.switches)) {
		off := h.switches[pointer]
		if d.literal(pointer) == off {
			notes = append(notes, fmt.Sprintf("Warning: no hook runs while the settings have %s: %s.", describe(pointer), off))
		}
	}
	if !h.comments && !d.root.IsStandard() {
		notes = append(notes, fmt.Sprintf("Warning: the settings have comments or trailing commas, and %s may ignore such a file.", h.Title))
	}
	return notes
}

// behindLink reports whether a file or its folder is a symbolic link.
func behindLink(path string) bool {
	return slices.ContainsFunc([]string{path, filepath.Dir(path)}, func(name string) bool {
		_, err := os.Readlink(name)
		return err == nil
	})
}

// Write replaces the file in one step, so that the host never reads half of it.
// The file keeps its mode, and a link to it stays a link.
func (c *Change) Write() error {
	err := os.MkdirAll(filepath.Dir(c.target), 0o755)
	if err == nil {
		err = source.Replace(c.target, c.after, 0o644)
	}
	if err != nil {
		return fmt.Errorf("write the settings: %w", err)
	}
	return nil
}
