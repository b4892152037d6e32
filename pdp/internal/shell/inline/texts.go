package inline

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/regent/regent/internal/lazy"
	"github.com/regent/regent/pdp/internal/shell/table"
	"github.com/regent/regent/pdp/internal/shell/word"
)

const blanks = " \t\r\n"

// combine applies concatenation, Python's and Ruby's % or a path's /.
func (e *evaluator) combine(left value, operator string, right value) value {
	if left.kind == nothing {
		return right
	}
	if right.kind == nothing {
		return left
	}
	switch right = e.charge(right); {
	case operator == "%" && left.kind == text:
		return e.charge(left).format(percentField(), right.asItems())
	case operator == "/" && left.kind == path, operator == "+" && left.kind == path && e.language == Ruby:
		return value{kind: path, parts: descend(left.parts, right.asText())}
	case operator == "/" && right.kind == text && !left.isText(): // Only a path can be divided by a text.
		return value{kind: path, parts: descend(parts{computed}, right.parts)}
	case operator != e.concat:
	case left.kind == list || right.kind == list:
		return value{kind: list, items: append(left.asItems(), right.asItems()...)}
	case left.isText() || right.isText():
		return value{kind: text, parts: append(left.asText(), right.asText()...)}
	}
	return value{kind: opaque}
}

// method calls a method of a text, path or list.
func (e *evaluator) method(of value, args arguments) value {
	member := of.member
	of.member = ""
	switch {
	case sameValue[member]:
		return of
	case member == "join" && of.kind == list:
		if separator := args.first().parts.known(); len(separator) <= maxSeparator {
			return value{kind: text, parts: join(of.items, separator)}
		}
	case of.kind == text:
		return textMethod(of, member, args)
	case of.kind == path:
		return e.pathMethod(of, member, args)
	}
	return value{kind: opaque}
}

// sameValue has the methods that leave a command or path as it is.
var sameValue = table.Set("strip trim chomp encode freeze toString to_s resolve absolute")

const maxSeparator = 8

func textMethod(of value, member string, args arguments) value {
	switch separator := args.first().parts.known(); {
	case member == "split" && len(separator) <= 1:
		return of.parts.split(cmp.Or(separator, blanks))
	case member == "shellsplit":
		return of.parts.shellSplit()
	case member == "join" && args.first().kind == list && of.size() <= maxSeparator:
		return value{kind: text, parts: join(args.first().items, of.parts.known())}
	case member == "format":
		return of.format(braceField(), args.items())
	}
	return value{kind: opaque}
}

var pathRemovals = map[string]string{"unlink": removeFile, "delete": removeFile, "rmdir": removeFolder, "rmtree": removeTree}

func (e *evaluator) pathMethod(of value, member string, args arguments) value {
	switch member {
	case "expanduser", "expand_path":
		return value{kind: path, parts: withHome(of.parts, "~")}
	case "joinpath", "join":
		return joinsPath(path)(e, append(arguments{{value: of}}, args...))
	}
	if command, ok := pathRemovals[member]; ok {
		return e.remove(command, []parts{of.parts}, nil)
	}
	return e.fileMethod(of, member, args)
}

var (
	percentField = lazy.Regexp(`%%|%(?:\(\w*\))?[-+ #\d.]*[a-zA-Z]`)
	braceField   = lazy.Regexp(`\{\{|\}\}|\{[^{}]*\}`)
)

// format fills the fields of a format: %s and {} in order, others with what is not known.
func (v value) format(field *regexp.Regexp, args []parts) value {
	var out parts
	for _, part := range v.asText().word().Parts {
		if part.Kind != word.Literal {
			out = append(out, part)
			continue
		}
		done := 0
		for _, at := range field.FindAllStringIndex(part.Text, -1) {
			out = append(out, literal(part.Text[done:at[0]])...)
			done = at[1]
			switch f := part.Text[at[0]:done]; {
			case f[0] == f[1]:
				out = append(out, literal(f[:1])...)
			case len(args) > 0 && (f == "%s" || f == "{}"):
				out, args = append(out, args[0]...), args[1:]
			default:
				out, args = append(out, computed), args[min(1, len(args)):]
			}
		}
		out = append(out, literal(part.Text[done:])...)
	}
	return value{kind: text, parts: out}
}

// descend joins paths as Python does: an absolute one starts afresh.
func descend(folder, below parts) parts {
	first := below.word().Parts
	if folder == nil || len(first) > 0 && (first[0] == home || strings.HasPrefix(first[0].Text, "/")) {
		return below
	}
	return append(append(folder, literal("/")...), below...)
}

// withHome replaces the spelling of the home folder that starts a path.
func withHome(p parts, spelling string) parts {
	rest, ok := p.cutPrefix(spelling)
	if !ok {
		return p
	}
	user, _, _ := strings.Cut(rest.word().Head(), "/")
	if user != "" && spelling != "~" {
		return p
	}
	return append(parts{{Kind: word.Home, Text: user}}, rest.word().From(len(user)).Parts...)
}

func expandsHome(spelling string) function {
	return func(_ *evaluator, args arguments) value {
		return value{kind: text, parts: withHome(args.first().asText(), spelling)}
	}
}

func joinsPath(kind valueKind) function {
	return func(_ *evaluator, args arguments) value {
		var joined parts
		for _, item := range args.items() {
			joined = descend(joined, item)
		}
		if joined == nil {
			joined = literal(".")
		}
		return value{kind: kind, parts: joined}
	}
}

func joinsAll(_ *evaluator, args arguments) value {
	return value{kind: text, parts: join(args.items(), "/")}
}

func givesFirst(_ *evaluator, args arguments) value { return args.first() }

func givesText(_ *evaluator, args arguments) value {
	return value{kind: text, parts: args.first().asText()}
}

func splitsWords(_ *evaluator, args arguments) value {
	return args.first().asText().shellSplit()
}

func formats(_ *evaluator, args arguments) value {
	items := args.items()
	return args.first().format(percentField(), items[min(1, len(items)):])
}

func imports(e *evaluator, args arguments) value { return e.module(args.first().parts.known()) }

func getsMember(e *evaluator, args arguments) value {
	return e.member(args.first(), args.positional(1).parts.known())
}

func getsVariable(_ *evaluator, args arguments) value {
	variable := args.first().parts.known()
	if variable == "HOME" {
		return value{kind: text, parts: parts{home}}
	}
	return value{kind: opaque, variable: variable}
}
