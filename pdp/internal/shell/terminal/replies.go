package terminal

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/regent/regent/pdp/internal/shell/bash"
)

// alwaysFine are the writes that run nothing, with or without Enter: nothing at
// all, Ctrl-C, Ctrl-D, Ctrl-Z and Ctrl-L.
var alwaysFine = []string{"", "\x03", "\x04", "\x1a", "\x0c"}

// passes reports whether a whole write goes unjudged.
func (s Settings) passes(sent string) bool {
	sent = withoutEnter(sent)
	return slices.Contains(alwaysFine, sent) || slices.ContainsFunc(s.Replies, func(reply string) bool {
		key, named := keyNamed(reply)
		return sent == withoutEnter(reply) || named && sameKey(sent, key)
	})
}

// withoutEnter removes one final Enter: CR, LF or CRLF.
func withoutEnter(text string) string {
	return strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r")
}

// maxJoined bounds the text that is analysed once more for each reply.
const maxJoined = 16 << 10

// joinsReply reports whether script would run other programs if a reply were
// still on the line. After "q", the comment `#; rm x` runs rm, and so does
// `=1 rm x`; after "n", so does `ohup rm x`.
func (s Settings) joinsReply(script string) bool {
	if len(s.Replies) == 0 {
		return false
	}
	for strings.HasPrefix(script, "\\\n") {
		script = script[2:]
	}
	if strings.HasPrefix(script, "#") {
		return true
	}
	if len(script) > maxJoined {
		script = script[:maxJoined] + "\n"
	}
	alone := sync.OnceValue(func() outline { return outlineOf(script) })
	for _, reply := range s.Replies {
		if strings.TrimSpace(reply) == "" || strings.ContainsFunc(reply, unicode.IsControl) {
			continue
		}
		joined := outlineOf(reply + script)
		if joined.unfinished && !alone().unfinished {
			return true
		}
		first, _, _ := strings.Cut(strings.TrimSpace(reply), " ")
		for program := range joined.programs {
			// The reply itself starts a name, such as qls, that runs nothing.
			if !strings.HasPrefix(program, first) && !alone().programs[program] {
				return true
			}
		}
	}
	return false
}

// outline is the programs that a script runs, and whether it ends inside a construct.
type outline struct {
	programs   map[string]bool
	unfinished bool
}

func outlineOf(script string) outline {
	a := bash.NewAnalyser(len(script))
	a.Typed(bash.Text{Source: script})
	analysis := a.Result()
	o := outline{programs: map[string]bool{}}
	for _, command := range analysis.Commands {
		o.programs[command.Program.String()] = true
	}
	o.unfinished = slices.ContainsFunc(analysis.Unresolved, func(u bash.Unresolved) bool { return u.Cause == bash.Partial })
	return o
}
