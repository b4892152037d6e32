package toolspec

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// maxVariants bounds the parts of a JSON Schema that describe one value.
const maxVariants = 256

// Schema is what a JSON Schema says of one value, with references followed and
// anyOf, oneOf and allOf merged. What it leaves unsaid is taken as possible.
type Schema struct {
	root     any
	variants []map[string]any
	// refs are the references that were followed to gather the variants.
	refs []string
	// clipped is set if there were more than maxVariants.
	clipped bool
}

// at returns the schema of a value that any of the nodes describes.
func (s Schema) at(nodes ...any) Schema {
	merged := Schema{root: s.root}
	for ; len(nodes) > 0; nodes = nodes[1:] {
		variant, ok := nodes[0].(map[string]any)
		if !ok {
			continue
		}
		if merged.clipped = len(merged.variants) == maxVariants; merged.clipped {
			break
		}
		merged.variants = append(merged.variants, variant)
		if ref, ok := variant["$ref"].(string); ok && !slices.Contains(merged.refs, ref) {
			merged.refs = append(merged.refs, ref)
			nodes = append(nodes, s.resolve(ref))
		}
		for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
			nodes = append(nodes, asList(variant[keyword])...)
		}
		nodes = append(nodes, variant["then"], variant["else"])
	}
	return merged
}

// resolve follows a reference within the schema. Nothing is fetched.
func (s Schema) resolve(ref string) any {
	pointer, local := strings.CutPrefix(ref, "#")
	if !local {
		return nil
	}
	node := s.root
	for token := range jsontext.Pointer(pointer).Tokens() {
		list, _ := node.([]any)
		if i, err := strconv.Atoi(token); err == nil && i >= 0 && i < len(list) {
			node = list[i]
		} else {
			node = asObject(node)[token]
		}
	}
	return node
}

func asObject(value any) map[string]any {
	object, _ := value.(map[string]any)
	return object
}

// asList also takes one value for a list of it.
func asList(value any) []any {
	if list, ok := value.([]any); ok || value == nil {
		return list
	}
	return []any{value}
}

// all returns the values that the variants have for some keywords.
func (s Schema) all(keywords ...string) (values []any) {
	for _, variant := range s.variants {
		for _, keyword := range keywords {
			values = append(values, asList(variant[keyword])...)
		}
	}
	return values
}

func (s Schema) texts(keywords ...string) (texts []string) {
	for _, value := range s.all(keywords...) {
		if text, ok := value.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// Types returns the names of the JSON types that the value is said to have.
func (s Schema) Types() []string {
	return slices.Compact(slices.Sorted(slices.Values(s.texts("type"))))
}

// May reports whether the value may have one of some types.
func (s Schema) May(types ...string) bool {
	own := s.Types()
	return len(own) == 0 || slices.ContainsFunc(own, func(name string) bool { return slices.Contains(types, name) })
}

// Choices returns the strings that an enum offers.
func (s Schema) Choices() []string { return s.texts("enum", "const") }

// IsText reports whether the value may be a string of the caller's choosing.
func (s Schema) IsText() bool {
	if len(s.all("enum", "const", "properties", "items")) == 0 {
		return s.May("string")
	}
	return slices.ContainsFunc(s.variants, func(variant map[string]any) bool {
		return slices.Contains(asList(variant["type"]), "string") && variant["enum"] == nil && variant["const"] == nil
	})
}

// Description returns what the schema says of the value in words.
func (s Schema) Description() string { return strings.Join(s.texts("description"), " ") }

// Keys returns the keys that an object is said to have, in order.
func (s Schema) Keys() (keys []string) {
	for _, properties := range s.all("properties") {
		keys = slices.AppendSeq(keys, maps.Keys(asObject(properties)))
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Key returns the schema of an object's member, and whether it is one of [Schema.Keys].
func (s Schema) Key(key string) (Schema, bool) {
	var nodes []any
	for _, properties := range s.all("properties") {
		if node, ok := asObject(properties)[key]; ok {
			nodes = append(nodes, node)
		}
	}
	return s.at(nodes...), len(nodes) > 0
}

// Items returns the schema of an array's elements.
func (s Schema) Items() Schema { return s.at(s.all("items", "prefixItems")...) }

// IsOpen reports whether an object is meant to have keys besides [Schema.Keys].
// JSON Schema permits them by default, but a server that lists its keys rarely
// reads others.
func (s Schema) IsOpen() bool {
	others := s.all("additionalProperties", "patternProperties")
	return s.clipped || slices.ContainsFunc(others, func(node any) bool { return node != false }) ||
		len(others) == 0 && len(s.all("properties")) == 0
}

// otherMembers returns the schema of the members whose keys the caller chooses.
func (s Schema) otherMembers() Schema {
	nodes := s.all("additionalProperties")
	for _, byPattern := range s.all("patternProperties") {
		members := asObject(byPattern)
		for _, pattern := range slices.Sorted(maps.Keys(members)) {
			nodes = append(nodes, members[pattern])
		}
	}
	return s.at(nodes...)
}

// requires reports whether every form of the object must have a key.
func (s Schema) requires(key string) bool {
	return len(s.all("anyOf", "oneOf", "then", "else")) == 0 && slices.Contains(s.texts("required"), key)
}
