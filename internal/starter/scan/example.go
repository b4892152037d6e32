package scan

import (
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

// ReadyMade returns the name and the text of the ready-made policy for a server, if
// the two have most of their tools in common.
func ReadyMade(list toolspec.List) (name string, text []byte) {
	for _, name := range policies.Names() {
		e, shared := readExample(name), 0
		for _, tool := range list.Tools {
			if e.tools.Get(tool.Name) != nil {
				shared++
			}
		}
		if 4*shared >= 3*max(len(list.Tools), len(e.tools)) {
			text, _ := policies.Read(name)
			return name, text
		}
	}
	return "", nil
}

func readExample(name string) example {
	text, _ := policies.Read(name)
	value, err := draft.Parse(text)
	if err != nil {
		panic("the example policy " + name + " is not JSON: " + err.Error())
	}
	document, _ := value.(draft.Object)
	tools, _ := document.Get("tools").(draft.Object)
	return example{name, tools}
}

func (e example) entry(tool string) draft.Object {
	entry, _ := e.tools.Get(toolspec.BareName(tool)).(draft.Object)
	return entry
}
