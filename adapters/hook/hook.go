// Package hook answers the pre-tool hooks of coding agents: Claude Code, Codex,
// Gemini CLI and Cursor.
//
// These hosts run a call when its hook fails, so every failure here is answered
// with a denial. An allowed call gets no opinion, which leaves the host's own
// prompts in force.
package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"time"

	"github.com/regent/regent/adapters/internal/mcp"
	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp"
)

// DefaultTimeout bounds a whole run. It must be shorter than the host's own
// timeout, after which the call would go ahead.
const DefaultTimeout = 5 * time.Second

// Hook answers one event.
type Hook struct {
	// Host is one of [Hosts].
	Host string
	// Grant is the caller's identity.
	Grant string
	// Open is called only if there is a call to decide. A Decider that is an
	// [io.Closer] is closed before the answer is written.
	Open func() (pdp.Decider, error)
	// MaxRequestBytes bounds the event. Zero means [pdp.DefaultMaxRequestBytes].
	MaxRequestBytes int
	// Timeout bounds reading, opening and deciding. Zero means [DefaultTimeout].
	Timeout time.Duration
}

// Run reads an event from in and writes the answer to out, after which the
// process must exit with 0. An error means that no answer reached the host in a
// dialect it knows: the process must then print the error to standard error and
// exit with 2, which every host takes for a denial.
func (h Hook) Run(ctx context.Context, in io.Reader, out io.Writer) error {
	host, known := hosts[h.Host]
	if !known {
		return fmt.Errorf("there is no host named %q; the hosts are %s", h.Host, strings.Join(Hosts(), ", "))
	}
	answer, err := h.await(ctx, host, in)
	if _, foreign := errors.AsType[foreignEventError](err); foreign {
		return err
	}
	if err != nil {
		answer = host.refuse(deny, "Denied: Regent could not check this call: "+err.Error()+". Tell the user.")
	}
	if answer == "" {
		return nil
	}
	if _, err := fmt.Fprintln(out, answer); err != nil {
		return fmt.Errorf("write the answer: %w", err)
	}
	return nil
}

// await turns a panic into an error, and gives up on work that hangs where no
// context reaches, such as a read.
func (h Hook) await(ctx context.Context, host host, in io.Reader) (string, error) {
	timeout := cmp.Or(h.Timeout, DefaultTimeout)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var answer string
	var hasRead atomic.Bool
	done := make(chan error, 1)
	go func() {
		defer func() {
			// Only its type is shown, as a panic's value could quote an argument.
			if cause := recover(); cause != nil {
				done <- fmt.Errorf("an internal error (%T)", cause)
			}
		}()
		data, err := h.read(in)
		// A call that the host has been told to deny must spend nothing.
		if err = cmp.Or(err, ctx.Err()); err == nil {
			hasRead.Store(true)
			answer, err = h.answer(ctx, host, data)
		}
		done <- err
	}()
	select {
	case err := <-done:
		return answer, err
	case <-ctx.Done():
	}
	if !hasRead.Load() {
		return "", fmt.Errorf("the request did not end within %v", timeout)
	}
	return "", fmt.Errorf("no decision was made within %v", timeout)
}

func (h Hook) read(in io.Reader) ([]byte, error) {
	limit := cmp.Or(h.MaxRequestBytes, pdp.DefaultMaxRequestBytes)
	// On Windows, PowerShell puts a byte-order mark before what it pipes.
	data, err := io.ReadAll(io.LimitReader(source.NewReader(in), int64(limit)+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("read the request: %w", err)
	case len(data) == 0:
		return nil, errors.New("the request is empty")
	case len(data) > limit:
		return nil, fmt.Errorf("the request is larger than the limit of %d bytes (--max-request-bytes)", limit)
	}
	return data, nil
}

func (h Hook) answer(ctx context.Context, host host, data []byte) (string, error) {
	p, err := readPayload(data)
	if err != nil {
		return "", err
	}
	event, preTool, err := host.eventOf(p)
	if err != nil || !preTool {
		return host.noOpinion, err
	}
	call, err := h.call(host, event, p)
	if err != nil {
		return "", err
	}
	decision, err := h.decide(ctx, call)
	switch {
	case err != nil:
		return "", err
	case decision.Allowed():
		return host.noOpinion, nil
	case decision.Verdict == pdp.ApprovalRequired && event.asks:
		return host.refuse(ask, cmp.Or(decision.Reason, "The policy wants a person to approve this call.")), nil
	case decision.Verdict == pdp.ApprovalRequired && decision.ApprovalID == "":
		return host.refuse(deny, mcp.DenialText(decision)+" This hook cannot ask, so ask the user to do it."), nil
	}
	return host.refuse(deny, mcp.DenialText(decision)), nil
}

// call puts an event into the policy's terms. Where event.asks is set the host
// gets the approval, so nobody would answer a request for it that Regent stored.
func (h Hook) call(host host, event event, p *payload) (pdp.Call, error) {
	tool := describe(p, event.read(p), event.builtins)
	if tool.name == "" {
		p.fail(errors.New("the request names no tool"))
	}
	if p.err != nil {
		return pdp.Call{}, p.err
	}
	call := pdp.Call{
		Caller:    pdp.Caller{Server: tool.serverIn(h.Host), Grant: h.Grant, Session: p.session()},
		Tool:      tool.name,
		Arguments: tool.arguments(),
		Workspace: tool.workspace(host.projects(p)),

		NoApprovalRequest: event.asks,
	}
	return call, p.err
}

func (h Hook) decide(ctx context.Context, call pdp.Call) (pdp.Decision, error) {
	decider, err := h.Open()
	if err != nil {
		return pdp.Decision{}, err
	}
	if closer, ok := decider.(io.Closer); ok {
		defer closer.Close()
	}
	return decider.Decide(ctx, call), nil
}
