package toolspec

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/regent/regent/internal/printable"
	"github.com/regent/regent/internal/source"
)

// Definition is all that a server says of a tool, as JSON.
type Definition map[string]any

// ParseDefinition refuses one with a repeated key, which two clients could read differently.
func ParseDefinition(text []byte) (d Definition, err error) {
	err = json.Unmarshal(text, &d, jsontext.AllowInvalidUTF8(true))
	return d, err
}

// Digest is the same for definitions that differ only in their name, spacing, order of keys
// and escapes. A gateway may put a prefix before the name.
func (d Definition) Digest() string {
	rest := maps.Clone(d)
	delete(rest, "name")
	digest := sha256.New()
	_ = json.MarshalWrite(digest, rest, json.Deterministic(true)) // It was read from JSON.
	return hex.EncodeToString(digest.Sum(nil)[:16])
}

// Lock is what a server said of itself when it was pinned.
type Lock struct {
	// PinnedAt tells one pinning from another of the same tools.
	PinnedAt     string
	Instructions string
	Tools        map[string]Definition
}

// lockFile is a tools/list result, with two more members.
type lockFile struct {
	PinnedAt     string       `json:"pinnedAt,omitempty"`
	Instructions string       `json:"instructions,omitempty"`
	Tools        []Definition `json:"tools"`
}

// NewLock pins a whole list.
func NewLock(list List, now time.Time) (*Lock, error) {
	if list.Partial {
		return nil, errors.New("the list ends with a nextCursor, so it lacks the later pages")
	}
	file := lockFile{PinnedAt: now.UTC().Format(time.RFC3339Nano), Instructions: list.Instructions}
	for _, tool := range list.Tools {
		file.Tools = append(file.Tools, tool.Definition)
	}
	return file.lock()
}

// ParseLock reads a lock file.
func ParseLock(data []byte) (*Lock, error) {
	text, err := source.Decode(data)
	if err != nil {
		return nil, err
	}
	var file lockFile
	err = json.Unmarshal(text, &file)
	if _, isSyntax := errors.AsType[*jsontext.SyntacticError](err); isSyntax {
		return nil, syntaxError(text, err)
	}
	if err != nil || file.Tools == nil {
		return nil, errors.New(`it is not a lock file, which is an object with a list of "tools"`)
	}
	return file.lock()
}

func (f lockFile) lock() (*Lock, error) {
	lock := &Lock{f.PinnedAt, f.Instructions, make(map[string]Definition, len(f.Tools))}
	for i, tool := range f.Tools {
		name, _ := tool["name"].(string)
		if name == "" {
			return nil, fmt.Errorf(`tool %d has no "name"`, i+1)
		}
		if earlier, seen := lock.Tools[name]; seen && earlier.Digest() != tool.Digest() {
			return nil, fmt.Errorf("two different tools have the name %s", source.Quote(name))
		}
		lock.Tools[name] = tool
	}
	return lock, nil
}

// Encode returns the text of the lock file. What a reviewer could not see is escaped.
func (l *Lock) Encode() []byte {
	file := lockFile{PinnedAt: l.PinnedAt, Instructions: l.Instructions}
	for _, name := range slices.Sorted(maps.Keys(l.Tools)) {
		file.Tools = append(file.Tools, l.Tools[name])
	}
	text, _ := json.Marshal(file, json.Deterministic(true), jsontext.WithIndent("  ")) // It was read from JSON.
	return append(printable.JSON(text), '\n')
}

// Difference is a tool, or the instructions, that one lock has otherwise than another.
type Difference struct {
	// Tool is empty for the instructions.
	Tool string `json:"tool,omitempty"`
	// Change is "added", "removed" or "changed".
	Change string `json:"change"`
	// Was and Now have the values that differ, as in `description: "Adds."`.
	Was []string `json:"was,omitempty"`
	Now []string `json:"now,omitempty"`
}

// Since returns how the lock differs from an earlier one.
func (l *Lock) Since(earlier *Lock) (differences []Difference) {
	compare := func(tool string, was, now Definition) {
		d := Difference{Tool: tool, Change: "changed", Was: onlyIn(was, now), Now: onlyIn(now, was)}
		if was == nil {
			d.Change = "added"
		} else if now == nil {
			d.Change = "removed"
		}
		if (was == nil) != (now == nil) || len(d.Was)+len(d.Now) > 0 {
			differences = append(differences, d)
		}
	}
	compare("", earlier.instructions(), l.instructions())
	names := slices.AppendSeq(slices.Collect(maps.Keys(l.Tools)), maps.Keys(earlier.Tools))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		compare(name, earlier.Tools[name], l.Tools[name])
	}
	return differences
}

func (l *Lock) instructions() Definition {
	if l.Instructions == "" {
		return nil
	}
	return Definition{"instructions": l.Instructions}
}

// onlyIn returns the values that one definition has and another lacks.
func onlyIn(d, other Definition) []string {
	shared := map[string]bool{}
	for _, line := range other.lines() {
		shared[line] = true
	}
	return slices.DeleteFunc(d.lines(), func(line string) bool { return shared[line] })
}

func (d Definition) lines() (lines []string) {
	var add func(path string, value any)
	add = func(path string, value any) {
		object, list := asObject(value), asList(value)
		for _, key := range slices.Sorted(maps.Keys(object)) {
			if path != "" || key != "name" {
				add(Descend(path, key), object[key])
			}
		}
		if _, isList := value.([]any); isList && len(list) > 0 {
			for i, element := range list {
				add(fmt.Sprintf("%s[%d]", path, i), element)
			}
		} else if len(object) == 0 && path != "" {
			text, _ := json.Marshal(value) // It was read from JSON.
			lines = append(lines, strings.TrimPrefix(path, ".")+": "+string(printable.JSON(text)))
		}
	}
	add("", map[string]any(d))
	return lines
}
