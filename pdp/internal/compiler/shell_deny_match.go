package compiler

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/pdp/internal/shell/pattern"
	"github.com/regent/regent/pdp/internal/shell/place"
	"github.com/regent/regent/pdp/internal/shell/programs"
	"github.com/regent/regent/pdp/internal/shell/word"
	"github.com/regent/regent/rego"
)

// denyPattern writes a deny or require_approval pattern: for each command that
// it spells, a rule that matches and one that could, given unknown words.
func (s *shellGenerator) denyPattern(entry *policy.Entry, p policy.Pattern, action policy.Action) {
	parsed, _ := pattern.ParseDeny(p.Text) // The loader has checked it.
	reason := s.call("shell.judge.denied", "command", quote(p.Text))
	if action == policy.RequireApproval {
		reason = s.call("shell.judge.held", "command", quote(p.Text))
	}
	if p.OnDeny != "" {
		reason = quote(p.OnDeny)
	}
	finding := object(append(s.finding(action, kindShellRule, p.Pointer, reason), field{"id", "command.id"}))
	variants := parsed.Variants()
	if len(variants) > 1 {
		call := fmt.Sprintf("shell_rule_%d(command)", s.sequence)
		s.rule(call + " := " + finding)
		finding = call
	}
	set := "findings"
	if s.restricts && action == policy.RequireApproval {
		set = setHeld
	}
	for _, variant := range variants {
		m := s.newMatcher(variant)
		s.at(p.Pointer, quote(p.Text))
		s.add(set, finding, slices.Concat(guard(entry), m.commands("programs", m.key), m.certain)...)
		if m.completable {
			s.at(p.Pointer, "an unknown word could make it match")
			possible := s.call("shell.judge.possible_match", "command", quote(string(action)), quote(p.Text), setSettings)
			s.rule("findings contains "+possible, slices.Concat(guard(entry), m.commands("uncertain", m.name), m.possible)...)
		}
	}
}

// matcher holds the statements that test a command against one variant of a
// pattern, which is read just as a command would be.
type matcher struct {
	*shellGenerator
	program pattern.Text
	args    []pattern.Text
	reading programs.Reading

	// name is the program's, and key adds the subcommand if there is one.
	name, key string
	// certain holds for a command that matches, and possible for one that might.
	certain, possible []string
	// completable says that an unknown word could make the difference.
	completable bool
	// readsArguments says that the statements test more than the subcommand and the flags.
	readsArguments bool
}

func (s *shellGenerator) newMatcher(variant []pattern.Text) *matcher {
	m := &matcher{shellGenerator: s, program: variant[0], args: variant[1:], name: programs.Name(variant[0].Value)}
	m.key = m.name
	readings := programs.Read(m.name, literalWords(m.args))
	m.reading = readings[0]
	if len(readings) > 1 && !m.reading.MayBeValue(m.reading.Operands[0]) {
		m.reading = readings[1] // The subcommand's short name matches both.
	}

	operands, after := m.reading.Operands, "-1"
	if m.hasSubcommand() {
		m.subcommand(m.args[operands[0]])
		operands, after = operands[1:], "0"
	}
	for _, option := range m.reading.Options {
		// After an operand, a flag may be meant for the command that a wrapper runs.
		m.option(option, len(operands) > 0 && option.Index > operands[0])
	}
	if dashes := m.reading.Dashes; dashes >= 0 && dashes == len(m.args)-1 {
		m.certain = append(m.certain, `"--" in command.flags`)
		m.could("flag", `{"--"}`)
	}
	m.readsArguments = m.readsArguments || len(operands) > 0
	m.operands(operands, after)
	return m
}

func literalWords(texts []pattern.Text) []word.Word {
	words := make([]word.Word, len(texts))
	for i, text := range texts {
		words[i] = word.Of(text.Value)
	}
	return words
}

func (m *matcher) commands(index, key string) []string {
	if m.program.Wild {
		return []string{"some command in " + m.call("shell.deny_match.named", m.fact(index, ""), quote(m.name))}
	}
	if m.readsArguments {
		m.current.addAlone(rego.Fact{Kind: "arguments", Key: m.name})
	}
	return m.commandsIn(index, key)
}

// plainWord matches what a program that the tables lack may have for a subcommand.
var plainWord = regexp.MustCompile(`^[A-Za-z][\w:-]*$`)

func (m *matcher) hasSubcommand() bool {
	if !m.reading.Dispatches() || len(m.reading.Operands) == 0 || m.program.Wild {
		return false
	}
	at := m.reading.Operands[0]
	return !m.reading.MayBeValue(at) && m.args[at].Value != "*" && (m.reading.Listed() || plainWord.MatchString(m.args[at].Value))
}

func (m *matcher) subcommand(text pattern.Text) {
	if text.Wild {
		m.certain = append(m.certain, m.call("shell.deny_match.like", "command.subcommand", quote(text.Value)))
		m.could("subcommand", quote(text.Value))
		return
	}
	m.key += " " + m.reading.Subcommand
	m.could("subcommand", quote(m.reading.Subcommand))
}

func (m *matcher) option(option programs.Option, mayBeInner bool) {
	if m.args[option.Index].Wild && strings.Contains(option.Name, "*") {
		m.certain = append(m.certain, m.call("shell.deny_match.flag_like", "command", quote(option.Name)))
		m.could("flag_like", quote(option.Name))
		return
	}
	value := pattern.Text{Value: option.Value.String(), Wild: option.End > 0 && m.args[option.End-1].Wild}
	if option.HasValue && value != (pattern.Text{Value: "*", Wild: true}) {
		m.certain = append(m.certain, m.call("shell.deny_match.value", "command", quote(option.Name), denyWord(value)))
		m.could("value", quote(option.Name), denyWord(value))
		m.readsArguments = true
		return
	}
	for _, flag := range m.reading.Expand(option) {
		if mayBeInner {
			m.certain = append(m.certain, m.call("shell.deny_match.flag", "command", quote(flag.Name)))
		} else {
			m.certain = append(m.certain, quote(flag.Name)+" in command.flags")
		}
		m.could("flag", set(quoteAll(programs.Spellings(flag))))
	}
}

// operands finds each operand after the one before it.
func (m *matcher) operands(indexes []int, after string) {
	for n, i := range indexes {
		wanted := denyWord(m.args[i])
		if !m.isOperand(i) {
			option, _ := m.reading.OptionBefore(i)
			m.certain = append(m.certain, m.call("shell.deny_match.value_or_operand", "command", quote(option.Name), wanted))
			m.possible = append(m.possible, m.certain[len(m.certain)-1])
			continue
		}
		statement := m.call("shell.deny_match.operand", "command", after, wanted)
		if slices.ContainsFunc(indexes[n+1:], m.isOperand) {
			after = fmt.Sprintf("operand_%d", n+1)
			statement = after + " := " + statement
		}
		m.certain = append(m.certain, statement)
		if isPathLike(m.args[i].Value) {
			// A word that is wholly unknown matches no path.
			m.possible = append(m.possible, m.call("shell.deny_match.operand", "command", "-1", wanted))
		} else {
			m.could("operand", wanted)
		}
	}
}

// isOperand is false for a word that may be a flag's value, where only the table
// of the command's own program can tell.
func (m *matcher) isOperand(index int) bool { return !m.program.Wild || !m.reading.MayBeValue(index) }

func isPathLike(text string) bool { return strings.ContainsAny(text, "/~.") }

func (m *matcher) could(what string, args ...string) {
	m.completable = true
	m.possible = append(m.possible, m.call("shell.deny_match.could_have_"+what, append([]string{"command"}, args...)...))
}

// denyWord returns a pattern's word, cleaned as the facts' paths are.
func denyWord(text pattern.Text) string {
	value := text.Value
	switch {
	case value == "" || strings.Contains(value, "://"):
	case !text.Wild && (value[0] == '/' || value == "~" || strings.HasPrefix(value, "~/")):
		value = place.Written(value).String()
	case strings.HasPrefix(value, "./") && text.Wild:
		// Cleaning ./* would leave a * that matches any word at all.
	default:
		value = path.Clean(value)
	}
	if text.Wild && strings.Contains(value, "*") {
		return `{"like": ` + quote(value) + "}"
	}
	return quote(value)
}
