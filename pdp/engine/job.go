package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/internal/transport/budget"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/internal/evaluator"
	"github.com/regent/regent/pdp/internal/facts"
	"github.com/regent/regent/pdp/internal/jsonvalue"
	"github.com/regent/regent/pdp/internal/policy"
)

// maxNameBytes bounds the names in a call, which end up in the store and logs.
const maxNameBytes = 4096

// job is a call that is being decided.
type job struct {
	pdp.Call
	options *Options
	id      string
	at      time.Time
	// These are by the real clock.
	began, deadline time.Time
	share           budget.Share
	huge            bool

	// These are set once the call has been read.
	args, claims *ast.Term
	layers       layers

	// These are for the record.
	approver string
	fault    decisionlog.Fault
	commands []string
	shadows  []decisionlog.Outcome
}

func (e *Engine) newJob(ctx context.Context, call pdp.Call) *job {
	call.Grant = cmp.Or(call.Grant, pdp.DefaultName)
	call.Server = cmp.Or(call.Server, pdp.DefaultName)
	began := time.Now().Add(-budget.Spent(ctx))
	deadline := began.Add(e.options.Deadline)
	if theirs, ok := ctx.Deadline(); ok && theirs.Before(deadline) {
		deadline = theirs
	}
	// NewV7 fails only if crypto/rand does, which it is documented not to.
	id := uuid.Must(uuid.NewV7()).String()
	return &job{Call: call, options: &e.options, id: id, at: e.options.Now(), began: began, deadline: deadline}
}

func (j *job) isToolCall() bool { return j.Method == "" || j.Method == pdp.MethodCallTool }

// read checks the call, and finds the policies that apply to it.
func (j *job) read(policies Policies) error {
	read := j.readToolCall
	if !j.isToolCall() {
		read = j.checkMethod
	}
	if err := cmp.Or(j.readCaller(), read()); err != nil {
		return err
	}
	j.layers = policies.layersFor(j.Caller, j.claims.Value)
	return nil
}

func (j *job) readCaller() (err error) {
	j.claims, err = j.readObject("claims", j.Claims)
	return cmp.Or(checkName("server", j.Server), checkName("grant", j.Grant), checkName("session", j.Session), err)
}

func (j *job) readToolCall() (err error) {
	if j.Tool == "" {
		return errors.New("it names no tool")
	}
	j.args, err = j.readObject("arguments", j.Arguments)
	return cmp.Or(checkName("tool", j.Tool), err)
}

func (j *job) readObject(what string, text []byte) (*ast.Term, error) {
	if len(text) > j.options.MaxRequestBytes {
		return nil, fmt.Errorf("its %s are larger than the limit of %d bytes", what, j.options.MaxRequestBytes)
	}
	object, err := jsonvalue.Object(text, j.deadline)
	if err != nil {
		return nil, fmt.Errorf("in its %s, %w", what, err)
	}
	return object, nil
}

// checkMethod keeps a tool call from passing unjudged as some other method.
func (j *job) checkMethod() error {
	switch {
	case policy.Fold(strings.TrimSpace(j.Method)) == pdp.MethodCallTool:
		return fmt.Errorf("its method must be written %q", pdp.MethodCallTool)
	case j.Tool != "" || len(j.Arguments) > 0:
		return fmt.Errorf("it has a tool or arguments, but its method is not %q", pdp.MethodCallTool)
	}
	return checkName("method", j.Method)
}

func checkName(what, name string) error {
	switch {
	case len(name) > maxNameBytes:
		return fmt.Errorf("the name of its %s is longer than the limit of %d bytes", what, maxNameBytes)
	case !utf8.ValidString(name):
		return fmt.Errorf("the name of its %s is not valid UTF-8", what)
	case strings.ContainsRune(name, 0):
		// A server that ends strings at a NUL would see another name.
		return fmt.Errorf("the name of its %s holds a NUL", what)
	}
	return nil
}

var (
	keyTool    = ast.StringTerm("tool")
	keyMethod  = ast.StringTerm("method")
	keyArgs    = ast.StringTerm("args")
	keyServer  = ast.StringTerm("server")
	keyGrant   = ast.StringTerm("grant")
	keySession = ast.StringTerm("session")
	keyClaims  = ast.StringTerm("claims")
	keyShell   = ast.StringTerm("shell")
)

// request returns the facts that a policy's Rego is given.
func (j *job) request(p *Policy, wants *facts.Wants) evaluator.Request {
	if !j.isToolCall() {
		return j.requestWith(ast.Item(keyMethod, ast.StringTerm(j.Method)))
	}
	tool, args := ast.Item(keyTool, ast.StringTerm(j.Tool)), ast.Item(keyArgs, j.args)
	request := j.shellRequest(p, wants)
	if j.options.Log != nil && len(j.commands) == 0 {
		request.Names = &j.commands
	}
	shell := facts.Shell(request)
	if shell == nil {
		return j.requestWith(tool, args)
	}
	return j.requestWith(tool, args, ast.Item(keyShell, shell))
}

func (j *job) shellRequest(p *Policy, wants *facts.Wants) facts.Request {
	return facts.Request{Entries: p.document.Matching(j.Tool), Arguments: j.Arguments, MaxBytes: j.options.MaxShellBytes, Wants: wants}
}

// listing returns the facts for listing a tool, which has no arguments.
func (j *job) listing(tool string) evaluator.Request {
	return j.requestWith(ast.Item(keyTool, ast.StringTerm(tool)), ast.Item(keyArgs, ast.InternedEmptyObject))
}

func (j *job) requestWith(members ...[2]*ast.Term) evaluator.Request {
	input := append(make([][2]*ast.Term, 0, 7),
		ast.Item(keyServer, ast.StringTerm(j.Server)),
		ast.Item(keyGrant, ast.StringTerm(j.Grant)),
		ast.Item(keySession, ast.StringTerm(j.Session)),
		ast.Item(keyClaims, j.claims),
	)
	return evaluator.Request{Input: ast.ObjectTerm(append(input, members...)...), At: j.at, Deadline: j.deadline}
}
