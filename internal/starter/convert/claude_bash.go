package convert

import (
	"slices"
	"strings"

	"github.com/regent/regent/internal/lazy"
	"github.com/regent/regent/internal/starter/draft"
	"github.com/regent/regent/internal/toolspec"
)

// plainWord is a word that a pattern reads as the shell does: it has no operator,
// expansion or escape, and no * in quotes.
const plainWord = `(?:[^\pC\pZ|;&<>()$\x60\\'"]|'[^\pC'*]*'|"[^\pC"$\x60\\*]*")+`

var (
	plainCommand = lazy.Regexp(`^` + plainWord + `(?: +` + plainWord + `)*$`)
	commandWord  = lazy.Regexp(plainWord)
	programName  = lazy.Regexp(`^[\w./~@][\w./~@+:-]*\*?$`)
	variable     = lazy.Regexp(`^[A-Za-z_]\w*=`)
	// keywords are bash's syntax, so no pattern sees them as a program.
	keywords = toolspec.NewVocabulary("time coproc if for while until case select function")
)

func (s *claudeSettings) addCommand(rule claudeRule) {
	s.tool("Bash")
	command := rule.specifier
	if prefix, ok := strings.CutSuffix(command, ":*"); ok {
		command = strings.TrimSpace(prefix + " *")
	}
	var words []string
	if plainCommand().MatchString(command) {
		words = commandWord().FindAllString(command, -1)
	}
	if rule.action == allow {
		s.allowCommand(rule, words)
	} else {
		s.restrictCommand(rule, command, words)
	}
}

func startsWithProgram(words []string) bool {
	return len(words) > 0 && programName().MatchString(words[0]) && !strings.HasSuffix(strings.TrimSuffix(words[0], "*"), "/")
}

func (s *claudeSettings) allowCommand(rule claudeRule, words []string) {
	program, last := slices.IndexFunc(words, func(word string) bool { return !variable().MatchString(word) }), len(words)-1
	if program < 0 || !startsWithProgram(words[program:]) || isGlob(words[program]) && program < last {
		s.notes.allowsLess(rule.String(), "left out, as a pattern is one named program with literal words")
		return
	}
	if slices.ContainsFunc(words[:last], isGlob) || isGlob(strings.TrimSuffix(words[last], "*")) {
		s.notes.allowsLess(rule.String(), "a * before the end now stays within one word")
	}
	if words[last] != "*" && strings.HasSuffix(words[last], "*") {
		words = append(words, "*")
	}
	if name, ok := strings.CutSuffix(words[program], "*"); ok {
		words[program] = name
		s.notes.allowsLess(rule.String(), "it allows "+name+", and no program with a longer name")
	}
	s.patterns[allow] = appendNew(s.patterns[allow], strings.Join(words, " "))
	s.notes.allowsMore("allowed commands", "they also pass as /usr/bin/NAME, inside bash -c, and after options such as git -C")
	s.notes.allowsLess("allowed commands", "* covers no flag that runs or writes something, nor the command that a wrapper runs "+
		`(npx tsc * allows tsc there, npx * does not), and redirecting to a file needs "allow_writes"`)
}

func (s *claudeSettings) restrictCommand(rule claudeRule, command string, words []string) {
	prefix, isPrefix := strings.CutSuffix(command, " *")
	isPattern := startsWithProgram(words) && !keywords[words[0]]
	if isPattern {
		s.patterns[rule.action] = appendNew(s.patterns[rule.action], strings.Join(words, " "))
		s.notes.allowsLess("denied and asked commands", "they also match with further words, with flags in any spelling, and inside wrappers and scripts")
	}
	if isPattern && !isGlob(prefix) {
		return
	}
	// Claude Code's * spans words, which only a search of the text can follow.
	expression := "(?s)(^|[\\s;&|(`])" + globExpression(prefix)
	if isPrefix || !strings.HasSuffix(prefix, "*") {
		expression += "($|[\\s;&|)`<>])"
	}
	rule.restrict(&s.tool("Bash").entry, draft.Condition("args.command", "regex", draft.String(expression)))
	s.notes.allowsLess(rule.String(), "it is searched for in the command's whole text, quoted parts included")
}

func (s *claudeSettings) shellBlock(allowsAll bool) draft.Object {
	block := draft.Object{}.Text("path", "args.command").
		List("deny", draft.Strings(s.patterns[deny]...)).
		List("require_approval", draft.Strings(s.patterns[ask]...))
	if !allowsAll {
		return block.List("allow", draft.Strings(s.patterns[allow]...)).Text("default", s.fallback).Text("unresolved", s.fallback)
	}
	if len(s.patterns[deny])+len(s.patterns[ask]) == 0 {
		return block.Text("default", allow).Text("unresolved", allow)
	}
	s.notes.allowsLess("Bash", "a command that cannot be known before it runs waits for a person")
	return block.Text("default", allow).Text("unresolved", ask)
}
