package policy

import (
	"slices"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp/internal/jsonc"
)

// Calls says where a tool that calls another has that one's name and arguments. The
// paths are in "args", and hold no [*].
type Calls struct {
	Origin
	Tool Path
	// Arguments is nil if the inner call has none.
	Arguments *Path
}

// Paths returns the one or two paths.
func (c *Calls) Paths() []Path {
	if c.Arguments == nil {
		return []Path{c.Tool}
	}
	return []Path{c.Tool, *c.Arguments}
}

var callsShape = jsonc.Shape{
	Noun:     `"calls"`,
	Fields:   []string{"tool", "arguments", "description"},
	Required: map[string]string{"tool": `"args.name"`},
	Mistakes: map[string]string{"name": "tool", "args": "arguments", "params": "arguments"},
}

func (l *loader) calls(n *jsonc.Node) *Calls {
	calls := &Calls{Origin: origin(n)}
	fields := l.fields(n, &callsShape)
	path := func(n *jsonc.Node) Path {
		path := l.path(n)
		isWhole := len(path.Steps) == 0 && n.Key == "tool"
		if path.Root != "" && (path.Root != argsRoot || isWhole || slices.Contains(path.Steps, Step{Kind: EveryStep})) {
			l.Errorf(n, `path %s must name one argument, as "args.%s" does`, source.Quote(n.Text), n.Key)
		}
		return path
	}
	read(fields, "tool", &calls.Tool, path)
	read(fields, "arguments", &calls.Arguments, func(n *jsonc.Node) *Path { return new(path(n)) })
	if fields.Get("tool") != nil && fields.Get("arguments") == nil {
		l.Warnf(n, `with no "arguments", the inner call is judged as if it had none; say where they are, as in "args.arguments"`)
	}
	l.hasCalls = true
	return calls
}
