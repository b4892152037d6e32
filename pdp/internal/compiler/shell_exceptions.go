package compiler

import (
	"fmt"
	"slices"
	"time"

	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/pdp/internal/shell/pattern"
	"github.com/regent/regent/rego"
)

const setExceptions = "shell_exceptions"

func hasExceptions(entry *policy.Entry) bool {
	return slices.ContainsFunc(entry.Shell, func(block *policy.Shell) bool { return len(block.Except) > 0 })
}

// exception writes the rules that say when an exception is in force, and for which commands.
func (s *shellGenerator) exception(entry *policy.Entry, e policy.Exception) {
	fields := []field{{"name", quote(e.Pointer)}, {"rule", quote(e.Rule)}, {"action", quote(string(e.Action))}}
	body := guard(entry)
	if !e.Until.IsZero() {
		body = append(body, s.now()+" < time.parse_rfc3339_ns("+quote(e.Until.Format(time.RFC3339Nano))+")")
	}
	if e.Pattern == "" {
		s.at(e.Pointer, "")
		s.add(setExceptions, object(fields), body...)
		return
	}
	s.current.add(rego.Fact{Kind: "subjects"})
	parsed, _ := pattern.ParseAllow(e.Pattern) // The loader has checked it.
	fields = append(fields, field{"commands", s.call("shell.exception.commands", "command", fmt.Sprint(len(parsed.Args)))})
	for _, name := range parsed.Program {
		statements, _ := s.matchCommand(parsed, name)
		s.at(e.Pointer, quote(e.Pattern))
		s.add(setExceptions, object(fields), slices.Concat(body, statements)...)
	}
}

// excepted returns a preset's match as the policy's exceptions leave it.
func (s *shellGenerator) excepted() string {
	if !s.excepts {
		return "match"
	}
	return s.call("shell.exception.applied", "match", setExceptions)
}

// refusedAsItIs returns statements that hold if a preset's match decides its command.
// One that an exception has changed is left to the allow list as well.
func (s *shellGenerator) refusedAsItIs() []string {
	if !s.excepts {
		return []string{"not match.uncertain"}
	}
	return []string{"not match.uncertain", s.excepted() + " == match"}
}
