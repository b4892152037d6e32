package bash

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// lineStart is what a typed line begins inside of.
type lineStart uint8

const (
	startsOutside lineStart = iota
	startsInSingle
	startsInDouble
	startsInHeredoc
)

// expandsHistory reports whether an interactive bash would replace part of
// text with earlier input. Bash decides this for each line before parsing it,
// with a simpler idea of quoting than its parser has.
func expandsHistory(text string) bool {
	if !strings.ContainsAny(text, "!^") {
		return false
	}
	starts := lineStarts(text)
	number := 0
	for line := range strings.Lines(text) {
		if start := starts[number]; start != startsInHeredoc && lineExpands(line, start) {
			return true
		}
		number++
	}
	return false
}

func lineStarts(text string) []lineStart {
	starts := make([]lineStart, strings.Count(text, "\n")+1)
	if len(starts) == 1 || len(starts) == 2 && strings.HasSuffix(text, "\n") {
		return starts
	}
	// Lines count from 1, so this marks those after from's up to to's.
	mark := func(from, to uint, start lineStart) {
		for i := int(from); from > 0 && i < min(int(to), len(starts)); i++ {
			starts[i] = start
		}
	}
	stmts, _, _ := parseScript(text, false)
	depth := 0
	visit := func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil:
			depth--
			return true
		case *syntax.SglQuoted:
			mark(node.Left.Line(), node.Right.Line(), startsInSingle)
		case *syntax.DblQuoted:
			if depth > 8*MaxDepth {
				return false
			}
			mark(node.Left.Line(), node.Right.Line(), startsInDouble)
		case *syntax.Redirect:
			if node.Hdoc != nil {
				mark(node.Hdoc.Pos().Line()-1, max(node.ClosePos.Line(), node.Hdoc.End().Line()), startsInHeredoc)
				return false
			}
		}
		depth++
		return true
	}
	for _, stmt := range stmts {
		syntax.Walk(stmt, visit)
	}
	return starts
}

func lineExpands(line string, start lineStart) bool {
	if strings.HasPrefix(line, "^") {
		return true
	}
	single, double := start == startsInSingle, start == startsInDouble
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case single:
			single = c != '\''
		case c == '\\':
			i++
		case c == '"':
			double = !double
		case c == '\'' && !double:
			single = true
			if i > 0 && line[i-1] == '$' {
				i, single = skipEscaped(line, i+1), false
			}
		case c == '#' && !double && (i == 0 || strings.IndexByte(" \t;&()|<>", line[i-1]) >= 0):
			return false
		case c == '!' && designatesEvent(line[:i], line[i+1:], double):
			return true
		}
	}
	return false
}

// skipEscaped returns the offset of the quote that closes a $'...'.
func skipEscaped(line string, i int) int {
	for ; i < len(line) && line[i] != '\''; i++ {
		if line[i] == '\\' {
			i++
		}
	}
	return i
}

// designatesEvent reports whether a ! between before and after is expanded.
func designatesEvent(before, after string, inDouble bool) bool {
	switch {
	case after == "" || strings.IndexByte(" \t\n=", after[0]) >= 0:
		return false
	case inDouble && after[0] == '"':
		return false
	case strings.HasSuffix(before, "["):
		return strings.IndexByte(after, ']') < 0
	case strings.HasSuffix(before, "${"):
		return strings.IndexByte(after, '}') < 0
	}
	return !strings.HasSuffix(before, "$")
}
