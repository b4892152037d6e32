// Package rpc carries an [observe.Entry] over gRPC.
package rpc

import (
	"context"
	"net"

	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"

	"github.com/regent/regent/internal/observe"
)

const (
	forwardedKey = "x-forwarded-for"
	traceKey     = "traceparent"
)

// Direct is the entry of a call whose word on its address is not taken.
func Direct(ctx context.Context, transport observe.Transport) observe.Entry {
	entry := observe.Entry{Transport: transport, Traceparent: observe.Traceparent(metadata.ValueFromIncomingContext(ctx, traceKey)...)}
	if from, known := peer.FromContext(ctx); known {
		if tcp, isTCP := from.Addr.(*net.TCPAddr); isTCP {
			entry.Address = tcp.AddrPort().Addr().WithZone("").Unmap()
		}
	}
	return entry
}

// Relayed is the entry of a call from an enforcement point, which may name its agent's address.
func Relayed(ctx context.Context, transport observe.Transport) observe.Entry {
	entry := Direct(ctx, transport)
	if agent := observe.Forwarded(metadata.ValueFromIncomingContext(ctx, forwardedKey)); agent.IsValid() {
		entry.Address = agent
	}
	return entry
}

// Forward tells a server what [Relayed] reads, unless ctx's metadata does already.
func Forward(ctx context.Context) context.Context {
	entry := observe.EntryOf(ctx)
	if !entry.Address.IsValid() && entry.Traceparent == "" {
		return ctx
	}
	given, _ := metadata.FromOutgoingContext(ctx)
	if entry.Address.IsValid() && given[forwardedKey] == nil {
		ctx = metadata.AppendToOutgoingContext(ctx, forwardedKey, entry.Address.String())
	}
	if entry.Traceparent != "" && given[traceKey] == nil {
		ctx = metadata.AppendToOutgoingContext(ctx, traceKey, entry.Traceparent)
	}
	return ctx
}
