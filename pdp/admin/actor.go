package admin

import (
	"context"
	"net/netip"
)

// Actor is who calls a [Service], as the log will name them.
type Actor struct {
	Name string
	// Via is the way in: "cli", "console" or "grpc".
	Via string
	// Address is where a request came from, if it came over a network.
	Address netip.Addr
	// Admin is nil unless they have shown an admin's token.
	Admin *Person
}

type actorKey struct{}

// WithActor says who makes the calls of a [Service] under the returned context. A server
// ignores a client's actor, and takes the name of the caller's credential.
func WithActor(ctx context.Context, actor Actor) context.Context {
	return context.WithValue(ctx, actorKey{}, actor)
}

// ActorOf returns the actor of a context, or the zero Actor.
func ActorOf(ctx context.Context) Actor {
	actor, _ := ctx.Value(actorKey{}).(Actor)
	return actor
}
