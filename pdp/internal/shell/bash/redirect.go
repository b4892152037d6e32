package bash

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/regent/regent/pdp/internal/shell/programs"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// streamKind says what standard input is connected to.
type streamKind uint8

const (
	// untouched is whatever the tool provides, or nothing.
	untouched streamKind = iota
	fromFile
	// piped is a pipe, a heredoc, a socket or another descriptor.
	piped
	// ownScript is the rest of the script that the shell is reading.
	ownScript
)

// stream is what a command can read on standard input.
type stream struct {
	kind streamKind
	// shared is set when another command may have read some of it already.
	shared bool
	// setup is set when it is the code by which a well-known tool sets up a shell.
	setup bool
	// text is its content and paths the files that it lists, if known.
	text  *word.Word
	paths *programs.Listing
	// file is its name, if it is a file.
	file *word.Word
	// script is what that file may hold.
	script *savedScript
	// from has the commands whose output may be in it.
	from []int
}

// input returns the current standard input.
func (w *walker) input() stream {
	if w.stdin.kind == untouched {
		return w.reopened
	}
	return w.stdin
}

// opened is what the redirections of one statement did.
type opened struct {
	// before is the state that stays if one of them fails, or nil.
	before *state
	// files are the indexes of those that were reported.
	files []int
	// input is set when standard input was redirected, and output when what is
	// printed may go elsewhere or be mixed with errors.
	input, output bool
	// stored is set when standard output goes to a file, for the commands from first on.
	stored bool
	first  int
	// target is that file.
	target target
}

func (w *walker) redirect(redirects []*syntax.Redirect) (o opened) {
	for _, r := range redirects {
		if r.Word == nil || !w.spend(stepCost) {
			break
		}
		descriptor := ""
		if r.N != nil {
			descriptor = strings.TrimLeft(r.N.Value, "0")
			if name, named := strings.CutPrefix(descriptor, "{"); named {
				w.assignUnknown(word.Of(strings.TrimSuffix(name, "}")), origin{})
			}
		}
		in, reads := w.open(r, &o)
		if !reads && (descriptor == "" || descriptor == "1") {
			o.stored, o.first = in.file != nil && isStorage(*in.file), len(w.out.Commands)
			if o.target = (target{}); o.stored && !in.file.Is("/dev/null") {
				o.target = target{in.script.paths, r.Op == syntax.AppOut || r.Op == syntax.AppAll, in.script.exact}
			}
		}
		switch {
		case descriptor == "" && (reads || r.N != nil):
			w.stdin, o.input = in, true
		case reads && descriptor != "1":
			w.descriptors = w.union(w.descriptors, in.from)
		default:
			o.output = o.output || descriptor != "2" || r.Op == syntax.DplOut
		}
	}
	return o
}

// open walks one redirection, and returns what can be read through it and
// whether it is meant for reading.
func (w *walker) open(r *syntax.Redirect, o *opened) (in stream, reads bool) {
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		return w.literalStream(w.heredoc(r)), true
	case syntax.WordHdoc:
		return w.literalStream(word.Concat(w.expandText(r.Word), word.Of("\n"))), true
	default:
	}
	targets, guesses := w.expandWords([]*syntax.Word{r.Word})
	reads = r.Op == syntax.RdrIn || r.Op == syntax.RdrInOut || r.Op == syntax.DplIn
	in = w.anyDescriptor()
	if len(targets) != 1 || !targets[0].Is("/dev/null") && !targets[0].Is("1") && !targets[0].Is("2") ||
		w.src.dialect == posix && (r.Op == syntax.RdrAll || r.Op == syntax.AppAll) {
		o.before = w.state
	}
	for i, target := range slices.Concat(append([]value{targets}, guesses...)...) {
		if r.Op == syntax.DplIn || r.Op == syntax.DplOut {
			if isOption(target) {
				w.unfamiliar("text right after >&- or <&-")
			}
			if r.Op == syntax.DplIn || isDescriptor(target) {
				continue
			}
			w.expandAgain(target)
		}
		if i == 0 {
			in = w.fileStream(target, w.input())
		}
		if isProcessSubstitution(target) {
			continue
		}
		o.files = append(o.files, len(w.out.Redirects))
		w.addRedirect(Redirect{Target: target, Dirs: w.dirs(), Site: w.site, Writes: r.Op != syntax.RdrIn, Operator: operator(r), Command: -1})
	}
	return in, reads
}

func operator(r *syntax.Redirect) string {
	if r.N == nil {
		return r.Op.String()
	}
	return r.N.Value + r.Op.String()
}

// expandAgain follows the target of >&, which bash expands a second time when
// it turns out to be a file.
func (w *walker) expandAgain(target word.Word) {
	text, known := target.Value()
	if known && strings.ContainsAny(text, "$`(\\'\"*?[{~") || !known && w.originOf(target).chosen {
		w.refuse(Dynamic, "Bash expands the file name after >& twice. Use &> instead.")
	}
}

func isProcessSubstitution(target word.Word) bool {
	return len(target.Parts) == 1 && target.Parts[0].Kind == word.NonEmpty &&
		(strings.HasPrefix(target.Parts[0].Text, "<(") || strings.HasPrefix(target.Parts[0].Text, ">("))
}

// isStorage reports whether what is written to a file stays unseen.
func isStorage(file word.Word) bool {
	return !strings.HasPrefix(file.Head(), "/dev/") || file.Is("/dev/null")
}

func isDescriptor(target word.Word) bool {
	text, known := target.Value()
	return known && (text == "-" || isDigits(strings.TrimSuffix(text, "-")))
}

func (w *walker) literalStream(text word.Word) stream {
	return stream{kind: piped, text: &text, from: w.originOf(text).from}
}

// anyDescriptor is what may be read from a descriptor that is not followed.
func (w *walker) anyDescriptor() stream {
	return stream{kind: piped, from: w.union(w.descriptors, w.input().from)}
}

// fileStream returns what is read from a path, which may be a name for stdin.
func (w *walker) fileStream(target word.Word, stdin stream) stream {
	if in, ok := w.substitutedFile(target); ok {
		return in
	}
	text, known := target.Value()
	if known {
		text = path.Clean(text)
	}
	folder, name := path.Split(text)
	switch {
	case text == "/dev/stdin" || text == "/dev/fd/0" || text == "/proc/self/fd/0":
		return stdin
	case name == "stdin" || isDigits(name) && (folder == "" || strings.HasSuffix(folder, "fd/")),
		strings.HasPrefix(target.Head(), "/dev/tcp/"), strings.HasPrefix(target.Head(), "/dev/udp/"),
		strings.HasPrefix(target.Head(), "/proc/"), !known && strings.HasPrefix(target.Head(), "/dev/"),
		target.Has(word.Glob) && stdin.kind == piped && mayNameDescriptor(target):
		return stream{kind: piped, from: w.union(w.descriptors, stdin.from)}
	}
	return stream{kind: fromFile, file: &target, script: w.scriptAt(target)}
}

// mayNameDescriptor reports whether a path that is partly unknown could end in
// stdin or a number.
func mayNameDescriptor(target word.Word) bool {
	last := target.Parts[len(target.Parts)-1]
	tail := last.Text[strings.LastIndexByte(last.Text, '/')+1:]
	return last.Kind != word.Literal || strings.Trim(tail, "stdin") == "" || isDigits(tail)
}

// close ends the redirections of a statement, whose command has the index or -1.
func (w *walker) close(o opened, command int, result outcome) outcome {
	for _, i := range o.files {
		if i < len(w.out.Redirects) {
			w.out.Redirects[i].Command = command
		}
	}
	var writers []int
	for i := o.first; o.stored && i < len(w.out.Commands); i++ {
		if c := &w.out.Commands[i]; c.Output == w.output {
			c.Output, writers = Stored, append(writers, i)
		}
	}
	if o.target.paths != nil {
		w.saveOutput(o.target, writers)
	}
	if o.output {
		result.output, result.paths = nil, nil
	}
	if o.before != nil {
		result.failed = w.merge(result.failed, o.before)
		w.state = w.merge(w.state, o.before)
		if w.src.dialect == posix {
			// To dash, &> puts the command in the background.
			result.ok = w.state
		}
	}
	return result
}

// heredoc returns the text of a heredoc.
func (w *walker) heredoc(r *syntax.Redirect) word.Word {
	delimiter, literal := w.delimiter(r.Word)
	if w.src.typed && !r.ClosePos.IsValid() {
		w.refuse(Partial, reasonPartial)
	}
	if w.src.closer.IsValid() && (!r.ClosePos.IsValid() || r.ClosePos.After(w.src.closer)) {
		w.unfamiliar("a heredoc that does not end inside its substitution")
	}
	if r.Hdoc == nil || len(r.Hdoc.Parts) == 0 {
		return word.Of("")
	}
	if !w.endsAlike(r, delimiter, literal) {
		w.unfamiliar("a heredoc whose end is unclear")
	}
	var pieces []piece
	for i, part := range r.Hdoc.Parts {
		lit, ok := part.(*syntax.Lit)
		if !ok {
			w.checkQuotedBreaks(part)
			pieces = w.appendParts(pieces, r.Hdoc.Parts[i:i+1], inHeredoc)
			continue
		}
		text := lit.Value
		if r.Op == syntax.DashHdoc {
			text = stripTabs(text, i == 0)
		}
		if literal {
			pieces = w.appendLiteral(pieces, text, quoted)
		} else {
			pieces = w.appendEscaped(pieces, text, inHeredoc)
		}
	}
	return w.text(pieces)
}

// checkQuotedBreaks refuses a line that goes on inside single quotes, in a heredoc's
// substitution. Bash joins such lines before it sees the quotes.
func (w *walker) checkQuotedBreaks(part syntax.WordPart) {
	text := w.src.slice(part)
	if !w.spend(len(text)/16) || !strings.Contains(text, "\\\n") {
		return
	}
	syntax.Walk(part, func(node syntax.Node) bool {
		if q, ok := node.(*syntax.SglQuoted); ok && strings.Contains(q.Value, "\\\n") {
			w.unfamiliar("a line that goes on inside single quotes in a heredoc")
		}
		return true
	})
}

func stripTabs(text string, atLineStart bool) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		if atLineStart {
			line = strings.TrimLeft(line, "\t")
		}
		b.WriteString(line)
		atLineStart = true
	}
	return b.String()
}

// delimiter returns the line that ends a heredoc, and whether it was quoted.
func (w *walker) delimiter(arg *syntax.Word) (text string, literal bool) {
	holes := w.src.holes
	w.src.holes = nil
	pieces := w.appendParts(nil, arg.Parts, inWord)
	w.src.holes = holes
	for _, p := range pieces {
		literal = literal || p.mode == quoted
	}
	text, known := w.text(pieces).Value()
	if !known {
		w.unfamiliar("a heredoc whose end is unclear")
	}
	return text, literal
}

// endsAlike reports whether the parser ended a heredoc where bash does. Bash
// looks only at whole lines, before it expands anything.
func (w *walker) endsAlike(r *syntax.Redirect, delimiter string, literal bool) bool {
	text, closed := w.src.text, int(r.ClosePos.Offset())
	start := min(int(r.Hdoc.Pos().Offset()), len(text))
	for start < len(text) && w.spend(2) {
		end := lineEnd(text, start)
		if !literal {
			end = logicalLineEnd(text, start)
		}
		w.spend((end - start) / 16)
		line := strings.TrimSuffix(text[start:end], "\n")
		if !literal {
			line = strings.ReplaceAll(line, "\\\n", "")
		}
		if r.Op == syntax.DashHdoc && line != delimiter {
			line = strings.TrimLeft(line, "\t")
		}
		if line == delimiter {
			return r.ClosePos.IsValid() && start <= closed && closed < end
		}
		if rest, ok := strings.CutPrefix(line, delimiter); ok && w.src.closer.IsValid() && strings.Contains(rest, ")") {
			return false
		}
		start = end
	}
	return !r.ClosePos.IsValid()
}

// continues reports whether a line ends in a backslash that escapes its line feed.
func continues(line string) bool {
	line = strings.TrimSuffix(line, "\n")
	return (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1
}

// checkRedirects refuses redirections among a command's words that shells read
// unlike the parser.
func (w *walker) checkRedirects(args []*syntax.Word, redirects []*syntax.Redirect) {
	for _, r := range redirects {
		at := min(int(r.OpPos.Offset()), len(w.src.text))
		if r.N == nil && strings.HasSuffix(w.src.text[:at], "]}") {
			w.unfamiliar("a descriptor that is kept in an array")
		}
		if w.src.dialect == posix && (r.Op == syntax.RdrAll || r.Op == syntax.AppAll) &&
			len(args) > 0 && args[len(args)-1].Pos().After(r.OpPos) {
			w.unfamiliar("words after &> in a script for sh")
		}
	}
}
