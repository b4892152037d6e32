package terminal

import (
	"strings"

	"github.com/regent/regent/pdp/internal/shell/inline"
)

// quote is a kind of string or comment. Unless it spans lines, it ends with its own.
type quote struct {
	open, close    string
	spans, escapes bool
}

var (
	codeQuotes = map[inline.Language][]quote{
		inline.Python: {{`"""`, `"""`, true, true}, {`'''`, `'''`, true, true}, {`"`, `"`, false, true}, {`'`, `'`, false, true}, {"#", "\n", false, false}},
		inline.Node:   {{"`", "`", true, true}, {`"`, `"`, false, true}, {`'`, `'`, false, true}, {"//", "\n", false, false}, {"/*", "*/", true, false}},
		inline.Ruby:   scriptQuotes,
		inline.Perl:   scriptQuotes,
	}
	scriptQuotes = []quote{{"`", "`", true, true}, {`"`, `"`, true, true}, {`'`, `'`, true, true}, {"#", "\n", false, false}}
	sqlQuotes    = []quote{{`'`, `'`, true, false}, {`"`, `"`, true, false}, {"--", "\n", false, false}, {"/*", "*/", true, false}}
)

// scanned is how a text in some language ends.
type scanned struct {
	// quoted is set inside a string or comment, and depth counts the open brackets.
	quoted bool
	depth  int
	// end is the offset after the last semicolon.
	end int
}

func scan(text string, quotes []quote) (s scanned) {
	var inside *quote
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case inside == nil:
			for n := 0; n < len(quotes) && inside == nil; n++ {
				if strings.HasPrefix(text[i:], quotes[n].open) {
					inside = &quotes[n]
					i += len(inside.open) - 1
				}
			}
			switch c {
			case '(', '[', '{':
				s.depth++
			case ')', ']', '}':
				s.depth = max(0, s.depth-1)
			case ';':
				s.end = i + 1
			}
		case c == '\\' && inside.escapes:
			i++
		case strings.HasPrefix(text[i:], inside.close):
			i, inside = i+len(inside.close)-1, nil
		case c == '\n' && !inside.spans:
			inside = nil
		}
	}
	s.quoted = inside != nil
	return s
}
