// Package proxy enforces decisions between an MCP client and its server: from
// stdio to a child process ([Stdio.RunChild]), from stdio to a URL
// ([Stdio.RunRemote]), and from HTTP to HTTP ([HTTP]).
//
// Bytes are relayed unchanged, unless a request is denied, a tool list is filtered
// or a rule changes a result. A request is held whole, to be judged; a reply that no
// rule needs streams through.
package proxy

import "github.com/regent/regent/adapters/internal/mcp"

// Options configure the proxy.
type Options = mcp.Options

// A Waiter is a Decider that may keep a call waiting for a person. Later calls
// overtake such a call, and no other.
type Waiter = mcp.Waiter

// part is how the log names the proxy.
const part = "proxy"
