package proxy

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/regent/regent/adapters/internal/mcp"
	"github.com/regent/regent/adapters/internal/relay"
	"github.com/regent/regent/internal/observe"
	"github.com/regent/regent/pdp"
)

// bufferBytes is the size of reads.
const bufferBytes = 64 << 10

// Stdio is a proxy for one client, which speaks MCP on In and Out.
type Stdio struct {
	Decider pdp.Decider
	Caller  pdp.Caller
	In      io.Reader
	// Out gets nothing but MCP.
	Out io.Writer
	Options
}

// A server takes the messages that a stdio client may send.
type server interface {
	// deliver sends a line, but not before the requests that it follows, and
	// completes the message's delivery. Only runSlow may let later lines be read.
	deliver(s *relay.Message, line []byte, follows []*relay.Request, runSlow func(func()))
}

// client is the side of a stdio proxy that faces the client.
type client struct {
	*relay.Guard
	in    *bufio.Reader
	out   *lineWriter
	queue relay.Queue
}

func (p Stdio) client() *client {
	gate := relay.NewGate(p.Options, mcp.Stdio)
	gate.Decider = p.Decider
	return &client{
		Guard: relay.NewGuard(gate, p.Caller),
		in:    bufio.NewReaderSize(p.In, bufferBytes),
		out:   &lineWriter{w: p.Out},
	}
}

// forward passes the client's messages to a server, until there are no more.
func (c *client) forward(ctx context.Context, to server) {
	reader := orderedReader{read: func(t *turn) {
		for !t.over {
			line, err := c.readLine()
			if len(bytes.TrimSpace(line)) > 0 {
				c.handle(ctx, t, line, to)
			}
			if err != nil {
				return
			}
		}
	}}
	reader.run()
}

// readLine returns the next line. It refuses one that is too long by itself, and
// reads that to its end without holding it, since many clients put the id last.
func (c *client) readLine() (line []byte, err error) {
	var tooLong *mcp.Scanner
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		if part, err = c.in.ReadSlice('\n'); tooLong != nil {
			tooLong.Feed(part)
		} else if line = append(line, part...); len(line) > c.Gate.Limit()+len("\r\n") {
			tooLong = &mcp.Scanner{}
			tooLong.Feed(line)
			line = nil
		}
	}
	if tooLong != nil {
		observe.Refusal{Entry: observe.Entry{Part: part}, Cause: observe.TooLarge}.Report()
		c.out.send(c.Gate.RefuseTooLarge(tooLong.Outlines()).Body)
	}
	return line, err
}

func (c *client) handle(ctx context.Context, t *turn, line []byte, to server) {
	ctx = observe.Enter(ctx, observe.Entry{Part: part})
	parsed, answer := c.Gate.ReadCounted(ctx, mcp.Request{Body: bytes.TrimRight(line, "\r\n"), Caller: c.Caller})
	if !answer.Decision.Allowed() {
		c.out.send(answer.Body)
		return
	}
	s, err := c.Open(ctx, parsed, c.queue.Join(""))
	if err != nil {
		c.out.send(c.Gate.Refuse(parsed, err).Body)
		return
	}

	t.holds = int64(len(line))
	if s.Place != nil && !isHandshake(s) {
		t.runSlow(func() { answer, err = c.Decide(s) })
	} else {
		answer, err = c.Decide(s)
	}
	switch {
	case err != nil: // a cancelled request gets no reply
	case answer.Decision.Allowed():
		if follows, send := c.Cancel(s); send {
			to.deliver(s, line, follows, t.runSlow)
			return
		}
	case answer.Status == http.StatusOK:
		c.out.send(answer.Body)
	default:
		c.Gate.Logger.Warn("dropped a notification", "reason", answer.Decision.Reason)
	}
	s.MarkDelivered()
	s.Stop()
}

// isHandshake reports whether later messages depend on the server's answer.
func isHandshake(s *relay.Message) bool {
	return s.Method() == mcp.MethodInitialize || s.Method() == mcp.MethodInitialized
}

// fail tells the client why a message's requests will get no reply.
func (c *client) fail(s *relay.Message, sent bool, cause error) {
	for _, f := range c.Abandon(s, sent) {
		c.out.send(mcp.Failure(f.ID, cause))
	}
}
