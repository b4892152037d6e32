package proxy

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/regent/regent/adapters/internal/mcp"
	"github.com/regent/regent/internal/observe"
)

const (
	// holdBytes is how much of a message is held before it starts to stream.
	holdBytes = 1 << 20
	// maxListBytes bounds a tool list, which must be held whole to be filtered.
	maxListBytes = 32 << 20
	// bufferBytes is the size of reads, and of what is kept between messages.
	bufferBytes = 64 << 10
)

var (
	errListTooLong = fmt.Errorf("it is larger than the limit of %d bytes", maxListBytes)
	errListTooLate = fmt.Errorf("its tools start past the first %d bytes", holdBytes)
	errListBroken  = errors.New("it is not valid JSON")
)

// A messageWriter takes messages in parts, one message after another.
type messageWriter interface {
	// put may change part, and does not keep it.
	put(part []byte, last bool) error
}

// A responseRelay carries the server's messages to the client, one at a time. On the
// way it settles requests, refunds them and filters tool lists.
//
// A list is known by its request, and also by its shape: the reply may come on a
// resumed stream, or under an id that the server has rewritten.
type responseRelay struct {
	*guard
	ctx context.Context
	out messageWriter
	// nonMCP, if set, takes what is not MCP in the place of out.
	nonMCP messageWriter
	// events says that the client gets server-sent events, not bare JSON.
	events bool
	// runSlow, if set, runs the work that waits on the Decider.
	runSlow func(work func())
	// observe, if set, sees each reply first, with its text if that is held whole.
	observe func(mcp.Outline, []byte)
	// refused, if set, is what the server answered with HTTP 400. The error that
	// says why may have no id.
	refused *clientMessage

	scanner mcp.Scanner
	held    []byte
	// begun is where the message has started to go, if it has.
	begun   messageWriter
	tooLong bool
}

// add takes the next part of a message: raw as the client is to get it, and data
// the JSON in that. The latest part is always held back, so that a request has
// been settled by the time that the client has its reply.
func (p *responseRelay) add(raw, data []byte) error {
	if (p.begun != nil || len(p.held) >= holdBytes) && !p.hasTools() {
		if p.begun == nil {
			p.begun = p.choose(p.scanner.CouldBeMessage())
		}
		if err := p.begun.put(p.held, false); err != nil {
			return err
		}
		p.held = p.held[:0]
	}
	p.scanner.Feed(data)
	if p.tooLong = p.tooLong || len(p.held) > maxListBytes; !p.tooLong {
		p.held = append(p.held, raw...)
	}
	return nil
}

func (p *responseRelay) hasTools() bool {
	return slices.ContainsFunc(p.scanner.Outlines(), func(o mcp.Outline) bool { return o.HasTools })
}

func (p *responseRelay) choose(isMCP bool) messageWriter {
	if isMCP || p.nonMCP == nil {
		return p.out
	}
	return p.nonMCP
}

// finish ends a message.
func (p *responseRelay) finish() error {
	defer p.reset()
	outlines := p.scanner.Outlines()
	out := p.begun
	if out == nil {
		out = p.choose(p.scanner.Complete() || p.hasTools() && outlines[0].Versioned)
	}
	if out != p.out {
		return out.put(p.held, true)
	}

	var lists []mcp.Outline
	for _, o := range outlines {
		if p.settle(o) {
			lists = append(lists, o)
		}
	}
	switch {
	case p.tooLong:
		return p.fail(outlines, errListTooLong)
	case len(lists) == 0:
		return out.put(p.held, true)
	case p.begun != nil:
		return p.fail(lists, errListTooLate)
	case !p.scanner.Complete():
		return p.fail(lists, errListBroken)
	}
	return out.put(p.frame(p.filter(lists)), true)
}

// settle ends the request that a message answers, if any, and reports whether
// the message must be filtered.
func (p *responseRelay) settle(o mcp.Outline) (isList bool) {
	if p.refused != nil && len(p.refused.messages) == 1 && o.NeverRan() {
		p.refundAll(p.refused)
	}
	if !o.IsReply() {
		return o.HasTools
	}
	if p.observe != nil {
		p.observe(o, p.text(o))
	}
	f := p.pending.settle(p.session, o.ID)
	if f == nil || f.ambiguous {
		return o.HasTools
	}
	switch {
	case o.NeverRan() && !f.shared:
		p.wait(func() { p.refund(p.ctx, f) })
	case o.InputRequired:
		p.expectContinuation(f, p.text(o))
	}
	return f.isList && o.HasResult
}

// text returns a message of those held, or nil if part of it is not.
func (p *responseRelay) text(o mcp.Outline) []byte {
	if p.begun != nil || p.tooLong || o.End == 0 {
		return nil
	}
	return p.data()[o.Start:o.End]
}

func (p *responseRelay) wait(work func()) {
	if p.runSlow == nil {
		work()
		return
	}
	p.runSlow(work)
}

// filter returns the held JSON with each list filtered, or replaced by an error.
func (p *responseRelay) filter(lists []mcp.Outline) (filtered []byte) {
	data, from := p.data(), 0
	for _, o := range lists {
		reply, err := mcp.FilterList(data[o.Start:o.End], p.visible)
		if err != nil {
			reply = p.failure(o, err)
		}
		filtered, from = append(append(filtered, data[from:o.Start]...), reply...), o.End
	}
	return append(filtered, data[from:]...)
}

func (p *responseRelay) visible(tools []string) (visible []string, err error) {
	p.wait(func() {
		defer func() {
			if cause := recover(); cause != nil {
				err = errors.New("an internal error came up")
				observe.LogPanic(p.gate.Logger, "filtering tools", cause)
			}
		}()
		visible, err = p.gate.Decider.FilterTools(p.ctx, p.caller, tools)
	})
	return visible, err
}

func (p *responseRelay) failure(o mcp.Outline, cause error) []byte {
	p.gate.Logger.Warn("could not filter a tool list", "error", cause)
	return mcp.Failure(o.ID, fmt.Errorf("the server's tool list could not be filtered: %w", cause))
}

// fail sends an error for each list, and none of what is held.
func (p *responseRelay) fail(lists []mcp.Outline, cause error) error {
	err := p.cut()
	p.held = append(p.held[:0], "data: \n\n"...) // the frame for an error, if it needs one
	for _, o := range lists {
		err = errors.Join(err, p.out.put(p.frame(p.failure(o, cause)), true))
	}
	return err
}

// cut ends a message that has begun to stream, and will never be whole.
func (p *responseRelay) cut() error {
	out := p.begun
	p.begun = nil
	switch {
	case out == nil:
		return nil
	case p.events:
		return out.put([]byte("\n\n"), true)
	}
	return out.put(nil, true)
}

func (p *responseRelay) data() []byte {
	if p.events {
		return eventData(p.held)
	}
	return p.held
}

func (p *responseRelay) frame(data []byte) []byte {
	if p.events {
		return withEventData(p.held, data)
	}
	return data
}

func (p *responseRelay) reset() {
	p.scanner.Reset()
	p.held, p.begun, p.tooLong = p.held[:0], nil, false
	if cap(p.held) > bufferBytes {
		p.held = nil
	}
}

// discard drops the message under way, as its stream has broken.
func (p *responseRelay) discard() {
	_ = p.cut() // the failure that led here is the one to report
	p.reset()
}
