package observe

import (
	"cmp"
	"context"
	"net/http"
	"net/netip"
	"strings"
)

// Address returns the IP address in text, which may have a port. For anything else, such
// as the peer of a Unix socket, it returns the zero address.
func Address(text string) netip.Addr {
	var addr netip.Addr
	switch text = strings.TrimSpace(text); {
	case text == "":
	case strings.Contains(text, "]:"), strings.Count(text, ":") == 1:
		withPort, _ := netip.ParseAddrPort(text)
		addr = withPort.Addr()
	default:
		addr, _ = netip.ParseAddr(text)
	}
	return addr.WithZone("").Unmap() // A zone can be any text.
}

// Forwarded returns the last address in X-Forwarded-For, which the nearest gateway has
// added. Those before it are the client's own word.
func Forwarded(values []string) netip.Addr {
	if len(values) == 0 {
		return netip.Addr{}
	}
	last := values[len(values)-1]
	return Address(last[strings.LastIndexByte(last, ',')+1:])
}

// Direct is the entry of an HTTP request whose word on its address is not taken.
func Direct(r *http.Request, transport Transport) Entry {
	return Entry{Transport: transport, Address: Address(r.RemoteAddr), Traceparent: Traceparent(r.Header["Traceparent"]...)}
}

// Relayed is the entry of a gateway's HTTP request about an agent's.
func Relayed(r *http.Request, transport Transport) Entry {
	entry := Direct(r, transport)
	if agent := Forwarded(r.Header["X-Forwarded-For"]); agent.IsValid() {
		entry.Address = agent
	}
	entry.Header = r.Header.Values
	return entry
}

// The places of the dashes in a traceparent, and its length.
const (
	afterVersion = 2
	afterTrace   = afterVersion + 1 + 32
	afterParent  = afterTrace + 1 + 16
	afterFlags   = afterParent + 1 + 2
)

// Traceparent returns a W3C traceparent, or "" unless values are one that is well formed.
// What a later version adds is left out.
func Traceparent(values ...string) string {
	if len(values) != 1 || len(values[0]) < afterFlags {
		return ""
	}
	text, more := values[0][:afterFlags], values[0][afterFlags:]
	for i, c := range []byte(text) {
		wantsDash, isHex := i == afterVersion || i == afterTrace || i == afterParent, '0' <= c && c <= '9' || 'a' <= c && c <= 'f'
		if wantsDash && c != '-' || !wantsDash && !isHex {
			return ""
		}
	}
	isZero := func(id string) bool { return strings.Trim(id, "0-") == "" }
	if version := text[:afterVersion]; version == "ff" || more != "" && (version == "00" || more[0] != '-') ||
		isZero(text[afterVersion:afterTrace]) || isZero(text[afterTrace:afterParent]) {
		return ""
	}
	return text
}

// InTrace gives the request of ctx a traceparent, unless it has one.
func InTrace(ctx context.Context, traceparent string) context.Context {
	if traceparent = Traceparent(traceparent); traceparent == "" {
		return ctx
	}
	entry := EntryOf(ctx)
	entry.Traceparent = cmp.Or(entry.Traceparent, traceparent)
	return Enter(ctx, entry)
}

// TraceID returns the id of the request's trace, if it has one.
func (e Entry) TraceID() string {
	if e.Traceparent == "" {
		return ""
	}
	return e.Traceparent[afterVersion+1 : afterTrace]
}
