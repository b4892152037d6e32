package custom

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp/internal/amount"
)

var yamlLine = regexp.MustCompile(`line (\d+): `)

// parseYAML reads YAML 1.2, in which NO and on are text.
func (l *loader) parseYAML(text []byte, file source.Position) (value any, ok bool) {
	var root, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	err := decoder.Decode(&root)
	switch {
	case errors.Is(err, io.EOF):
		return map[string]any{}, true
	case err == nil && decoder.Decode(&second) == nil && second.Content[0].Tag != "!!null":
		file.Line, file.Column = second.Line, 1
		err = errors.New("a data file holds one YAML document; put this one in a file of its own")
	case err == nil:
		// Decoding it whole finds repeated keys, and aliases that loop or explode.
		err = root.Decode(&value)
	}
	if err == nil {
		return fromYAML(root.Content[0]), true
	}
	message := err.Error()
	if match := yamlLine.FindStringSubmatchIndex(message); match != nil {
		file.Line, _ = strconv.Atoi(message[match[2]:match[3]])
		file.Column, message = 1, message[match[1]:]
	}
	l.problems.Errorf(file, "%s", source.Tame(message))
	return nil, false
}

// fromYAML keeps a number's digits, and leaves as text what JSON would not take
// for one, such as a date or 007.
func fromYAML(node *yaml.Node) any {
	switch node.Kind {
	case yaml.AliasNode:
		return fromYAML(node.Alias)
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = fromYAML(item)
		}
		return items
	case yaml.MappingNode:
		return mappingFromYAML(node)
	}
	switch tag := node.ShortTag(); {
	case tag == "!!null":
		return nil
	case tag == "!!bool":
		return node.Value[0] == 't' || node.Value[0] == 'T'
	case (tag == "!!int" || tag == "!!float") && amount.IsNumber(node.Value):
		return json.Number(node.Value)
	}
	return node.Value
}

func mappingFromYAML(node *yaml.Node) map[string]any {
	members := map[string]any{}
	for i := 0; i < len(node.Content); i += 2 {
		key, value := node.Content[i], fromYAML(node.Content[i+1])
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
