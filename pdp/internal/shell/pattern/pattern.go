// Package pattern reads the patterns of a shell block's deny, require_approval
// and allow lists. The compiler says which commands they match.
package pattern

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/regent/regent/internal/lazy"
)

// maxVariants bounds the commands that one pattern's alternatives spell.
const maxVariants = 1024

// Text is one alternative of a [Word], without its quotes. A leading $HOME has
// become ~.
type Text struct {
	Value string
	// Wild is set if each * in Value stands for any run of characters.
	Wild bool
}

// Word is the alternatives of one word, of which there is at least one.
type Word []Text

// Any reports whether the word is a lone *.
func (w Word) Any() bool { return slices.Contains(w, Text{"*", true}) }

// Deny is a deny or require_approval pattern.
type Deny struct {
	// Program holds base names, in lower case.
	Program Word
	// Args lacks the final *, as further words are always ignored.
	Args []Word
}

// Allow is an allow pattern.
type Allow struct {
	Variables []Variable
	// Program is empty in a pattern that only names variables. A wildcard may
	// stand in a program's folder, but not in its name.
	Program Word
	// Args lacks the final *, which sets Rest.
	Args []Word
	Rest bool
}

// Variable is an assignment in an allow pattern.
type Variable struct {
	Name  string
	Value Word
}

var assignment = lazy.Regexp(`^([A-Za-z_][A-Za-z0-9_]*)=`)

// ParseDeny reads a deny or require_approval pattern.
func ParseDeny(text string) (Deny, error) {
	words, err := split(text)
	if err != nil {
		return Deny{}, err
	}
	if assignment().MatchString(words[0][0].Value) {
		return Deny{}, errors.New("variables before a command are skipped here, so begin with the program's name")
	}
	if err := checkProgram(words[0]); err != nil {
		return Deny{}, err
	}
	deny := Deny{}
	for _, name := range words[0] {
		base := strings.ToLower(path.Base(name.Value))
		deny.Program = append(deny.Program, Text{base, name.Wild && strings.Contains(base, "*")})
	}
	deny.Args, _ = cutRest(words[1:])
	variants := 1
	for _, w := range words {
		if variants *= len(w); variants > maxVariants {
			return Deny{}, fmt.Errorf("its alternatives spell more than %d commands; use a wildcard or several patterns", maxVariants)
		}
	}
	return deny, nil
}

// Variants returns every choice among the alternatives, each with the program
// first.
func (d Deny) Variants() [][]Text {
	variants := [][]Text{nil}
	for _, w := range append([]Word{d.Program}, d.Args...) {
		var longer [][]Text
		for _, variant := range variants {
			for _, text := range w {
				longer = append(longer, append(slices.Clip(variant), text))
			}
		}
		variants = longer
	}
	return variants
}

// ParseAllow reads an allow pattern.
func ParseAllow(text string) (Allow, error) {
	words, err := split(text)
	if err != nil {
		return Allow{}, err
	}
	if len(words) > 1 && slices.Equal(words[0], Word{{Value: "export"}}) && assignment().MatchString(words[1][0].Value) {
		words = words[1:]
	}
	var allow Allow
	for ; len(words) > 0 && assignment().MatchString(words[0][0].Value); words = words[1:] {
		value := slices.Clone(words[0])
		var name string
		name, value[0].Value, _ = strings.Cut(value[0].Value, "=")
		allow.Variables = append(allow.Variables, Variable{name, value})
	}
	if len(words) == 0 {
		return allow, nil
	}
	if err := checkProgram(words[0]); err != nil {
		return Allow{}, err
	}
	for _, name := range words[0] {
		if name.Wild && strings.Contains(path.Base(name.Value), "*") {
			return Allow{}, errors.New(`an allowed program's name cannot hold *; name each program, as in "python|python3 *", or set "default": "allow"`)
		}
	}
	allow.Program = words[0]
	allow.Args, allow.Rest = cutRest(words[1:])
	return allow, nil
}

func checkProgram(program Word) error {
	for _, name := range program {
		switch {
		case name.Value == "" || strings.HasSuffix(name.Value, "/"):
			return errors.New("the program has no name")
		case strings.HasPrefix(name.Value, "-"):
			return fmt.Errorf("it begins with the flag %s; put the program's name first", name.Value)
		case strings.HasPrefix(name.Value, "Bash("):
			return errors.New(`write the command alone, as in "git log *", without Bash(...)`)
		case strings.HasPrefix(name.Value, "^"):
			return errors.New(`a pattern is shell words, as in "git log *", not a regular expression`)
		}
	}
	return nil
}

func cutRest(args []Word) (fixed []Word, rest bool) {
	if last := len(args) - 1; last >= 0 && args[last].Any() {
		return args[:last], true
	}
	return args, false
}
