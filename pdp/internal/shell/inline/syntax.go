package inline

import "github.com/regent/regent/pdp/internal/shell/table"

// syntax is what the lexer and the evaluator know of a language's grammar.
type syntax struct {
	lineComment string
	// blockComments are pairs of an opener and a closer. One that begins with a
	// line feed counts at the start of a line only; one with no closer ends the code.
	blockComments [][2]string
	// quotes are tried in order, so a longer opener comes first.
	quotes []quote
	// quoteWords are Perl's q, qq and their like, and percentQuotes Ruby's %q and
	// its like. The character after the name is the opener.
	quoteWords, percentQuotes map[string]quote
	// stringPrefixes is set for Python's r"" and f"".
	stringPrefixes bool
	heredocs       bool
	regexes        bool
	// regexClasses is set if a slash between [ and ] does not end a regex.
	regexClasses bool
	// sigils are the characters that may start a name, besides letters.
	sigils string
	// keywords end an expression, and a regex may follow them.
	keywords map[string]bool

	// members are the operators that select a member, and concat joins strings.
	members []string
	concat  string
	// bareCalls is set if a call needs no parentheses.
	bareCalls bool
	// freeForm is set if the end of a line does not end a statement.
	freeForm bool
}

// quote is one way to write a string.
type quote struct {
	open, close string
	escapes     escapes
	// code opens an interpolation that a } closes.
	code string
	// variables is set if $name and @name interpolate.
	variables bool
	oneLine   bool
	yields    yield
}

// escapes says what a backslash does.
type escapes uint8

const (
	cooked        escapes = iota // \n and its like; before another character it is dropped
	cookedKeeping                // the same, but before another character it is kept
	minimal                      // it only escapes itself and the quote
	raw                          // it is kept, and so is the character after it
)

// yield is what a quoted text becomes.
type yield uint8

const (
	aString      yield = iota
	aCommand           // run by a shell, as between backticks
	aWordList          // split at white space
	aPattern           // a regex, whose text is of no interest
	aReplacement       // a regex and a second part, as in s/a/b/
)

var (
	perlString = quote{open: `"`, close: `"`, code: "@{", variables: true}
	rubyString = quote{open: `"`, close: `"`, code: "#{"}
	plain      = quote{open: `'`, close: `'`, escapes: minimal}
)

func (q quote) between(opener, closer string) quote {
	q.open, q.close = opener, closer
	return q
}

func (q quote) yielding(y yield) quote {
	q.yields = y
	return q
}

var syntaxes = map[Language]*syntax{
	Python: {
		lineComment: "#",
		quotes: []quote{
			{open: `"""`, close: `"""`, escapes: cookedKeeping},
			{open: `'''`, close: `'''`, escapes: cookedKeeping},
			{open: `"`, close: `"`, escapes: cookedKeeping, oneLine: true},
			{open: `'`, close: `'`, escapes: cookedKeeping, oneLine: true},
		},
		stringPrefixes: true,
		keywords:       table.Set("and or not if elif else for in is while with as return yield await lambda assert"),
		members:        []string{"."},
		concat:         "+",
	},
	Node: {
		lineComment:   "//",
		blockComments: [][2]string{{"/*", "*/"}, {"\n#!", "\n"}},
		quotes: []quote{
			{open: `"`, close: `"`, oneLine: true},
			{open: `'`, close: `'`, oneLine: true},
			{open: "`", close: "`", code: "${"},
		},
		regexes: true, regexClasses: true,
		sigils:   "$",
		keywords: table.Set("const let var new await return typeof void throw case else do in of yield"),
		members:  []string{".", "?."},
		concat:   "+",
	},
	Perl: {
		lineComment:   "#",
		blockComments: [][2]string{{"\n=pod", "\n=cut"}, {"\n=head", "\n=cut"}, {"\n=begin", "\n=cut"}, {"\n__END__", ""}},
		quotes:        []quote{perlString, plain, perlString.between("`", "`").yielding(aCommand)},
		quoteWords: table.ByName(map[string]quote{
			"q": plain, "qq": perlString, "qw": plain.yielding(aWordList), "qx": perlString.yielding(aCommand),
			"m qr": plain.yielding(aPattern), "s tr y": plain.yielding(aReplacement),
		}),
		heredocs: true, regexes: true,
		sigils:    "$@",
		keywords:  table.Set("and or xor not if elsif unless while until for foreach return print say split grep map"),
		members:   []string{"->", "::"},
		concat:    ".",
		bareCalls: true, freeForm: true,
	},
	Ruby: {
		lineComment:   "#",
		blockComments: [][2]string{{"\n=begin", "\n=end"}, {"\n__END__", ""}},
		quotes:        []quote{rubyString, plain, rubyString.between("`", "`").yielding(aCommand)},
		percentQuotes: table.ByName(map[string]quote{
			"q s": plain, "Q": rubyString, "w i": plain.yielding(aWordList), "W I": rubyString.yielding(aWordList),
			"x": rubyString.yielding(aCommand), "r": rubyString.yielding(aPattern),
		}),
		heredocs: true, regexes: true,
		sigils:    "$@",
		keywords:  table.Set("and or not if elsif else unless while until when then do end rescue return"),
		members:   []string{".", "&.", "::"},
		concat:    "+",
		bareCalls: true,
	},
	Awk: {
		lineComment: "#",
		quotes:      []quote{{open: `"`, close: `"`, oneLine: true}},
		regexes:     true, regexClasses: true,
		sigils:   "$",
		keywords: table.Set("print printf else do return in"),
	},
}
