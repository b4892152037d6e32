package source

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Position is a place in a file. Lines and columns start at 1, and a column
// counts characters. Line is 0 for a problem with the file as a whole.
type Position struct {
	File   string `json:"file"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
}

func (p Position) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.File == "":
		return fmt.Sprintf("line %d, column %d", p.Line, p.Column)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// A Locator turns offsets in a text into positions.
type Locator struct {
	text   []byte
	offset int
	at     Position
}

// NewLocator returns a locator for a file's UTF-8 text.
func NewLocator(file string, text []byte) *Locator {
	return &Locator{text: text, at: Position{file, 1, 1}}
}

// At counts on from the last offset, so offsets must come in rising order.
func (l *Locator) At(offset int) Position {
	for ; l.offset < min(offset, len(l.text)); l.offset++ {
		switch c := l.text[l.offset]; {
		case c == '\n', c == '\r' && !bytes.HasPrefix(l.text[l.offset:], []byte("\r\n")):
			l.at.Line, l.at.Column = l.at.Line+1, 1
		case utf8.RuneStart(c):
			l.at.Column++
		}
	}
	return l.at
}

// Severity says whether a problem stops a file from loading.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Diagnostic is one problem, with a suggested fix where there is one.
type Diagnostic struct {
	Position
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
}

func (d Diagnostic) String() string {
	if d.Severity == Warning {
		return fmt.Sprintf("%s: warning: %s", d.Position, d.Message)
	}
	return fmt.Sprintf("%s: %s", d.Position, d.Message)
}

// List is every problem that was found. As an error it prints one a line.
type List []Diagnostic

// Errorf adds an error.
func (l *List) Errorf(at Position, format string, args ...any) {
	*l = append(*l, Diagnostic{at, Error, fmt.Sprintf(format, args...)})
}

func errorAt(at Position, format string, args ...any) (l List) {
	l.Errorf(at, format, args...)
	return l
}

// Warnf adds a warning.
func (l *List) Warnf(at Position, format string, args ...any) {
	*l = append(*l, Diagnostic{at, Warning, fmt.Sprintf(format, args...)})
}

// HasErrors reports whether any problem is more than a warning.
func (l List) HasErrors() bool {
	return slices.ContainsFunc(l, func(d Diagnostic) bool { return d.Severity == Error })
}

// Sort puts the problems in source order.
func (l List) Sort() {
	slices.SortStableFunc(l, func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
}

func (l List) Error() string {
	lines := make([]string, len(l))
	for i, d := range l {
		lines[i] = d.String()
	}
	return strings.Join(lines, "\n")
}
