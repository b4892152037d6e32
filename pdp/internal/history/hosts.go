package history

import (
	"net/netip"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/publicsuffix"
)

// privateEndings are top-level domains that no registry lists.
var privateEndings = []string{"example", "test", "invalid", "localhost", "local", "internal", "lan", "corp", "home"}

// dots turns the full stops that clients take for a dot into one.
var dots = strings.NewReplacer("。", ".", "．", ".", "｡", ".")

// Hosts returns the host of each URL in a text, in lower case and without repeats.
//
// After a scheme, anything counts. Without one, a name counts if it ends in a top-level
// domain, starts with www, or has a port or a path. The domain of an e-mail address
// counts only if the text is nothing else, as a client could then take it for a URL.
func Hosts(text string) []string {
	f := hostFinder{had: map[string]bool{}}
	words := strings.Fields(dots.Replace(text))
	for _, word := range words {
		f.afterSchemes(word)
		if strings.ContainsAny(word, ".:") {
			for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return strings.ContainsRune("()[]{}<>\"'`,;|", r) }) {
				f.bare(part, len(words) == 1)
			}
		}
	}
	return f.hosts
}

type hostFinder struct {
	hosts []string
	had   map[string]bool
}

func (f *hostFinder) add(host string) {
	if host = lowerASCII(strings.TrimRight(host, "._")); host != "" && !f.had[host] {
		f.had[host], f.hosts = true, append(f.hosts, host)
	}
}

// isHostRune includes what cannot be seen and percent signs, so that a host which
// hides behind them is never taken for a part of itself.
func isHostRune(r rune) bool {
	if r >= utf8.RuneSelf {
		return !unicode.IsPunct(r)
	}
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(".-_%", r)
}

// cutHost splits a text after the host that it starts with.
func cutHost(text string) (host, rest string) {
	if end := strings.IndexFunc(text, func(r rune) bool { return !isHostRune(r) }); end >= 0 {
		return text[:end], text[end:]
	}
	return text, ""
}

func (f *hostFinder) afterSchemes(word string) {
	for {
		scheme, rest, found := strings.Cut(word, ":")
		if !found {
			return
		}
		word = strings.TrimLeft(rest, `/\`)
		slashes, scheme := len(rest)-len(word), lowerASCII(scheme)
		// Browsers take any number of slashes after these.
		if isWeb := strings.HasSuffix(scheme, "http") || strings.HasSuffix(scheme, "https"); !isWeb && slashes != 2 {
			continue
		}
		// Clients differ on whether a backslash ends the host.
		for _, ends := range []string{`/?#<>"\`, `/?#<>"`} {
			authority := word[:min(len(word), maxAuthority)]
			if end := strings.IndexAny(authority, ends); end >= 0 {
				authority = authority[:end]
			} else if len(word) > maxAuthority {
				f.add(authority) // Where it ends is not looked for, and no list has this.
				break
			}
			authority = authority[strings.LastIndexByte(authority, '@')+1:]
			host, _ := cutHost(authority)
			if end := strings.IndexByte(authority, ']'); end > 0 && authority[0] == '[' {
				host = authority[:end+1]
			}
			f.add(host)
		}
	}
}

// maxAuthority keeps the search linear.
const maxAuthority = 1024

// bare finds the hosts that have no scheme, up to the first that has a path.
func (f *hostFinder) bare(part string, alone bool) {
	for afterAt := false; part != ""; {
		run, rest := cutHost(part)
		name := strings.Trim(run, ".-_")
		port := len(rest) > 1 && rest[0] == ':' && unicode.IsDigit(rune(rest[1]))
		path := strings.HasPrefix(rest, "/") || len(rest) > 1 && strings.ContainsAny(rest[:1], "?#")
		switch {
		case strings.HasPrefix(rest, "@"), afterAt && !port && !path && !alone:
		case isHost(lowerASCII(name)), (port || path) && endsInLetters(name), port && name == "localhost":
			if f.add(name); port || path {
				return
			}
		default: // Some scripts put no space around a name.
			for piece := range strings.FieldsFuncSeq(name, func(r rune) bool { return r >= utf8.RuneSelf }) {
				if piece = strings.Trim(piece, ".-_"); isHost(lowerASCII(piece)) {
					f.add(piece)
				}
			}
		}
		_, size := utf8.DecodeRuneInString(rest)
		afterAt, part = run != "" && strings.HasPrefix(rest, "@"), rest[size:]
	}
}

func endsInLetters(name string) bool {
	dot := strings.LastIndexByte(name, '.')
	return dot > 0 && len(name)-dot > 2 && !strings.ContainsFunc(name[dot+1:], unicode.IsDigit)
}

// isHost reports whether a name in lower case is a host by its form alone.
func isHost(name string) bool {
	dot := strings.LastIndexByte(name, '.')
	if dot <= 0 {
		return false
	}
	ending := name[dot+1:]
	if _, err := netip.ParseAddr(name); err == nil || strings.HasPrefix(name, "www.") || slices.Contains(privateEndings, ending) {
		return true
	}
	_, listed := publicsuffix.PublicSuffix(name[strings.LastIndexByte(name[:dot], '.')+1:])
	if !listed {
		_, listed = publicsuffix.PublicSuffix("a." + ending)
	}
	return listed
}
