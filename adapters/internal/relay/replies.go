package relay

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/regent/regent/adapters/internal/mcp"
	"github.com/regent/regent/internal/transport/budget"
)

const (
	// HoldBytes is how much of a message is held before it starts to stream.
	HoldBytes = 1 << 20
	// MaxHeldBytes bounds a message that must be held whole, to be filtered or checked.
	MaxHeldBytes = 32 << 20
	// keptBytes is the size of the buffer that is kept between messages.
	keptBytes = 64 << 10
	// maxMemoryWait is how long a large message waits for others to free their memory.
	maxMemoryWait = 5 * time.Second
)

var (
	errTooLong  = fmt.Errorf("it is larger than the limit of %d bytes", MaxHeldBytes)
	errTooLate  = fmt.Errorf("what shows that it needs a check comes past its first %d bytes", HoldBytes)
	errBroken   = errors.New("it is not valid JSON")
	errNoMemory = errors.New("too many large replies are being checked at once")

	// heldMemory bounds the messages that a process holds past their first HoldBytes.
	heldMemory = budget.New(8 * MaxHeldBytes)
)

// A Writer takes messages in parts, one message after another.
type Writer interface {
	// Put may change part, and does not keep it.
	Put(part []byte, last bool) error
}

// Replies carries the server's messages to the client, one at a time. A message is
// held whole if it may have to change, and otherwise streams through.
type Replies struct {
	Out Writer
	// NonMCP, if set, takes what is not MCP in the place of Out.
	NonMCP Writer
	// RunSlow, if set, runs the work that waits on the Decider.
	RunSlow func(work func())
	// Observe, if set, sees each reply first, with its text if that is held whole.
	Observe func(mcp.Outline, []byte)

	guard *Guard
	ctx   context.Context
	// answers is the message that this is the response to, if any.
	answers *Message
	// stream is the one whose replies belong here. With shared, all do.
	stream *stream
	shared bool
	// fromEvents says that the server sends server-sent events, and events that the
	// client gets them too, not bare JSON.
	fromEvents, events bool
	// refused, if set, is what the server answered with HTTP 400. The error that
	// says why may have no id.
	refused *Message

	scanner mcp.Scanner
	held    []byte
	memory  []budget.Share
	// begun is where the message has started to go, if it has.
	begun Writer
	// keepWhole says that it never will.
	keepWhole bool
	// dropped is why not all of it is held.
	dropped error
	// strict is what [Guard.checksResults] has said during this message.
	strict *bool
}

// Replies returns the relay for the response to a message, which is nil for a
// stream that belongs to none.
func (g *Guard) Replies(ctx context.Context, answers *Message, out Writer) *Replies {
	p := &Replies{Out: out, guard: g, ctx: ctx, answers: answers}
	if answers != nil {
		p.stream = answers.stream
	}
	return p
}

// Lines returns the relay for a pipe that carries every reply.
func (g *Guard) Lines(ctx context.Context, out Writer) *Replies {
	return &Replies{Out: out, guard: g, ctx: ctx, shared: true}
}

// RelayLine relays the next line.
func (p *Replies) RelayLine(in *bufio.Reader) error {
	for {
		part, readErr := in.ReadSlice('\n')
		if err := p.add(part, part); err != nil {
			return err
		}
		switch {
		case errors.Is(readErr, bufio.ErrBufferFull):
		case len(p.held) == 0 && p.begun == nil:
			return readErr
		default:
			return errors.Join(p.Finish(), readErr)
		}
	}
}

// Held returns what is held of the message under way, and its first outline if it is
// all there and is JSON-RPC.
func (p *Replies) Held() (text []byte, first mcp.Outline) {
	if p.scanner.Complete() {
		first = p.scanner.Outlines()[0]
	}
	return p.held, first
}

// add takes the next part of a message: raw as the client is to get it, and data
// the JSON in that. The latest part is always held back, so that a request has
// been settled by the time that the client has its reply.
func (p *Replies) add(raw, data []byte) error {
	if !p.keepWhole && (p.begun != nil || len(p.held) >= HoldBytes) {
		if p.keepWhole = p.mayChange(); !p.keepWhole {
			if p.begun == nil {
				p.begun = p.choose(p.scanner.CouldBeMessage())
			}
			if err := p.begun.Put(p.held, false); err != nil {
				return err
			}
			p.held = p.held[:0]
		}
	}
	p.scanner.Feed(data)
	if p.dropped == nil && p.keepWhole {
		p.dropped = p.reserve()
	}
	if p.dropped == nil {
		p.held = append(p.held, raw...)
	}
	return nil
}

// reserve makes room to hold more.
func (p *Replies) reserve() error {
	if len(p.held) > MaxHeldBytes {
		return errTooLong
	}
	for len(p.memory) < len(p.held)/HoldBytes {
		share, err := heldMemory.Take(p.ctx, HoldBytes, maxMemoryWait)
		if err != nil {
			p.release()
			p.held = nil
			return errNoMemory
		}
		p.memory = append(p.memory, share)
	}
	return nil
}

func (p *Replies) release() {
	for i := range p.memory {
		p.memory[i].Release()
	}
	p.memory = nil
}

func (p *Replies) hasTools() bool {
	return slices.ContainsFunc(p.scanner.Outlines(), func(o mcp.Outline) bool { return o.HasTools })
}

func (p *Replies) choose(isMCP bool) Writer {
	if isMCP || p.NonMCP == nil {
		return p.Out
	}
	return p.NonMCP
}

// Finish ends a message.
func (p *Replies) Finish() error {
	defer p.reset()
	out := p.begun
	if out == nil {
		out = p.choose(p.scanner.Complete() || p.hasTools() && p.scanner.Outlines()[0].Versioned)
	}
	if out != p.Out {
		return out.Put(p.held, true)
	}

	switch changes := p.changes(); {
	case p.dropped != nil:
		return p.fail(changes, p.dropped)
	case len(changes) == 0:
		return out.Put(p.held, true)
	case p.begun != nil:
		return p.fail(changes, errTooLate)
	case !p.scanner.Complete():
		return p.fail(changes, errBroken)
	default:
		return out.Put(p.frame(p.apply(changes)), true)
	}
}

// text returns a message of those held, or nil if part of it is not.
func (p *Replies) text(o mcp.Outline) []byte {
	if p.begun != nil || p.dropped != nil || o.End == 0 {
		return nil
	}
	return p.data()[o.Start:o.End]
}

func (p *Replies) wait(work func()) {
	if p.RunSlow == nil {
		work()
		return
	}
	p.RunSlow(work)
}

// cut ends a message that has begun to stream, and will never be whole.
func (p *Replies) cut() error {
	out := p.begun
	p.begun = nil
	switch {
	case out == nil:
		return nil
	case p.events:
		return out.Put([]byte("\n\n"), true)
	}
	return out.Put(nil, true)
}

func (p *Replies) data() []byte {
	if p.events {
		return eventData(p.held)
	}
	return p.held
}

func (p *Replies) frame(data []byte) []byte {
	if p.events {
		return withEventData(p.held, data)
	}
	return data
}

func (p *Replies) reset() {
	p.scanner.Reset()
	p.release()
	p.held, p.begun, p.keepWhole, p.dropped, p.strict = p.held[:0], nil, false, nil, nil
	if cap(p.held) > keptBytes {
		p.held = nil
	}
}

// Discard drops the message under way, as its stream has broken.
func (p *Replies) Discard() {
	_ = p.cut() // the failure that led here is the one to report
	p.reset()
}
