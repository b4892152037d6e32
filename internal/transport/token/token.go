// Package token finds Regent's own tokens in headers, so that none is passed on.
package token

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strings"

	"github.com/regent/regent/internal/lazy"
)

// Prefix starts each token that Regent makes, so that people and secret
// scanners know one when they see it.
const Prefix = "regent_"

var (
	whole = lazy.Regexp(Prefix + `(admin_)?[A-Z2-7]{26}`)
	begun = lazy.Regexp(`\b` + Prefix)
)

// In reports whether a header's value holds a whole token, however it is wrapped.
func In(value string) bool { return slices.ContainsFunc(decodings(value), whole().MatchString) }

// InAuthorization is [In] for a credential, where the start of a token is enough.
func InAuthorization(value string) bool {
	return strings.Contains(value, Prefix) && begun().MatchString(value) || In(value)
}

// Words returns the parts of a value that could be a credential of any shape.
// One may hold punctuation itself, so the value is cut in several ways.
func Words(value string) (words []string) {
	for _, text := range decodings(value) {
		for _, marks := range []string{"", `"'`, `"':,;<>()[]{}`, `"':,;<>()[]{}=&\`} {
			words = append(words, strings.FieldsFunc(text, func(r rune) bool { return r <= ' ' || strings.ContainsRune(marks, r) })...)
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// decodings returns a value, and what it holds in percent or Basic encoding.
func decodings(value string) []string {
	texts := []string{value}
	if text, err := url.PathUnescape(value); err == nil && text != value {
		texts = append(texts, text)
	}
	if scheme, rest, _ := strings.Cut(strings.TrimSpace(value), " "); strings.EqualFold(scheme, "basic") {
		text, _ := base64.RawStdEncoding.DecodeString(strings.Trim(rest, " =")) // what precedes a fault still counts
		texts = append(texts, string(text))
	}
	return texts
}
