// Package hook answers the hooks of coding agents: Claude Code, Codex, Gemini CLI
// and Cursor. It decides calls, and reports their results and the user's prompts.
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

	"github.com/go-json-experiment/json/jsontext"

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
	// Results says that the host also runs the hook on its events for results. Without
	// it, a call whose rules need its result is denied.
	Results bool
	// IgnoresReports, if set, says that results and prompts need not be reported.
	IgnoresReports func() bool
	// WantsReport, if set, is told when a call's result is needed all the same.
	WantsReport func()
	// Open is called only if there is something to decide or report. A Decider that is
	// an [io.Closer] is closed before the answer is written.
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
	r := &run{Hook: h, host: host}
	r.onFailure(func(cause error) string {
		return host.refuse(deny, "Denied: Regent could not check this call: "+cause.Error()+". Tell the user.")
	})
	answer, err := r.await(ctx, in)
	if _, foreign := errors.AsType[foreignEventError](err); foreign {
		return err
	}
	if err != nil {
		answer = (*r.failure.Load())(err)
	}
	if answer == "" {
		return nil
	}
	if _, err := fmt.Fprintln(out, answer); err != nil {
		return fmt.Errorf("write the answer: %w", err)
	}
	return nil
}

// run is the answering of one event.
type run struct {
	Hook
	host host
	// failure words the answer to an error, which depends on the event.
	failure atomic.Pointer[func(error) string]
}

func (h *run) onFailure(answer func(cause error) string) { h.failure.Store(&answer) }

// await turns a panic into an error, and gives up on work that hangs where no
// context reaches, such as a read.
func (h *run) await(ctx context.Context, in io.Reader) (string, error) {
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
			answer, err = h.answer(ctx, data)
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

func (h *run) answer(ctx context.Context, data []byte) (string, error) {
	host := h.host
	p, err := readPayload(data)
	if err != nil {
		// A host that cuts a text short may leave half a character. No call runs on that.
		mended, _ := jsontext.AppendFormat(nil, data, jsontext.AllowInvalidUTF8(true))
		p, _ = readPayload(mended)
		if name := p.text("hook_event_name"); name != host.prompt && host.events[name].output == nil {
			return "", err
		}
	}
	if p.text("hook_event_name") == host.prompt {
		return h.reportPrompt(ctx, p)
	}
	event, known, err := host.eventOf(p)
	if err != nil || !known {
		return host.noOpinion, err
	}
	tool := describe(p, event.read(p), event.builtins)
	if event.output != nil {
		return h.checkResult(ctx, p, event, tool)
	}
	call, err := h.call(p, event, tool)
	if err != nil {
		return "", err
	}
	var decision pdp.Decision
	err = h.ask(func(decider pdp.Decider) { decision = decider.Decide(ctx, call) })
	if decision.ResultToken != "" && h.WantsReport != nil {
		h.WantsReport()
	}
	switch {
	case err != nil:
		return "", err
	case decision.Allowed():
		return host.noOpinion, nil
	case decision.Verdict == pdp.ApprovalRequired && event.asks && decision.ApprovalID == "":
		return host.refuse(ask, cmp.Or(decision.Reason, "The policy wants a person to approve this call.")), nil
	case decision.Verdict == pdp.ApprovalRequired && decision.ApprovalID == "":
		return host.refuse(deny, mcp.DenialText(decision)+" This hook cannot ask, so ask the user to do it."), nil
	}
	return host.refuse(deny, mcp.DenialText(decision)), nil
}

// call puts an event into the policy's terms. Where event.asks is set the host
// gets the approval, so Regent opens a request only if a rule names its approvers.
func (h *run) call(p *payload, event event, tool toolCall) (pdp.Call, error) {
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
		Workspace: tool.workspace(h.host.projects(p)),

		NoApprovalRequest: event.asks,
		HostDecides:       true,
		ID:                p.callID(tool.tool),
	}
	if h.Results {
		call.Results = event.results
	}
	return call, p.err
}

func (h *run) checkResult(ctx context.Context, p *payload, event event, tool toolCall) (string, error) {
	if h.ignoresReports() {
		return h.host.noOpinion, nil
	}
	output := event.output(p, tool)
	h.onFailure(func(cause error) string {
		return cmp.Or(output.withhold("The call ran, but Regent could not check its result: "+cause.Error()+". Tell the user."), h.host.noOpinion)
	})
	call, err := h.call(p, event, tool)
	if err != nil {
		return "", err
	}
	var decision pdp.ResultDecision
	if err := h.ask(func(decider pdp.Decider) { decision = pdp.Checker(decider).CheckResult(ctx, output.result(call)) }); err != nil {
		return "", err
	}
	return cmp.Or(output.answer(decision), h.host.noOpinion), nil
}

// reportPrompt never stops the user's message.
func (h *run) reportPrompt(ctx context.Context, p *payload) (string, error) {
	if h.ignoresReports() {
		return h.host.promptPasses, nil
	}
	h.onFailure(func(cause error) string {
		return cmp.Or(h.host.promptPasses, fmt.Sprintf(`{"systemMessage":%s}`, mcp.Quote("Regent could not take note of this message: "+cause.Error()+".")))
	})
	text, caller := userText(p), pdp.Caller{Server: h.Host, Grant: h.Grant, Session: p.session()}
	if text == "" || p.err != nil {
		return h.host.promptPasses, p.err
	}
	var failure error
	err := h.ask(func(decider pdp.Decider) { failure = pdp.Checker(decider).ReportPrompt(ctx, caller, text) })
	return h.host.promptPasses, cmp.Or(err, failure)
}

func (h Hook) ignoresReports() bool { return h.IgnoresReports != nil && h.IgnoresReports() }

func (h Hook) ask(question func(pdp.Decider)) error {
	decider, err := h.Open()
	if err != nil {
		return err
	}
	if closer, ok := decider.(io.Closer); ok {
		defer closer.Close()
	}
	question(decider)
	return nil
}
