package terminal

import (
	"reflect"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/regent/regent/internal/lazy"
	"github.com/regent/regent/pdp/internal/shell/bash"
	"github.com/regent/regent/pdp/internal/shell/inline"
	"github.com/regent/regent/pdp/internal/shell/programs"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// program is one that the catalogue knows, and that may be reading the terminal.
type program struct {
	Name   string `json:"name"`
	Reader string `json:"reader"`
	// Database is the file that a client has open, if that is all that it works on.
	Database []word.Word `json:"database,omitempty"`
	// Shell is as the program left it, and as it still is if the program has read all since.
	Shell *bash.Shell `json:"shell"`
	Dirs  []bash.Dir  `json:"dirs"`
	// Pending is its unfinished statement, and Context the earlier ones that give things names.
	Pending string `json:"pending,omitempty"`
	Context string `json:"context,omitempty"`
	// Commands counts the ordinary commands since it last seemed to be running.
	Commands int `json:"commands,omitempty"`
	// Quit says that an editor has been told to, which it may refuse.
	Quit bool `json:"quit,omitempty"`

	// unjudged is set while some of Pending has not been judged.
	unjudged bool
}

const (
	// commandsToDoubt is how many ordinary commands show that a prompt is probably gone.
	commandsToDoubt = 3
	// These bound what is kept of a program's input.
	maxContext = 2 << 10
	maxPending = 16 << 10
)

func (p program) reader() *programs.Reader {
	if r := programs.ReaderNamed(p.Reader); r != nil {
		return r
	}
	return &programs.Reader{Kind: programs.Text} // Another release has stored it.
}

func (p program) is(kinds ...programs.ReaderKind) bool {
	return slices.Contains(kinds, p.reader().Kind)
}

func (p program) takesKeys() bool { return p.is(programs.Editor, programs.Pager, programs.Menu) }

// active reports whether the program is likely to be reading. One that is not still has its input judged.
func (p program) active() bool {
	return !p.Quit && (p.Commands == 0 || !p.takesKeys() && p.Commands < commandsToDoubt)
}

// waives reports whether editing keys are probably not for the shell.
func (t *typist) waives() bool {
	return slices.ContainsFunc(t.Programs, func(p program) bool { return p.takesKeys() && p.active() })
}

// startsAsCode matches a line that opens with a call or an assignment, and gives its first word.
var startsAsCode = lazy.Regexp(`^[\s}]*(\w[\w.]*)(?: [\w.]+)?(?:!?\(| \(| = )`)

// isCode reports whether a line is far more likely a prompt's than the shell's, so that
// a ! in it, as in if (!x) { or f"{x!r}", recalls nothing.
func (t *typist) isCode(line string) bool {
	if !slices.ContainsFunc(t.Programs, func(p program) bool { return p.is(programs.Code) && p.active() }) {
		return false
	}
	start := startsAsCode().FindStringSubmatch(line)
	if start != nil && syntax.IsKeyword(start[1]) {
		return strings.HasSuffix(line, ") {") // Bash rejects a brace after a subshell.
	}
	return start != nil && !bash.Knows(start[1]) && !programs.Familiar(start[1])
}

// noteProgram reports whether a command may read what is typed next.
func (t *typist) noteProgram(c *bash.Command, shell *bash.Shell) (reads bool) {
	name := programs.Name(c.Program.String())
	if name == "fg" || strings.HasPrefix(name, "%") {
		for i := range t.Programs {
			t.Programs[i].Commands = 0
		}
	}
	reader := programs.ReaderOf(name, c.Args, c.RunsInput)
	if reader != nil && reader.Kind == programs.Quiet || c.Role == bash.Transparent || c.RunsInput && programs.Dialect(name) != "" {
		return false
	}
	if reader == nil || t.unfollowed {
		t.Busy = !t.unfollowed
		return true
	}
	p := program{Name: name, Reader: reader.Name, Shell: shell, Dirs: c.Dirs}
	// Editors, pagers and menus open the terminal for themselves.
	if p.is(programs.Pager) && c.Output != bash.Shown || !p.takesKeys() && !c.OpenInput {
		return false
	}
	if file, isFile := programs.Read(name, c.Args)[0].Database(); isFile {
		p.Database = []word.Word{file}
	}
	i := slices.IndexFunc(t.Programs, func(old program) bool { return old.Reader == p.Reader && (old.Name == name || p.takesKeys()) })
	if i >= 0 {
		// The line may have been the input of the one that is there.
		if old := t.Programs[i]; !p.takesKeys() || old.active() {
			p.Shell, p.Pending, p.Context = old.Shell.Or(shell), old.Pending, old.Context
			p.Dirs = (&bash.Shell{Dirs: old.Dirs}).Or(&bash.Shell{Dirs: p.Dirs}).Dirs
			if !reflect.DeepEqual(old.Database, p.Database) {
				p.Database = otherDatabase
			}
		}
		t.Programs = slices.Delete(t.Programs, i, i+1)
	}
	t.Programs = append(t.Programs, p)
	return true
}

// countCommand notes an ordinary command, which ends what only waited for keys.
func (t *typist) countCommand() {
	for i := range t.Programs {
		t.Programs[i].Commands = min(t.Programs[i].Commands+1, commandsToDoubt)
	}
	t.Programs = slices.DeleteFunc(t.Programs, func(p program) bool {
		t.Busy = t.Busy || p.is(programs.Menu)
		return p.Quit || p.is(programs.Menu) || p.is(programs.Pager) && p.Commands == commandsToDoubt
	})
}

// coverSwallowed lets the shell be as it is if a prompt has read every line until now.
func (t *typist) coverSwallowed() {
	for _, p := range t.Programs {
		if p.active() && !p.takesKeys() {
			t.cover(p.Shell)
		}
	}
}

func (t *typist) resumeEditors() {
	for i, p := range t.Programs {
		if p.is(programs.Editor) {
			t.Programs[i].Commands, t.Programs[i].Quit = 0, false
		}
	}
}

// quit ends some programs. If they were running, the shell is as they left it.
func (t *typist) quit(ended []program) {
	for _, gone := range ended {
		if t.cover(gone.Shell); !t.hasClosed() {
			// What the shell would have left unfinished was more likely the program's.
			for i := range t.Readings {
				t.Readings[i].Unlikely = true
			}
			t.Readings = append(t.Readings, reading{Shell: t.shell()})
		}
		// It may have asked a question first.
		t.Busy = t.Busy || !gone.is(programs.Pager)
		i := slices.IndexFunc(t.Programs, func(p program) bool { return p.Reader == gone.Reader && p.Name == gone.Name })
		if i >= 0 && gone.is(programs.Editor) {
			t.Programs[i].Quit = true
		} else if i >= 0 && t.Programs[i].Shell == gone.Shell {
			t.Programs = slices.Delete(t.Programs, i, i+1)
		}
	}
}

func (t *typist) quitByKeys() {
	for _, p := range append(make([]program, 0, 2), t.Programs...) { // This runs at each key, so the copy stays off the heap.
		if p.is(programs.Key) {
			t.startHere()
		} else if !p.Quit && p.reader().QuitsAtKeys(t.recent) {
			t.startHere()
			t.quit([]program{p})
		}
	}
}

// interruptPrograms plays Ctrl-C, which prompts, editors and pagers outlive.
func (t *typist) interruptPrograms() {
	var left []program
	for _, p := range t.Programs {
		switch {
		case p.is(programs.Text, programs.Line, programs.Key):
			t.cover(p.Shell)
		case p.is(programs.Menu), p.is(programs.Pager) && !p.active(), p.Quit:
		default:
			p.Pending, p.unjudged = "", false
			left = append(left, p)
		}
	}
	t.Programs = left
}

// endPrograms plays Ctrl-D on an empty line, which ends the prompt that started last.
func (t *typist) endPrograms() {
	last := true
	for _, p := range slices.Backward(slices.Clone(t.Programs)) {
		if p.takesKeys() {
			last = last && !p.active()
			continue
		}
		// A client sends what it has left.
		if p.is(programs.Queries) && p.Pending != "" {
			t.judge(p, p.Pending)
		}
		if last {
			t.quit([]program{p})
		}
		last = false
	}
}

// feed gives each program a line, in each way that it may be, and returns those that it ends.
func (t *typist) feed(lines []string) (ended []program) {
	for i := range t.Programs {
		p, reader := &t.Programs[i], t.Programs[i].reader()
		for _, line := range lines {
			for _, script := range reader.Scripts(line) {
				t.commanded = true
				t.a.Spawn(&bash.Shell{Dirs: p.Dirs}, script, true)
			}
		}
		quits := slices.ContainsFunc(lines, reader.QuitsAt)
		switch reader.Kind {
		case programs.Code:
			quits = quits && p.Pending == ""
			t.feedCode(p, lines)
		case programs.Queries:
			// Some clients take the word that quits for a part of the statement.
			if quits = quits && (p.Pending == "" || strings.HasPrefix(lines[0], `\`) && !scan(p.Pending, sqlQuotes).quoted); quits && p.Pending != "" {
				t.judge(*p, p.Pending)
			} else if !quits {
				t.feedQuery(p, lines)
			}
		default:
			quits = quits || p.is(programs.Line, programs.Key) && !strings.HasSuffix(lines[0], `\`)
		}
		if quits {
			ended = append(ended, *p)
		}
	}
	// One that was started from within another is the one that is told to quit.
	if n := len(ended); n > 1 && !ended[n-1].is(programs.Line, programs.Key) {
		return ended[n-1:]
	}
	return ended
}

func (t *typist) judge(p program, input string) {
	if strings.TrimSpace(input) != "" {
		t.a.Feed(&bash.Shell{Dirs: p.Dirs}, p.Name, p.Database, inline.Language(p.reader().Language), p.Context+input)
	}
}

// judgePending judges the statements that a write leaves unfinished, since Regent may
// be wrong that they are.
func (t *typist) judgePending() {
	for i := range t.Programs {
		switch p := &t.Programs[i]; {
		case !p.unjudged:
		case p.is(programs.Queries):
			t.judge(*p, p.Pending+"WHERE more") // A condition may yet come.
		default:
			t.judge(*p, p.Pending)
		}
		t.Programs[i].unjudged = false
	}
}

var (
	imports = lazy.Regexp(`^\s*(import|from|require|include|use)\b|\brequire\(|\bimport\(`)
	assigns = lazy.Regexp(`^\s*((const|let|var|my)\s+)?[$@]?\w+\s*=[^=]`)
	// opensDatabase matches what lets a client work on another file.
	opensDatabase = lazy.Regexp(`(?i)\battach\b|^\s*\.(op|rea|conn)`)
	otherDatabase = []word.Word{word.Of("/database")}
)

func (t *typist) feedCode(p *program, lines []string) {
	language, statement := inline.Language(p.reader().Language), p.Pending+lines[0]+"\n"
	for i, line := range lines {
		if i > 0 || p.Pending != "" {
			t.judge(*p, line)
		}
	}
	found := scan(statement, codeQuotes[language])
	if p.unjudged = found.quoted || found.depth > 0 || strings.HasSuffix(lines[0], `\`); p.unjudged && len(statement) <= maxPending {
		p.Pending = statement
		return
	}
	t.judge(*p, statement)
	p.Pending, p.unjudged = "", false
	// What has done something is not kept, as it would be judged again with each line.
	for part := range strings.SplitSeq(strings.TrimSpace(statement), ";") {
		if len(part) > maxContext/4 || !imports().MatchString(part) && !assigns().MatchString(part) {
			continue
		}
		// Brackets and line feeds inside it mean no more than blanks.
		part = strings.ReplaceAll(strings.TrimSpace(part), "\n", " ") + "\n"
		open := scan(part, codeQuotes[language])
		if calls, uses := inline.Read(language, word.Of(p.Context+part)); len(calls)+len(uses) == 0 && !open.quoted && open.depth == 0 {
			p.Context = withStatement(p.Context, part)
		}
	}
}

// withStatement adds one to a context. To make room, the oldest goes that is no import.
func withStatement(context, statement string) string {
	all := append(slices.DeleteFunc(slices.Collect(strings.Lines(context)), func(old string) bool { return old == statement }), statement)
	for len(strings.Join(all, "")) > maxContext {
		oldest := max(0, slices.IndexFunc(all, func(old string) bool { return !imports().MatchString(old) }))
		all = slices.Delete(all, oldest, oldest+1)
	}
	return strings.Join(all, "")
}

func (t *typist) feedQuery(p *program, lines []string) {
	if p.Database != nil && slices.ContainsFunc(lines, opensDatabase().MatchString) {
		p.Database = otherDatabase
	}
	reader, line := p.reader(), lines[0]
	for i, other := range lines {
		if (i > 0 || p.Pending != "") && reader.Sends(other) {
			t.judge(*p, other)
		}
	}
	switch start := strings.TrimSpace(line); {
	case reader.Sends(line):
		statement := p.Pending + line + "\n"
		t.judge(*p, statement)
		found := scan(statement, sqlQuotes)
		if p.Pending = statement[found.end:]; reader.Ends == "" || !found.quoted && !strings.Contains(line, ";") {
			p.Pending = ""
		}
	case p.Pending == "" && (strings.HasPrefix(start, ".") || strings.HasPrefix(start, `\`)):
		// It is a command of the client's own.
	case !strings.HasPrefix(start, `\`) || scan(p.Pending, sqlQuotes).quoted:
		p.Pending += line + "\n"
	}
	if len(p.Pending) > maxPending {
		t.judge(*p, p.Pending)
		p.Pending = line[max(0, len(line)-maxContext):] + "\n"
	}
	if strings.TrimSpace(p.Pending) == "" {
		p.Pending = ""
	}
	p.unjudged = p.Pending != ""
}
