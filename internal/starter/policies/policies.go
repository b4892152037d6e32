// Package policies holds the example policies for well-known MCP servers.
package policies

import (
	"embed"
	"strings"
)

//go:embed *.json
var files embed.FS

// Names returns the names of the policies, in alphabetical order.
func Names() []string {
	entries, _ := files.ReadDir(".") // an embedded folder can always be read
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = strings.TrimSuffix(entry.Name(), ".json")
	}
	return names
}

// Read returns the text of a policy, and whether there is one of that name.
func Read(name string) ([]byte, bool) {
	text, err := files.ReadFile(name + ".json")
	return text, err == nil
}
