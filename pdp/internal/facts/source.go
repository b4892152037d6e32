package facts

import (
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/internal/toolspec"
	"github.com/regent/regent/pdp/internal/call"
	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/pdp/internal/shell/terminal"
)

// source is one value that holds shell text, with the arguments that go with it.
type source struct {
	texts []string
	dir   string
	enter terminal.Enter
	// terminal is the id of the one that it is for.
	terminal string
}

// findSources returns the values at a block's paths.
func findSources(c *call.Call, block *policy.Shell) ([]source, error) {
	values, err := c.Find(block.Paths...)
	if err != nil {
		return nil, err
	}
	dirs, err := findCompanions(c, block.Cwd)
	if err != nil {
		return nil, err
	}
	enters := make([]companions, len(block.EnterFrom))
	for i := range enters {
		if enters[i], err = findCompanions(c, &block.EnterFrom[i]); err != nil {
			return nil, err
		}
	}
	ids, err := findCompanions(c, block.TerminalID)
	if err != nil {
		return nil, err
	}
	sources, elements := make([]source, 0, len(values)), 0
	for _, value := range values {
		var s source
		if s.texts, err = readForm(value, block.Form); err != nil {
			return nil, err
		}
		if s.dir, err = dirs.dir(value); err != nil {
			return nil, err
		}
		if s.enter, err = enterOf(enters, value, block); err != nil {
			return nil, err
		}
		if s.terminal, err = ids.terminalID(value, block); err != nil {
			return nil, err
		}
		if len(s.texts) > 0 {
			sources = append(sources, s)
		}
		if elements += len(s.texts); block.Form == toolspec.Keys && elements > call.MaxElements {
			return nil, call.TooManyElements(value.Path)
		}
	}
	switch {
	case len(sources) == 0 && !block.Optional:
		return nil, call.Problem("The call holds no command at " + pathList(block.Paths))
	case block.Form == toolspec.Keys:
		return joinKeys(sources), nil
	}
	return sources, nil
}

// joinKeys makes one write of all the keys that go to a terminal. Where no path names
// that, it makes one for each working directory.
func joinKeys(sources []source) (writes []source) {
	all := map[string][]string{}
	for _, s := range sources {
		all[s.terminal] = append(all[s.terminal], s.texts...)
		if !slices.ContainsFunc(writes, func(write source) bool {
			return write.terminal == s.terminal && (write.dir == s.dir || s.terminal != AnyTerminal)
		}) {
			writes = append(writes, source{dir: s.dir, terminal: s.terminal})
		}
	}
	for i := range writes {
		writes[i].texts = all[writes[i].terminal]
	}
	return writes
}

func pathList(paths []policy.Path) string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = path.String()
	}
	return strings.Join(names, " or ")
}

func readForm(value call.Found, form toolspec.Form) ([]string, error) {
	if _, isArray := value.Value.(*ast.Array); form == toolspec.Argv || form == toolspec.Joined || form == toolspec.Keys && isArray {
		return value.Texts()
	}
	text, err := value.Text()
	return []string{text}, err
}

// companions are the values of an argument that goes with the commands, by the
// array elements that they share with them.
type companions struct {
	byIndexes map[string]call.Found
	// shared counts the arrays on the way to the path's last [*].
	shared int
}

func findCompanions(c *call.Call, path *policy.Path) (found companions, err error) {
	if path == nil || path.Root != "args" {
		return found, nil
	}
	arrays := 0
	for _, step := range path.Steps {
		if step.Kind != policy.KeyStep {
			arrays++
		}
		if step.Kind == policy.EveryStep {
			found.shared = arrays
		}
	}
	values, err := c.Find(*path)
	found.byIndexes = make(map[string]call.Found, len(values))
	for _, value := range values {
		found.byIndexes[found.key(value)] = value
	}
	return found, err
}

func (c companions) key(value call.Found) string {
	if c.shared == 0 {
		return ""
	}
	return fmt.Sprint(value.Indexes[:min(c.shared, len(value.Indexes))])
}

func (c companions) dir(command call.Found) (string, error) {
	value, given := c.byIndexes[c.key(command)]
	if !given {
		return "", nil
	}
	dir, err := value.Text()
	if err == nil && (len(dir) > call.MaxPathBytes || strings.ContainsRune(dir, 0)) {
		return "", call.CannotCheck(value.Path, "it must be a folder's path, of at most %d bytes and without a NUL", call.MaxPathBytes)
	}
	return dir, err
}

// enterOf reads the arguments that say whether the server presses Enter. Any of them
// can ask for it, and only the first can decline.
func enterOf(enters []companions, command call.Found, block *policy.Shell) (terminal.Enter, error) {
	enter := terminal.NoEnter
	if len(enters) == 0 && block.Enter {
		enter = terminal.PressEnter
	}
	for i, c := range enters {
		value, given := c.byIndexes[c.key(command)]
		switch presses, isBoolean := value.Value.(ast.Boolean); {
		case given && !isBoolean:
			return terminal.NoEnter, call.CannotCheck(value.Path, "it must be true or false")
		case bool(presses):
			enter = terminal.PressEnter
		case !given && i == 0:
			enter = terminal.DefaultEnter
		}
	}
	return enter, nil
}
