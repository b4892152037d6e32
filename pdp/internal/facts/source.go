package facts

import (
	"fmt"
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/pdp/internal/shell/bash"
	"github.com/regent/regent/pdp/internal/shell/place"
	"github.com/regent/regent/pdp/internal/shell/terminal"
)

// maxDirBytes is Linux's PATH_MAX.
const maxDirBytes = 4096

// source is one value that holds shell text, with the arguments that go with it.
type source struct {
	texts []string
	dir   string
	enter terminal.Enter
}

// analyse finds a block's values and reads them in its form.
func (b *builder) analyse(block *policy.Shell) (*bash.Analysis, error) {
	sources, err := b.sources(block)
	if err != nil {
		return nil, err
	}
	analyser := bash.NewAnalyser(b.MaxBytes)
	if block.Form == policy.Keys {
		sources = joinKeys(sources)
	}
	for _, s := range sources {
		for _, text := range s.texts {
			b.textBytes += len(text)
		}
	}
	if b.textBytes > b.MaxBytes {
		analyser.Refuse(bash.Limit, fmt.Sprintf("The shell text is longer than the limit of %d bytes. Send less at a time.", b.MaxBytes))
		return analyser.Result(), nil
	}
	if len(sources) > 0 && !b.hasStart {
		b.start, b.hasStart = place.Written(sources[0].dir), true
	}
	for _, s := range sources {
		switch block.Form {
		case policy.Argv:
			analyser.Argv(s.texts, s.dir)
		case policy.Terminal:
			terminal.Texts(analyser, s.texts, terminal.Settings{Enter: s.enter, Replies: b.replies(), Dir: s.dir})
		case policy.Keys:
			terminal.Keys(analyser, s.texts, terminal.Settings{Replies: b.replies(), Dir: s.dir})
		default:
			analyser.Script(bash.Text{Source: strings.Join(s.texts, " "), Dir: s.dir})
		}
	}
	return analyser.Result(), nil
}

// joinKeys makes one write of all the keys that go to one working directory.
func joinKeys(sources []source) (writes []source) {
	var all []string
	for _, s := range sources {
		all = append(all, s.texts...)
		if !slices.ContainsFunc(writes, func(write source) bool { return write.dir == s.dir }) {
			writes = append(writes, source{dir: s.dir})
		}
	}
	for i := range writes {
		writes[i].texts = all
	}
	return writes
}

func (b *builder) replies() (replies []string) {
	for _, entry := range b.Entries {
		for _, block := range entry.Shell {
			replies = append(replies, block.Replies...)
		}
	}
	return replies
}

func (b *builder) sources(block *policy.Shell) ([]source, error) {
	values, err := find(b.Arguments, block.Paths...)
	if err != nil {
		return nil, err
	}
	dirs, err := b.companions(block.Cwd)
	if err != nil {
		return nil, err
	}
	enters, err := b.companions(block.EnterFrom)
	if err != nil {
		return nil, err
	}
	sources, elements := make([]source, 0, len(values)), 0
	for _, value := range values {
		var s source
		if s.texts, err = value.read(block.Form); err != nil {
			return nil, err
		}
		if s.dir, err = dirs.dir(value); err != nil {
			return nil, err
		}
		if s.enter, err = enters.enter(value, block); err != nil {
			return nil, err
		}
		if len(s.texts) > 0 {
			sources = append(sources, s)
		}
		if elements += len(s.texts); block.Form == policy.Keys && elements > bash.MaxCommands {
			return nil, tooManyElements(value.path)
		}
	}
	if len(sources) == 0 && !block.Optional {
		return nil, problemf("The call holds no command at %s", pathList(block.Paths))
	}
	return sources, nil
}

func pathList(paths []policy.Path) string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = path.String()
	}
	return strings.Join(names, " or ")
}

func (v found) read(form policy.Form) ([]string, error) {
	if form == policy.Argv || form == policy.Joined || form == policy.Keys && v.raw.Kind() == '[' {
		return v.texts()
	}
	text, err := v.text()
	return []string{text}, err
}

// companions are the values of an argument that goes with the commands, by the
// array elements that they share with them.
type companions struct {
	byElements map[string]found
	// shared counts the arrays on the way to the path's last [*].
	shared int
}

func (b *builder) companions(path *policy.Path) (c companions, err error) {
	if path == nil {
		return c, nil
	}
	arrays := 0
	for _, step := range path.Steps {
		if step.Kind != policy.KeyStep {
			arrays++
		}
		if step.Kind == policy.EveryStep {
			c.shared = arrays
		}
	}
	values, err := find(b.Arguments, *path)
	c.byElements = make(map[string]found, len(values))
	for _, value := range values {
		c.byElements[c.key(value)] = value
	}
	return c, err
}

func (c companions) key(value found) string {
	end := 0
	for range c.shared {
		end += strings.IndexByte(value.elements[end:], ',') + 1
	}
	return value.elements[:end]
}

func (c companions) dir(command found) (string, error) {
	value, given := c.byElements[c.key(command)]
	if !given {
		return "", nil
	}
	dir, err := value.text()
	if err == nil && (len(dir) > maxDirBytes || strings.ContainsRune(dir, 0)) {
		return "", problemf("Cannot check %s: it must be a folder's path, of at most %d bytes and without a NUL", value.path, maxDirBytes)
	}
	return dir, err
}

func (c companions) enter(command found, block *policy.Shell) (terminal.Enter, error) {
	value, given := c.byElements[c.key(command)]
	switch {
	case block.EnterFrom != nil && !given:
		return terminal.DefaultEnter, nil
	case !given && block.Enter, value.raw.Kind() == 't':
		return terminal.PressEnter, nil
	case !given, value.raw.Kind() == 'f':
		return terminal.NoEnter, nil
	}
	return terminal.NoEnter, problemf("Cannot check %s: it must be true or false", value.path)
}
