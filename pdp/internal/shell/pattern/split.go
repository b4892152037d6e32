package pattern

import (
	"errors"
	"fmt"
	"strings"

	"github.com/regent/regent/internal/lazy"
)

// token matches the next piece of a pattern: white space, a quoted string, an
// escaped character or any other character.
var token = lazy.Regexp(`(?s)[ \t]+|'[^']*'|"(?:[^"\\]|\\.)*"|\\.|\$HOME\b|\$\{HOME\}|.`)

var (
	// expansion matches a substitution or variable in double quotes, unless a
	// backslash stands before it.
	expansion = lazy.Regexp("(?:^|[^\\\\])(?:`|\\$[\\w{(@*])")
	home      = lazy.Regexp(`^(?:\$HOME\b|\$\{HOME\})`)
	unescape  = strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\$`, `$`, "\\`", "`")
)

var (
	errExpansion = errors.New("a pattern cannot hold a variable or substitution; write * for any text, or single quotes for a literal $")
	errPipe      = errors.New(`a pattern matches one command, so it cannot hold a pipe; "a|b" without spaces gives alternatives, and the download-exec preset covers "curl | sh"`)
)

// splitter gathers the words of a pattern.
type splitter struct {
	words []Word
	word  Word
	text  Text
	// begun tells an empty quoted text from none, and star says that the text
	// holds a quoted *.
	begun, star bool
}

// split reads a pattern's words, of which there is at least one.
func split(pattern string) ([]Word, error) {
	pattern = strings.TrimSpace(pattern)
	if pattern == "" {
		return nil, errors.New("the pattern is empty")
	}
	if strings.ContainsAny(pattern, "\x00\x01\r\n") {
		return nil, errors.New("a pattern is one line of text, without control characters")
	}
	var s splitter
	for _, piece := range append(token().FindAllString(pattern, -1), " ") {
		if err := s.add(piece); err != nil {
			return nil, err
		}
	}
	return s.words, nil
}

func (s *splitter) add(piece string) error {
	switch first := piece[0]; {
	case first == ' ' || first == '\t':
		return s.endWord()
	case first == '|':
		return s.endText()
	case piece == "*":
		s.text, s.begun = Text{s.text.Value + "*", true}, true
	case home().MatchString(piece) && s.text.Value == "":
		s.literal("~")
	case first == '$' || first == '`':
		return errExpansion
	case first == ';' || first == '&':
		return fmt.Errorf("a pattern matches one command, so it cannot hold %s; list each command, or quote it", piece)
	case first == '<' || first == '>':
		return fmt.Errorf("a pattern cannot hold the redirect %s; see allow_writes, or quote it", piece)
	case first != '\\' && first != '\'' && first != '"':
		s.literal(piece)
	case piece == `\`:
		return errors.New("it ends with a backslash")
	case len(piece) == 1:
		return fmt.Errorf("the quote %s is not closed", piece)
	default:
		return s.quoted(piece)
	}
	return nil
}

func (s *splitter) quoted(piece string) error {
	switch inner := piece[1 : len(piece)-1]; piece[0] {
	case '\\':
		s.literal(piece[1:])
	case '\'':
		s.literal(inner)
	default:
		if s.text.Value == "" {
			inner = home().ReplaceAllLiteralString(inner, "~")
		}
		if expansion().MatchString(inner) {
			return errExpansion
		}
		s.literal(unescape.Replace(inner))
	}
	return nil
}

func (s *splitter) literal(text string) {
	s.text.Value += text
	s.begun = true
	s.star = s.star || strings.Contains(text, "*")
}

func (s *splitter) endText() error {
	if !s.begun {
		return errPipe
	}
	if s.star && s.text.Wild {
		return fmt.Errorf("%s holds both a quoted * and a wildcard; keep one kind", s.text.Value)
	}
	s.word = append(s.word, s.text)
	s.text, s.begun, s.star = Text{}, false, false
	return nil
}

func (s *splitter) endWord() error {
	if err := s.endText(); err != nil {
		return err
	}
	s.words, s.word = append(s.words, s.word), nil
	return nil
}
