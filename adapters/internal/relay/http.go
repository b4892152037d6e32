package relay

import (
	"cmp"
	"compress/gzip"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/regent/regent/adapters/internal/mcp"
)

// EventsType is the type of a body of server-sent events.
const EventsType = "text/event-stream"

var errEncoding = errors.New("the server's reply is compressed in a way that cannot be read")

// An Exchange is one HTTP request of an identified client, and its response.
type Exchange struct {
	*Guard
	*Message
	// lastEvent is where the client asks to resume a stream.
	lastEvent string
}

// Begin decides a request. If the answer allows, the caller sends the request, calls
// MarkDelivered, Responded and Relay, and in any case End. If not, there is no Exchange.
func (shared *Shared) Begin(ctx context.Context, gate mcp.Gate, req mcp.Request, parsed mcp.Parsed, at *Place) (*Exchange, mcp.Answer) {
	first := func(name string) string { return cmp.Or(req.Header(name)...) }
	g := &Guard{Gate: gate, Caller: parsed.Caller(), shared: shared, pending: &shared.pending, session: first("mcp-session-id")}
	if g.session == "" {
		g.pending = &pendingRequests{} // each request is then on its own, and ids may repeat
	}
	if req.Method != http.MethodPost {
		g.Caller.Session = cmp.Or(g.Caller.Session, g.session) // a resumed stream may bring a list
	}
	s, err := g.Open(ctx, parsed, at)
	if err != nil {
		return nil, gate.Refuse(parsed, err)
	}
	e := &Exchange{Guard: g, Message: s, lastEvent: first("last-event-id")}
	answer := e.admit()
	if !answer.Decision.Allowed() {
		s.MarkDelivered()
		s.Stop()
		return nil, answer
	}
	if req.Method == http.MethodDelete {
		g.pending.interrupt(g.session)
	}
	return e, answer
}

func (e *Exchange) admit() mcp.Answer {
	answer, err := e.Decide(e.Message)
	switch {
	case err != nil:
		return e.Failure(err)
	case !answer.Decision.Allowed():
		return answer
	}
	follows, send := e.Cancel(e.Message)
	if !send {
		return mcp.Answer{Status: http.StatusAccepted}
	}
	Await(e.Context, follows)
	return answer
}

// Responded must be called before the client sees a response's status, on which it
// may send the request again.
func (e *Exchange) Responded(resp *http.Response) { e.RefundIfTurnedAway(e.Message, resp, e.session) }

// Relay writes the body of the server's response, which is not compressed, to out.
func (e *Exchange) Relay(resp *http.Response, out Writer) error {
	s := e.Message
	replies := e.Replies(e.Context, s, out)
	defer replies.release()
	if len(s.Parts) == 0 {
		replies.stream = e.resumed(e.lastEvent)
	}
	if resp.StatusCode == http.StatusBadRequest {
		replies.refused = s
	}
	if replies.events = HasEvents(resp); replies.events {
		return new(EventStream).Relay(resp.Body, replies)
	}
	if s.Method() == mcp.MethodListTools && resp.StatusCode/100 == 2 {
		replies.NonMCP = refusingWriter{}
	}
	if err := replies.ReadBody(resp.Body); err != nil {
		return err
	}
	return replies.Finish()
}

// End gives up on the replies that have not come. Unless sent, the server provably
// never got the request. It may be called more than once.
func (e *Exchange) End(sent bool) {
	e.Abandon(e.Message, sent)
	e.Stop()
}

// Failure reports an error as the request's reply if it can, since every client
// survives that.
func (e *Exchange) Failure(cause error) mcp.Answer {
	if len(e.Requests) == 1 && e.Requests[0].Unbatched {
		return mcp.Answer{Status: http.StatusOK, Body: mcp.Failure(e.Requests[0].ID, cause)}
	}
	return mcp.Answer{Status: http.StatusBadGateway, Body: mcp.Failure(nil, cause)}
}

// refusingWriter is the Writer for what should be a tool list, and cannot be read.
type refusingWriter struct{}

func (refusingWriter) Put([]byte, bool) error {
	return errors.New("the server's tool list could not be filtered: it is not JSON-RPC")
}

// Decompress undoes a coding that the server applied although it was not asked to.
func Decompress(resp *http.Response) (err error) {
	var plain io.Reader
	switch cmp.Or(strings.ToLower(strings.Join(resp.Header.Values("Content-Encoding"), ",")), "identity") {
	case "identity":
		return nil
	case "gzip", "x-gzip":
		plain, err = gzip.NewReader(resp.Body)
	case "deflate":
		plain, err = zlib.NewReader(resp.Body)
	default:
		return errEncoding
	}
	if errors.Is(err, io.EOF) {
		plain = http.NoBody
	} else if err != nil {
		return errEncoding
	}
	resp.Header.Del("Content-Encoding")
	resp.Body = struct {
		io.Reader
		io.Closer
	}{plain, resp.Body}
	return nil
}

// HasEvents matches as loosely as any client does.
func HasEvents(resp *http.Response) bool {
	return strings.Contains(strings.ToLower(strings.Join(resp.Header.Values("Content-Type"), ",")), EventsType)
}

// ReadBody takes a body that is one message, short of finishing it.
func (p *Replies) ReadBody(body io.Reader) error {
	if _, err := io.Copy(bodyWriter{p}, body); err != nil {
		return fmt.Errorf("the server's reply could not be relayed: %w", err)
	}
	return nil
}

type bodyWriter struct{ *Replies }

func (w bodyWriter) Write(part []byte) (int, error) { return len(part), w.add(part, part) }
