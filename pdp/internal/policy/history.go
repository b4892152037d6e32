package policy

import (
	"errors"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp/internal/jsonc"
)

const (
	// HistoryRoot has a member for each name that is remembered.
	HistoryRoot = "history"
	// PromptName is the name under which a user's messages are remembered.
	PromptName = "prompt"

	maxHistoryNameBytes = 128
)

// The operators that read history, and the opposite of [Regex].
const (
	SeenIn    Op = "seen_in"
	NotSeenIn Op = "not_seen_in"
	NotRegex  Op = "not_regex"
)

// History is the block of that name, with its defaults filled in.
type History struct {
	// Scope is [ScopeGrant] or [ScopeSession].
	Scope Scope
	Keep  time.Duration
}

// Extract says which parts of a text stand in its place.
type Extract string

// What can be extracted.
const (
	ExtractWords Extract = "words"
	ExtractHosts Extract = "hosts"
	// ExtractLength is the number of a list's elements, and only for conditions.
	ExtractLength Extract = "length"
)

// Remember is an element of "remember", with its defaults filled in.
type Remember struct {
	Origin
	As string
	// From is nil if only the name is kept.
	From       *Path
	Extract    Extract
	Conditions []Condition
	For        time.Duration
	// OnSuccess says that it waits for a result that is no error.
	OnSuccess bool
	// IfUnread says that it also applies if the result is an error, is lost or cannot be read.
	IfUnread bool
}

// ReadsResult reports whether a condition is about the call's result.
func (c Condition) ReadsResult() bool { return c.Path.Root == ResultRoot }

// SeenNames returns the names among whose values a condition looks.
func (c Condition) SeenNames() (names []string) {
	if list, _ := c.Value.([]any); c.Op == SeenIn || c.Op == NotSeenIn {
		for _, name := range list {
			names = append(names, name.(string))
		}
	}
	return names
}

var (
	historyShape = jsonc.Shape{
		Noun:     `"history"`,
		Fields:   []string{"scope", "keep", "description"},
		Mistakes: map[string]string{"for": "keep", "ttl": "keep", "window": "keep"},
	}
	rememberShape = jsonc.Shape{
		Noun:     `an element of "remember"`,
		Fields:   []string{"as", "from", "extract", "conditions", "on", "for", "id", "description"},
		Required: map[string]string{"as": `"NAME"`},
		Mistakes: map[string]string{"name": "as", "path": "from", "value": "from", "when": "conditions", "if": "conditions", "keep": "for", "ttl": "for"},
	}
	historyScopes = jsonc.Keywords[Scope]{Noun: "scope", Words: []Scope{ScopeGrant, ScopeSession}}
	extracts      = jsonc.Keywords[Extract]{
		Noun: "extract", Words: []Extract{ExtractWords, ExtractHosts}, Mistakes: map[string]Extract{"urls": ExtractHosts, "domains": ExtractHosts},
	}
	moments = jsonc.Keywords[string]{Noun: "moment", Words: []string{"call", "success"}, Mistakes: map[string]string{"result": "success", "allow": "call"}}
)

func (l *loader) historyBlock(n *jsonc.Node) {
	fields := l.fields(n, &historyShape)
	read(fields, "scope", &l.history.Scope, func(n *jsonc.Node) Scope { return historyScopes.Read(&l.Checker, n) })
	read(fields, "keep", &l.history.Keep, l.lifetime)
}

func (l *loader) lifetime(n *jsonc.Node) time.Duration {
	if n.Kind != jsonc.String && n.Kind != jsonc.Number {
		l.Mismatch(n, `a duration, such as "10m"`, "")
		return 0
	}
	lifetime, err := ParseWindow(n.Text)
	if err != nil {
		l.Errorf(n, "the duration %s %v", source.Quote(n.Text), err)
	}
	return lifetime
}

// CheckHistoryName says why a text cannot be a name in history. It does not quote it.
func CheckHistoryName(name string) error {
	if name == "" || len(name) > maxHistoryNameBytes || strings.ContainsFunc(name, unicode.IsControl) {
		return errors.New("a name in history must be a string of 1 to 128 bytes, with no control character")
	}
	return nil
}

// ErrPromptIsReserved refuses a rule that would pass off other text as the user's.
var ErrPromptIsReserved = errors.New(`the name "prompt" is for the user's own messages; remember this under another`)

func (l *loader) historyName(n *jsonc.Node) Located[string] {
	name := l.located(n)
	if err := CheckHistoryName(name.Value); err != nil && name.Value != "" {
		l.Errorf(n, "%v", err)
	}
	return name
}

// usedName reads a name that something else must remember.
func (l *loader) usedName(n *jsonc.Node) Located[string] {
	name := l.historyName(n)
	l.usedNames = append(l.usedNames, name)
	return name
}

func (l *loader) seenNames(n *jsonc.Node) []any {
	names := []any{}
	for _, element := range jsonc.OneOrList(n) {
		names = append(names, l.usedName(element).Value)
	}
	return names
}

// conditionExtract reads the "extract" of a condition whose operator has been read.
func (l *loader) conditionExtract(op Op, n *jsonc.Node) Extract {
	known := extracts
	known.Words = append(slices.Clip(known.Words), ExtractLength)
	extract := known.Read(&l.Checker, n)
	switch {
	case extract == ExtractLength:
		if op != "" && !slices.Contains([]Op{Eq, Neq, In, NotIn, Lt, Lte, Gt, Gte}, op) {
			l.Errorf(n, "%q cannot test a length, which is a number", op)
		}
	case extract == ExtractWords:
		l.Errorf(n, `a condition can only extract "hosts" or "length"; "words" is for "remember"`)
	case slices.Contains([]Op{Lt, Lte, Gt, Gte, Under, NotUnder}, op):
		l.Errorf(n, "%q cannot test a host", op)
	}
	return extract
}

func (l *loader) remember(n *jsonc.Node) Remember {
	r := Remember{Origin: origin(n), For: l.history.Keep}
	fields := l.fields(n, &rememberShape)
	fields.Each("as", func(n *jsonc.Node) {
		if r.As = l.historyName(n).Value; r.As == PromptName {
			l.Errorf(n, "%v", ErrPromptIsReserved)
		}
	})
	l.withResult(func() {
		read(fields, "conditions", &r.Conditions, listOf(l, l.condition))
		read(fields, "from", &r.From, func(n *jsonc.Node) *Path { return new(l.path(n)) })
	})
	read(fields, "extract", &r.Extract, func(n *jsonc.Node) Extract { return extracts.Read(&l.Checker, n) })
	read(fields, "for", &r.For, l.lifetime)
	switch {
	case r.From == nil && r.Extract != "":
		l.Errorf(fields.Get("extract"), `"extract" needs a text to take from; add "from"`)
	case r.From == nil || r.From.Root == "":
	case r.From.Root != argsRoot && r.From.Root != ResultRoot || len(r.From.Steps) == 0:
		l.Errorf(fields.Get("from"), `"from" must be a path in "args" or "result", such as "args.id" or "result.data[*].id"`)
	}
	var on string
	read(fields, "on", &on, func(n *jsonc.Node) string { return moments.Read(&l.Checker, n) })
	readsResult := r.From != nil && r.From.Root == ResultRoot || slices.ContainsFunc(r.Conditions, Condition.ReadsResult)
	if on == "call" && readsResult {
		l.Errorf(fields.Get("on"), `there is no result yet on "call"; remove "on", or do not read the result`)
	}
	r.OnSuccess, r.IfUnread = on == "success" || readsResult, on == "" && readsResult && r.From == nil
	return r
}

// ReviewHistory warns of names that nothing remembers, and of a result that counts as
// a success when it is none. Custom Rego remembers the names in custom.
func (d *Document) ReviewHistory(custom []string) (problems source.List) {
	if len(d.usedNames) == 0 {
		return nil
	}
	known, entries := append([]string{PromptName}, custom...), slices.Concat(d.Entries(), d.Methods)
	required := map[string]bool{}
	for _, entry := range entries {
		for _, path := range entry.stoppedBy(false) {
			if path.Root == HistoryRoot {
				required[path.Steps[0].Key] = true
			}
		}
	}
	for _, entry := range entries {
		for _, r := range entry.Remember {
			if known = append(known, r.As); r.IfUnread && required[r.As] {
				problems.Warnf(r.Position, `a rule requires %s, which is also remembered if the result is an error or is lost; add "on": "success"`, source.Quote(r.As))
			}
		}
	}
	for _, name := range d.usedNames {
		switch meant, near := source.Closest(name.Value, known); {
		case slices.Contains(known, name.Value), slices.Contains(custom, ""):
		case near:
			problems.Warnf(name.Position, "nothing remembers %s; did you mean %s?", source.Quote(name.Value), source.Quote(meant))
		default:
			problems.Warnf(name.Position, `nothing remembers %s; give some tool "remember": [{"as": %[1]s}]`, source.Quote(name.Value))
		}
	}
	return problems
}
