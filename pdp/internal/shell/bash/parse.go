package bash

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/regent/regent/internal/lazy"
	"github.com/regent/regent/pdp/internal/shell/word"
)

const (
	reasonNUL     = "The command holds a NUL character. Remove it."
	reasonPartial = "The text ends inside a quote, heredoc or other unfinished construct. Send the whole command in one call."
)

// source is the text that syntax nodes point into, and how to read it.
type source struct {
	text string
	// holes are the parts that stand in text as private-use characters.
	holes []word.Part
	// dirs are the directories in which the holes were expanded.
	dirs    []Dir
	dialect dialect
	// typed is set when more text may follow in a later call.
	typed bool
	// extendedGlobs is set when the script outlives a line that may hold one.
	extendedGlobs bool
	// closer is the end of the $(...) being walked, where heredocs end differently.
	closer syntax.Pos
}

// dialect says which shell reads a script. All are parsed as bash, and what
// they would read differently is refused or reported both ways.
type dialect uint8

const (
	bash dialect = iota
	// posix is a sh that may be bash or dash.
	posix
	// foreign is zsh, ksh and the rest.
	foreign
)

// with returns another text that is read in the same way.
func (s *source) with(text string) source {
	return source{text: text, holes: s.holes, dirs: s.dirs, dialect: s.dialect}
}

// slice returns the text of a node.
func (s *source) slice(node syntax.Node) string {
	return s.between(node.Pos(), node.End())
}

func (s *source) between(from, to syntax.Pos) string {
	end := min(int(to.Offset()), len(s.text))
	return s.text[min(int(from.Offset()), end):end]
}

// maxFrames is more stack than any script within MaxDepth needs to be parsed.
const maxFrames = 5000

// maxStatements saves parsing the rest of a script that is past the limits.
const maxStatements = MaxCommands + maxRecords

// maxNodes bounds the syntax in a long script. Data, such as a heredoc, has little.
const maxNodes = 300_000

var (
	errTooDeep = errors.New("nesting is too deep")
	errTooLong = errors.New("there are too many statements")
)

// parser is a [syntax.Parser] and the reader that feeds it.
type parser struct {
	strict, lenient *syntax.Parser
	text            string
	offset          int
	tooDeep         bool
}

var parsers = sync.Pool{New: func() any {
	return &parser{strict: syntax.NewParser(), lenient: syntax.NewParser(syntax.RecoverErrors(8))}
}}

// Read ends the parse once it has recursed too deeply. The library reads at most
// a kilobyte at a time, and its own bound on nesting costs megabytes of stack.
func (p *parser) Read(buffer []byte) (int, error) {
	if p.offset == len(p.text) {
		return 0, io.EOF
	}
	var frame [1]uintptr
	if p.offset >= len(buffer) && runtime.Callers(maxFrames, frame[:]) > 0 {
		p.tooDeep = true
		return 0, errTooDeep
	}
	// Little is handed over at first, so that an early error costs little.
	n := copy(buffer[:min(len(buffer), 128+p.offset)], p.text[p.offset:])
	p.offset += n
	return n, nil
}

// withParser runs parse on text, and returns how many bytes it read.
func withParser(text string, parse func(*parser) error) (read int, err error) {
	p := parsers.Get().(*parser)
	p.text, p.offset, p.tooDeep = text, 0, false
	defer func() {
		if cause := recover(); cause != nil {
			read, err = len(text), fmt.Errorf("parsing: %v", cause)
		}
	}()
	err = parse(p)
	if err != nil && (p.tooDeep || strings.Contains(err.Error(), "nesting is deeper")) {
		err = errTooDeep
	}
	read, p.text = p.offset, ""
	parsers.Put(p)
	return read, err
}

// parseScript returns the statements before the first error.
func parseScript(text string, lenient bool) (stmts []*syntax.Stmt, read int, err error) {
	read, err = withParser(text, func(p *parser) error {
		reader := p.strict
		if lenient {
			reader = p.lenient
		}
		for stmt, err := range reader.StmtsSeq(p) {
			if err != nil {
				return err
			}
			if stmts = append(stmts, stmt); len(stmts) > maxStatements {
				return errTooLong
			}
		}
		return nil
	})
	return stmts, read, err
}

// parse is parseScript, within the limits.
func (w *walker) parse(text string, lenient bool) ([]*syntax.Stmt, error) {
	stmts, read, err := parseScript(text, lenient)
	if errors.Is(err, errTooDeep) {
		w.exceed(reasonDepth)
	}
	if errors.Is(err, errTooLong) {
		w.exceed(reasonCommands)
	}
	if read > maxNodes && countNodes(stmts) > maxNodes {
		w.exceed(reasonWork)
		return nil, err
	}
	w.spend(parseCost + parseByteCost*read)
	return stmts, err
}

// countNodes stops soon after maxNodes.
func countNodes(stmts []*syntax.Stmt) (count int) {
	for _, stmt := range stmts {
		syntax.Walk(stmt, func(node syntax.Node) bool {
			if node != nil {
				count++
			}
			return count <= maxNodes
		})
	}
	return count
}

// splitToken matches a line continuation inside an operator or after a dollar
// sign. Bash joins the halves and the parser does not.
var splitToken = lazy.Regexp(`\$(\\\n)+[({\['"\w@*]|\$\((\\\n)+\(|[<>](\\\n)+[(<>&|-]|&(\\\n)+>`)

// script walks a whole script in the current shell.
func (w *walker) script(src source) outcome {
	if !w.enter() {
		return w.done()
	}
	defer w.leave(w.src)
	w.src = src
	w.src.extendedGlobs = (src.typed || w.depth > 1) && mayHoldExtendedGlob(src.text)
	w.checkCharacters()
	stmts, err := w.parse(w.src.text, false)
	result := w.lines(stmts)
	if err != nil {
		w.refuseParse(err)
		w.salvage(stmts, err)
		return w.done()
	}
	if src.typed && endsInBackslash(src.text) {
		w.refuse(Partial, reasonPartial)
	}
	return result
}

func mayHoldExtendedGlob(text string) bool {
	return slices.ContainsFunc([]string{"@(", "!(", "*(", "+(", "?("}, func(opener string) bool { return strings.Contains(text, opener) })
}

// checkCharacters refuses what the parser silently reads unlike bash.
func (w *walker) checkCharacters() {
	text := w.src.text
	if strings.IndexByte(text, 0) >= 0 {
		w.refuse(Syntax, reasonNUL)
	}
	if strings.IndexByte(text, '\r') >= 0 {
		w.refuse(Syntax, "The command holds a carriage return, which a shell and a terminal read differently. End lines with a line feed only.")
		w.src.text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	}
	for end := 0; ; {
		i := strings.Index(text[end:], "\\\n")
		if i < 0 {
			return
		}
		start := end + i
		for end = start; strings.HasPrefix(text[end:], "\\\n"); {
			end += 2
		}
		if start > 0 && strings.IndexByte("$(<>&", text[start-1]) >= 0 && w.spend(8*stepCost) &&
			splitToken().MatchString(text[max(0, start-2):start+2]+text[end:min(end+1, len(text))]) {
			w.refuse(Syntax, "A backslash breaks the line inside an operator or expansion. Break it between words.")
			return
		}
	}
}

// endsInBackslash reports whether the last line asks for another.
func endsInBackslash(text string) bool {
	text = strings.TrimSuffix(text, "\n")
	if (len(text)-len(strings.TrimRight(text, `\`)))%2 == 0 {
		return false
	}
	// In a comment it does not, and then an operator on the next line has nothing before it.
	_, _, err := parseScript(text+"\n&& :", false)
	return err == nil || !strings.Contains(text[strings.LastIndexByte(text, '\n')+1:], "#")
}

// refuseParse reports an error without its text, which may quote arguments.
func (w *walker) refuseParse(err error) {
	var parseErr syntax.ParseError
	header := errors.As(err, &parseErr) && strings.Contains(parseErr.Text, "foo(")
	switch {
	case w.src.typed && parseErr.Incomplete && !header:
		w.refuse(Partial, reasonPartial)
	case parseErr.Incomplete && !header:
		w.refuse(Syntax, "The command ends inside a quote or other unfinished construct. Close it.")
	case strings.Contains(w.src.text, "(("):
		// Where (( starts no arithmetic, bash tries subshells and the parser does not.
		w.refuse(Syntax, "The command is not valid bash, or uses syntax that cannot be checked. If `((` opens a subshell, write `( (`.")
	default:
		w.refuse(Syntax, "The command is not valid bash, or uses syntax that cannot be checked. Check its quotes and brackets.")
	}
}

// unfamiliar refuses a construct that bash may read unlike the parser.
func (w *walker) unfamiliar(what string) {
	w.refuse(Syntax, "The command has "+what+", which cannot be checked. Write it more plainly.")
}

// checkEnd refuses text right after a node. Bash reads it as more of the same
// word, where the parser may see a comment.
func (w *walker) checkEnd(node syntax.Node) {
	rest := w.src.text[min(int(node.End().Offset()), len(w.src.text)):]
	for strings.HasPrefix(rest, "\\\n") && w.spend(1) {
		rest = rest[2:]
	}
	if rest != "" && strings.IndexByte(" \t\n;&|)<>", rest[0]) < 0 {
		w.unfamiliar("text right after a list or a let")
	}
}

// logicalLineEnd is lineEnd, going on past each line that ends in a backslash.
func logicalLineEnd(text string, offset int) int {
	end := lineEnd(text, offset)
	for end < len(text) && continues(text[offset:end]) {
		end = lineEnd(text, end)
	}
	return end
}

// lineEnd returns the offset after the line that offset is in.
func lineEnd(text string, offset int) int {
	offset = min(offset, len(text))
	if i := strings.IndexByte(text[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(text)
}

// document expands text as the body of a heredoc, which is how bash treats
// prompts and array subscripts.
func (w *walker) document(text string) []piece {
	if !strings.ContainsAny(text, "$`") {
		return w.appendLiteral(nil, text, quoted)
	}
	if !w.enter() {
		return nil
	}
	defer w.leave(w.src)
	w.src = w.src.with(text)
	w.checkCharacters()
	var body *syntax.Word
	read, err := withParser(w.src.text, func(p *parser) (err error) {
		body, err = p.strict.Document(p)
		return err
	})
	if w.spend(parseCost + parseByteCost*read); err != nil || body == nil {
		w.unfamiliar("an unfinished expansion in text that bash expands again")
		return nil
	}
	return w.appendParts(nil, body.Parts, inHeredoc)
}
