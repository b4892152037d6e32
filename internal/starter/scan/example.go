package scan

import (
	"strings"

	"github.com/tailscale/hujson"

	"github.com/regent/regent/internal/starter/draft"
	"github.com/regent/regent/internal/starter/policies"
	"github.com/regent/regent/internal/toolspec"
)

// minKnownTools is how many tools that run commands a server must share with an
// example. Unrelated servers often share one or two names.
const minKnownTools = 3

// example is the ready-made policy for a known server. Scan takes from it the
// rules that close the server's side doors. The zero value has none.
type example struct {
	name  string
	tools draft.Object
}

func exampleFor(tools []toolspec.Tool) example {
	for _, name := range policies.Names() {
		e, shared := readExample(name), 0
		for _, tool := range tools {
			if _, ok := tool.Known(); ok && e.entry(tool.Name) != nil {
				shared++
			}
		}
		if shared >= minKnownTools {
			return e
		}
	}
	return example{}
}

func readExample(name string) example {
	text, _ := policies.Read(name)
	tree, err := hujson.Parse(text)
	if err != nil {
		panic("the example policy " + name + " is not JSON: " + err.Error())
	}
	document, _ := redraft(tree).(draft.Object)
	tools, _ := document.Get("tools").(draft.Object)
	return example{name, tools}
}

func (e example) entry(tool string) draft.Object {
	entry, _ := e.tools.Get(toolspec.BareName(tool)).(draft.Object)
	return entry
}

// redraft keeps the order of members, and the comments above elements.
func redraft(value hujson.Value) draft.Value {
	switch v := value.Value.(type) {
	case *hujson.Object:
		object := draft.Object{}
		for _, member := range v.Members {
			object = object.With(member.Name.Value.(hujson.Literal).String(), redraft(member.Value))
		}
		return object
	case *hujson.Array:
		list := make(draft.List, len(v.Elements))
		for i, element := range v.Elements {
			list[i].Value = redraft(element)
			if words := strings.Fields(strings.ReplaceAll(string(element.BeforeExtra), "// ", "")); len(words) > 0 {
				list[i].Comments = []string{strings.Join(words, " ")}
			}
		}
		return list
	}
	literal := value.Value.(hujson.Literal)
	if literal.Kind() == '"' {
		return draft.String(literal.String())
	}
	return draft.Literal(literal)
}
