package custom

import (
	"encoding/json"
	"fmt"
	"path"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp/internal/bundles"
	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/rego"
)

// loadBundle takes a bundle for a folder with its name.
func (l *loader) loadBundle(b *bundles.Bundle) {
	fmt.Fprintf(l.digest, "%q %s", b.Name, b.Digest)
	l.folders = append(l.folders, folder{policy.Located[string]{Origin: b.Origin, Value: b.Name}, "bundle"})
	add := func(file string, text []byte) (name string, ok bool) {
		name = b.Name + path.Clean("/"+file)
		if l.size += len(text); l.size > policy.MaxFileBytes {
			l.problems.Errorf(b.Position, "%v", errTooLarge)
			return "", false
		}
		return name, l.addFile(name, text)
	}
	for _, module := range b.Modules {
		// `opa build` needs the library among the files. Regent's own copy takes its place.
		if rego.IsLibrary(module.Parsed.Package.Path) {
			continue
		}
		if name, ok := add(module.Path, module.Raw); ok {
			l.parseModule(name, string(module.Raw), source.Position{File: l.path(name)})
		}
	}
	if len(b.Data) == 0 {
		return
	}
	text, _ := json.Marshal(b.Data) // It was read from JSON.
	if name, ok := add("data.json", text); ok {
		// Merging changes what it is given, and a bundle may be loaded again.
		value, problems := parseData(l.path(name), text)
		if l.problems = append(l.problems, problems...); problems == nil {
			l.placeData(name, value, nil)
		}
	}
}
