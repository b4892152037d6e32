package toolspec

import (
	"slices"
	"strings"
)

// Form says how a shell block reads its values.
type Form string

// The forms.
const (
	Script   Form = "script"
	Argv     Form = "argv"
	Joined   Form = "joined"
	Terminal Form = "terminal"
	Keys     Form = "keys"
)

// Source says where some of a tool's commands are, in a shell block's terms.
type Source struct {
	// Paths is empty if no path reaches the commands, so that a shell block
	// cannot judge them and the tool is best hidden.
	Paths []string
	Form  Form
	// NoEnter is set for a terminal whose server never presses Enter.
	NoEnter bool
	// EnterFrom and Cwd are paths, or empty.
	EnterFrom, Cwd string
	// AlsoEnter is an argument that forces an Enter, and TerminalID says which terminal.
	AlsoEnter, TerminalID string
	Optional              bool
}

// Commands is how a tool takes shell commands.
type Commands struct {
	Sources []Source
	// Shells, Environments and Words are the paths of arguments beside a command
	// that change what it does: the program that reads it, its variables, and
	// further words for it.
	Shells, Environments, Words []string
}

// Unreachable reports whether the tool runs commands that no shell block can judge.
func (c Commands) Unreachable() bool {
	return slices.ContainsFunc(c.Sources, func(source Source) bool { return len(source.Paths) == 0 })
}

// Bounds on the search of one schema. Past them a tool's commands count as unreachable.
const (
	maxDepth  = 32
	maxVisits = 20_000
)

var (
	commandNouns = NewVocabulary("command commands cmd cmds cmdline commandline bash argv entrypoint")
	scriptNouns  = NewVocabulary("script scripts code")
	typedNouns   = NewVocabulary("input text keys key keystrokes data chars stdin line")

	shellWords    = NewVocabulary("bash sh zsh shell ssh terminal")
	runWords      = NewVocabulary("run exec execute")
	terminalWords = NewVocabulary("terminal tmux pty tty pane iterm")
	processWords  = NewVocabulary("shell process stdin console ssh")
	typingWords   = NewVocabulary("send write type input paste press interact")
	pageWords     = NewVocabulary("browser page element selenium playwright puppeteer")
	// otherLanguages have commands and scripts that are not bash.
	otherLanguages = NewVocabulary(`python javascript js typescript applescript osascript lua ruby groovy powershell pwsh
		sql cypher redis mongo mongodb gdb lldb vim vscode minecraft rcon slash browser playwright puppeteer`)

	cwdKeys   = NewVocabulary("cwd workdir workingdir workingdirectory directory dir dirpath")
	enterKeys = NewVocabulary("enter pressenter sendenter appendnewline addnewline newline submit")
)

// Commands returns where the tool takes shell commands: exactly for a known tool,
// and otherwise going by the names and types of its arguments.
func (t Tool) Commands() Commands {
	f := finder{tool: Words(t.Name), description: Words(t.Description)}
	f.visit(place{path: "args", schema: t.Arguments, required: true})
	if f.gaveUp || f.recursive && len(f.Sources) > 0 {
		f.Sources = append(f.Sources, Source{})
	}
	known, ok := t.Known()
	if !ok {
		return f.Commands
	}
	sources := []Source{known.Source}
	for _, found := range f.Sources {
		if len(found.Paths) == 0 || !slices.Contains(known.Paths, strings.TrimSuffix(found.Paths[0], "[*]")) {
			sources = append(sources, found)
		} else if known.Cwd == "" {
			sources[0].Cwd = found.Cwd
		}
	}
	if len(known.Paths) > 0 {
		// The block of a known tool may be for the argument that names the shell.
		f.besides(place{path: "args", schema: t.Arguments})
	}
	f.Sources = sources
	return f.Commands
}

// place is a value within a tool's arguments.
type place struct {
	// path is empty below a key that the caller chooses.
	path     string
	schema   Schema
	required bool
	depth    int
	// cwd is the path of the nearest argument that holds a working directory.
	cwd string
	// refs are the references that were followed to get here.
	refs []string
}

func (p place) child(path string, schema Schema, required bool) place {
	if p.path == "" {
		path = ""
	}
	return place{path, schema, p.required && required, p.depth + 1, p.cwd, slices.Concat(p.refs, p.schema.refs)}
}

// member returns the path of the first member of a type that has one of the names.
func (p place) member(names Vocabulary, jsonType string) string {
	for _, key := range p.schema.Keys() {
		if schema, _ := p.schema.Key(key); names[strings.Join(Words(key), "")] && schema.May(jsonType) {
			return Descend(p.path, key)
		}
	}
	return ""
}

type finder struct {
	Commands
	tool, description []string
	visits            int
	recursive, gaveUp bool
}

func (f *finder) visit(p place) {
	if len(p.schema.variants) == 0 {
		return
	}
	if f.visits++; f.visits > maxVisits || p.depth > maxDepth || p.schema.clipped {
		f.gaveUp = true
		return
	}
	if slices.ContainsFunc(p.schema.refs, func(ref string) bool { return slices.Contains(p.refs, ref) }) {
		f.recursive = true
		return
	}
	if cwd := p.member(cwdKeys, "string"); cwd != "" {
		p.cwd = cwd
	}
	before := len(f.Sources)
	for _, key := range p.schema.Keys() {
		schema, _ := p.schema.Key(key)
		member := p.child(Descend(p.path, key), schema, p.schema.requires(key))
		f.argument(p, member, Words(key))
		f.visit(member)
	}
	f.visit(p.child(p.path+"[*]", p.schema.Items(), true))
	f.visit(p.child("", p.schema.otherMembers(), false))
	if len(f.Sources) > before && p.path != "" {
		f.besides(p)
	}
}

func (f *finder) besides(p place) {
	add := func(paths *[]string, names, jsonType string) {
		if path := p.member(NewVocabulary(names), jsonType); path != "" && !slices.Contains(*paths, path) {
			*paths = append(*paths, path)
		}
	}
	add(&f.Shells, "shell shelltype shellpath interpreter", "string")
	add(&f.Environments, "env envs envvars environmentvariables", "object")
	add(&f.Environments, "environment", "object")
	add(&f.Words, "args arguments", "array")
}

// argument adds the sources for a member of parent, if it holds commands.
func (f *finder) argument(parent, p place, name []string) {
	form, noun := f.formOf(name, Words(p.schema.Description()))
	if form == "" {
		return
	}
	source := Source{Paths: []string{p.path}, Form: form, Cwd: p.cwd, Optional: !p.required}
	if form == Terminal {
		source.EnterFrom = parent.member(enterKeys, "boolean")
	}
	isList := slices.Contains(p.schema.Types(), "array") && p.schema.Items().IsText()
	forms := []Form{form}
	switch {
	case !isList && !p.schema.IsText():
		return
	case p.path == "":
		source, forms = Source{}, []Form{""}
	case p.schema.IsText(), form == Keys:
	case form == Terminal && !commandNouns[noun], strings.HasSuffix(noun, "s"), scriptNouns[noun]:
		source.Paths[0] += "[*]"
	case noun == "argv":
		source.EnterFrom, forms = "", []Form{Argv}
	default:
		// The server may run the words or join them for a shell, so both must pass.
		source.EnterFrom, forms = "", []Form{Argv, Joined}
	}
	for _, source.Form = range forms {
		f.Sources = append(f.Sources, source)
	}
}

// formOf returns how to read an argument, or "" if it does not hold shell text,
// and the word of its name that says so.
func (f *finder) formOf(name, description []string) (form Form, noun string) {
	if n := len(name); n > 1 && commandNouns[name[n-2]] && slices.Contains([]string{"line", "string", "text", "str"}, name[n-1]) {
		name = name[:n-1]
	}
	if len(name) == 0 {
		return "", ""
	}
	noun = name[len(name)-1]
	if i := slices.Index(name, "to"); i > 0 {
		noun = name[i-1] // command_to_run
	}
	context := slices.Concat(f.tool, name)
	saysShell := shellWords.Any(context) || shellWords.Any(description)
	inTerminal := terminalWords.Any(f.tool)
	types := typingWords.Any(f.tool) && !pageWords.Any(f.tool)
	switch {
	case otherLanguages.Any(context) && !shellWords.Any(context) && !shellWords.Any(description):
		return "", ""
	case commandNouns[noun] && inTerminal && types:
		return Terminal, noun
	case commandNouns[noun]:
		return Script, noun
	case scriptNouns[noun] && len(name) == 1 && (saysShell || runWords.Any(f.tool) && shellWords.Any(f.description)),
		noun == "script" && (saysShell || runWords.Any(f.tool) && !otherLanguages.Any(slices.Concat(description, f.description))):
		return Script, noun
	case types && strings.HasPrefix(noun, "key") && typedNouns[noun] && (inTerminal || noun != "key" && slices.Contains(f.tool, noun)):
		return Keys, noun
	case types && typedNouns[noun] && noun != "key" && (inTerminal || processWords.Any(f.tool)):
		return Terminal, noun
	case (noun == "input" || noun == "line") && len(name) == 1 && f.isShell():
		return Script, noun
	}
	return "", ""
}

// isShell reports whether the tool's name says no more than that it runs a shell.
func (f *finder) isShell() bool {
	return shellWords.Any(f.tool) && !slices.ContainsFunc(f.tool, func(word string) bool { return !shellWords[word] && !runWords[word] })
}
