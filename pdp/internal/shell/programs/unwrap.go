package programs

import (
	"slices"
	"strings"

	"github.com/regent/regent/internal/lazy"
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
	// Likely is set when the output may be something else.
	Likely bool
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
	// Unclear says why it may run something else, and how to rewrite it.
	Unclear string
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
	// Away is set when it sees other files than the wrapper does: those of another
	// machine or root folder, or of the Container.
	Away      bool
	Container *Container
	// InShell is set when a builtin would act on the calling shell.
	InShell bool
	// Typed is set when the script is typed into a terminal.
	Typed bool
	// NoInput is set when it does not get the wrapper's standard input, and
	// Repeats when it may share that with other runs.
	NoInput, Repeats bool
}

// form says how a wrapper reads the words of its command.
type form string

const (
	asCommand            form = "command"
	asScript             form = "script"
	asScriptOrCommand    form = "script-or-command"
	asScriptAndArguments form = "script-and-arguments"
)

// Wraps reports whether a program, given by its base name, may run other commands.
func Wraps(name string) bool { return lookup(name).wraps() }

// Unwrap finds what a program runs. It calls spend with the size of the work
// that it is about to do, and stops short if that returns false.
func Unwrap(name string, args []word.Word, input Input, spend func(int) bool) Result {
	u := unwrapper{name: name, args: args, input: input, spend: spend}
	if spend(8 * len(args)) {
		u.read(lookup(name))
	}
	return u.Result
}

// unwrapper reads the arguments of one command.
type unwrapper struct {
	Result
	name  string
	args  []word.Word
	input Input
	spend func(int) bool
	// next is the first argument that has not been read.
	next  int
	entry *entry
	// form is the entry's, unless a hook changes it.
	form form
	// Parsed has the options of entry, and what follows them.
	Parsed
	// unlisted is an option whose value may have been taken for an operand.
	unlisted string
	// base is what every Run starts from.
	base Run
}

// helpOptions are taken to be options of every wrapper.
const helpOptions = "--help --version"

// read reads the arguments from next on as e describes them.
func (u *unwrapper) read(e *entry) {
	u.entry, u.form, u.Options, u.unlisted = e, e.Runs, nil, ""
	u.parse()
	if listed(e.Style, "resumes") && len(u.Operands) > e.Skip {
		skipped := u.Operands[:e.Skip]
		u.next = u.Operands[e.Skip]
		u.parse()
		u.Operands = slices.Concat(skipped, u.Operands)
	}
	u.locate()
	// Not every program stops at --help, so a command after it is still read.
	onlyPrints := u.surelyHas(helpOptions) && len(u.Operands) == 0 && !u.Has(e.Scripts)
	if onlyPrints && u.form != "" && u.unlisted == "" || u.surelyHas(e.Inert) {
		return
	}
	// These are not marked as wrapped, so an allow pattern has to name the option.
	for _, script := range u.givenInAnyReading(e.Scripts) {
		u.runScript(script)
	}
	if e.hook != nil {
		e.hook(u)
	} else if !u.subcommand() {
		u.command()
	}
}

// givenInAnyReading is [Parsed.given] for the options of the entry, whichever way
// those that it lacks are read.
func (u *unwrapper) givenInAnyReading(list string) []word.Word {
	values := u.given(list)
	// A wrapper with such an option is unclear in any case.
	if list == "" || u.form != "" || len(u.doubts(false)) == 0 {
		return values
	}
	if !eachGuess(func(wrong []string) []string {
		if !u.spend(8 * len(u.args)) {
			return nil
		}
		parsed := u.entry.parseOwn(Parsed{wrong: wrong}, u.args, u.next)
		for _, value := range parsed.given(list) {
			if u.spend(len(values)) && !slices.ContainsFunc(values, func(old word.Word) bool { return slices.Equal(old.Parts, value.Parts) }) {
				values = append(values, value)
			}
		}
		return parsed.doubts(false)
	}) {
		u.unclearOption()
	}
	return values
}

// subcommand reads on if the first operand is a subcommand that runs something.
func (u *unwrapper) subcommand() bool {
	if u.entry.subcommands == nil {
		return false
	}
	for n, i := range u.Operands {
		name, _ := u.args[i].Value()
		switch sub := u.entry.subcommand(name); {
		case !sub.wraps():
		case n == 0:
			u.unclearOption()
			u.next = i + 1
			u.read(sub)
			return true
		case u.form == "" && (sub.Runs != "" || sub.After != "" || sub.hook != nil):
			u.unclearOption()
		}
		if u.unlisted == "" {
			break
		}
	}
	return false
}

// parse reads options and operands from next on.
func (u *unwrapper) parse() {
	e, o := u.entry, leading
	if listed(e.Style, "anywhere") || e.Runs == "" && e.hook == nil && e.subcommands == nil {
		o = anywhere
	}
	if o == anywhere {
		u.Parsed = e.parseOwn(Parsed{Options: u.Options}, u.args, u.next)
	} else {
		u.Parsed = e.parseMore(Parsed{Options: u.Options}, u.args, u.next, o)
	}
	for _, option := range u.Options {
		if !option.Known && !option.HasValue && u.unlisted == "" && !listed(helpOptions, option.Name) {
			u.unlisted = option.Name
		}
	}
	for _, i := range u.Unsure {
		if u.form != "" && o == leading && !slices.Contains(u.Operands[:min(len(u.Operands), 1)], i) {
			u.unclearWord()
		}
	}
}

func (u *unwrapper) words(indexes []int) []word.Word {
	if n := len(indexes); n > 0 && indexes[n-1]-indexes[0] == n-1 {
		return u.args[indexes[0] : indexes[0]+n : indexes[0]+n]
	}
	var words []word.Word
	for _, i := range indexes {
		words = append(words, u.args[i])
	}
	return words
}

func (u *unwrapper) unclearOption() {
	if u.unlisted == "" {
		return
	}
	option := "an option"
	if len(u.unlisted) <= 32 {
		option = u.unlisted
	}
	u.Unclear = "It is not known whether " + option + " of " + u.name + " takes a value, so the command that it runs is unclear. " +
		"Leave the option out, or attach its value with =."
}

func (u *unwrapper) unclearWord() {
	u.Unclear = "An unknown word among the arguments of " + u.name + " could change which command it runs. " +
		"Put it in double quotes, or write it out."
}

var home = word.Path("~")

// locate applies the options that say where, and with which variables, commands run.
func (u *unwrapper) locate() {
	switch u.entry.Place {
	case "shell":
		u.base.InShell = true
	case "home":
		u.base.Dirs, u.base.Away = []word.Word{home}, true
	case "elsewhere":
		u.base.Dirs, u.base.Elsewhere, u.base.Away = nil, true, true
	case "container":
		u.base.Dirs, u.base.Elsewhere, u.base.Away, u.base.Container = nil, true, true, u.isolation()
	}
	for _, dir := range u.given(u.entry.Chdir) {
		if u.spend(len(u.base.Dirs)) {
			u.base.Dirs = append(slices.Clip(u.base.Dirs), dir)
		}
	}
	for _, assignment := range u.given(u.entry.Sets) {
		u.set(assignment)
	}
}

// set reads NAME=value, and reports whether arg is that.
func (u *unwrapper) set(arg word.Word) bool {
	name, value, found := arg.Cut("=")
	if found {
		u.Sets = append(u.Sets, Variable{name, value})
	}
	return found
}

func (u *unwrapper) wrap(start, end int) { u.Wrapped = append(u.Wrapped, Range{start, end}) }

func (u *unwrapper) runArgv(words []word.Word) {
	run := u.base
	if run.Argv = words; len(words) > 0 {
		u.Runs = append(u.Runs, run)
	}
}

func (u *unwrapper) runScript(script word.Word, params ...word.Word) {
	run := u.base
	run.Script, run.Params = &script, params
	u.Runs = append(u.Runs, run)
}

// commandOperands returns the operands that make the command.
func (u *unwrapper) commandOperands() []int {
	e, operands := u.entry, u.Operands
	if len(operands) > 0 {
		u.unclearOption()
	}
	skipped := u.words(operands[:min(e.Skip, len(operands))])
	operands = operands[len(skipped):]
	for _, arg := range skipped {
		// If an unknown operand is really an option, the next word is the operand.
		shifts := len(operands) > 1 && arg.Parts != nil && arg.Parts[0].Kind == word.Unknown && looksLikeValue(u.args[operands[0]])
		if arg.Splits || shifts || arg.Has(word.Glob) && len(operands) > 0 {
			u.unclearWord()
		}
	}
	for e.Assigns && len(operands) > 0 && u.set(u.args[operands[0]]) {
		if u.args[operands[0]].Splits {
			u.unclearWord()
		}
		operands = operands[1:]
	}
	return operands
}

func looksLikeValue(arg word.Word) bool {
	head := arg.Head()
	return head != "" && (head[0] == '-' || head[0] >= '0' && head[0] <= '9')
}

// commandAfter runs what follows the first word that is in a list, and reports
// whether there is such a word.
func (u *unwrapper) commandAfter(list string) bool {
	i := slices.IndexFunc(u.args[u.next:], func(arg word.Word) bool { return listed(list, arg.Head()) && arg.Is(arg.Head()) })
	if start := u.next + i + 1; i >= 0 && start < len(u.args) && !strings.HasPrefix(u.args[start].Head(), "-") {
		u.wrap(start, len(u.args))
		u.runArgv(u.args[start:])
	}
	return i >= 0
}

// command runs what the operands say.
func (u *unwrapper) command() {
	e := u.entry
	// Where the options only lead and are all known, a later -- is the command's own.
	marked := u.form == "" || u.unlisted != "" || listed(e.Style, "anywhere")
	if marked && u.commandAfter(e.After) || u.form == "" {
		return
	}
	operands := u.commandOperands()
	if len(operands) == 0 {
		if (e.Shell == always && len(u.Operands) >= e.Skip || u.Has(e.Shell)) && !u.Has(e.Scripts) {
			u.Runs = append(u.Runs, u.base)
		}
		return
	}
	words := u.words(operands)
	if operands[len(operands)-1]-operands[0] == len(operands)-1 {
		u.wrap(operands[0], operands[0]+len(operands))
	}
	u.Transparent = e.Transparent && !u.Has(e.Risky)
	switch {
	case u.form == asCommand || u.Has(e.Direct) || u.form == asScriptOrCommand && (len(words) > 1 || isPlainWord(words[0])):
		u.runArgv(words)
	case u.form == asScriptAndArguments && len(words) > 1:
		u.runScript(word.Concat(words[0], word.Of(` "$@"`)), words...)
	case u.spend(size(words)):
		u.runScript(word.Join(words, " "))
	}
}

var plainWord = lazy.Regexp(`^[\w./-]+$`)

// isPlainWord reports whether a word means the same to a shell as it does alone.
func isPlainWord(w word.Word) bool {
	text, known := w.Value()
	return known && plainWord().MatchString(text)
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
