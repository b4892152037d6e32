package bash

import (
	"errors"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/regent/regent/internal/lazy"
)

// Status is what an interactive bash does with the lines that it has been given.
type Status uint8

// The statuses. The parser is not bash's, so a text is only unfinished or rejected
// where the two are known to agree.
const (
	Complete Status = iota
	// Unfinished makes it wait for more.
	Unfinished
	// Rejected is a syntax error, on which it drops them and runs nothing.
	Rejected
	// Unclear could be any of the others.
	Unclear
)

// Lines are those of a command that has not ended yet.
type Lines struct {
	Text []byte `json:"text,omitempty"`
	// Inside is what the next line begins in, and Delimiter ends that if it is a heredoc.
	Inside    lineStart `json:"inside,omitempty"`
	Delimiter string    `json:"delimiter,omitempty"`
	// OpenedAt is the number of the line that opens that heredoc.
	OpenedAt uint `json:"opened_at,omitempty"`
	// Doubtful says that bash may have found the end where the parser has not.
	Doubtful bool `json:"doubtful,omitempty"`
}

// InQuote reports whether the next line carries on a quoted text or a word.
func (l Lines) InQuote() bool {
	return l.Inside == startsInSingle || l.Inside == startsInDouble || l.Inside == startsOutside && l.Continued()
}

// Continued reports whether the last line ends in a backslash.
func (l Lines) Continued() bool {
	return len(l.Text) > 1 && l.Text[len(l.Text)-2] == '\\'
}

// EndsAtBlank reports whether an empty line could end the command, or a part of it.
func (l Lines) EndsAtBlank() bool {
	return l.Continued() || l.Inside == startsInHeredoc && l.Delimiter == ""
}

// Recalls reports whether bash would put text from its history in the next line.
func (l Lines) Recalls(line string) bool {
	return l.Inside != startsInHeredoc && lineExpands(line+"\n", l.Inside)
}

// passesOver reports whether a line surely leaves the command as open as it was, which
// saves parsing a long heredoc anew for each line.
func (l Lines) passesOver(line string) bool {
	switch l.Inside {
	case startsInHeredoc:
		return !l.Continued() && !strings.HasPrefix(strings.TrimLeft(line, "\t"), l.Delimiter)
	case startsInSingle:
		return !strings.ContainsAny(line, "'`")
	case startsInDouble:
		return !strings.ContainsAny(line, "\"$`") && !l.Continued()
	case startsOutside:
	}
	return false
}

// Enter adds a line to those of a command, whose memory it may reuse. With amidInput
// the line may be meant for another program.
func (a *Analyser) Enter(s *Shell, before Lines, line string, amidInput bool) (Lines, Status) {
	l := before
	l.Text = append(append(l.Text, line...), '\n')
	if before.passesOver(line) {
		return l, Unfinished
	}
	text := string(l.Text)
	stmts, err := a.parseEntered(text)
	for tries := 0; err != nil && amidInput && tries < maxRepairs; tries++ {
		repaired := repair(text, errorOffset(err))
		if repaired == text {
			break
		}
		text, l.Text = repaired, []byte(repaired)
		stmts, err = a.parseEntered(text)
	}
	l.Inside, l.Delimiter = startsOutside, ""
	heredoc := a.openHeredoc(text)
	parseErr, isParseError := errors.AsType[syntax.ParseError](err)
	switch {
	case err == nil && hasBareFunction(stmts):
		return l, rejectedUnless(l.Doubtful || holdsAny(text, readLater) || s.aliasShapes(text))
	case err == nil && heredoc == nil && !endsInBackslash(text):
		return l, Complete
	case err != nil && !isParseError:
		return l, Unclear
	}
	l.Doubtful = l.Doubtful || s.aliasShapes(text) || before.Continued() && splitToken().MatchString(text)
	if err != nil {
		around, bare := a.openAround(text, parseErr)
		if !bare && parseErr.Incomplete && a.holdsBareFunction(text) {
			// Bash stops at the body's first word, which may be the quote that is still open.
			bare, l.Doubtful = true, l.Doubtful || holdsAny(text, readLater) || startsWithAny(text[parseErr.Pos.Offset():], []string{"'", `"`, "$"})
		}
		if (bare || !parseErr.Incomplete) && l.Continued() {
			l.Doubtful = true // The rest of the word may mend it.
			return l, Unfinished
		}
		if bare || !parseErr.Incomplete {
			return l, rejectedUnless(l.Doubtful || slices.ContainsFunc(around, func(open string) bool { return startsWithAny(open, readLater) }) ||
				!bare && !surelyWrong(parseErr, text))
		}
		innermost := text[parseErr.Pos.Offset():]
		switch {
		case startsWithAny(innermost, []string{"'", "$'"}):
			l.Inside = startsInSingle
		case startsWithAny(innermost, []string{`"`, `$"`}):
			l.Inside = startsInDouble
		}
		l.Doubtful = l.Doubtful || !surelyOpen(parseErr) || slices.ContainsFunc(append(around, innermost), endsOtherwise)
	}
	// Bash ends a heredoc at its delimiter, whatever is open in it. Only the next of the same line may follow.
	if before.Inside == startsInHeredoc && heredoc != nil {
		last := strings.TrimSuffix(strings.ReplaceAll(text, "\\\n", ""), "\n")
		last = last[strings.LastIndexByte(last, '\n')+1:]
		was := a.openHeredoc(string(before.Text))
		if was == nil || last == before.Delimiter || was.Op == syntax.DashHdoc && strings.TrimLeft(last, "\t") == before.Delimiter {
			l.Doubtful = l.Doubtful || was == nil || heredoc.OpPos.Line() != was.OpPos.Line() || was.OpPos.Line() != before.OpenedAt || !heredoc.OpPos.After(was.OpPos)
		} else if heredoc.OpPos.Line() != before.OpenedAt {
			l.Doubtful = true
		}
	}
	if heredoc != nil && l.Inside == startsOutside {
		w := scratchWalker()
		w.src.text, l.Inside = text, startsInHeredoc
		l.OpenedAt = heredoc.OpPos.Line()
		// One in a substitution may end with that, on its first line.
		at := int(heredoc.OpPos.Offset())
		l.Doubtful = l.Doubtful || holdsAny(text[:at], []string{"`", "$(", "<(", ">("}) && strings.ContainsAny(text[at:logicalLineEnd(text, at)], "`)")
		l.Delimiter, _ = w.delimiter(heredoc.Word)
		// Inside a substitution, bash lets a parenthesis follow the delimiter.
		l.Doubtful = l.Doubtful || len(w.out.Unresolved) > 0 || before.Inside == startsInHeredoc && strings.HasPrefix(line, l.Delimiter) && strings.Contains(line, ")")
	}
	return l, Unfinished
}

// openHeredoc returns the first one that a text does not close, which is no error to the parser.
func (a *Analyser) openHeredoc(text string) (open *syntax.Redirect) {
	if !strings.Contains(text, "<<") || !a.report.spend(len(text)/4) {
		return nil
	}
	stmts, _, _ := parseScript(text, true)
	for _, stmt := range stmts {
		syntax.Walk(stmt, func(node syntax.Node) bool {
			if r, ok := node.(*syntax.Redirect); ok && open == nil && (r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc) && r.Word != nil && !r.ClosePos.IsValid() {
				open = r
			}
			return open == nil
		})
	}
	return open
}

func rejectedUnless(unclear bool) Status {
	if unclear {
		return Unclear
	}
	return Rejected
}

func (a *Analyser) parseEntered(text string) ([]*syntax.Stmt, error) {
	if !a.report.spend(stepCost + len(text)/4) {
		return nil, errTooLong
	}
	stmts, _, err := parseScript(text, false)
	return stmts, err
}

var (
	// readOtherwise open what bash finds the end of by other rules than the parser.
	readOtherwise = []string{"`", "${", "$[", "$((", "((", "[", "<<"}
	// readLater open what some bash parses only as it runs, so that an error in it stops nothing else.
	readLater = []string{"`", "${", "$[", "$(", "((", "[[", "<<", "<(", ">("}
)

func holdsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func startsWithAny(text string, starts []string) bool {
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(text, start) })
}

// endsOtherwise reports whether bash could find an end to what begins a text, where the parser has not.
func endsOtherwise(open string) bool {
	if rest, isBackquote := strings.CutPrefix(open, "`"); isBackquote {
		return strings.Contains(rest, "`")
	}
	return startsWithAny(open, readOtherwise)
}

// openAround returns the text from the start of each construct that is open at an
// error, and whether one of them is a function with no compound command for its body.
func (a *Analyser) openAround(text string, err syntax.ParseError) (around []string, bare bool) {
	if !strings.ContainsAny(text, "`([{<") {
		return nil, false
	}
	if a.openHeredoc(text[:err.Pos.Offset()]) != nil {
		around = append(around, "<<")
	}
	for end := int(err.Pos.Offset()); end > 0; {
		stmts, failure := a.parseEntered(text[:end])
		outer, isParseError := errors.AsType[syntax.ParseError](failure)
		switch start := int(outer.Pos.Offset()); {
		case failure == nil:
			return around, bare || hasBareFunction(stmts) && !holdsAny(text[:end], readLater)
		case !isParseError || start >= end || len(around) > MaxDepth:
			return append(around, "<<"), bare // It is taken for the least clear.
		default:
			bare = bare || strings.Contains(outer.Text, "foo(") && !startsCompound().MatchString(text[end:])
			around, end = append(around, text[start:]), start
		}
	}
	return around, bare
}

var (
	startsCompound = lazy.Regexp(`^(\(|(\{|\[\[|if|case|while|until|for|select)\s)`)
	functionHeader = lazy.Regexp(`\(\s*\)|\bfunction\s`)
	// wrongInBash matches the parser's errors that are bash's too.
	wrongInBash = lazy.Regexp("can only contain words|can only be used (to (close|end)|in a)|can only immediately follow|" +
		"^statements must be separated|^`(function )?foo\\(\\)?` must be followed|^`(for|select) foo[^`]*` must be followed|" +
		"^`[<>&|]+` must be followed by a (word|statement)|^`case x` must be followed")
	loopWithParenthesis = lazy.Regexp(`^(for|select)\s*\([^(]`)
	// openInBash matches the parser's errors, other than of quotes, on which bash too waits for more.
	openInBash = lazy.Regexp("statement must end with|^reached EOF without (matching|closing quote)|" +
		"^`(if|elif|then|else|while|until|do|for foo|select foo|case x|foo\\(\\)|function foo|&&|\\|\\|?|\\|&|\\{|\\()[^`]*` must be followed")
)

func surelyWrong(err syntax.ParseError, text string) bool {
	return wrongInBash().MatchString(err.Text) || loopWithParenthesis().MatchString(text[err.Pos.Offset():])
}

func surelyOpen(err syntax.ParseError) bool { return openInBash().MatchString(err.Text) }

// hasBareFunction reports whether a function's body is a simple command. The parser
// takes that, and bash does not.
func hasBareFunction(stmts []*syntax.Stmt) (found bool) {
	for _, stmt := range stmts {
		syntax.Walk(stmt, func(node syntax.Node) bool {
			if decl, ok := node.(*syntax.FuncDecl); ok && decl.Body != nil && decl.Body.Cmd != nil && !isCompound(decl.Body) {
				found = true
			}
			return !found
		})
	}
	return found
}

// holdsBareFunction is hasBareFunction for a text that is unfinished.
func (a *Analyser) holdsBareFunction(text string) bool {
	if !functionHeader().MatchString(text) || !a.report.spend(len(text)/4) {
		return false
	}
	stmts, _, _ := parseScript(text, true)
	return hasBareFunction(stmts)
}

// aliasShapes reports whether a text names an alias that could change how it parses.
func (s *Shell) aliasShapes(text string) bool {
	for name, values := range s.Aliases {
		for _, value := range values {
			words := strings.Fields(value.String())
			if strings.Contains(text, name) && (len(words) == 0 || syntax.IsKeyword(words[0]) || strings.Contains(value.String(), "#") ||
				strings.ContainsAny(value.String()[len(strings.TrimRight(value.String(), " \t\n;&|<>\\")):], "\n;&|<>\\")) {
				return true
			}
		}
	}
	return false
}

const maxRepairs = 4

var (
	readsOwnArguments = lazy.Regexp(`^[ \t]*(let|export|declare|local|typeset|readonly)[ \t]`)
	loopWithoutName   = lazy.Regexp(`^(for|select)[ \t]+['"$]`)
	// badName has the names in `for k, v in` and `"a".upper()`, with which bash loops and defines nothing.
	badName     = lazy.Regexp(`^[ \t]*(?:for[ \t]+(\w+(?:, *\w+)+)[ \t]|("[^"$\\\x60\n]*"|'[^'\n]*')\.[\w.]+\(\))`)
	subscripted = lazy.Regexp(`^[ \t]*([A-Za-z_]\w*)\[`)
)

// repair rewrites the line with an error, where the parser refuses what bash takes and
// other languages often have. Bash would run the same programs for both.
func repair(text string, at int) string {
	start := strings.LastIndexByte(text[:min(at, len(text))], '\n') + 1
	before, line := text[:start], text[start:]
	if found := readsOwnArguments().FindStringSubmatchIndex(line); found != nil {
		return before + `\` + line[found[2]:]
	}
	if found := loopWithoutName().FindStringSubmatchIndex(line); found != nil && at == start {
		return before + line[:found[3]] + " x in" + line[found[3]:]
	}
	if found := badName().FindStringSubmatchIndex(line); found != nil {
		return before + line[:max(found[2], found[4])] + "_name" + line[max(found[3], found[5]):]
	}
	found := subscripted().FindStringSubmatchIndex(line)
	if found == nil {
		return text
	}
	subscript := subscriptOf(line[found[3]:])
	rest := line[found[3]+len(subscript):]
	if subscript == "" || at > len(text)-len(rest) || startsWithAny(rest, []string{"=", "+="}) {
		return text
	}
	// The word is a pattern to bash, however many blanks it holds.
	pattern := strings.Map(func(r rune) rune {
		if strings.ContainsRune(" \t'\"()<>;&|/#{}", r) {
			return -1
		}
		return r
	}, subscript)
	return before + `\` + line[found[2]:found[3]] + pattern + rest
}

// subscriptOf returns the brackets that a text begins with, if nothing in them is expanded.
func subscriptOf(text string) string {
	depth, quote := 0, rune(0)
	for i, r := range text {
		switch {
		case strings.ContainsRune("$`\\\n", r) || r == '(' && strings.ContainsAny(text[i-1:i], "<>"):
			return ""
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case r == '\'' || r == '"':
			quote = r
		case r == '[':
			depth++
		case r == ']':
			if depth--; depth == 0 {
				return text[:i+1]
			}
		}
	}
	return ""
}
