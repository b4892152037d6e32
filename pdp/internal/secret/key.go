package secret

import "strings"

const (
	dashes = "-----"
	// keyLine is the least that a full line of a key has, and keyGap the most between two:
	// a header, or the line numbers and quotes of whatever shows the key.
	keyLine, keyGap = 32, 160
)

// shortBody is what a key has between its marks if it is too short for a full line.
var shortBody = classOf("AZaz09", "+/=.\\\r\n\t ")

// privateKey finds a key in PEM's or PuTTY's form, even with its start or its end cut off.
func privateKey(text string, at int) (Span, bool) {
	if strings.HasPrefix(text[at:], "Private-Lines: ") {
		end := keyEnd(text, at, "Private-")
		return Span{at, end}, end > at
	}
	if end, isMark := keyMark(text, at, "END "); isMark {
		start := keyStart(text, at)
		return Span{start, end}, start < at
	}
	body, isMark := keyMark(text, at, "BEGIN ")
	if !isMark {
		return Span{}, false
	}
	end := keyEnd(text, body, dashes)
	if gap := strings.Index(text[end:min(len(text), end+keyGap)], dashes); gap >= 0 {
		isShort := shortBody.skip(text, body) == end+gap && strings.Trim(text[body:end+gap], ".\\nr\r\n\t ") != ""
		if closed, isMark := keyMark(text, end+gap, "END "); isMark && (end > body || isShort) {
			return Span{at, closed}, true
		}
	}
	return Span{at, end}, end > body
}

// keyMark returns the end of a line such as "-----BEGIN RSA PRIVATE KEY-----".
func keyMark(text string, at int, word string) (end int, isMark bool) {
	if !strings.HasPrefix(text[at:], dashes) || !strings.HasPrefix(text[at+len(dashes):], word) {
		return 0, false
	}
	label, _, closed := strings.Cut(text[at+len(dashes):min(len(text), at+64)], dashes)
	return at + len(label) + 2*len(dashes), closed && strings.Contains(label, "PRIVATE KEY")
}

// keyEnd returns the end of the lines of base64 that follow a place, up to a stop.
func keyEnd(text string, from int, stop string) int {
	end := from
	for at := from + 1; at < len(text) && at-end < keyGap && !strings.HasPrefix(text[at:], stop); {
		next := base64Text.skip(text, at)
		// The last line is short, and follows at once.
		if next-at >= keyLine || next > at && at-end <= 2 && (end > from && base64Text.skipBack(text, end, keyLine) == end-keyLine || end == from && next-at >= 16) {
			end = next
		}
		at = max(next, at+1)
	}
	return end
}

// keyStart is [keyEnd] backwards, for a key of which only the last lines are shown.
func keyStart(text string, from int) int {
	start := from
	for at := from; at > 0 && start-at < keyLine+16 && !strings.HasSuffix(text[:at], dashes); {
		previous := base64Text.skipBack(text, at, at)
		if at-previous >= keyLine {
			start = previous
		}
		at = min(previous, at-1)
	}
	return start
}
