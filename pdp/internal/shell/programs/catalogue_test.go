package programs

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"go.yaml.in/yaml/v3"
)

// checker finds the mistakes in a catalogue that would silently match nothing.
type checker struct{ problems []error }

func (c *checker) report(format string, args ...any) {
	c.problems = append(c.problems, fmt.Errorf(format, args...))
}

func check(folder fs.FS) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%v", fault)
		}
	}()
	all, err := index(folder)
	if err != nil {
		return err
	}
	var c checker
	paths, _ := fs.Glob(folder, "catalogue/*.yaml")
	for _, path := range paths {
		text, _ := fs.ReadFile(folder, path)
		var nodes map[string]yaml.Node
		if err := yaml.Unmarshal(text, &nodes); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		for names, node := range nodes {
			c.fields(names, node)
			for name := range strings.FieldsSeq(names) {
				if name != strings.ToLower(name) {
					c.report("%s is not in lower case", name)
				}
				c.entry(name, all.find(name), nil)
			}
		}
	}
	return errors.Join(c.problems...)
}

// fields checks what is written in one entry, before anything is inherited.
func (c *checker) fields(what string, node yaml.Node) {
	text, _ := yaml.Marshal(&node)
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	var e entry
	if err := decoder.Decode(&e); err != nil {
		c.report("%s: %w", what, err)
	}
	seen := map[string]bool{}
	for option := range strings.FieldsSeq(e.Options) {
		for spelling := range strings.SplitSeq(strings.TrimRight(strings.TrimSuffix(option, "=?"), "="), "|") {
			if seen[spelling] || len(spelling) < 2 || spelling[0] != '-' || strings.ContainsAny(spelling, "=,") {
				c.report("%s: the option %s is malformed or listed twice", what, spelling)
			}
			seen[spelling] = true
		}
	}
	for names, sub := range e.Subcommands {
		for name := range strings.FieldsSeq(strings.ReplaceAll(names, "|", " ")) {
			if seen[name] {
				c.report("%s: %s is listed twice", what, name)
			}
			seen[name] = true
		}
		c.fields(what+" "+names, sub)
	}
}

func (c *checker) entry(what string, e, parent *entry) {
	if strings.Count(what, " ") > 4 {
		c.report("%s: subcommands nest without end", what)
		return
	}
	for _, field := range [][2]string{
		{e.Style, "leading single-dash exact plus dashless endless separate anywhere resumes loose"},
		{string(e.Runs), "command script script-or-command script-and-arguments"},
		{e.Place, "shell home container elsewhere"},
		{e.Passes, "output network"},
		{e.Script, "sed awk"},
		{e.Dialect, "bash posix korn other"},
		{e.Interprets.Language, "python node perl ruby awk php lua"},
	} {
		for value := range strings.FieldsSeq(field[0]) {
			if !listed(field[1], value) {
				c.report("%s: %s is not one of %s", what, value, field[1])
			}
		}
	}
	if e.Effects != nil {
		c.effects(what, e, parent)
	}
	if e.Hook != "" && e.hook == nil {
		c.report("%s: there is no hook %q", what, e.Hook)
	}
	if _, err := regexp.Compile(e.Masks); err != nil {
		c.report("%s: %w", what, err)
	}
	c.options(what, e, e.Quiet, e.Mounts)
	i := e.Interprets
	c.options(what, e, e.Risky, e.Harmless, e.Wrappers, e.Direct, e.Inert, e.Chdir, e.Sets, e.Scripts, strings.TrimPrefix(e.Shell, always),
		i.Code, i.File, i.Operand, i.Last, i.Interactive, i.Exits)
	for short, long := range e.Shorthands {
		name, _, _ := strings.Cut(short, "=")
		c.options(what, e, name, long)
	}
	if parent == nil || !slices.Equal(e.Uses, parent.Uses) {
		for _, u := range e.Uses {
			c.use(what, e, u)
		}
	}
	for name, sub := range e.subcommands {
		c.entry(what+" "+name, sub(), e)
	}
}

func (c *checker) effects(what string, e, parent *entry) {
	const known = "destroy publish reset shutdown kill foreign-shell setup lists-containers names-runtime names-other input starts never " +
		"rewrite reveal environment queries console-python console-ruby console-perl lists-keys test-env"
	if parent != nil {
		c.report("%s: effects belong to the program, and not to a subcommand", what)
	}
	for _, p := range e.patterns() {
		if !listed(known, string(p.effect)) || slices.ContainsFunc(p.conditions, func(c condition) bool { return c.source != "" && !listed(known, string(c.source)) }) {
			c.report("%s: a pattern of %s names no effect", what, p.effect)
		}
		if p.operands == nil && p.conditions == nil && !p.ends {
			c.report("%s: a pattern of %s is empty", what, p.effect)
		}
	}
}

func (c *checker) use(what string, e *entry, u use) {
	_, selectors := u.target()
	if selectors == "" || selectors != u.Reads+u.Writes+u.Deletes+u.Permits+u.Queries {
		c.report("%s: a use needs exactly one of reads, writes, deletes, permits and queries", what)
	}
	c.options(what, e, u.When, u.Unless, u.Under, u.Narrowed, strings.TrimPrefix(u.Tree, always))
	for selector := range strings.FieldsSeq(selectors + " " + u.Holding) {
		selector = strings.TrimPrefix(selector, "@")
		if !listed("operands first second last rest init files sources starts emptied in-revision sed-reads sed-writes", selector) && !strings.ContainsAny(selector, "=:") {
			// A program's uses serve its subcommands, so the option may be one of theirs.
			owners := slices.Collect(maps.Values(e.subcommands))
			if !lists(e, selector) && !slices.ContainsFunc(owners, func(sub func() *entry) bool { return lists(sub(), selector) }) {
				c.report("%s: %s is neither a selector nor the first spelling of an option", what, selector)
			}
		}
	}
}

func (c *checker) options(what string, e *entry, names ...string) {
	for name := range strings.FieldsSeq(strings.Join(names, " ")) {
		if !lists(e, name) {
			c.report("%s: %s is not the first spelling of an option", what, name)
		}
	}
}

func lists(e *entry, option string) bool {
	return e.specs[option].name == option
}

// withFile returns the catalogue's files and one more.
func withFile(t *testing.T, text string) fs.FS {
	t.Helper()
	folder := fstest.MapFS{"catalogue/new.yaml": {Data: []byte(text)}}
	paths, _ := fs.Glob(files, "catalogue/*")
	for _, path := range paths {
		data, err := files.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		folder[path] = &fstest.MapFile{Data: data}
	}
	return folder
}

func TestCatalogueIsWellFormed(t *testing.T) {
	if err := check(files); err != nil {
		t.Error(err)
	}
}

func TestMistakesAreFound(t *testing.T) {
	for text, want := range map[string]string{
		"x: {option: -a}": "field option not found",
		"x: {subcommands: {y: {uses: [read: -a]}}}": "field read not found",
		"x: {}\ny x: {}":                            "x is listed twice",
		"x: {subcommands: {a|b: {}, b: {}}}":        "b is listed twice",
		"x: {options: -a|--all -a=}":                "-a is malformed or listed twice",
		"x: {options: -a|--all, risky: --all}":      "--all is not the first spelling",
		"x: {runs: command, chdir: -C}":             "-C is not the first spelling",
		"x: {uses: [reads: frist]}":                 "frist is neither a selector",
		"x: {uses: [{reads: first, writes: last}]}": "exactly one of",
		"x: {hook: missing}":                        `no hook "missing"`,
		"x: {like: y z}":                            `no entry "y z"`,
		"x: {runs: argv}":                           "argv is not one of",
		"x: {like: y}\ny: {like: x}":                "leads back to itself",
		"x: {subcommands: {y: {like: x}}}":          "x y y y y y: subcommands nest without end",
		"x: {}\ny: {options: -a":                    "new.yaml: yaml: line",
		"x: {style: exakt}":                         "exakt is not one of",
		"x: {effects: {burn: a}}":                   "names no effect",
		"x: {effects: {kill: 'a,'}}":                "is empty",
		"X: {}":                                     "not in lower case",
	} {
		err := check(fstest.MapFS{"catalogue/new.yaml": {Data: []byte(text)}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestOneFileAddsPrograms(t *testing.T) {
	folder := withFile(t, `
scrub gscrub:
  options: -r|--recursive --log= --hook=
  risky: --hook
  scripts: --hook
  uses: [{deletes: operands, tree: -r}, writes: --log]
retry: {options: -n|--times=, runs: command}
box:
  options: -C|--dir=
  subcommands:
    run|r: {options: --env=, runs: command}
`)
	if err := check(folder); err != nil {
		t.Fatal(err)
	}
	extended, before := must(index(folder)), builtIn
	builtIn = func() catalogue { return extended }
	t.Cleanup(func() { builtIn = before })

	for line, want := range map[string]string{
		"gscrub --recursive a --log b": "delete a true, write b false",
		"scrub --hook sync":            "risky --hook, script sync",
		"retry --times 3 rm -r a":      "command [rm -r a]",
		"box -C a r --env b rm -r c":   "command [rm -r c]",
	} {
		name, rest, _ := strings.Cut(line, " ")
		reading := Read(name, words(rest))[0]
		var got []string
		for _, use := range reading.Uses() {
			if use.Access != ReadFile {
				got = append(got, fmt.Sprint(use.Access, " ", use.Word, use.Tree))
			}
		}
		for _, risk := range reading.Risks() {
			got = append(got, "risky "+risk.Flag)
		}
		for _, run := range Unwrap(name, words(rest), Input{}, func(int) bool { return true }).Runs {
			if run.Script != nil {
				got = append(got, "script "+run.Script.String())
			} else {
				got = append(got, fmt.Sprint("command ", run.Argv))
			}
		}
		if got := strings.Join(got, ", "); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

func TestOnlyNamedEntriesAreParsed(t *testing.T) {
	c := must(index(files))
	c.find("cp")
	var parsed []string
	for name, s := range c {
		if s.document != nil {
			parsed = append(parsed, name)
		}
	}
	// The entry of cp is like that of mv.
	if slices.Sort(parsed); !slices.Equal(parsed, []string{"cp", "gcp", "gmv", "mv"}) {
		t.Errorf("parsed %q", parsed)
	}
}

// BenchmarkFirstUse measures what a new process pays for its first command, with
// today's catalogue and with one of three times the size.
func BenchmarkFirstUse(b *testing.B) {
	tripled := fstest.MapFS{}
	paths, _ := fs.Glob(files, "catalogue/*.yaml")
	for _, path := range paths {
		text := string(must(files.ReadFile(path)))
		for _, suffix := range []string{"", "-b", "-c"} {
			renamed := regexp.MustCompile(`(?m)^"[^"]*|^[^\s#"][^:]*`).ReplaceAllStringFunc(text, func(names string) string {
				return strings.ReplaceAll(names, " ", suffix+" ") + suffix
			})
			tripled[path+suffix+".yaml"] = &fstest.MapFile{Data: []byte(renamed)}
		}
	}
	for size, folder := range map[string]fs.FS{"today": files, "tripled": tripled} {
		for _, line := range []string{"ls -l", "npm install", "docker run", "git log"} {
			b.Run(size+"/"+line, func(b *testing.B) {
				name, subcommand, _ := strings.Cut(line, " ")
				for b.Loop() {
					if e := must(index(folder)).find(name); e.subcommands != nil {
						e.subcommand(subcommand)
					}
				}
			})
		}
	}
}
