package settings

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Plan works out how to add the hook to the settings at path, which need not exist.
func (h Host) Plan(path string, command Command) (*Change, error) {
	if !utf8.ValidString(command.String()) {
		return nil, errors.New("the hook's command is not valid UTF-8, so JSON cannot hold it")
	}
	c, err := newChange(path, h.Name, h.removeHooks)
	if err != nil {
		return nil, err
	}
	if err := h.edit(c, command); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if h.ignoresLinks && behindLink(path) {
		c.Notes = append(c.Notes, fmt.Sprintf("Warning: %s may ignore settings behind a symbolic link.", h.Title))
	}
	return c, nil
}

func (h Host) edit(c *Change, command Command) error {
	mark, d, err := openJSON(c.before)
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
	if err := h.installReports(c, d); err != nil {
		return err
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
		case !command.shared && earlier.MatchString(line) && strings.Contains(line, " "+inProjectFlag+" "):
			c.Notes = append(c.Notes, "Kept the hook that the project shares: "+line)
			return d.ensure(handler, h.after...)
		case earlier.MatchString(line) && !h.isPlain(line):
			if command.shared && !strings.Contains(line, " "+inProjectFlag+" ") {
				return fmt.Errorf("the hook has changes of yours, so it cannot be made a shared one; delete its entry, run this again and add them back: %s", line)
			}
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
	return h.add(d, e, command.String(), h.after)
}

// add gives an event one more handler.
func (h Host) add(d *document, e event, line string, after object) error {
	entry := slices.Concat(h.before, object{{"command", line}}, after)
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

func (h Host) switchedOff(d *document) (settings []string) {
	for _, pointer := range slices.Sorted(maps.Keys(h.switches)) {
		if off := h.switches[pointer]; d.literal(pointer) == off {
			settings = append(settings, describe(pointer)+": "+off)
		}
	}
	return settings
}

func (h Host) warnings(d *document) (notes []string) {
	for _, setting := range h.switchedOff(d) {
		notes = append(notes, "Warning: no hook runs while the settings have "+setting+".")
	}
	if !h.comments && !d.root.IsStandard() {
		notes = append(notes, fmt.Sprintf("Warning: the settings have comments or trailing commas, and %s may ignore such a file.", h.Title))
	}
	return notes
}

// behindLink reports whether a file or its folder is a symbolic link.
func behindLink(path string) bool { return isLink(path) || isLink(filepath.Dir(path)) }

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}
