package bash

import (
	"regexp"
	"slices"
	"strings"

	"github.com/regent/regent/internal/lazy"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// printing is what is known about a command's output without knowing its text.
type printing uint8

const (
	printsAnything printing = iota
	// printsFolder is the working directory.
	printsFolder
	// printsToken is one number or name that holds no shell syntax and is no flag.
	printsToken
	// printsNumber and printsNumbers may also print nothing.
	printsNumber
	printsNumbers
	// printsNames is any number of words, none of which begins with a dash.
	printsNames
)

// gitNameOptions leave Git printing only hashes, names of refs or absolute paths.
const gitNameOptions = `--(short(=\d+)?|abbrev-ref|abbrev=\d+|verify|quiet|symbolic-full-name|show-toplevel|git-dir|fork-point|octopus|` +
	`tags|always|long|dirty|exact-match|first-parent|count|max-count=\d+|max-parents=\d|all)|-q|-n ?\d+|-\d+`

// printers has the programs whose output is harmless when their arguments,
// joined by spaces, match.
var printers = map[string]struct {
	printing
	args func() *regexp.Regexp
}{
	"pwd":      {printsFolder, lazy.Regexp(`^(-[LP])?$`)},
	"mktemp":   {printsToken, lazy.Regexp(`^((-[dqu]+|--directory|--suffix=[\w.]+)( |$))*((-d?t |/tmp/)?\w[\w.-]{0,64}XXX)?$`)},
	"nproc":    {printsToken, lazy.Regexp(`^(--all)?$`)},
	"id":       {printsToken, lazy.Regexp(`^-[ug]$`)},
	"wc":       {printsToken, lazy.Regexp(`^-[lwcm]$`)},
	"date":     {printsToken, lazy.Regexp(`^(-u )?\+%[sNYmdHMSjF](%[sNYmdHMSjF]|%3N|[_-])*$`)},
	"grep":     {printsNumber, lazy.Regexp(`^-[iEFvw]*c[iEFvw]* [^ -][^ ]*( \w[\w.-]*\.\w+)?$`)},
	"stat":     {printsNumber, lazy.Regexp(`^(-c ?|--format=)%[sXYZ] [^ -][^ ]*$`)},
	"seq":      {printsNumbers, lazy.Regexp(`^(-w )?\d+( \d+){0,2}$`)},
	"pidof":    {printsNumbers, lazy.Regexp(`^\w[\w.-]*$`)},
	"whoami":   {printsNames, lazy.Regexp(`^$`)},
	"hostname": {printsNames, lazy.Regexp(`^(-[sf])?$`)},
	"uname":    {printsNames, lazy.Regexp(`^(-[smrn])?$`)},
	"lsof":     {printsNumbers, lazy.Regexp(`^(-t -i ?|-ti ?)(?i:tcp|udp)?:[\d,-]+( -sTCP:LISTEN)?$|^-i ?(?i:tcp)?:\d+ -t$`)},
	"go":       {printsNames, lazy.Regexp(`^list( -m)?( \w[\w./-]*| \.[\w./-]*)*$`)},
	"docker":   {printsNames, lazy.Regexp(`^(compose )?(ps|images)( -a| --all)? (-a?qa?|--quiet)( -a| (-f|--filter)[ =]\w\S*| \w\S*)*$`)},
	"git": {printsNames, lazy.Regexp(`^(-C [^\s-]\S* )?(` + strings.Join([]string{
		`branch --show-current`,
		`(merge-base|rev-parse|symbolic-ref|describe|rev-list)( (` + gitNameOptions + `|[\w@]\S*))*`,
		`(log|show -s)( -n ?\d+| -\d+| --reverse)* --(format=|pretty=(format:)?)%[Hh]( -n ?\d+| -\d+| --| [^\s-]\S*)*`,
		`remote`, `write-tree`, `stash create`,
	}, "|") + `)$`)},
	"pgrep": {printsNumbers, lazy.Regexp(`^(-[fxno]+ )?\w[\w.-]*$`)},
}

func classifyOutput(program string, args []word.Word) printing {
	printer, listed := printers[program]
	if !listed {
		return printsAnything
	}
	texts := make([]string, len(args))
	for i, arg := range args {
		text, known := arg.Value()
		switch {
		case !known && program == "seq" && isNumeric(value{arg}):
			text = "1"
		case arg.IsPlain() && !arg.MayHoldFlags() && !isOption(arg):
			text = "name"
		case !known || len(text) > 256 || strings.Contains(text, " ") && (program == "mktemp" || printer.printing == printsNames),
			printer.printing == printsNames && strings.ContainsAny(text, "*?["):
			return printsAnything
		}
		texts[i] = text
	}
	if !printer.args().MatchString(strings.Join(texts, " ")) {
		return printsAnything
	}
	return printer.printing
}

// printed returns all that a command prints, if it only passes on given text.
func (w *walker) printed(name string, c call) *word.Word {
	args := c.words[1:]
	switch name {
	case "echo":
		return w.echoed(args)
	case "printf":
		if len(args) > 0 && args[0].Is("--") {
			return w.formatted(args[1:])
		}
		if len(args) > 0 && !isOption(args[0]) {
			return w.formatted(args)
		}
	case "cat":
		if len(args) == 1 && !args[0].Is("-") {
			file, _ := w.substitutedFile(args[0])
			return file.text
		}
		if len(args) <= 1 && !c.stdin.shared {
			return c.stdin.text
		}
	case "tee":
		if !c.stdin.shared && !slices.ContainsFunc(args, func(arg word.Word) bool {
			text, known := arg.Value()
			return !known || strings.HasPrefix(text, "--") || strings.Contains(text, "dev/") || strings.Contains(text, "proc/")
		}) {
			return c.stdin.text
		}
	}
	return nil
}

func (w *walker) echoed(args []word.Word) *word.Word {
	end, decodes := "\n", false
	for len(args) > 0 && isOption(args[0]) {
		flags, known := args[0].Value()
		if !known || strings.Trim(flags[1:], "neE") != "" {
			break
		}
		if w.src.dialect != bash && flags != "-n" {
			return nil
		}
		if strings.Contains(flags, "n") {
			end = ""
		}
		if i := strings.LastIndexAny(flags, "eE"); i >= 0 {
			decodes = flags[i] == 'e'
		}
		args = args[1:]
	}
	if !w.spend(cost(args...)) {
		return nil
	}
	text := word.Concat(word.Join(args, " "), word.Of(end))
	text.Splits = false
	if decodes || w.src.dialect != bash || w.echoDecodes {
		decoded, exact := unescapeWord(text)
		if !exact || !decodes && !sameWord(decoded, text) {
			return nil
		}
		return &decoded
	}
	return &text
}

func unescapeWord(text word.Word) (decoded word.Word, exact bool) {
	var b word.Builder
	for _, part := range text.Parts {
		if part.Kind == word.Literal {
			if part.Text, exact = unescape(part.Text, echoEscapes); !exact {
				return text, false
			}
		}
		b.Add(part)
	}
	return b.Word(), true
}

// formatted returns what printf prints, if its format has only %s, %b and %%.
func (w *walker) formatted(args []word.Word) *word.Word {
	if len(args) == 0 {
		return nil
	}
	format, known := args[0].Value()
	if !known || w.src.dialect != bash && strings.Contains(format, `\x`) || strings.Contains(format, `\%`) {
		return nil
	}
	var b word.Builder
	for args = args[1:]; w.spend(partCost + len(format)); {
		rest, ok := w.formatOnce(&b, format, args)
		if !ok {
			return nil
		}
		if len(rest) == 0 || len(rest) == len(args) {
			return new(b.Word())
		}
		args = rest
	}
	return nil
}

// formatOnce goes through a format once, and returns the arguments that are left.
func (w *walker) formatOnce(b *word.Builder, format string, args []word.Word) (rest []word.Word, ok bool) {
	for {
		text, after, found := strings.Cut(format, "%")
		if text, ok = unescape(text, formatEscapes); !ok {
			return nil, false
		}
		b.AddText(text)
		switch {
		case !found:
			return args, true
		case after == "" || strings.IndexByte("%sb", after[0]) < 0:
			return nil, false
		case after[0] == '%':
			b.AddText("%")
		case len(args) > 0:
			arg := args[0]
			if after[0] == 'b' {
				arg, ok = unescapeWord(arg)
			}
			if !ok || !w.spend(cost(arg)) {
				return nil, false
			}
			b.Add(arg.Parts...)
			args = args[1:]
		}
		format = after[1:]
	}
}
