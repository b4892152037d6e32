package programs

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/regent/regent/pdp/internal/shell/word"
)

// ReaderKind says how a program takes what is typed into its terminal.
type ReaderKind string

// The kinds, which catalogue/README.md explains.
const (
	Code    ReaderKind = "code"
	Queries ReaderKind = "queries"
	Text    ReaderKind = "text"
	Line    ReaderKind = "line"
	Key     ReaderKind = "key"
	Editor  ReaderKind = "editor"
	Pager   ReaderKind = "pager"
	Menu    ReaderKind = "menu"
	Quiet   ReaderKind = "quiet"
)

// Reader describes some programs that read their terminal alike.
type Reader struct {
	Name     string
	Kind     ReaderKind
	Language string
	// Starts has the patterns of the commands, by their programs.
	Starts map[string]string
	// These are regular expressions.
	Quit, Keys, Ends string
	Escapes          map[string]string
}

// readers are in the order in which they are tried.
func readers() []Reader { return lookup("shared/interactive").Readers }

// These have what is made of the readers' patterns on first use.
var regexps, patternLists sync.Map

func compile[T any](compiled *sync.Map, key string, build func() T) T {
	value, found := compiled.Load(key)
	if !found {
		value, _ = compiled.LoadOrStore(key, build())
	}
	return value.(T)
}

func matcher(pattern string) *regexp.Regexp {
	return compile(&regexps, pattern, func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// ReaderNamed returns nil if there is none.
func ReaderNamed(name string) *Reader {
	all := readers()
	if i := slices.IndexFunc(all, func(r Reader) bool { return r.Name == name }); i >= 0 {
		return &all[i]
	}
	return nil
}

// ReaderOf returns how a command reads its terminal, or nil if that is not known.
// Prompts says that it is an interpreter with no code but its input.
func ReaderOf(name string, args []word.Word, prompts bool) *Reader {
	all, e := readers(), lookup(name)
	reading := sync.OnceValue(func() *Reading { return &e.read(args, nil)[0] })
	for i := range all {
		r := &all[i]
		if prompts && r.Language != "" && r.Language == e.Interprets.Language {
			return r
		}
		for names, list := range r.Starts {
			if !listed(names, name) && (e.Interprets.Language == "" || !listed(names, unversioned(name))) {
				continue
			}
			if list == "" {
				return r
			}
			patterns := compile(&patternLists, list, func() []effectPattern { return builtIn().lazyPatterns(map[Effect]string{"": list})() })
			if slices.ContainsFunc(patterns, func(p effectPattern) bool { _, matches := p.match(reading(), nil); return matches }) {
				return r
			}
		}
	}
	return nil
}

// Familiar reports whether the catalogue has a program in any way.
func Familiar(name string) bool {
	return Known(name) || slices.ContainsFunc(readers(), func(r Reader) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(r.Starts)), func(names string) bool { return listed(names, name) })
	})
}

// AnyKnown reports whether the name of some program in the catalogue passes a test.
func AnyKnown(test func(name string) bool) bool {
	for name := range builtIn() {
		if test(name) {
			return true
		}
	}
	return false
}

// QuitsAt reports whether a line ends the program.
func (r *Reader) QuitsAt(line string) bool {
	return r.Quit != "" && matcher(r.Quit).MatchString(strings.TrimSpace(line))
}

// QuitsAtKeys reports whether some keys end the program, with no Enter.
func (r *Reader) QuitsAtKeys(keys string) bool {
	return r.Keys != "" && matcher(r.Keys).MatchString(keys)
}

// Sends reports whether a line makes a client send the statement that it has.
func (r *Reader) Sends(line string) bool { return r.Ends == "" || matcher(r.Ends).MatchString(line) }

// Scripts returns the shell commands that do what a line has the program do.
func (r *Reader) Scripts(line string) (scripts []string) {
	for _, pattern := range slices.Sorted(maps.Keys(r.Escapes)) {
		for _, found := range matcher(pattern).FindAllStringSubmatchIndex(line, -1) {
			if script := string(matcher(pattern).ExpandString(nil, r.Escapes[pattern], line, found)); strings.TrimSpace(script) != "" {
				scripts = append(scripts, script)
			}
		}
	}
	return scripts
}
