// Package wrapper knows the programs that run other commands, such as sudo,
// xargs and ssh, and finds those commands in their arguments.
//
// Most programs are one entry in a table; see [spec] for how to add one.
package wrapper

import (
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/shell/options"
	"github.com/regent/regent/pdp/internal/shell/table"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// InputText is the text of the unknown parts that stand for what a wrapper
// reads from standard input.
const InputText = "<input>"

// Input is what is known about a wrapper's standard input.
type Input struct {
	Text    *word.Word
	Listing *Listing
}

// Listing is output that is a list of paths, as find's is.
type Listing struct {
	Paths []word.Word
	// Null is set when a NUL ends each path, rather than a line feed.
	Null bool
}

// Result is what a wrapper does.
type Result struct {
	Runs []Run
	// Wrapped has the ranges of the arguments that the Runs account for.
	Wrapped []Range
	// Sets has the variables that it adds to the environment of the Runs.
	Sets []Variable
	// Transparent is set when it does nothing but run them.
	Transparent bool
	// UsesInput is set when the Runs hold [InputText].
	UsesInput bool
	// Lists is what it prints, if that is paths.
	Lists *Listing
	// Doubt says why it may run something else, and how to rewrite it.
	Doubt string
}

// Range is the indexes from Start up to, but not including, End.
type Range struct{ Start, End int }

// Variable is one assignment.
type Variable struct {
	Name  string
	Value word.Word
}

// Run is a command or script that a wrapper runs. With neither Argv nor Script
// it is a shell that reads standard input.
type Run struct {
	Argv   []word.Word
	Script *word.Word
	// Params are the script's $0, $1 and so on.
	Params []word.Word
	// Dirs are the changes of directory that come first. Elsewhere is set when
	// they start in an unknown place, and MayStay when they may not happen.
	Dirs               []word.Word
	Elsewhere, MayStay bool
	// InShell is set when a builtin would act on the calling shell.
	InShell bool
	// NoInput is set when it does not get the wrapper's standard input, and
	// Repeats when it may share that with other runs.
	NoInput, Repeats bool
}

// form says how a wrapper reads the words of its command.
type form uint8

const (
	// none is for a program that runs no command of its operands.
	none form = iota
	// argv is a program and its arguments.
	argv
	// joined words are a script.
	joined
	// oneOrArgv is a script if it is one word.
	oneOrArgv
	// firstIsScript takes the other words as the script's parameters.
	firstIsScript
)

// spec describes one program or subcommand. Its lists of options are separated
// by spaces and use the first spelling in options.
type spec struct {
	// options is in the notation of [options.New]. A program with a form must
	// list them all, since an unknown one may or may not take a value.
	options string
	// permutes is set when options may follow operands.
	permutes bool
	// style is added to the way that the options are read.
	style options.Style
	form  form
	// skip is the number of operands before the command, and resumes is set when
	// more options may follow them.
	skip    int
	resumes bool
	// scripts are the options whose value is a script, inert those with which no
	// command is run, dirs those that change directory, and sets those whose
	// value is NAME=value.
	scripts, inert, dirs, sets string
	// direct are the options that turn a joined command into an argv, and
	// shells those that make the wrapper start a shell if it has no command.
	direct, shells string
	// shell is set when it always starts a shell if it has no command.
	shell bool
	// assigns is set when NAME=value words may come before the command.
	assigns bool
	// transparent wrappers only run the command, unless given one of writes.
	transparent bool
	writes      string
	// place says where the command runs.
	place place
	// sub has the subcommands, by their names joined with |.
	sub map[string]*spec
	// finish does what the fields cannot say, in place of the usual handling.
	finish func(*use)

	table *options.Table
}

type place uint8

const (
	here place = iota
	inShell
	// atHome is a login on this or another machine.
	atHome
	// inContainer has a file system of its own.
	inContainer
)

var specs = map[string]*spec{}

func init() {
	for _, group := range []map[string]*spec{systemSpecs, privilegeSpecs, remoteSpecs, runnerSpecs, carrierSpecs} {
		for name, s := range compile(group) {
			table.Add(specs, name, s)
		}
	}
}

// compile builds the option tables, and gives each name its own entry.
func compile(group map[string]*spec) map[string]*spec {
	all := map[string]*spec{}
	for names, s := range group {
		if s.table == nil {
			style := s.style
			if !s.permutes {
				style |= options.Leading
			}
			s.table = options.New(style, "--help --version "+s.options)
			s.sub = compile(s.sub)
		}
		for name := range strings.SplitSeq(names, "|") {
			table.Add(all, name, s)
		}
	}
	return all
}

// Knows reports whether a program, given by its base name, may run other commands.
func Knows(name string) bool { return specs[name] != nil }

// Unwrap finds what a program runs. It calls spend with the size of the work
// that it is about to do, and stops short if that returns false.
func Unwrap(name string, args []word.Word, input Input, spend func(int) bool) Result {
	u := use{name: name, args: args, input: input, spend: spend}
	if s := specs[name]; s != nil && spend(8*len(args)) {
		u.read(s)
	}
	return u.Result
}

// use is one use of a wrapper.
type use struct {
	Result
	name  string
	args  []word.Word
	input Input
	spend func(int) bool
	// next is the first argument that has not been read.
	next int
	spec *spec
	// options are those of spec, and operands the indexes of what follows them.
	options  []options.Option
	operands []int
	// unlisted is an option whose value may have been taken for an operand.
	unlisted string
	// base is what every Run starts from.
	base Run
}

// read reads the arguments from next on as s describes them.
func (u *use) read(s *spec) {
	u.spec, u.options, u.unlisted = s, nil, ""
	u.parse()
	if s.resumes && len(u.operands) > s.skip {
		skipped := u.operands[:s.skip]
		u.next = u.operands[s.skip]
		u.parse()
		u.operands = slices.Concat(skipped, u.operands)
	}
	u.locate()
	if len(u.operands) > 0 {
		name, _ := u.args[u.operands[0]].Value()
		if sub := s.sub[name]; sub != nil {
			u.optionScripts()
			u.doubtUnlisted()
			if s.finish != nil {
				s.finish(u)
			}
			u.next = u.operands[0] + 1
			u.read(sub)
			return
		}
	}
	if len(s.sub) > 0 && slices.ContainsFunc(u.words(u.operands), u.isSubcommand) && s.form == none {
		u.doubtUnlisted()
	}
	// Not every program stops at these two, so a command after them is still read.
	onlyPrints := options.Stands(u.options, "--help --version") && len(u.operands) == 0 && !u.has(s.scripts)
	if onlyPrints && s.form != none && u.unlisted == "" || options.Stands(u.options, s.inert) {
		return
	}
	u.optionScripts()
	if s.finish != nil {
		s.finish(u)
	} else {
		u.command()
	}
}

func (u *use) isSubcommand(arg word.Word) bool {
	name, _ := arg.Value()
	sub := u.spec.sub[name]
	return sub != nil && (sub.form != none || sub.finish != nil)
}

// parse reads options and operands from next on.
func (u *use) parse() {
	parsed := u.spec.table.Parse(u.args[u.next:])
	for _, option := range parsed.Options {
		option.Index += u.next
		option.End += u.next
		u.options = append(u.options, option)
		if !option.Known && !option.HasValue && u.unlisted == "" {
			u.unlisted = option.Name
		}
	}
	for i := range parsed.Operands {
		parsed.Operands[i] += u.next
	}
	u.operands = parsed.Operands
	for _, i := range parsed.Unsure {
		if u.spec.form != none && !slices.Contains(u.operands[:min(len(u.operands), 1)], i+u.next) && !u.spec.permutes {
			u.doubtWord()
		}
	}
}

func listed(list, name string) bool {
	for entry := range strings.FieldsSeq(list) {
		if entry == name {
			return true
		}
	}
	return false
}

// all returns the options that are in list.
func (u *use) all(list string) (found []options.Option) {
	for _, option := range u.options {
		if list != "" && listed(list, option.Name) {
			found = append(found, option)
		}
	}
	return found
}

func (u *use) has(list string) bool { return len(u.all(list)) > 0 }

// last returns the value of the last option that is in list.
func (u *use) last(list string) (value word.Word, found bool) {
	all := u.all(list)
	if len(all) == 0 {
		return word.Word{}, false
	}
	return all[len(all)-1].Value, true
}

func (u *use) words(indexes []int) []word.Word {
	if n := len(indexes); n > 0 && indexes[n-1]-indexes[0] == n-1 {
		return u.args[indexes[0] : indexes[0]+n : indexes[0]+n]
	}
	var words []word.Word
	for _, i := range indexes {
		words = append(words, u.args[i])
	}
	return words
}

func (u *use) doubtUnlisted() {
	if u.unlisted == "" {
		return
	}
	option := "an option"
	if len(u.unlisted) <= 32 {
		option = u.unlisted
	}
	u.Doubt = "It is not known whether " + option + " of " + u.name + " takes a value, so the command that it runs is unclear. " +
		"Leave the option out, or attach its value with =."
}

func (u *use) doubtWord() {
	u.Doubt = "An unknown word among the arguments of " + u.name + " could change which command it runs. " +
		"Put it in double quotes, or write it out."
}

var home = word.Word{Parts: []word.Part{{Kind: word.Home}}}

// locate applies the options that say where, and with which variables, commands run.
func (u *use) locate() {
	switch u.spec.place {
	case inShell:
		u.base.InShell = true
	case atHome:
		u.base.Dirs = []word.Word{home}
	case inContainer:
		u.base.Dirs, u.base.Elsewhere = nil, true
	case here:
	}
	for _, option := range u.all(u.spec.dirs) {
		if option.HasValue && u.spend(len(u.base.Dirs)) {
			u.base.Dirs = append(slices.Clip(u.base.Dirs), option.Value)
		}
	}
	for _, option := range u.all(u.spec.sets) {
		u.set(option.Value)
	}
}

// set reads NAME=value, and reports whether arg is that.
func (u *use) set(arg word.Word) bool {
	name, value, found := arg.Cut("=")
	if found {
		u.Sets = append(u.Sets, Variable{name, value})
	}
	return found
}

func (u *use) wrap(start, end int) { u.Wrapped = append(u.Wrapped, Range{start, end}) }

func (u *use) runArgv(words []word.Word) {
	run := u.base
	if run.Argv = words; len(words) > 0 {
		u.Runs = append(u.Runs, run)
	}
}

func (u *use) runScript(script word.Word, params ...word.Word) {
	run := u.base
	run.Script, run.Params = &script, params
	u.Runs = append(u.Runs, run)
}

// optionScripts runs the values of the options that hold scripts. They are not
// marked as wrapped, so an allow pattern has to name the option.
func (u *use) optionScripts() {
	for _, option := range u.all(u.spec.scripts) {
		if option.HasValue {
			u.runScript(option.Value)
		}
	}
}

// commandOperands returns the operands that make the command.
func (u *use) commandOperands() []int {
	s, operands := u.spec, u.operands
	if len(operands) > 0 {
		u.doubtUnlisted()
	}
	skipped := u.words(operands[:min(s.skip, len(operands))])
	operands = operands[len(skipped):]
	for _, arg := range skipped {
		// If an unknown operand is really an option, the next word is the operand.
		shifts := len(operands) > 1 && arg.Parts != nil && arg.Parts[0].Kind == word.Unknown && looksLikeValue(u.args[operands[0]])
		if arg.Splits || shifts || arg.Has(word.Glob) && len(operands) > 0 {
			u.doubtWord()
		}
	}
	for s.assigns && len(operands) > 0 && u.set(u.args[operands[0]]) {
		if u.args[operands[0]].Splits {
			u.doubtWord()
		}
		operands = operands[1:]
	}
	return operands
}

func looksLikeValue(arg word.Word) bool {
	head := arg.Head()
	return head != "" && (head[0] == '-' || head[0] >= '0' && head[0] <= '9')
}

// command runs what the operands say.
func (u *use) command() {
	s := u.spec
	if s.form == none {
		return
	}
	operands := u.commandOperands()
	if len(operands) == 0 {
		if (s.shell && len(u.operands) >= s.skip || u.has(s.shells)) && !u.has(s.scripts) {
			u.Runs = append(u.Runs, u.base)
		}
		return
	}
	words := u.words(operands)
	if operands[len(operands)-1]-operands[0] == len(operands)-1 {
		u.wrap(operands[0], operands[0]+len(operands))
	}
	u.Transparent = s.transparent && !u.has(s.writes)
	switch {
	case s.form == argv || u.has(s.direct) || s.form == oneOrArgv && len(words) > 1:
		u.runArgv(words)
	case s.form == firstIsScript && len(words) > 1:
		u.runScript(word.Concat(words[0], word.Of(` "$@"`)), words...)
	case u.spend(size(words)):
		u.runScript(word.Join(words, " "))
	}
}

// size is the work of copying words.
func size(words []word.Word) int {
	n := 0
	for _, w := range words {
		for _, part := range w.Parts {
			n += 8 + len(part.Text)/4
		}
	}
	return n
}
