package redact

import (
	"encoding/binary"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// ignorable is Unicode's Default_Ignorable_Code_Point, with the marks of interlinear annotation.
var ignorable = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x00ad, Hi: 0x00ad, Stride: 1}, {Lo: 0x034f, Hi: 0x034f, Stride: 1}, {Lo: 0x061c, Hi: 0x061c, Stride: 1},
		{Lo: 0x115f, Hi: 0x1160, Stride: 1}, {Lo: 0x17b4, Hi: 0x17b5, Stride: 1}, {Lo: 0x180b, Hi: 0x180f, Stride: 1},
		{Lo: 0x200b, Hi: 0x200f, Stride: 1}, {Lo: 0x202a, Hi: 0x202e, Stride: 1}, {Lo: 0x2060, Hi: 0x206f, Stride: 1},
		{Lo: 0x3164, Hi: 0x3164, Stride: 1}, {Lo: 0xfe00, Hi: 0xfe0f, Stride: 1}, {Lo: 0xfeff, Hi: 0xfeff, Stride: 1},
		{Lo: 0xffa0, Hi: 0xffa0, Stride: 1}, {Lo: 0xfff0, Hi: 0xfffb, Stride: 1},
	},
	R32: []unicode.Range32{{Lo: 0x1bca0, Hi: 0x1bca3, Stride: 1}, {Lo: 0x1d173, Hi: 0x1d17a, Stride: 1}, {Lo: 0xe0000, Hi: 0xe0fff, Stride: 1}},
}

// invisible yields each run of characters that a person would not see.
func invisible(text string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for at := skipASCII(text, 0); at < len(text); {
			end := len(text) - len(strings.TrimLeftFunc(text[at:], func(r rune) bool { return unicode.Is(ignorable, r) }))
			if end > at && !shapes(text[:at], text[at:end], text[end:]) && !yield(at, end) {
				return
			}
			_, size := utf8.DecodeRuneInString(text[end:])
			at = skipASCII(text, end+size)
		}
	}
}

func skipASCII(text string, at int) int {
	for at+8 <= len(text) && binary.LittleEndian.Uint64([]byte(text[at:at+8]))&0x8080808080808080 == 0 {
		at += 8
	}
	for at < len(text) && text[at] < utf8.RuneSelf {
		at++
	}
	return at
}

// shapes reports whether a run only shapes what is beside it, as in an emoji or in Persian.
func shapes(before, run, after string) bool {
	previous, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	isShaped := before != "" && previous >= utf8.RuneSelf && !unicode.In(previous, unicode.Latin, unicode.Cyrillic, unicode.Greek, unicode.Space)
	switch run {
	case "\ufe0e", "\ufe0f":
		return isShaped || next == '\u20e3' || previous == 'ℹ' // The first is a keycap.
	case "\u200c", "\u200d", "\ufe0f\u200d":
		return isShaped
	}
	region := strings.Map(func(r rune) rune { return r - 0xe0000 }, run)
	return previous == '🏴' && len(run) == 24 && (region == "gbeng\x7f" || region == "gbsct\x7f" || region == "gbwls\x7f")
}
