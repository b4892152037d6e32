package facts

import (
	"fmt"
	"slices"
	"strings"

	"github.com/regent/regent/internal/toolspec"
	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/pdp/internal/shell/bash"
	"github.com/regent/regent/pdp/internal/shell/programs"
	"github.com/regent/regent/pdp/internal/shell/terminal"
)

// block is a policy's shell block, with what the call holds at its paths.
type block struct {
	*policy.Shell
	// analysis is nil if there is a problem.
	*analysis
	problem error
	// anyLanguage is set if the text may be for another program than a shell.
	anyLanguage bool
}

// shellText is all that an analysis depends on.
type shellText struct {
	form     toolspec.Form
	sources  []source
	replies  []string
	wrappers []programs.Wrapper
}

func (t shellText) equal(other shellText) bool {
	return t.form == other.form && slices.Equal(t.replies, other.replies) && slices.Equal(t.wrappers, other.wrappers) &&
		slices.EqualFunc(t.sources, other.sources, func(a, b source) bool {
			return a.dir == b.dir && a.enter == b.enter && slices.Equal(a.texts, b.texts)
		})
}

// analysis is what bash would make of some text.
type analysis struct {
	shellText
	*bash.Analysis
	commands []sharedCommand
	// folders are where its terminals are, unless that is an unnamed project.
	folders []string
	// holdsEarlierText says that a command may hold what an earlier write typed.
	holdsEarlierText bool
}

// blocks analyses the text that each of the entries' shell blocks locates. The
// limit on its size holds for all of them together.
func (f *Facts) blocks(entries []*policy.Entry) []block {
	if t := f.terminalsOf(entries); t != nil {
		return t.blocks
	}
	if !slices.Equal(entries, f.latestEntries) {
		f.latest, f.latestEntries = f.findBlocks(entries, nil), entries
	}
	return f.latest
}

// locate returns the blocks that say where a call's commands are, with no analysis.
func (f *Facts) locate(entries []*policy.Entry) (blocks []block) {
	for _, entry := range entries {
		for _, shell := range entry.Shell {
			if len(shell.Paths) > 0 {
				blocks = append(blocks, block{Shell: shell})
			}
		}
	}
	if len(blocks) == 0 {
		if known, found := f.knownBlock(entries); found {
			blocks = append(blocks, known)
		}
	}
	return blocks
}

func repliesOf(entries []*policy.Entry) (replies []string) {
	for _, entry := range entries {
		for _, shell := range entry.Shell {
			replies = append(replies, shell.Replies...)
		}
	}
	return replies
}

// findBlocks follows the terminals, unless they are nil.
func (f *Facts) findBlocks(entries []*policy.Entry, terminals *Terminals) []block {
	blocks, replies := f.locate(entries), repliesOf(entries)
	if f.instead != nil {
		blocks = append(blocks, block{Shell: &policy.Shell{Origin: policy.Origin{Pointer: rulesPointer(entries)}}})
		blocks[0].analysis = f.instead(policy.Wrappers(entries))
		return blocks[:1]
	}
	bytes := 0
	for i := range blocks {
		b := &blocks[i]
		if len(b.Paths) == 0 {
			b.analysis = &analysis{Analysis: unseenCommands}
			continue
		}
		text := shellText{form: b.Form, replies: replies, wrappers: policy.Wrappers(entries)}
		if text.sources, b.problem = findSources(f.Call, b.Shell); b.problem != nil {
			continue
		}
		for _, s := range text.sources {
			for _, part := range s.texts {
				bytes += len(part)
			}
		}
		switch {
		case bytes > f.maxShellBytes:
			reason := fmt.Sprintf("The shell text is longer than the limit of %d bytes (--max-shell-bytes). Send less in one call.", f.maxShellBytes)
			b.analysis = &analysis{Analysis: &bash.Analysis{Unresolved: []bash.Unresolved{{Cause: bash.Limit, Reason: reason}}}}
		case terminals != nil && b.usesTerminal():
			b.analysis = f.follow(b, text, terminals)
		default:
			b.analysis = f.analyse(text)
		}
	}
	if len(blocks) > 0 {
		if env, found := f.environmentBlock(entries, blocks[0]); found {
			blocks = append(blocks, env)
		}
	}
	if f.logged == nil && slices.ContainsFunc(blocks, func(b block) bool { return b.analysis != nil && len(b.commands) > 0 }) {
		f.logged = blocks
	}
	return blocks
}

// analyse reads each text once, however many policies locate it.
func (f *Facts) analyse(text shellText) *analysis {
	if !text.isTyped() {
		text.replies = nil
	}
	if i := slices.IndexFunc(f.analyses, func(a *analysis) bool { return a.equal(text) }); i >= 0 {
		return f.analyses[i]
	}
	analyser := bash.NewAnalyser(f.maxShellBytes)
	analyser.Unwrap(text.wrappers)
	for _, s := range text.sources {
		switch settings := (terminal.Settings{Enter: s.enter, Replies: text.replies, Dir: s.dir}); text.form {
		case toolspec.Argv:
			analyser.Argv(s.texts, s.dir)
		case toolspec.Terminal:
			terminal.Texts(analyser, s.texts, settings)
		case toolspec.Keys:
			terminal.Keys(analyser, s.texts, settings)
		default:
			analyser.Script(bash.Text{Source: strings.Join(s.texts, " "), Dir: s.dir})
		}
	}
	a := newAnalysis(text, analyser)
	f.analyses = append(f.analyses, a)
	return a
}

// Running returns the facts of the same call with a script in place of its commands.
func (f *Facts) Running(script string) *Facts {
	return f.analysedBy("", func(a *bash.Analyser) { a.Script(bash.Text{Source: script}) })
}

func (f *Facts) analysedBy(dir string, add func(*bash.Analyser)) *Facts {
	other := &Facts{Call: f.Call, maxShellBytes: f.maxShellBytes, owner: f.owner}
	other.instead = func(wrappers []programs.Wrapper) *analysis {
		analyser := bash.NewAnalyser(f.maxShellBytes)
		analyser.Unwrap(wrappers)
		add(analyser)
		return newAnalysis(shellText{sources: []source{{dir: dir}}}, analyser)
	}
	return other
}

func newAnalysis(text shellText, analyser *bash.Analyser) *analysis {
	a := &analysis{shellText: text, Analysis: analyser.Result()}
	a.commands = make([]sharedCommand, len(a.Commands))
	for i := range a.Commands {
		a.commands[i] = sharedCommand{Command: &a.Commands[i], name: programs.Name(a.Commands[i].Program.String())}
		a.commands[i].unnamed = a.mayBeSecret(&a.commands[i])
	}
	return a
}

// eachCommand yields the commands of some blocks, up to the limit for one call.
func eachCommand(blocks []block, yield func(*sharedCommand)) {
	count := 0
	for _, b := range blocks {
		if b.problem != nil {
			continue
		}
		if count += len(b.commands); count > bash.MaxCommands {
			return
		}
		for i := range b.commands {
			yield(&b.commands[i])
		}
	}
}

// CommandNames returns the program and subcommand of each command that a policy
// has been shown, for the log. It analyses nothing.
func (f *Facts) CommandNames() (names []string) {
	eachCommand(f.logged, func(c *sharedCommand) {
		if !c.Guess {
			names = append(names, c.title())
		}
	})
	return names
}
