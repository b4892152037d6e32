package programs

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// entry describes a program or a subcommand. catalogue/README.md explains the
// exported fields.
type entry struct {
	Like, Style, Options      string
	Shorthands                map[string]string
	Harmless, Risky, Wrappers string
	Script                    string
	Uses                      []use
	Subcommands               map[string]yaml.Node
	Downloads                 bool
	Effects                   map[Effect]string
	Words, Database           string
	Passes, Echoes, Quiet     string
	Masks, Mounts             string
	Dialect                   string
	Readers                   []Reader
	Interprets                interpreter

	Runs                              form
	Skip                              int
	Assigns, Transparent              bool
	Place, Shell, Direct, After       string
	Inert, Chdir, Sets, Scripts, Hook string

	// name is a subcommand's usual name.
	name     string
	specs    map[string]optionSpec
	hook     func(*unwrapper)
	patterns func() []effectPattern
	// unlisted is set if nothing is known of how the program reads its arguments.
	unlisted bool
	// positional is the result of countsOperands.
	positional bool
	// subcommands is nil unless the first operand is one. Under "" it has the
	// description of any that is not listed.
	subcommands map[string]func() *entry
}

// node returns the YAML of a program, or of a subcommand such as "git log".
func (c catalogue) node(path string) (*yaml.Node, error) {
	names := strings.Fields(path)
	var node *yaml.Node
	if s := c[names[0]]; s != nil {
		if s.parsed.Do(func() {
			s.document = &yaml.Node{}
			s.err = yaml.Unmarshal(s.text, s.document)
		}); s.err != nil {
			return nil, s.err
		}
		node = child(s.document.Content[0], names[0])
	}
	for _, name := range names[1:] {
		node = child(child(node, "subcommands"), name)
	}
	if node == nil {
		return nil, fmt.Errorf("there is no entry %q", path)
	}
	return node, nil
}

// child returns the value in a mapping whose key lists name, or nil.
func child(mapping *yaml.Node, name string) *yaml.Node {
	for i := 0; mapping != nil && i+1 < len(mapping.Content); i += 2 {
		if listed(strings.ReplaceAll(mapping.Content[i].Value, "|", " "), name) {
			return mapping.Content[i+1]
		}
	}
	return nil
}

// decode lays a node over e, after the entries that it is like. Pending has the
// nodes that are like this one.
func (c catalogue) decode(e *entry, node *yaml.Node, pending ...*yaml.Node) error {
	if like := child(node, "like"); like != nil {
		if slices.Contains(pending, node) {
			return fmt.Errorf("like: %s leads back to itself", like.Value)
		}
		for path := range strings.SplitSeq(like.Value, ",") {
			if err := c.decode(e, must(c.node(path)), append(pending, node)...); err != nil {
				return err
			}
		}
	}
	all, risky := e.Options, e.Risky
	e.Options, e.Risky = "", ""
	err := node.Decode(e)
	e.Options, e.Risky = all+" "+e.Options, strings.TrimSpace(risky+" "+e.Risky)
	return err
}

// build makes the entry that a node describes. For a subcommand, parent is the
// program's entry, and node is nil if the subcommand is not listed.
func (c catalogue) build(parent *entry, name string, node *yaml.Node) *entry {
	e := &entry{name: name, Uses: parent.Uses}
	if !listed(parent.Style, "separate") {
		e.Options, e.Risky, e.Shorthands = parent.Options, parent.Risky, maps.Clone(parent.Shorthands)
	}
	if node != nil {
		must(e, c.decode(e, node))
	}
	for _, style := range [...]string{"leading", "single-dash", "exact", "loose"} {
		if listed(parent.Style, style) {
			e.Style += " " + style
		}
	}
	e.specs, e.hook, e.positional = bySpelling(e.Options), hooks()[e.Hook], e.countsOperands()
	if e.Effects != nil {
		e.patterns = c.lazyPatterns(e.Effects)
		if e.unlisted = len(node.Content) == 2 && child(node, "effects") != nil; e.unlisted {
			e.subcommands = unlisted.subcommands
		}
	}
	if e.Subcommands != nil {
		e.subcommands = map[string]func() *entry{"": sync.OnceValue(func() *entry { return c.build(e, "", nil) })}
	}
	for names, node := range e.Subcommands {
		for alike := range strings.FieldsSeq(names) {
			aliases := strings.Split(alike, "|")
			build := sync.OnceValue(func() *entry { return c.build(e, aliases[0], &node) })
			for _, name := range aliases {
				e.subcommands[name] = build
			}
		}
	}
	return e
}

// subcommand returns the description of one, whether it is listed or not.
func (e *entry) subcommand(name string) *entry {
	if build := e.subcommands[name]; build != nil {
		return build()
	}
	return e.subcommands[""]()
}

// wraps reports whether the program, or a subcommand of it, may run other commands.
func (e *entry) wraps() bool {
	return e.Runs != "" || e.After != "" || e.Scripts != "" || e.hook != nil || len(e.Subcommands) > 0
}

// Downloads reports whether a program's output is what it fetched from a URL or
// a socket.
func Downloads(name string) bool { return lookup(name).Downloads }

// Dialect returns the kind of shell that a program is: bash, posix, korn or
// other. It is empty for any other program.
func Dialect(name string) string { return lookup(name).Dialect }

// Known reports whether the catalogue has a program.
func Known(name string) bool { return lookup(name) != unlisted }
