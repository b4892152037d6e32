// Package server offers a [pdp.Decider] over gRPC, as regent.v1.DecisionService
// with health checks and reflection.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"runtime"
	"slices"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/health"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/reflection"

	"github.com/regent/regent/internal/transport/budget"
	"github.com/regent/regent/internal/transport/listen"
	"github.com/regent/regent/pdp"
	regentv1 "github.com/regent/regent/proto/regent/v1"
)

const (
	defaultShutdownTimeout = 5 * time.Second
	// cancelTimeout is how long cancelled handlers get to return.
	cancelTimeout = time.Second

	handshakeTimeout = 10 * time.Second
	// A connection that is silent for pingInterval is pinged, and closed unless it
	// answers. That also ends one whose client has stopped reading.
	pingInterval   = 30 * time.Second
	pingTimeout    = 20 * time.Second
	maxStreams     = 1024
	maxHeaderBytes = 128 << 10
	// arrivingBytes bounds the calls that are slow to arrive.
	arrivingBytes = 256 << 20

	// Fixed windows spare the pings with which gRPC estimates bandwidth.
	streamWindow = budget.SmallBytes
	connWindow   = 16 << 20
	// workersPerCPU allows for handlers that wait on the store. When all are
	// busy, gRPC starts a goroutine for the call.
	workersPerCPU = 16
)

// Options configure a [Server]. The zero value serves plain text to anyone on
// loopback or a Unix socket. Files are read again when they change; one that
// does not load leaves the last good one in force.
type Options struct {
	// CertFile and KeyFile are the server's PEM certificate and key. They turn
	// on TLS.
	CertFile, KeyFile string
	// ClientCAFile holds the PEM authorities that a client's certificate must
	// come from. It turns on mutual TLS.
	ClientCAFile string
	// TokenFile holds a bearer token that every call but a health check must
	// carry. Space around it is ignored.
	TokenFile string
	// Insecure permits listening beyond loopback without mutual TLS, or TLS and
	// a token, for a mesh that supplies its own.
	Insecure bool
	// MaxRequestBytes bounds a call's arguments and its claims. Zero means
	// [pdp.DefaultMaxRequestBytes].
	MaxRequestBytes int
	// Deadline is the decider's. In a burst, a call may wait a third of it to be read, and
	// at least 250 ms.
	Deadline time.Duration
	// ShutdownTimeout is how long calls in flight get to finish when the server
	// stops. Zero means five seconds.
	ShutdownTimeout time.Duration
	// Logger is told of panics and renewed files. Nil means [slog.Default].
	Logger *slog.Logger
}

// Server is a gRPC server that holds its address. It is a
// [grpc.ServiceRegistrar], so that other services can share its port and its
// protection.
type Server struct {
	grpc            *grpc.Server
	guard           guard
	health          *health.Server
	port            listen.Port
	shutdownTimeout time.Duration
	// running ends as the server begins to stop.
	running context.Context
	stop    context.CancelFunc
}

// Listen binds addr, which is HOST:PORT or unix:PATH. Calls are answered once
// [Server.Serve] runs, which also releases the address.
//
// An address beyond loopback is refused unless opts has mutual TLS, or TLS and
// a token, or is Insecure. A Unix socket is open to its owner alone; it replaces
// a socket that nobody listens on, and nothing else.
func Listen(addr string, decider pdp.Decider, opts Options) (*Server, error) {
	if opts.MaxRequestBytes < 0 {
		return nil, fmt.Errorf("the request limit of %d bytes is negative", opts.MaxRequestBytes)
	}
	port, err := listen.Open(addr, listen.Protection{
		CertFile: opts.CertFile, KeyFile: opts.KeyFile, ClientCAFile: opts.ClientCAFile,
		TokenFile: opts.TokenFile, Insecure: opts.Insecure,
	}, opts.Logger)
	if err != nil {
		return nil, err
	}
	creds := insecure.NewCredentials()
	if port.TLS != nil {
		creds = credentials.NewTLS(port.TLS.Config("h2"))
	}

	maxBytes := cmp.Or(opts.MaxRequestBytes, pdp.DefaultMaxRequestBytes)
	limit, structs := receiveLimit(maxBytes), budget.New(structCapacity)
	patience := max(budget.MaxWait, opts.Deadline/3)
	guard := guard{
		token: port.Token, logger: cmp.Or(opts.Logger, slog.Default()),
		calls:     receiver{limit, make(chan struct{}, max(1, arrivingBytes/limit)), structs, patience},
		others:    receiver{budget.SmallBytes, make(chan struct{}, max(1, arrivingBytes/limit/4)), structs, patience},
		exchanges: receiver{limit, nil, structs, patience},
	}
	s := &Server{
		guard: guard,
		grpc: grpc.NewServer(
			grpc.Creds(creds),
			grpc.StreamInterceptor(guard.stream),
			grpc.InTapHandle(guard.authenticate),
			grpc.MaxRecvMsgSize(limit),
			grpc.ForceServerCodecV2(rawCodec{encoding.GetCodecV2("proto")}),
			grpc.RPCDecompressor(noGzip{}), //nolint:staticcheck // Its successor would change every server in the process.
			grpc.MaxHeaderListSize(maxHeaderBytes),
			grpc.MaxConcurrentStreams(maxStreams),
			grpc.ConnectionTimeout(handshakeTimeout),
			grpc.KeepaliveParams(keepalive.ServerParameters{Time: pingInterval, Timeout: pingTimeout}),
			grpc.NumStreamWorkers(uint32(workersPerCPU*runtime.GOMAXPROCS(0))),
			grpc.StaticStreamWindowSize(streamWindow),
			grpc.StaticConnWindowSize(connWindow),
			// By default gRPC hangs up on a client that pings more often than
			// every five minutes.
			grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: time.Second, PermitWithoutStream: true}),
		),
		health:          health.NewServer(),
		port:            port,
		shutdownTimeout: cmp.Or(opts.ShutdownTimeout, defaultShutdownTimeout),
	}
	s.running, s.stop = context.WithCancel(context.Background())
	healthv1.RegisterHealthServer(s, s.health)
	reflection.Register(s.grpc)
	regentv1.RegisterDecisionServiceServer(s, &service{decider: decider, maxBytes: maxBytes})
	return s, nil
}

// receiveLimit is the size past which gRPC answers with an error of its own. It is
// well above the request limit, so that a call that a gateway forwards gets a denial.
func receiveLimit(maxRequestBytes int) int {
	const factor = 2
	return factor * min(max(maxRequestBytes, pdp.DefaultMaxRequestBytes), math.MaxInt32/factor)
}

// RegisterService adds a service, which health checks then know by name. It
// must be called before [Server.Serve].
func (s *Server) RegisterService(desc *grpc.ServiceDesc, impl any) {
	guarded := *desc
	guarded.Methods = slices.Clone(desc.Methods)
	for i, m := range desc.Methods {
		guarded.Methods[i].Handler = s.guard.unary("/"+desc.ServiceName+"/"+m.MethodName, m.Handler)
	}
	s.grpc.RegisterService(&guarded, impl)
	s.health.SetServingStatus(desc.ServiceName, healthv1.HealthCheckResponse_SERVING)
}

// Addr returns the bound address, with its real port, as a client takes it.
func (s *Server) Addr() string { return s.port.Addr() }

// Serve answers calls until ctx ends. It then reports itself unhealthy, lets
// calls in flight finish within the shutdown timeout, and returns nil.
func (s *Server) Serve(ctx context.Context) error {
	// gRPC closes the listener too, unless it is stopped before it starts.
	defer s.port.Listener.Close()

	served := make(chan error, 1)
	go func() { served <- s.grpc.Serve(s.port.Listener) }()
	select {
	case err := <-served:
		s.shutDown()
		if err != nil && !errors.Is(err, grpc.ErrServerStopped) {
			return fmt.Errorf("serving on %s: %w", s.Addr(), err)
		}
	case <-ctx.Done():
		s.shutDown()
	}
	return nil
}

func (s *Server) shutDown() {
	s.health.Shutdown()
	s.stop()
	if !finishes(s.grpc.GracefulStop, s.shutdownTimeout) {
		// Even Stop can be held up by a handler that ignores its context.
		finishes(s.grpc.Stop, cancelTimeout)
	}
}

// finishes starts f and reports whether it returns in time.
func finishes(f func(), timeout time.Duration) bool {
	done := make(chan struct{})
	go func() {
		defer close(done)
		f()
	}()
	select {
	case <-done:
		return true
	case <-time.After(timeout):
		return false
	}
}
