package proxy

import (
	"bufio"
	"crypto/sha256"
	"io"
	"net/http"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/regent/regent/adapters/internal/mcp"
)

// slack is the growth of the live heap that still counts as flat: less than 21
// bytes for each of 100,000 calls, or a twenty-fifth of a 50 MB result.
const slack = 2 << 20

// many is 100,000, but fewer under the race detector, which would make it slow.
// "make e2e" runs these tests without that.
func many() int {
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return 5000
	}
	return 100_000
}

// heapGauge reports an error if the live heap has grown since it was made.
func heapGauge(t *testing.T) (check func()) {
	live := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	start := live()
	return func() {
		if growth := live() - start; growth > slack {
			t.Errorf("the live heap grew by %d bytes", growth)
		}
	}
}

func TestMemoryIsFlatOverManyCalls(t *testing.T) {
	client, server, _ := pipeProxy(t, newFakeDecider())
	defer heapGauge(t)()
	for id := range many() {
		relays(client, server, call(id, "metered"))
		if id%4 == 0 {
			relays(client, server, cancellation(id))
		} else {
			relays(server, client, result(id))
		}
	}
}

// replyRoutes are the ways a server's message can take. Each has write send it
// the messages, and returns a reader of what the client gets.
var replyRoutes = map[string]struct {
	before, after string
	open          func(t *testing.T, write func(io.Writer)) io.Reader
}{
	"child": {"", "\n", func(t *testing.T, write func(io.Writer)) io.Reader {
		client, server, _ := pipeProxy(t, newFakeDecider())
		go write(server.out)
		return client.in
	}},
	"stdio from JSON":   {"", "\n", viaRemote(mcp.ContentType)},
	"stdio from events": {"data:", "\n\n", viaRemote(eventsType)},
	"HTTP JSON":         {"", "\n", viaHTTP(mcp.ContentType)},
	"HTTP events":       {"data:", "\n\n", viaHTTP(eventsType)},
}

func writing(t *testing.T, contentType string, write func(io.Writer)) Upstream {
	return serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		write(w)
	})
}

func viaRemote(contentType string) func(*testing.T, func(io.Writer)) io.Reader {
	return func(t *testing.T, write func(io.Writer)) io.Reader {
		client := remoteProxy(t, newFakeDecider(), writing(t, contentType, write))
		client.send(call(1, "pay"))
		return client.in
	}
}

func viaHTTP(contentType string) func(*testing.T, func(io.Writer)) io.Reader {
	return func(t *testing.T, write func(io.Writer)) io.Reader {
		resp := request(t, http.MethodPost, httpProxy(t, newFakeDecider(), writing(t, contentType, write)), call(1, "pay"))
		t.Cleanup(func() { resp.Body.Close() })
		return resp.Body
	}
}

func TestAHugeResultStreamsThrough(t *testing.T) {
	const start, end, blocks = `{"result":{"content":[{"text":"`, `"}]},"jsonrpc":"2.0","id":1}`, 50
	block := []byte(strings.Repeat(strings.Repeat("x", 988)+`\"tools\":\\`, 1000))
	writeResult := func(w io.Writer) {
		_, _ = io.WriteString(w, start)
		for range blocks {
			_, _ = w.Write(block)
		}
		_, _ = io.WriteString(w, end)
	}
	want := sha256.New()
	writeResult(want)

	for name, route := range replyRoutes {
		t.Run(name, func(t *testing.T) {
			check, got := heapGauge(t), sha256.New()
			in := bufio.NewReader(route.open(t, func(w io.Writer) {
				_, _ = io.WriteString(w, route.before)
				writeResult(w)
				_, _ = io.WriteString(w, route.after)
			}))
			if string(must(in.Peek(len("data:")))) == "data:" {
				must(in.Discard(len("data:")))
			}
			for range blocks / 10 {
				must(io.CopyN(got, in, 10*int64(len(block))))
				check()
			}
			must(io.CopyN(got, in, int64(len(start)+len(end))))
			if string(got.Sum(nil)) != string(want.Sum(nil)) {
				t.Error("the result was changed")
			}
		})
	}
}

func TestMemoryIsFlatOverALongStream(t *testing.T) {
	events := many()
	for _, name := range []string{"stdio from events", "HTTP events"} {
		t.Run(name, func(t *testing.T) {
			check := heapGauge(t)
			client := pipePeer{t: t, in: bufio.NewReader(replyRoutes[name].open(t, func(w io.Writer) {
				for range events {
					_, _ = io.WriteString(w, "id: 1\ndata: "+progressNote+"\n\n")
				}
				w.(http.Flusher).Flush()
				<-t.Context().Done()
			}))}
			for seen := 0; seen < events; {
				if strings.HasSuffix(client.next(), progressNote) {
					seen++
				}
			}
			check()
		})
	}
}

// BenchmarkStdioCall is a round trip over in-memory pipes, with a Decider that
// costs nothing.
func BenchmarkStdioCall(b *testing.B) {
	client, server, _ := pipeProxy(b, newFakeDecider())
	request, reply := []byte(call(1, "metered")+"\n"), []byte(result(1)+"\n")
	b.ReportAllocs()
	for b.Loop() {
		must(client.out.Write(request))
		must(server.in.ReadSlice('\n'))
		must(server.out.Write(reply))
		must(client.in.ReadSlice('\n'))
	}
}
