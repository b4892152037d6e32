package policy

import (
	"regexp"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp/internal/jsonc"
)

// HasSecret is the operator that looks for credentials.
const HasSecret Op = "has_secret"

// Results is the block of that name.
type Results struct {
	Origin
	Redact     []Redaction
	WithholdIf []Predicate
}

// RedactionKind says what a [Redaction] takes out.
type RedactionKind string

// The kinds of redaction.
const (
	RedactSecrets   RedactionKind = "secrets"
	RedactInvisible RedactionKind = "invisible"
	RedactRegex     RedactionKind = "regex"
	RedactPath      RedactionKind = "path"
)

// Redaction is an element of "redact".
type Redaction struct {
	Origin
	Kind  RedactionKind
	Regex string
	// Path has at least one step after result.data.
	Path Path
}

// Subject returns the regular expression or the path, if it has one.
func (r Redaction) Subject() string { return r.Regex + r.Path.String() }

var (
	resultsShape = jsonc.Shape{
		Noun:     `"results"`,
		Fields:   []string{"redact", "withhold_if", "description"},
		Mistakes: map[string]string{"mask": "redact", "deny_if": "withhold_if", "block_if": "withhold_if", "withhold": "withhold_if"},
	}
	redactionShape = jsonc.Shape{
		Noun:     `an element of "redact"`,
		Fields:   []string{"regex", "path", "id", "description"},
		Mistakes: map[string]string{"pattern": "regex", "field": "path"},
	}
	redactionNames = jsonc.Keywords[RedactionKind]{
		Noun: "redaction", Words: []RedactionKind{RedactSecrets, RedactInvisible},
		Mistakes: map[string]RedactionKind{"credentials": RedactSecrets, "tokens": RedactSecrets, "hidden": RedactInvisible, "unicode": RedactInvisible},
	}
)

func (l *loader) results(n *jsonc.Node) Results {
	results := Results{Origin: origin(n)}
	fields := l.fields(n, &resultsShape)
	l.withResult(func() {
		read(fields, "redact", &results.Redact, func(n *jsonc.Node) []Redaction { return each(jsonc.OneOrList(n), l.redaction) })
		read(fields, "withhold_if", &results.WithholdIf, listOf(l, l.predicate))
	})
	return results
}

func (l *loader) redaction(n *jsonc.Node) Redaction {
	r := Redaction{Origin: origin(n)}
	if n.Kind != jsonc.Object {
		r.Kind = redactionNames.Read(&l.Checker, n)
		return r
	}
	fields := l.fields(n, &redactionShape)
	switch regex, path := fields.Get("regex"), fields.Get("path"); {
	case (regex == nil) == (path == nil):
		l.Errorf(n, `an element of "redact" has either "regex" or "path"`)
	case regex != nil:
		l.checkRegex(regex)
		r.Kind, r.Regex = RedactRegex, regex.Text
		if compiled, err := regexp.Compile(r.Regex); err == nil && compiled.MatchString("") {
			l.Warnf(regex, `the regex matches even where there is nothing, so it may redact more or less than is meant; write "+" for "*"`)
		}
	default:
		if r.Kind, r.Path = RedactPath, l.path(path); r.Path.Root != "" && (r.Path.Root != ResultRoot || len(r.Path.Steps) < 2) {
			l.Errorf(path, `path %s must lead into the result's data, as "result.data.salary" does; to keep back all of a result, use "withhold_if"`, source.Quote(path.Text))
		}
	}
	return r
}
