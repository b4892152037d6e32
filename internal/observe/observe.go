// Package observe is how ports and adapters tell of their requests, without
// depending on a library for metrics or traces. Its vocabulary is closed, so
// nothing that an agent sends can become a label.
package observe

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/netip"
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
	// WrongSite is a request for another host, or from another site's page.
	WrongSite
	// Forbidden is a request of an admin who may not do what it asks.
	Forbidden
)

// Causes has each cause's name.
var Causes = [...]string{
	Unreadable: "unreadable", TooLarge: "too_large", Credential: "credential",
	UnknownCaller: "unknown_caller", Overload: "overload", Panic: "panic", WrongSite: "wrong_site", Forbidden: "forbidden",
}

// refusals are the process's own, as expvar's counts are.
var refusals [len(Transports)][len(Causes)]atomic.Uint64

// Refused counts a refusal of the request that ctx belongs to.
func Refused(ctx context.Context, cause Cause) { Refusal{Entry: EntryOf(ctx), Cause: cause}.Report() }

// Refusal is a request that was refused before any policy saw it.
type Refusal struct {
	Entry
	Cause Cause
	// Reason may say more. It never quotes a credential, or anything else that is unverified.
	Reason string
	// By is the admin who was [Forbidden], and ApprovalID the request that they tried to rule on.
	By, ApprovalID string
}

// Report counts the refusal, and tells the process's listener of it.
func (r Refusal) Report() {
	refusals[r.Transport][r.Cause].Add(1)
	if listen := listener.Load(); listen != nil && *listen != nil {
		(*listen)(r)
	}
}

var listener atomic.Pointer[func(Refusal)]

// OnRefusal sets the process's listener, which must return at once, or with nil removes it.
func OnRefusal(listen func(Refusal)) { listener.Store(&listen) }

// Refusals returns a count since the process started.
func Refusals(transport Transport, cause Cause) uint64 { return refusals[transport][cause].Load() }

// Entry is how a request came in.
type Entry struct {
	Transport Transport
	// Header, unless nil, returns the values of one of the request's HTTP headers,
	// given its name in lower case.
	Header func(name string) []string
	// Part names, for the log, a part of Regent that is no Transport.
	Part string
	// Address is the client's, if it is known. Traceparent is from [Traceparent].
	Address     netip.Addr
	Traceparent string
}

// In returns the entry as that of a part of Regent.
func (e Entry) In(part string) Entry {
	e.Part = part
	return e
}

// Via names the way in.
func (e Entry) Via() string { return cmp.Or(e.Part, Transports[e.Transport]) }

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
