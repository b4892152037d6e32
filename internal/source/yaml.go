package source

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// ParseYAML reads UTF-8 text as one document of YAML 1.2, in which NO and on are
// text. The document is nil if there is an error, or nothing but comments.
func ParseYAML(file string, text []byte) (document *yaml.Node, problems List) {
	// The parser misplaces comments whose lines end in CRLF.
	decoder := yaml.NewDecoder(bytes.NewReader(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))))
	for {
		next := new(yaml.Node)
		switch err := decoder.Decode(next); {
		case errors.Is(err, io.EOF):
			return document, nil
		case err != nil:
			return nil, yamlError(file, text, err)
		case document == nil || IsNull(document.Content[0]):
			document = next
		case !IsNull(next.Content[0]):
			return nil, errorAt(Position{file, next.Line, next.Column}, `a second YAML document starts here; remove the "---" and join the two`)
		}
	}
}

// ParseYAMLData is [ParseYAML] for a caller that follows aliases to any depth. It
// also refuses repeated keys, and aliases that loop or explode.
func ParseYAMLData(file string, text []byte) (*yaml.Node, List) {
	document, problems := ParseYAML(file, text)
	if document == nil {
		return nil, problems
	}
	if err := document.Decode(new(any)); err != nil {
		return nil, yamlError(file, text, err)
	}
	return document, nil
}

// yamlError points at the start of a line, as the parser gives no column.
func yamlError(file string, text []byte, err error) List {
	parts := regexp.MustCompile(`(?s)^(?:yaml: )?(?:unmarshal errors:\s*)?(?:line (\d+): )?(.*)$`).FindStringSubmatch(err.Error())
	at, hint := Position{File: file, Column: 1}, ""
	at.Line, _ = strconv.Atoi(parts[1]) // 0 stands for the whole file
	lines := strings.Split(string(text), "\n")
	if i := slices.IndexFunc(lines, indentedByTab); i >= 0 && i+1 >= at.Line && i <= at.Line {
		at.Line, hint = i+1, "; indent with spaces, not tabs"
	}
	return errorAt(at, "this is not valid YAML: %s%s", Tame(parts[2]), hint)
}

func indentedByTab(line string) bool { return strings.HasPrefix(strings.TrimLeft(line, " "), "\t") }

// Resolve returns what an alias refers to, or any other node itself.
func Resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// IsNull reports whether a node is null or left empty.
func IsNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

// YAMLValue returns a node of [ParseYAMLData] as nil, bool, string, []any or
// map[string]any. YAML has more ways to spell a number than JSON has, so number
// says what each becomes. A date stays text.
func YAMLValue(n *yaml.Node, number func(*yaml.Node) any) any {
	switch n = Resolve(n); {
	case n.Kind == yaml.SequenceNode:
		items := make([]any, len(n.Content))
		for i, item := range n.Content {
			items[i] = YAMLValue(item, number)
		}
		return items
	case n.Kind == yaml.MappingNode:
		return yamlMapping(n, number)
	case n.ShortTag() == "!!null":
		return nil
	case n.ShortTag() == "!!bool":
		return strings.EqualFold(n.Value, "true")
	case n.ShortTag() == "!!int", n.ShortTag() == "!!float":
		return number(n)
	}
	return n.Value
}

func yamlMapping(n *yaml.Node, number func(*yaml.Node) any) map[string]any {
	members := map[string]any{}
	for pair := range slices.Chunk(n.Content, 2) {
		key, value := Resolve(pair[0]), YAMLValue(pair[1], number)
		if key.Tag != "!!merge" {
			members[key.Value] = value
			continue
		}
		// What "<<" brings in gives way to the mapping's own keys, and to earlier ones.
		sources, isList := value.([]any)
		if !isList {
			sources = []any{value}
		}
		for _, merged := range sources {
			merged, _ := merged.(map[string]any)
			for name, member := range merged {
				if _, own := members[name]; !own {
					members[name] = member
				}
			}
		}
	}
	return members
}
