package facts

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/regent/regent/rego"
)

// Wants says which facts some Rego can read. The others are not built, so a
// command that no rule names costs next to nothing.
type Wants struct {
	commands bool
	// whole has the members of input.shell.internal that are read as a whole, and
	// keys the keys that are read of the others.
	whole map[string]bool
	keys  map[[2]string]bool
	// programs has each program for which "programs" or "uncertain" is read.
	programs map[string]bool
}

var reference = regexp.MustCompile(`^input\.shell\.internal\.(\w+)(?:\.(\w+)|\[("(?:[^"\\]|\\.)*")\])?`)

// references returns the member and key of each reference in some Rego. One that
// has a line to itself only asks whether another module's facts are there.
func references(source string) (matches [][]string) {
	for {
		at := strings.Index(source, "input.shell.internal.")
		if at < 0 {
			return matches
		}
		before, rest := source[:at], source[at:]
		if match := reference.FindStringSubmatch(rest); match != nil &&
			(!strings.HasSuffix(before, "\t") || !strings.HasPrefix(rest[len(match[0]):], "\n")) {
			matches = append(matches, match)
		}
		source = rest[1:]
	}
}

// WantsOf returns what Regent's own modules read of input.shell.internal, which
// they only ever name in full. With commands, input.shell.commands is built too.
func WantsOf(commands bool, modules ...rego.Module) *Wants {
	w := &Wants{commands: commands, whole: map[string]bool{}, keys: map[[2]string]bool{}, programs: map[string]bool{}}
	for _, module := range modules {
		for _, match := range references(module.Source) {
			member, key := match[1], match[2]
			if key == "" && json.Unmarshal([]byte(match[3]), &key) != nil {
				w.whole[member] = true
				continue
			}
			w.keys[[2]string{member, key}] = true
			if member == "programs" || member == "uncertain" {
				name, _, _ := strings.Cut(key, " ")
				w.programs[name], w.programs[key] = true, true
			}
		}
	}
	return w
}

func (w *Wants) key(member, key string) bool {
	return w.whole[member] || w.keys[[2]string{member, key}]
}

func (w *Wants) program(name string) bool {
	return w.programs[name] || w.whole["programs"] || w.whole["uncertain"]
}

func (w *Wants) uses() bool {
	return w.whole["queries"] || w.whole["runs"] ||
		w.key("files", "read") || w.key("files", "write") || w.key("files", "delete") || w.key("files", "permit")
}
