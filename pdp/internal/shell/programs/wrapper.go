package programs

import (
	"errors"
	"slices"
	"strings"

	"github.com/regent/regent/internal/lazy"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// Wrapper is a program that a policy says runs a command: its base name and the
// words before that command, with a space between them. A * is any one word.
type Wrapper string

// ParseWrapper reads a wrapper as a policy writes it.
func ParseWrapper(text string) (Wrapper, error) {
	words := strings.Fields(text)
	switch {
	case len(words) == 0 || strings.HasPrefix(words[0], "-") || strings.HasSuffix(words[0], "/") || strings.ContainsAny(words[0], "*="):
		return "", errors.New("it must begin with a program's name")
	case words[len(words)-1] == "*":
		return "", errors.New("leave out the final *, since the words after a wrapper are its command")
	case strings.ContainsAny(text, "|&;<>()$`'\"\\") || slices.ContainsFunc(words, func(w string) bool { return w != "*" && strings.Contains(w, "*") }):
		return "", errors.New(`write plain words, as in "acme run", and * for any one word`)
	}
	words[0] = Name(words[0])
	return Wrapper(strings.Join(words, " ")), nil
}

// Is reports whether the wrapper is of the program with a base name.
func (w Wrapper) Is(name string) bool {
	program, _, _ := strings.Cut(string(w), " ")
	return program == name
}

// Unwrap finds what a program runs by the wrappers that are of it. Its options are
// not known, so the command is taken to start at each place where it could.
func (w Wrapper) Unwrap(args []word.Word, spend func(int) bool) Result {
	u := unwrapper{args: args}
	starts := []int{0}
	for _, fixed := range strings.Fields(string(w))[1:] {
		var next []int
		for _, i := range afterOptions(args, starts) {
			if _, known := args[i].Value(); fixed == "*" || args[i].Is(fixed) || !known && args[i].Head() == "" {
				next = append(next, i+1)
			}
		}
		starts = next
	}
	for _, start := range afterOptions(args, starts) {
		if strings.HasPrefix(args[start].Head(), "-") || !spend(size(args)) {
			continue
		}
		for start < len(args) && assignmentStart().MatchString(args[start].Head()) && u.set(args[start]) {
			start++
		}
		if start == len(args) {
			continue
		}
		if len(u.Wrapped) == 0 {
			u.wrap(start, len(args))
		}
		if start == len(args)-1 && strings.ContainsAny(args[start].Head(), " \t\n;|&") {
			u.runScript(args[start])
		} else {
			u.runArgv(args[start:])
		}
	}
	return u.Result
}

var assignmentStart = lazy.Regexp(`^[A-Za-z_]\w*=`)

// afterOptions returns the indexes that are reached from some others, which are in
// order, by passing over options. Each may or may not take a value.
func afterOptions(args []word.Word, starts []int) (reached []int) {
	marked := make([]bool, len(args)+2)
	for _, i := range starts {
		marked[i] = true
	}
	for i, arg := range args {
		if !marked[i] {
			continue
		}
		if reached = append(reached, i); strings.HasPrefix(arg.Head(), "-") {
			marked[i+1] = true
			marked[i+2] = marked[i+2] || !arg.Is("--") && !strings.Contains(arg.Head(), "=")
		}
	}
	return reached
}
