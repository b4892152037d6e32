package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/regent/regent/adapters/internal/relay"
)

const (
	sessionHeader  = "Mcp-Session-Id"
	revisionHeader = "Mcp-Protocol-Version"
	eventsType     = relay.EventsType

	maxRedirects = 5
	// deliveryDelay is how long after a request is written the server counts as
	// having it. One that replies in JSON gives no sign until it has finished.
	deliveryDelay = 100 * time.Millisecond
	// httpOrderGap is shorter, as an HTTP client that sends calls at once is promised
	// no order by its own connections, and wants them to run side by side.
	httpOrderGap = 20 * time.Millisecond
)

var (
	errRedirect = errors.New("the server redirects to another address, which is not followed; make that the upstream")
	errNoReply  = errors.New("the server ended its response without a reply")
)

// Upstream is a Streamable HTTP server. Its headers and its URL may hold secrets,
// so nothing of them but the host appears in a log or an error.
type Upstream struct {
	URL *url.URL
	// Header is set on every request, in place of what the client sent.
	Header http.Header
	// Transport, if not nil, makes the requests. It must honour [httptrace].
	Transport http.RoundTripper
}

// upstreamClient makes requests to an Upstream.
type upstreamClient struct {
	Upstream
	client *http.Client
	// orderGap is the head start that a request gets on the next of its session,
	// which may go over another connection. A response ends it early.
	orderGap time.Duration
}

func (u Upstream) connect(orderGap time.Duration) upstreamClient {
	transport := u.Transport
	if transport == nil {
		standard := http.DefaultTransport.(*http.Transport).Clone()
		standard.MaxIdleConnsPerHost = standard.MaxIdleConns
		transport = standard
	}
	return upstreamClient{u, &http.Client{Transport: transport, CheckRedirect: checkRedirect}, orderGap}
}

// checkRedirect keeps credentials and calls with the server that they are for.
func checkRedirect(req *http.Request, via []*http.Request) error {
	first := via[0]
	if req.URL.Scheme != first.URL.Scheme || req.URL.Host != first.URL.Host || req.Method != first.Method || len(via) > maxRedirects {
		return errRedirect
	}
	return nil
}

// do makes a request. The response's body is not compressed, and an error is fit
// to show to the client.
func (l upstreamClient) do(ctx context.Context, method string, header http.Header, body io.Reader) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, l.URL.String(), body)
	if err != nil {
		return nil, unreachable(err)
	}
	maps.Copy(header, l.Header)
	header.Set("Accept-Encoding", "identity")
	req.Header = header
	resp, err := l.client.Do(req)
	if err != nil {
		return nil, unreachable(err)
	}
	if resp.StatusCode/100 == 3 {
		err = errRedirect
	} else {
		err = relay.Decompress(resp)
	}
	if err != nil {
		resp.Body.Close()
		return nil, err
	}
	return resp, nil
}

// send sends a message, if it has a body, and marks it delivered. It reports
// sent unless no byte of it can have left.
func (l upstreamClient) send(s *relay.Message, method string, header http.Header, body io.Reader) (resp *http.Response, sent bool, err error) {
	var connected atomic.Bool
	deliver := sync.OnceFunc(s.MarkDelivered)
	defer deliver()
	resp, err = l.do(httptrace.WithClientTrace(s.Context, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
		WroteRequest: func(httptrace.WroteRequestInfo) {
			time.AfterFunc(deliveryDelay, deliver)
			time.AfterFunc(l.orderGap, s.Place.Leave)
		},
	}), method, header, body)
	return resp, err == nil || connected.Load(), err
}

func unreachable(err error) error {
	if errors.Is(err, errRedirect) {
		return errRedirect
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	return fmt.Errorf("the server cannot be reached: %w", err)
}
