package redact

import (
	"bytes"
	"errors"
	"io"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
)

// validPart returns a text as far as it is a series of JSON values, and whether that is all of it.
func validPart(text string) (valid string, whole bool) {
	// The decoder reads a bytes.Buffer in place, and does not write to it.
	in := bytes.NewBuffer(unsafe.Slice(unsafe.StringData(text), len(text)))
	decoder := jsontext.NewDecoder(in, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for {
		_, err := decoder.ReadValue()
		if fault, found := errors.AsType[*jsontext.SyntacticError](err); found {
			return text[:fault.ByteOffset], false
		} else if err != nil {
			return text[:decoder.InputOffset()], errors.Is(err, io.EOF)
		}
	}
}

// reader finds the values in JSON that has been checked, though it may be cut short. It
// checks nothing again, which makes it much quicker than a decoder.
type reader struct {
	text string
	at   int
}

var (
	between     = setOf(" \t\r\n,:")
	inNumber    = setOf("0123456789+-.eE")
	literalSize = [256]int{'t': len("true"), 'f': len("false"), 'n': len("null")}
)

func setOf(members string) (set [256]bool) {
	for _, b := range []byte(members) {
		set[b] = true
	}
	return set
}

func (r *reader) skip(set *[256]bool) {
	at := r.at
	for at < len(r.text) && set[r.text[at]] {
		at++
	}
	r.at = at
}

// peek returns the first byte of the next value or closing bracket, or 0 at the end.
func (r *reader) peek() byte {
	if r.skip(&between); r.at >= len(r.text) {
		return 0
	}
	return r.text[r.at]
}

// token is a whole JSON value, as it is written.
type token struct {
	start int
	raw   string
}

func (t token) isNumber() bool { return inNumber[t.raw[0]] }

// next takes a value that is cut short for an empty string.
func (r *reader) next() token {
	r.peek()
	start := r.at
	for depth := 0; ; {
		switch first := r.peek(); first {
		case 0:
			r.at = len(r.text) + 1
		case '"':
			r.skipString()
		case '{', '[':
			r.at, depth = r.at+1, depth+1
		case '}', ']':
			r.at, depth = r.at+1, depth-1
		case 't', 'f', 'n':
			r.at += literalSize[first]
		default:
			r.at++
			r.skip(&inNumber)
		}
		if r.at > len(r.text) {
			return token{raw: `""`}
		} else if depth <= 0 {
			return token{start, r.text[start:r.at]}
		}
	}
}

func (r *reader) skipString() {
	text, at := r.text, r.at+1
	for ; at < len(text) && text[at] != '"'; at++ {
		if text[at] == '\\' {
			at++
		}
	}
	r.at = at + 1
}
