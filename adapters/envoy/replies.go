package envoy

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"

	procv3 "github.com/envoyproxy/go-control-plane/envoy/service/ext_proc/v3"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/regent/regent/adapters/internal/relay"
)

// chunkBytes is the most that Envoy should be sent in one message.
const chunkBytes = 64 << 10

// relayResponse takes the server's response from Envoy, and sends back what the
// agent is to get. Nothing else reaches the agent.
func relayResponse(stream procStream, exchange *relay.Exchange) error {
	headers, err := receiveHeaders(stream)
	if err != nil {
		return err
	}
	body := &responseBody{stream: stream, ended: headers.GetEndOfStream()}
	resp := &http.Response{Header: headerOf(headers.GetHeaders()), Body: io.NopCloser(body)}
	resp.StatusCode, _ = strconv.Atoi(resp.Header.Get(":status")) // Envoy has checked it.
	exchange.Responded(resp)
	if body.ended {
		exchange.End(true)
		return stream.Send(headersResponse())
	}

	if err := stream.Send(headersResponse("content-length", "content-encoding")); err != nil {
		return err
	}
	if err = relay.Decompress(resp); err == nil {
		err = exchange.Relay(resp, body)
	}
	if err != nil && exchange.Context.Err() == nil {
		exchange.Gate.Logger.Warn("a server's reply could not be relayed", "error", err)
	}
	exchange.End(true)
	switch {
	case err == nil:
	case body.started || relay.HasEvents(resp):
		// The client must not take what it has for all, and may resume a stream.
		return status.Error(codes.Aborted, err.Error())
	default:
		if err := body.Put(exchange.Failure(err).Body, true); err != nil {
			return err
		}
	}
	return body.end()
}

// receiveHeaders waits for the response, past any trailers of the request.
func receiveHeaders(stream procStream) (*procv3.HttpHeaders, error) {
	for {
		next, err := stream.Recv()
		switch {
		case err != nil:
			return nil, brokenStream(err)
		case next.GetResponseHeaders() != nil:
			return next.GetResponseHeaders(), nil
		case next.GetRequestTrailers() == nil:
			return nil, status.Error(codes.FailedPrecondition, errModes.Error())
		}
		trailers := &procv3.ProcessingResponse_RequestTrailers{RequestTrailers: &procv3.TrailersResponse{}}
		if err := stream.Send(&procv3.ProcessingResponse{Response: trailers}); err != nil {
			return nil, err
		}
	}
}

func headersResponse(remove ...string) *procv3.ProcessingResponse {
	return &procv3.ProcessingResponse{Response: &procv3.ProcessingResponse_ResponseHeaders{ResponseHeaders: &procv3.HeadersResponse{
		Response: &procv3.CommonResponse{HeaderMutation: &procv3.HeaderMutation{RemoveHeaders: remove}},
	}}}
}

// responseBody reads the server's body, and writes the agent's.
type responseBody struct {
	stream procStream
	unread []byte
	// ended says that the server's has, and hasTrailers that it did so with trailers.
	ended, hasTrailers bool
	started            bool
}

func (b *responseBody) Read(p []byte) (int, error) {
	for len(b.unread) == 0 {
		if b.ended {
			return 0, io.EOF
		}
		next, err := b.stream.Recv()
		switch {
		case errors.Is(err, io.EOF):
			return 0, io.ErrUnexpectedEOF
		case err != nil:
			return 0, err
		case next.GetResponseTrailers() != nil:
			b.ended, b.hasTrailers = true, true
		case next.GetResponseBody() == nil:
			return 0, errModes
		default:
			b.unread, b.ended = next.GetResponseBody().GetBody(), next.GetResponseBody().GetEndOfStream()
		}
	}
	n := copy(p, b.unread)
	b.unread = b.unread[n:]
	return n, nil
}

// Put implements [relay.Writer].
func (b *responseBody) Put(part []byte, _ bool) error {
	for chunk := range slices.Chunk(part, chunkBytes) {
		b.started = true
		if err := b.send(&procv3.StreamedBodyResponse{Body: chunk}); err != nil {
			return err
		}
	}
	return nil
}

func (b *responseBody) send(chunk *procv3.StreamedBodyResponse) error {
	mutation := &procv3.BodyMutation{Mutation: &procv3.BodyMutation_StreamedResponse{StreamedResponse: chunk}}
	return b.stream.Send(&procv3.ProcessingResponse{Response: &procv3.ProcessingResponse_ResponseBody{
		ResponseBody: &procv3.BodyResponse{Response: &procv3.CommonResponse{BodyMutation: mutation}},
	}})
}

// end drops what is left of the server's body, and ends the agent's as that one ended.
func (b *responseBody) end() error {
	if _, err := io.Copy(io.Discard, b); err != nil {
		return status.Error(codes.Aborted, err.Error())
	}
	if b.hasTrailers {
		return b.stream.Send(&procv3.ProcessingResponse{Response: &procv3.ProcessingResponse_ResponseTrailers{ResponseTrailers: &procv3.TrailersResponse{}}})
	}
	return b.send(&procv3.StreamedBodyResponse{EndOfStream: true})
}
