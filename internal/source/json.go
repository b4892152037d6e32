package source

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/tailscale/hujson"
)

// ParseJSON reads UTF-8 text as JSON with comments and trailing commas, nested at
// most maxDepth deep. The value's offsets are those of text, and it holds no
// comments. Reading stops at the first error.
func ParseJSON(file string, text []byte, maxDepth int) (hujson.Value, List) {
	plain, tooDeep := prepareJSON(text, maxDepth)
	if tooDeep >= 0 {
		return hujson.Value{}, errorAt(NewLocator(file, text).At(tooDeep), "lists and objects are nested more than %d deep", maxDepth)
	}
	value, err := hujson.Parse(plain)
	if err == nil {
		return value, nil
	}
	// hujson gives the place only in its message, and its columns count bytes.
	var line, column int
	_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d:", &line, &column)
	offset := 0
	for range line - 1 {
		offset += bytes.IndexByte(plain[offset:], '\n') + 1
	}
	offset += max(column-1, 0)
	message := cmp.Or(errors.Unwrap(err), err).Error()
	return hujson.Value{}, errorAt(NewLocator(file, text).At(offset), "this is not valid JSON: %s%s", Tame(message), jsonAdvice(plain[offset:]))
}

// BlankComments returns JSON text with spaces for its comments, and reports whether
// the last of them has yet to be closed.
func BlankComments(text []byte) (plain []byte, open bool) {
	const end = "\n*/"
	plain, _ = prepareJSON(slices.Concat(text, []byte(end)), math.MaxInt)
	return plain[:len(text)], !bytes.HasSuffix(plain, []byte(end))
}

// prepareJSON makes up for what hujson lacks. It finds the offset at which nesting
// passes maxDepth, or -1. It blanks the no-break and zero-width spaces that text
// picks up on a web page, and comments, which may end at a lone carriage return.
func prepareJSON(text []byte, maxDepth int) (plain []byte, tooDeep int) {
	plain = slices.Clone(text)
	depth, inString := 0, false
	for i := 0; i < len(plain); i++ {
		switch c := plain[i]; {
		case c == '"':
			inString = !inString
		case inString && c == '\\':
			i++
		case inString:
		case c == '[', c == '{':
			if depth++; depth > maxDepth {
				return nil, i
			}
		case c == ']', c == '}':
			depth--
		case c == '/', c >= utf8.RuneSelf:
			size := ignorableLength(plain[i:])
			if size == 0 {
				return plain, -1 // hujson stops here too.
			}
			copy(plain[i:], bytes.Repeat([]byte(" "), size))
		}
	}
	return plain, -1
}

// ignorableLength measures the comment or the space that text starts with, if any.
func ignorableLength(text []byte) int {
	switch r, size := utf8.DecodeRune(text); {
	case bytes.HasPrefix(text, []byte("//")):
		if end := bytes.IndexAny(text, "\r\n"); end >= 0 {
			return end
		}
		return len(text)
	case bytes.HasPrefix(text, []byte("/*")):
		if end := bytes.Index(text[2:], []byte("*/")); end >= 0 {
			return end + len("/**/")
		}
	case unicode.Is(unicode.Zs, r), r == '\u200B', r == '\uFEFF':
		return size
	}
	return 0
}

// jsonMistakes has advice for the text at which reading stopped. The first match wins.
var jsonMistakes = []struct{ pattern, advice string }{
	{"```", "remove the Markdown code fence"},
	{`<<<<<<<`, "the file has an unresolved merge conflict"},
	{`#`, `a comment starts with "//"`},
	{`/\*`, `close the comment with "*/"`},
	{`['‘’‚“”„‟«»]|"[^"\n]*[“”][^"\n]*\n`, `use straight double quotes (")`},
	{`---|[\pL_]+\s*:`, "a key needs double quotes, and YAML is not read here"},
	{`\pL`, "text needs double quotes, and true, false and null are in lower case"},
	{`"[^"\n]*\\[^"\\/bfnrt]`, `for a backslash itself, write two (\\)`},
	{`"[^"\n]*\n`, "the string has no closing quote on its line"},
	{`"[^"\t]*"|[{\[]`, "a comma or a colon may be missing before it"},
}

func jsonAdvice(rest []byte) string {
	for _, mistake := range jsonMistakes {
		if regexp.MustCompile(`^(?:` + mistake.pattern + `)`).Match(rest) {
			return "; " + mistake.advice
		}
	}
	return ""
}
