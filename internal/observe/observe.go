// Package observe is how ports and adapters tell of their requests, without
// depending on a library for metrics or traces. Its vocabulary is closed, so
// nothing that an agent sends can become a label.
package observe

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"runtime/debug"
	"sync/atomic"
)

// Transport is the protocol by which a request reaches Regent.
type Transport uint8

// The transports. Other is what reaches a port but no adapter.
const (
	Other Transport = iota
	GRPC
	ExtAuthz
	ForwardAuth
	AuthZEN
	ExtProc
)

// Transports has each transport's name.
var Transports = [...]string{Other: "other", GRPC: "grpc", ExtAuthz: "ext_authz", ForwardAuth: "forward_auth", AuthZEN: "authzen", ExtProc: "ext_proc"}

// Cause is why a request was refused before any policy saw it.
type Cause uint8

// The causes.
const (
	Unreadable Cause = iota
	TooLarge
	Credential
	UnknownCaller
	Overload
	Panic
)

// Causes has each cause's name.
var Causes = [...]string{
	Unreadable: "unreadable", TooLarge: "too_large", Credential: "credential",
	UnknownCaller: "unknown_caller", Overload: "overload", Panic: "panic",
}

// refusals are the process's own, as expvar's counts are.
var refusals [len(Transports)][len(Causes)]atomic.Uint64

// Refused counts a refusal of the request that ctx belongs to.
func Refused(ctx context.Context, cause Cause) { refusals[EntryOf(ctx).Transport][cause].Add(1) }

// Refusals returns a count since the process started.
func Refusals(transport Transport, cause Cause) uint64 { return refusals[transport][cause].Load() }

// Entry is how a request came in.
type Entry struct {
	Transport Transport
	// Header, unless nil, returns the values of one of the request's HTTP headers,
	// given its name in lower case.
	Header func(name string) []string
}

type entryKey struct{}

// Enter marks ctx as that of a request.
func Enter(ctx context.Context, entry Entry) context.Context {
	return context.WithValue(ctx, entryKey{}, entry)
}

// EntryOf returns the latest mark, or the zero Entry.
func EntryOf(ctx context.Context) Entry {
	entry, _ := ctx.Value(entryKey{}).(Entry)
	return entry
}

// LogPanic logs only the type of a panic's value, which could quote a call or a
// credential. A nil logger is [slog.Default].
func LogPanic(logger *slog.Logger, what string, cause any) {
	cmp.Or(logger, slog.Default()).Error(what+" panicked", "type", fmt.Sprintf("%T", cause), "stack", string(debug.Stack()))
}

// Host returns the IP address in a peer's address, or "" for a Unix socket's peer.
func Host(peer string) string {
	host, _, _ := net.SplitHostPort(peer)
	return host
}
