// Package client asks a running Regent server for decisions.
package client

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/regent/regent/internal/observe/rpc"
	"github.com/regent/regent/pdp"
	regentv1 "github.com/regent/regent/proto/regent/v1"
)

const (
	defaultTimeout = 2 * time.Second
	// maxResponseBytes is as much as a server takes by default, so that any tool
	// list that it accepts can come back.
	maxResponseBytes = 4 * pdp.DefaultMaxRequestBytes
)

// reconnect keeps trying about once a second. gRPC's default backs off to two
// minutes, and every call in that time would be denied.
var reconnect = grpc.ConnectParams{
	Backoff:           backoff.Config{BaseDelay: 50 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: time.Second},
	MinConnectTimeout: 5 * time.Second,
}

// Options configure a [Client]. The zero value speaks plain text to a server on
// loopback or a Unix socket. Files are read again when they change; one that
// does not load leaves the last good one in force.
type Options struct {
	// TLS turns on TLS, and with Certificates, mutual TLS.
	TLS *tls.Config
	// CAFile holds the PEM authorities of the server. It turns on TLS, and takes
	// the place of RootCAs.
	CAFile string
	// CertFile and KeyFile are the client's PEM certificate and key. They turn on
	// mutual TLS, and take the place of Certificates.
	CertFile, KeyFile string
	// Token is the server's bearer token. Space around it is ignored.
	Token string
	// TokenFile holds the token, for a client that has no Token.
	TokenFile string
	// Insecure permits plain text beyond loopback, for a mesh that supplies its
	// own protection.
	Insecure bool
	// Timeout bounds each request. It should exceed the server's deadline. Zero
	// means two seconds.
	Timeout time.Duration
	// Logger is told of renewed files. Nil means [slog.Default].
	Logger *slog.Logger
}

// Client is a [pdp.Decider] whose decisions a server makes.
type Client struct {
	conn    *grpc.ClientConn
	service regentv1.DecisionServiceClient
	token   func() string
	timeout time.Duration
}

var _ pdp.Decider = (*Client)(nil)

// New returns a client of the server at addr, which is HOST:PORT or unix:PATH.
// It connects when first used and again whenever it must, so the server need
// not be running yet.
func New(addr string, opts Options) (*Client, error) {
	c := &Client{timeout: cmp.Or(opts.Timeout, defaultTimeout)}
	var err error
	if c.token, err = tokenSource(opts); err != nil {
		return nil, err
	}
	if c.conn, err = dial(addr, opts); err != nil {
		return nil, fmt.Errorf("connecting to %s: %w", addr, err)
	}
	c.service = regentv1.NewDecisionServiceClient(c.conn)
	return c, nil
}

func dial(addr string, opts Options) (*grpc.ClientConn, error) {
	creds := insecure.NewCredentials()
	usesTLS := opts.TLS != nil || opts.CAFile != "" || opts.CertFile != "" || opts.KeyFile != ""
	if usesTLS {
		var err error
		if creds, err = newTLS(opts); err != nil {
			return nil, err
		}
	}
	options := []grpc.DialOption{
		grpc.WithTransportCredentials(creds),
		grpc.WithConnectParams(reconnect),
		// Pings find a connection whose other end vanished without closing it.
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 10 * time.Second, Timeout: 5 * time.Second, PermitWithoutStream: true}),
		// A service config from DNS could turn on retries, which spend twice.
		grpc.WithDisableServiceConfig(),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxResponseBytes)),
	}

	if path, ok := strings.CutPrefix(addr, "unix:"); ok {
		// gRPC's own unix scheme would read the path as a URL.
		dialer := grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", strings.TrimPrefix(path, "//"))
		})
		return grpc.NewClient("passthrough:///localhost", append(options, dialer)...)
	}
	host, _, err := net.SplitHostPort(addr)
	if err != nil || strings.Contains(addr, "/") {
		return nil, errors.New("want HOST:PORT or unix:PATH")
	}
	local := host == "" || host == "localhost" || net.ParseIP(host).IsLoopback()
	if !local && !usesTLS && !opts.Insecure {
		return nil, errors.New("an address beyond loopback needs TLS, or the insecure option if a mesh protects it")
	}
	return grpc.NewClient("dns:///"+addr, options...)
}

// Close ends the connection. Calls after it are denied.
func (c *Client) Close() error { return c.conn.Close() }

// Decide implements [pdp.Decider]. A server that is unreachable or slow yields
// a denial that says so. The request is not repeated, since the server may have
// spent quota on it.
func (c *Client) Decide(ctx context.Context, call pdp.Call) pdp.Decision {
	d, _ := c.Ask(ctx, call)
	return d
}

// Ask is [Client.Decide], and also reports whether the call was denied only
// because the server was unreachable or slow.
func (c *Client) Ask(ctx context.Context, call pdp.Call) (d pdp.Decision, unanswered bool) {
	req, err := decideRequest(call)
	if err != nil {
		return pdp.Decision{Reason: "The call cannot be read: " + err.Error() + "."}, false
	}
	ctx, cancel := c.outgoing(ctx)
	defer cancel()
	resp, err := c.service.Decide(ctx, req)
	if err != nil {
		code := status.Code(err)
		return pdp.Decision{Reason: failure(err)}, code == codes.Unavailable || code == codes.DeadlineExceeded
	}
	return decision(resp), false
}

// FilterTools implements [pdp.Decider].
func (c *Client) FilterTools(ctx context.Context, caller pdp.Caller, tools []string) ([]string, error) {
	ctx, cancel := c.outgoing(ctx)
	defer cancel()
	resp, err := c.service.FilterTools(ctx, &regentv1.FilterToolsRequest{
		Tools:      tools,
		Server:     caller.Server,
		Grant:      caller.Grant,
		Session:    caller.Session,
		ClaimsJson: string(caller.Claims),
	})
	if err != nil {
		return nil, fmt.Errorf("filtering tools: %w", err)
	}
	return resp.GetTools(), nil
}

// Refund implements [pdp.Decider].
func (c *Client) Refund(ctx context.Context, token string) (bool, error) {
	ctx, cancel := c.outgoing(ctx)
	defer cancel()
	resp, err := c.service.Refund(ctx, &regentv1.RefundRequest{RefundToken: token})
	if err != nil {
		return false, fmt.Errorf("refunding: %w", err)
	}
	return resp.GetRefunded(), nil
}

// outgoing adds the token, the origin and the timeout to ctx.
func (c *Client) outgoing(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(c.authorized(rpc.Forward(ctx)), c.timeout)
}

func (c *Client) authorized(ctx context.Context) context.Context {
	if token := c.token(); token != "" {
		md, _ := metadata.FromOutgoingContext(ctx)
		md = metadata.Join(md) // never nil
		md.Set("authorization", "Bearer "+token)
		ctx = metadata.NewOutgoingContext(ctx, md)
	}
	return ctx
}

var failures = map[codes.Code]string{
	codes.Unavailable:       "The decision service is unreachable",
	codes.DeadlineExceeded:  "The decision service did not answer in time",
	codes.Canceled:          "The request to the decision service was cancelled",
	codes.Unauthenticated:   "The decision service refused this client",
	codes.ResourceExhausted: "The call is past a limit of the decision service",
}

// failure formats an RPC error as a denial's reason.
func failure(err error) string {
	s := status.Convert(err)
	return cmp.Or(failures[s.Code()], "The decision service failed") + " (" + s.Message() + ")."
}
