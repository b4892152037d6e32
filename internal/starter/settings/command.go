package settings

import (
	"regexp"
	"strings"
)

// Command is the command line of a hook.
type Command struct {
	// call runs Regent, and guard follows it. A user may add flags between them.
	call, guard string
	shared      bool
}

const (
	// inProjectFlag has the hook look for its policy from the project's folder.
	inProjectFlag = "--in-project"
	// OnPath is the program in settings that several people share.
	OnPath = "regent"

	posixGuard      = " || exit 2"
	powerShellGuard = "; if (-not $?) { exit 2 }"
	// These take a guard's place where a failure must block nothing.
	posixPass      = " || exit 0"
	powerShellPass = "; exit 0"
)

func (c Command) String() string { return c.call + c.guard }

// Command returns the line by which the host, on the system goos, runs program
// with a policy. If the program is gone or is killed, the line exits with 2,
// since any other status would let the call run.
//
// With the program [OnPath], the policy's path starts from the project's folder.
func (h Host) Command(goos, program, policy string) Command {
	shared, flags := program == OnPath, " -p "
	if shared {
		flags = " " + inProjectFlag + flags
	}
	results := ""
	if len(h.resultEvents) > 0 {
		results = " " + resultsFlag
	}
	line := func(quote func(string) string) string {
		return quote(program) + " hook " + h.Name + flags + quote(policy) + results
	}
	if goos == "windows" {
		program, policy = strings.ReplaceAll(program, `\`, "/"), strings.ReplaceAll(policy, `\`, "/")
		if h.powerShell {
			return Command{"& " + line(quotePowerShell), powerShellGuard, shared}
		}
	}
	return Command{line(Quote), posixGuard, shared}
}

// isPlain reports whether a line has no more than [Host.Command] writes, so that
// replacing it loses nothing but its two paths.
func (h Host) isPlain(line string) bool {
	const word = `('[^']*'|"[^"]*"|\\.|[^\s'"\\;&|])+`
	return regexp.MustCompile(`^(& )?` + word + ` hook ` + h.Name + `( ` + inProjectFlag + `)?( -p ` + word + `)?( ` + resultsFlag + `)?( \|\| exit 2|; if \(-not \$\?\) \{ exit 2 \})?$`).MatchString(line)
}

// Hosts replace $NAME in a command before any shell sees it, whatever the
// quotes, so both functions end the string after a $.

// Quote makes a word for a POSIX shell. It also suits fish, which reads a backslash between single quotes.
func Quote(word string) string {
	if regexp.MustCompile(`^[\w./:-]+$`).MatchString(word) {
		return word
	}
	return "'" + strings.NewReplacer(`'`, `'\''`, `\`, `'\\'`, `$`, `$''`).Replace(word) + "'"
}

func quotePowerShell(word string) string {
	// PowerShell takes typographic quotes for plain ones.
	quoted := "'" + regexp.MustCompile(`['‘’‚‛]`).ReplaceAllString(word, "$0$0") + "'"
	if strings.Contains(word, "$") {
		return "(" + strings.ReplaceAll(quoted, "$", "$'+'") + ")"
	}
	return quoted
}
