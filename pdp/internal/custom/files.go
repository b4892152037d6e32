package custom

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"go.yaml.in/yaml/v3"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/internal/amount"
	"github.com/regent/regent/pdp/internal/jsonc"
	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/rego"
)

var errTooLarge = fmt.Errorf("the custom Rego and data together are larger than the limit of %d MiB", policy.MaxFileBytes>>20)

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

func (l *loader) loadPath(listed policy.Located[string]) {
	name := filepath.ToSlash(filepath.Clean(listed.Value))
	l.Paths = append(l.Paths, l.path(name))
	info, err := os.Stat(l.path(name))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		l.problems.Errorf(listed.Position, "%s does not exist; paths in \"rego\" start at the policy's folder", source.Quote(l.path(name)))
	case err != nil:
		l.problems.Errorf(listed.Position, "%v", err)
	case info.IsDir():
		listed.Value = name
		l.folders = append(l.folders, folder{listed, "folder"})
		l.loadFolder(name, nil)
	case strings.HasSuffix(name, ".tar.gz"):
		l.problems.Errorf(listed.Position, `name a bundle as {"bundle": %s}`, source.Quote(listed.Value))
	case !source.IsRuleFile(name):
		l.problems.Errorf(listed.Position, "%s must be a folder, or end in %s", source.Quote(listed.Value), source.Choices(source.RuleFileEndings))
	default:
		l.loadFile(name, nil)
	}
}

// firstVisit keeps a file from loading twice, and a loop of links from going on.
func (l *loader) firstVisit(name string) bool {
	resolved, err := realPath(l.path(name))
	if err != nil {
		return true // Reading it will say what is wrong.
	}
	if policyFile, _ := realPath(l.policyPath); l.seen[resolved] || resolved == policyFile {
		return false
	}
	l.seen[resolved] = true
	return true
}

func realPath(name string) (string, error) {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// loadFolder loads a folder whose data belongs under the keys at, as OPA does.
func (l *loader) loadFolder(name string, at []string) {
	if !l.firstVisit(name) {
		return
	}
	entries, err := os.ReadDir(l.path(name))
	if err != nil {
		l.problems.Errorf(source.Position{File: l.path(name)}, "%v", err)
	}
	for _, entry := range entries {
		child := path.Join(name, entry.Name())
		info, err := os.Stat(l.path(child))
		switch {
		case strings.HasPrefix(entry.Name(), "."):
			// An editor's swap file, or a Kubernetes ConfigMap's own folders.
		case err == nil && info.IsDir():
			l.loadFolder(child, append(slices.Clip(at), entry.Name()))
		case source.IsRuleFile(child):
			l.loadFile(child, at)
		}
	}
}

func (l *loader) loadFile(name string, at []string) {
	if !l.firstVisit(name) {
		return
	}
	file := source.Position{File: l.path(name)}
	raw, err := source.Read(file.File, policy.MaxFileBytes)
	if l.size += len(raw); l.size > policy.MaxFileBytes {
		err = errTooLarge
	}
	if err != nil {
		l.problems.Errorf(file, "%s", strings.TrimPrefix(err.Error(), file.File+": "))
		return
	}
	fmt.Fprintf(l.digest, "%q %d %s", name, len(raw), raw)

	text, problems := source.DecodeFile(file.File, raw)
	if problems != nil {
		l.problems = append(l.problems, problems...)
		return
	}
	// OPA ends a comment only at a line feed, and keeps a raw string's line ends.
	text = []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)))
	l.addFile(name, text)
	if extension(name) == ".rego" {
		l.parseModule(name, string(text), file)
	} else if value, problems := parseData(file.File, text); problems != nil {
		l.problems = append(l.problems, problems...)
	} else {
		l.placeData(name, value, at)
	}
}

// addFile refuses a name that is taken, as only a bundle's can be: one module would hide the other.
func (l *loader) addFile(name string, text []byte) bool {
	if l.names[name] {
		l.problems.Errorf(source.Position{File: l.path(name)}, `two files have this name; if one is in a bundle and one is not, give the bundle another "name"`)
		return false
	}
	l.names[name], l.Files = true, append(l.Files, decisionlog.File{Name: name, Text: string(text)})
	return true
}

func (l *loader) parseModule(name, text string, file source.Position) {
	if rego.IsReserved(name) {
		l.problems.Errorf(file, "one of Regent's own modules has this name; rename the file")
		return
	}
	syntax, err := ast.ParseModuleWithOpts(name, text, ast.ParserOptions{ProcessAnnotation: true})
	if err != nil {
		l.problems = append(l.problems, l.Diagnostics(err, file)...)
		return
	}
	module := Module{Name: name, Syntax: syntax}
	if strings.HasSuffix(strings.ToLower(name), "_test.rego") {
		l.Tests = append(l.Tests, module)
	} else {
		l.Modules = append(l.Modules, module)
	}
}

func parseData(file string, text []byte) (any, source.List) {
	if extension(file) == ".json" {
		root, problems := jsonc.Parse(file, text)
		if problems != nil {
			return nil, problems
		}
		return root.Value(), nil
	}
	document, problems := source.ParseYAMLData(file, text)
	if document == nil {
		return map[string]any{}, problems
	}
	return source.YAMLValue(document.Content[0], numberOrText), nil
}

// numberOrText keeps a number's digits, and leaves as text what JSON would not
// take for one, such as 007.
func numberOrText(n *yaml.Node) any {
	if amount.IsNumber(n.Value) {
		return json.Number(n.Value)
	}
	return n.Value
}

func (l *loader) placeData(name string, value any, at []string) {
	file := source.Position{File: l.path(name)}
	for _, key := range slices.Backward(at) {
		value = map[string]any{key: value}
	}
	object, isObject := value.(map[string]any)
	l.dataKeys[name] = slices.Collect(maps.Keys(object))
	if _, reserved := object["regent"]; reserved {
		l.problems.Errorf(file, "data.regent is Regent's own; put the data under another key")
	} else if !isObject {
		l.problems.Errorf(file, `data must be an object, whose keys go under data; wrap it, as in {"name": ...}`)
	} else if conflict := merge(l.Data, object, "data"); conflict != "" {
		l.problems.Errorf(file, "%s is defined by an earlier file too", source.Quote(conflict))
	}
}

// merge adds from to into, and returns the path of a value that both define.
func merge(into, from map[string]any, at string) (conflict string) {
	for _, key := range slices.Sorted(maps.Keys(from)) {
		old, defined := into[key]
		if !defined {
			into[key] = from[key]
			continue
		}
		oldObject, oldIsObject := old.(map[string]any)
		newObject, newIsObject := from[key].(map[string]any)
		if !oldIsObject || !newIsObject {
			return at + "." + key
		}
		if conflict := merge(oldObject, newObject, at+"."+key); conflict != "" {
			return conflict
		}
	}
	return ""
}
