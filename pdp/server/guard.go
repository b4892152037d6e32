package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/tap"
	"google.golang.org/protobuf/proto"

	"github.com/regent/regent/internal/observe"
	"github.com/regent/regent/internal/observe/rpc"
	"github.com/regent/regent/internal/transport/listen"
)

const (
	healthMethods     = "/grpc.health.v1.Health/"
	reflectionMethods = "/grpc.reflection."
)

// guard stands before every handler: it checks the token, bounds what is read and
// recovers from a panic.
type guard struct {
	token  *listen.Token // nil when none is needed
	logger *slog.Logger
	// calls reads what asks for a decision. The rest is small, and may come from
	// anyone, so it has a receiver of its own.
	calls, others receiver
	// exchanges reads the streams of a service that follows an exchange. They may be
	// silent for hours, so the service itself must reserve memory for what it awaits.
	exchanges receiver
}

// A denier is a service whose callers may take an RPC error for an outage, and
// let the call through. Deny returns nil for a method that has no denial.
type denier interface {
	Deny(ctx context.Context, method string, cause observe.Cause, reason error) proto.Message
}

// unary guards a method. An interceptor would run only after the request is decoded.
func (g guard) unary(method string, handler grpc.MethodHandler) grpc.MethodHandler {
	receiver := g.calls
	if needsNoToken(method) {
		receiver = g.others
	}
	return func(srv any, ctx context.Context, recv func(any) error, _ grpc.UnaryServerInterceptor) (resp any, err error) {
		var held reservation
		defer func() {
			held.release()
			if cause := recover(); cause != nil {
				g.panicked(method, cause)
				err = refusal{observe.Panic, errors.New("the request met an internal error")}
			}
			if refused, ok := errors.AsType[refusal](err); ok {
				resp, err = deny(ctx, srv, method, refused)
			}
		}()
		return handler(srv, ctx, func(into any) error { return receiver.receive(ctx, recv, into.(proto.Message), &held) }, nil)
	}
}

var refusalCodes = map[observe.Cause]codes.Code{
	observe.Unreadable: codes.InvalidArgument,
	observe.TooLarge:   codes.ResourceExhausted,
	observe.Overload:   codes.ResourceExhausted,
	observe.Panic:      codes.Internal,
}

func deny(ctx context.Context, srv any, method string, refused refusal) (any, error) {
	if d, ok := srv.(denier); ok {
		if denial := d.Deny(ctx, method, refused.cause, refused.error); denial != nil {
			return denial, nil
		}
	}
	observe.Refusal{Entry: rpc.Direct(ctx, observe.Other).In("grpc"), Cause: refused.cause}.Report()
	return nil, status.Error(refusalCodes[refused.cause], refused.Error())
}

func (g guard) stream(srv any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			g.panicked(info.FullMethod, cause)
			err = status.Error(codes.Internal, "internal error")
		}
	}()
	if needsNoToken(info.FullMethod) || strings.HasPrefix(info.FullMethod, reflectionMethods) {
		return handler(srv, guardedStream{stream, g.others})
	}
	return handler(srv, guardedStream{stream, g.exchanges})
}

type guardedStream struct {
	grpc.ServerStream
	receiver receiver
}

func (s guardedStream) RecvMsg(into any) error {
	var held reservation
	defer held.release()
	err := s.receiver.receive(s.Context(), s.ServerStream.RecvMsg, into.(proto.Message), &held)
	if refused, ok := errors.AsType[refusal](err); ok {
		return status.Error(refusalCodes[refused.cause], refused.Error())
	}
	return err
}

// needsNoToken holds for health checks, since probes carry no credentials, and
// for AdminService, which checks its own.
func needsNoToken(method string) bool {
	return strings.HasPrefix(method, healthMethods) || strings.HasPrefix(method, adminMethods)
}

// authenticate is a tap handle, so it runs before anything is read.
func (g guard) authenticate(ctx context.Context, call *tap.Info) (context.Context, error) {
	if g.token != nil && !needsNoToken(call.FullMethodName) && !g.token.IsBearer(call.Header["authorization"]...) {
		observe.Refusal{Entry: rpc.Direct(ctx, observe.Other).In("grpc"), Cause: observe.Credential, Reason: "the port's token is missing or wrong"}.Report()
		return ctx, status.Error(codes.Unauthenticated, "the bearer token is missing or wrong")
	}
	return ctx, nil
}

// panicked logs only the type of a panic, as its value could quote the call.
func (g guard) panicked(method string, cause any) {
	g.logger.Error("a handler panicked", "method", method, "type", fmt.Sprintf("%T", cause), "stack", string(debug.Stack()))
}
