package compiler

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
)

// quote returns the Rego string that is exactly text, on one line. What cannot
// be seen is escaped, so that the output reads as it runs.
func quote(text string) string {
	var b strings.Builder
	b.WriteByte('"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			b.WriteByte('\\')
			b.WriteRune(r)
		case r == '\n':
			b.WriteString(`\n`)
		case r == '\t':
			b.WriteString(`\t`)
		case visible(r):
			b.WriteRune(r)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&b, `\u%04x`, unit)
			}
		}
	}
	b.WriteByte('"')
	return b.String()
}

// quoteRegex is quote, but spares a pattern's backslashes where it can.
func quoteRegex(pattern string) string {
	if strings.ContainsFunc(pattern, func(r rune) bool { return r == '`' || !visible(r) }) {
		return quote(pattern)
	}
	return "`" + pattern + "`"
}

func visible(r rune) bool { return unicode.IsPrint(r) && r != unicode.ReplacementChar }

// quoteAll quotes each text.
func quoteAll(texts []string) []string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = quote(text)
	}
	return quoted
}

// set returns the Rego set of the given terms, without repeats.
func set(terms []string) string {
	if len(terms) == 0 {
		return "set()"
	}
	return list("{", distinct(terms), "}")
}

// distinct returns texts without their repeats.
func distinct(texts []string) []string {
	seen := make(map[string]bool, len(texts))
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool {
		repeated := seen[text]
		seen[text] = true
		return repeated
	})
}

// literal returns the Rego term for a JSON value of a policy.
func literal(value any) string {
	var items []string
	switch value := value.(type) {
	case string:
		return quote(value)
	case json.Number:
		return value.String()
	case bool:
		return fmt.Sprint(value)
	case []any:
		for _, item := range value {
			items = append(items, literal(item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			items = append(items, quote(key)+": "+literal(value[key]))
		}
		return "{" + strings.Join(items, ", ") + "}"
	}
	return "null"
}

var identifier = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// selector returns what follows an object to take its member key.
func selector(key string) string {
	if identifier.MatchString(key) && !slices.Contains(keywords, key) {
		return "." + key
	}
	return "[" + quote(key) + "]"
}

// keywords may not follow a dot in every release of OPA.
var keywords = strings.Fields("and as contains default else every false if import in not null or package some true with")
