// Package callfile reads a file of calls, one JSON object to a line, or an array
// of them.
package callfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp"
)

// Line is one call of a file of calls.
type Line struct {
	Tool      string          `json:"tool"`
	Method    string          `json:"method"`
	Arguments json.RawMessage `json:"arguments"`
	Grant     string          `json:"grant"`
	Session   string          `json:"session"`
	Server    string          `json:"server"`
	Claims    json.RawMessage `json:"claims"`
	At        string          `json:"at"`
	// Result is the MCP result that the tool gives if the call is allowed.
	Result json.RawMessage `json:"result"`
	// Prompt, unless nil, is a user's message, which stands in place of a call.
	Prompt *string `json:"prompt"`
}

// Call returns the call that the line describes.
func (l Line) Call() pdp.Call {
	return pdp.Call{
		Caller:    pdp.Caller{Server: l.Server, Grant: l.Grant, Session: l.Session, Claims: l.Claims},
		Tool:      l.Tool,
		Method:    l.Method,
		Arguments: l.Arguments,
		Results:   pdp.ReplacesResults,
	}
}

// Time returns the call's time, which is zero if it has none.
func (l Line) Time() (time.Time, error) {
	if l.At == "" {
		return time.Time{}, nil
	}
	at, ok := source.ParseTime(l.At)
	if !ok || at.Year() < 1970 || at.Year() > 2200 {
		return time.Time{}, errors.New("a time between 1970 and 2200 is needed, written like 2026-01-05T10:00:00Z")
	}
	return at, nil
}

// parse sets the fields of line that text has.
func parse(number int, text []byte, line Line) (Line, error) {
	line.Claims = bytes.Clone(line.Claims) // Unmarshalling would write over the default.
	if err := jsonv2.Unmarshal(text, &line, jsonv2.RejectUnknownMembers(true)); err != nil {
		return Line{}, fmt.Errorf("line %d %s", number, describeLineError(err))
	}
	if line.Prompt != nil && (line.Tool != "" || line.Arguments != nil || line.Result != nil) {
		return Line{}, fmt.Errorf("line %d has a prompt and a call; give each a line of its own", number)
	}
	return line, nil
}

// describeLineError rewords the decoder's errors, which speak of Go types.
func describeLineError(err error) string {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return fmt.Sprintf("repeats the key %.64q", syntax.JSONPointer.LastToken())
		}
		if strings.Count(string(syntax.JSONPointer), "/") > 2*pdp.MaxJSONDepth { // The decoder gives up far past the limit.
			return fmt.Sprintf("is nested deeper than the limit of %d levels", pdp.MaxJSONDepth)
		}
		return fmt.Sprintf("is not valid JSON at byte %d: %v", syntax.ByteOffset, syntax.Err)
	}
	semantic, ok := errors.AsType[*jsonv2.SemanticError](err)
	switch {
	case !ok || semantic.JSONPointer == "":
		return "is not a JSON object"
	case errors.Is(err, jsonv2.ErrUnknownName):
		return fmt.Sprintf("has the unknown field %.64q; a call has tool, method, arguments, grant, session, server, claims, at and result, or a prompt", semantic.JSONPointer.LastToken())
	}
	return fmt.Sprintf("needs a string for %q", semantic.JSONPointer.LastToken())
}
