package redistest

import (
	"bytes"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"
)

// Relay stands between a client and a [Server], and loses replies when told to.
type Relay struct {
	// URL is for --state.
	URL string

	armed  atomic.Bool
	lost   atomic.Int32
	before atomic.Pointer[func()]
}

// NewRelay relays to a server until the test ends.
func NewRelay(tb testing.TB, to *Server) *Relay {
	tb.Helper()
	listener := listen(tb)
	r := &Relay{URL: "redis://" + listener.Addr().String()}
	var relaying sync.WaitGroup
	relaying.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			relaying.Go(func() { r.relay(client, to.Addr) })
		}
	})
	// Clients that were opened later have been closed by now.
	tb.Cleanup(func() {
		listener.Close()
		relaying.Wait()
	})
	return r
}

// LoseReply breaks the connection that the reply to Regent's next commit is on,
// in place of passing the reply on. So the change is made, and its caller cannot know.
func (r *Relay) LoseReply() { r.armed.Store(true) }

// BeforeReply runs a function once Regent's next commit is made, and delays the reply until it returns.
func (r *Relay) BeforeReply(run func()) { r.before.Store(&run) }

// Lost counts the replies that were lost.
func (r *Relay) Lost() int { return int(r.lost.Load()) }

func (r *Relay) relay(client net.Conn, addr string) {
	defer client.Close()
	server, err := net.Dial("tcp", addr)
	if err != nil {
		return
	}
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, client) // either end may hang up
	}()
	const status = "committed"
	for buffer := make([]byte, 32<<10); ; {
		n, err := server.Read(buffer)
		if bytes.Contains(buffer[:n], []byte(status)) && r.armed.CompareAndSwap(true, false) {
			r.lost.Add(1)
			return
		}
		if bytes.Contains(buffer[:n], []byte(status)) {
			if run := r.before.Swap(nil); run != nil {
				(*run)()
			}
		}
		if _, failed := client.Write(buffer[:n]); err != nil || failed != nil {
			return
		}
	}
}
