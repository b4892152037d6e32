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
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/regent/regent/internal/observe"
	"github.com/regent/regent/internal/transport/listen"
)

const healthMethods = "/grpc.health.v1.Health/"

// guard stands before every handler: it checks the token and confines a panic
// to its call.
type guard struct {
	token    *listen.Token // nil when none is needed
	logger   *slog.Logger
	receiver receiver
}

// A denier is a service whose callers may take an RPC error for an outage, and
// let the call through. Deny returns nil for a method that has no denial.
type denier interface {
	Deny(ctx context.Context, method string, cause observe.Cause, reason error) proto.Message
}

// unary guards a method. The token is checked before the request is read.
func (g guard) unary(method string, handler grpc.MethodHandler) grpc.MethodHandler {
	return func(srv any, ctx context.Context, decode func(any) error, _ grpc.UnaryServerInterceptor) (resp any, err error) {
		if err := g.authenticate(ctx, method); err != nil {
			return nil, err
		}
		var held receipt
		defer func() {
			held.release()
			if cause := recover(); cause != nil {
				g.panicked(method, cause)
				err = refuse(observe.Panic, "the request met an internal error")
			}
			if refused, ok := errors.AsType[refusal](err); ok {
				resp, err = deny(ctx, srv, method, refused)
			}
		}()
		// Strangers can reach an admin's method, so they must not take up the room.
		if !strings.HasPrefix(method, adminMethods) {
			decode = g.receiver.decoder(ctx, decode, &held)
		}
		return handler(srv, ctx, decode, nil)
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
	observe.Refused(ctx, refused.cause)
	return nil, status.Error(refusalCodes[refused.cause], refused.Error())
}

func (g guard) stream(srv any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler) (err error) {
	if err := g.authenticate(stream.Context(), info.FullMethod); err != nil {
		return err
	}
	defer func() {
		if cause := recover(); cause != nil {
			g.panicked(info.FullMethod, cause)
			err = status.Error(codes.Internal, "internal error")
		}
	}()
	return handler(srv, stream)
}

// authenticate leaves health checks open, since probes carry no credentials.
// AdminService checks its own.
func (g guard) authenticate(ctx context.Context, method string) error {
	if g.token == nil || strings.HasPrefix(method, healthMethods) || strings.HasPrefix(method, adminMethods) {
		return nil
	}
	if !g.token.IsBearer(metadata.ValueFromIncomingContext(ctx, "authorization")...) {
		observe.Refused(ctx, observe.Credential)
		return status.Error(codes.Unauthenticated, "the bearer token is missing or wrong")
	}
	return nil
}

// panicked logs only the type of a panic, as its value could quote the call.
func (g guard) panicked(method string, cause any) {
	g.logger.Error("a handler panicked", "method", method, "type", fmt.Sprintf("%T", cause), "stack", string(debug.Stack()))
}
