package toolspec

import (
	"slices"
	"strings"
)

var (
	callingVerbs  = NewVocabulary("call invoke execute exec run use dispatch proxy")
	toolNouns     = NewVocabulary("tool function")
	argumentNouns = NewVocabulary("arguments args params parameters input inputs payload")
)

// InnerCall says where a tool that calls another has that one's name and arguments.
type InnerCall struct {
	Tool, Arguments string
	// Unreadable says why no policy could judge the inner call, if that is so.
	Unreadable string
}

// InnerCall recognises a tool such as call_tool.
func (t Tool) InnerCall() (inner InnerCall, found bool) {
	name := Words(BareName(t.Name))
	saysSo := callingVerbs.Any(name) && (slices.Contains(name, "tool") || slices.Contains(name, "tools")) || len(name) == 1 && callingVerbs.Any(name) &&
		slices.Contains(Words(t.Description), "tool")
	if inner, found = innerCallIn(t.Arguments, saysSo); found {
		return inner, true
	}
	for _, key := range t.Arguments.Keys() {
		list, _ := t.Arguments.Key(key)
		if _, found := innerCallIn(list.Items(), saysSo); found {
			return InnerCall{Unreadable: "it calls several tools at once"}, true
		}
	}
	return InnerCall{}, false
}

// innerCallIn takes a key "name" for a tool's only if the tool's own name says so.
func innerCallIn(object Schema, saysSo bool) (inner InnerCall, found bool) {
	for _, key := range object.Keys() {
		schema, _ := object.Key(key)
		words := Words(key)
		switch joined := strings.Join(words, " "); {
		case slices.Contains([]string{"tool", "tool name", "tool id", "tool slug"}, joined) && schema.May("string"),
			saysSo && inner.Tool == "" && (joined == "name" || joined == "function name") && schema.May("string"):
			inner.Tool = Descend("args", key)
		case len(words) == 0 || len(words) > 2 || !argumentNouns.Any(words[len(words)-1:]) && joined != "arguments json":
		case len(words) == 2 && !toolNouns.Any(words) && words[1] != "json":
		case schema.May("object"):
			inner.Arguments, inner.Unreadable = Descend("args", key), ""
		case inner.Arguments == "":
			inner.Unreadable = "it takes another tool's arguments in a form that cannot be checked"
		}
	}
	return inner, inner.Tool != "" && (inner.Arguments != "" || saysSo && inner.Unreadable != "")
}
