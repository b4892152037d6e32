// Package programs knows how common programs read their arguments: which words
// are flags, which flags run or write something, which words name files, and
// which are a command that the program runs.
//
// The knowledge is in the folder catalogue, whose README describes the format.
// A program that is not there is read as GNU's are.
package programs

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"unicode"

	"go.yaml.in/yaml/v3"
)

//go:embed catalogue/*.yaml
var files embed.FS

// catalogue finds entries by name. The binary starts for every hook call, so an
// entry is parsed only when a command names it.
type catalogue map[string]*source

// source is the text of one entry, one of its names, and what is made of it on first use.
type source struct {
	name          string
	text          []byte
	parsed, built sync.Once
	document      *yaml.Node
	err           error
	entry         *entry
}

var builtIn = sync.OnceValue(func() catalogue { return must(index(files)) })

// unlisted describes a program that is not in the catalogue.
var unlisted = &entry{unlisted: true, subcommands: map[string]func() *entry{"": sync.OnceValue(func() *entry { return &entry{} })}}

// must is for faults in the embedded files, which the tests rule out.
func must[T any](value T, err error) T {
	if err != nil {
		panic(fmt.Errorf("reading the catalogue of programs: %w", err))
	}
	return value
}

// index cuts the files into entries. Each starts at a line that is not indented.
func index(folder fs.FS) (catalogue, error) {
	paths, _ := fs.Glob(folder, "catalogue/*.yaml") // Only a bad pattern fails.
	c := make(catalogue, 64*len(paths))
	for _, path := range paths {
		data, err := fs.ReadFile(folder, path)
		if err != nil {
			return nil, err
		}
		current, start, end := &source{}, 0, 0
		for line := range bytes.Lines(data) {
			if line[0] > ' ' && line[0] != '#' {
				current, start = &source{}, end
				names, _, _ := bytes.Cut(line, []byte(":"))
				if line[0] == '"' {
					names, _, _ = bytes.Cut(line[1:], []byte(`"`))
				}
				for name := range strings.FieldsSeq(string(names)) {
					if c[name] != nil {
						return nil, fmt.Errorf("%s: %s is listed twice", path, name)
					}
					c[name], current.name = current, name
				}
			}
			end += len(line)
			current.text = data[start:end]
		}
	}
	return c, nil
}

// find returns the entry with exactly this name, or nil.
func (c catalogue) find(name string) *entry {
	s := c[name]
	if s == nil {
		return nil
	}
	s.built.Do(func() { s.entry = c.build(&entry{}, "", must(c.node(s.name))) })
	return s.entry
}

// lookup finds a program by its base name in lower case. A family such as
// mkfs.ext4 is found by what precedes the dot, and an interpreter without its
// version.
func lookup(name string) *entry {
	c := builtIn()
	if e := c.find(name); e != nil {
		return e
	}
	if family, _, dotted := strings.Cut(name, "."); dotted && c[family+".*"] != nil {
		return c.find(family + ".*")
	}
	if e := c.find(unversioned(name)); e != nil && e.Interprets.Language != "" {
		return e
	}
	return unlisted
}

// unversioned turns python3.12, python3.13t and gawk-5.1 into plain names.
func unversioned(name string) string {
	digit := strings.IndexFunc(name, unicode.IsDigit)
	if digit < 0 || strings.Trim(name[digit:], "0123456789.dmtu") != "" {
		return name
	}
	return strings.TrimSuffix(name[:digit], "-")
}

// Name returns the name by which the catalogue and deny rules know the program
// at a path: its base name in lower case, without Windows' .exe.
func Name(path string) string {
	return strings.TrimSuffix(strings.ToLower(path[strings.LastIndexByte(path, '/')+1:]), ".exe")
}

// Installed returns the bare name of a program that is given by one, or by a
// path in one of the folders where every system keeps its programs.
func Installed(path string) (name string, installed bool) {
	slash := strings.LastIndexByte(path, '/') + 1
	return path[slash:], slash == 0 || listed("/bin/ /usr/bin/ /usr/local/bin/", path[:slash])
}

// listed reports whether a list separated by spaces holds name.
func listed(list, name string) bool {
	if !strings.Contains(list, name) { // This is the usual answer, and much quicker.
		return false
	}
	for item := range strings.FieldsSeq(list) {
		if item == name {
			return true
		}
	}
	return false
}
