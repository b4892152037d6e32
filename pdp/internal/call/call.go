// Package call reads a request into the form that every later stage shares. It is
// the only place where the engine parses a call's JSON.
package call

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/policy"
)

// MaxNameBytes bounds the names in a call, which end up in the store and logs.
const MaxNameBytes = 4096

// Call is a request that has been read and checked. Nothing may change it.
type Call struct {
	Server, Grant, Session string
	// Either Tool is set, or Method is another MCP method than tools/call.
	Tool, Method string
	// Args and Claims are objects. A method's Args are its params.
	Args, Claims *ast.Term
	// Workspace is nil unless the call comes from the agent's own machine.
	Workspace *pdp.Workspace
}

// Limits bound the reading of a call.
type Limits struct {
	// MaxBytes applies to the arguments, and to the claims.
	MaxBytes int
	Deadline time.Time
}

// IsToolCall reports whether an MCP method is tools/call, which may be left out.
func IsToolCall(method string) bool { return method == "" || method == pdp.MethodCallTool }

// Read checks a request and parses its JSON. Its errors quote no value, so they may
// be shown and logged.
func Read(request pdp.Call, limits Limits) (*Call, error) {
	c, err := ReadCaller(request.Caller, limits)
	switch {
	case err != nil:
		return nil, err
	case !IsToolCall(request.Method):
		c.Args, err = limits.read("params", request.Arguments)
		c.Method, err = request.Method, cmp.Or(checkMethod(request), err)
	case request.Tool == "":
		err = errors.New("it names no tool")
	default:
		c.Args, err = limits.read("arguments", request.Arguments)
		c.Tool, err = request.Tool, cmp.Or(CheckName("tool", request.Tool), err)
		c.Workspace, err = request.Workspace, cmp.Or(err, checkWorkspace(request.Workspace))
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// ReadCaller is [Read] for a request that has only a caller.
func ReadCaller(caller pdp.Caller, limits Limits) (*Call, error) {
	claims, err := limits.read("claims", caller.Claims)
	if err = cmp.Or(CheckName("server", caller.Server), CheckName("grant", caller.Grant), CheckName("session", caller.Session), err); err != nil {
		return nil, err
	}
	return &Call{Server: caller.Server, Grant: caller.Grant, Session: caller.Session, Args: ast.InternedEmptyObject, Claims: claims}, nil
}

func (l Limits) read(what string, text []byte) (*ast.Term, error) {
	if len(text) > l.MaxBytes {
		return nil, fmt.Errorf("its %s are larger than the limit of %d bytes (--max-request-bytes)", what, l.MaxBytes)
	}
	object, err := readObject(text, l.Deadline)
	if err != nil {
		return nil, fmt.Errorf("in its %s, %w", what, err)
	}
	return object, nil
}

// checkMethod keeps a tool call from passing unjudged as some other method.
func checkMethod(request pdp.Call) error {
	switch {
	case policy.Fold(strings.TrimSpace(request.Method)) == pdp.MethodCallTool:
		return fmt.Errorf("its method must be written %q", pdp.MethodCallTool)
	case request.Tool != "":
		return fmt.Errorf("it has a tool, but its method is not %q", pdp.MethodCallTool)
	}
	return CheckName("method", request.Method)
}

// CheckName says why a name cannot be stored and logged as it is.
func CheckName(what, name string) error {
	switch {
	case len(name) > MaxNameBytes:
		return fmt.Errorf("the name of its %s is longer than the limit of %d bytes", what, MaxNameBytes)
	case !utf8.ValidString(name):
		return fmt.Errorf("the name of its %s is not valid UTF-8", what)
	case strings.ContainsRune(name, 0):
		// A server that ends strings at a NUL would see another name.
		return fmt.Errorf("the name of its %s holds a NUL", what)
	}
	return nil
}
