package proxy

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/regent/regent/adapters/internal/relay"
)

func TestTranscripts(t *testing.T) {
	for _, transcript := range must(txtar.ParseFile("testdata/stdio.txt")).Files {
		t.Run(transcript.Name, func(t *testing.T) {
			decider := newFakeDecider()
			client, server, nonMCP := pipeProxy(t, decider)
			peers := map[byte]pipePeer{'C': client, 'S': server, 'E': nonMCP}
			for line := range strings.SplitSeq(strings.TrimSpace(string(transcript.Data)), "\n") {
				switch step, text, _ := strings.Cut(line, " "); {
				case step == "refunds":
					decider.wantRefunds(t, must(strconv.Atoi(text)))
				case step[1] == '<':
					peers[step[0]].want(text)
				default:
					if peers[step[0]].send(text); len(step) == 3 {
						peers[step[2]].want(text)
					}
				}
			}
		})
	}
}

func relays(from, to pipePeer, line string) {
	from.t.Helper()
	from.send(line)
	to.want(line)
}

func TestACallThatWaitsForAPersonHoldsUpNothing(t *testing.T) {
	decider := newFakeDecider()
	client, server, _ := pipeProxy(t, decider)
	relays(client, server, call(1, "pay"))
	client.send(call(2, "held"))
	client.send(call(3, "held"))
	relays(client, server, call(4, "pay"))
	relays(server, client, `{"jsonrpc":"2.0","id":2,"method":"roots/list"}`)
	relays(client, server, result(2))
	relays(server, client, progressNote)
	relays(client, server, cancellation(1))
	client.send(call(2, "pay"))
	client.wantPart("still in flight")

	// The server must see neither a withdrawn call nor its cancellation.
	<-decider.deciding
	<-decider.deciding
	client.send(cancellation(3))
	relays(client, server, progressNote)
	client.out.Close()
	close(decider.release)
	server.want(call(2, "held"))
	if rest, err := io.ReadAll(server.in); err != nil || len(rest) > 0 {
		t.Errorf("the server went on to get %q and %v", rest, err)
	}
	decider.wantRefunds(t, 1)
}

func TestCancelledCallsDoNotFillTheTable(t *testing.T) {
	client, server, _ := pipeProxy(t, newFakeDecider())
	for id := range relay.MaxPending {
		relays(client, server, call(id, "pay"))
	}
	client.send(call(relay.MaxPending, "pay"))
	client.wantPart("requests in flight is reached")
	for id := range 100 {
		relays(client, server, cancellation(id))
		relays(client, server, call(relay.MaxPending+id, "pay"))
	}
}

func TestLimitsOnRequests(t *testing.T) {
	client, server, _ := pipeProxy(t, newFakeDecider())
	const form = `{"method":"tools/call","params":{"name":"pay","arguments":{"text":"%s"}},"jsonrpc":"2.0","id":7}`
	ofSize := func(n int) string { return fmt.Sprintf(form, strings.Repeat("x", n-len(form)+len("%s"))) }
	for _, size := range []int{quiet.MaxRequestBytes + 1, 1 << 20} {
		client.send(ofSize(size))
		client.wantPart(`"id":7,"result":{"resultType":"complete","isError":true,"content":[{"type":"text","text":"Denied: The request is larger than the limit of 4096 bytes (--max-request-bytes)."`)
	}
	client.send(call(strconv.Quote(strings.Repeat("x", 2000)), "pay"))
	client.wantPart("id is longer than the limit")
	relays(client, server, ofSize(quiet.MaxRequestBytes)+"\r")
}

func TestLongLines(t *testing.T) {
	client, server, nonMCP := pipeProxy(t, newFakeDecider())
	padding := strings.Repeat("x", 2*relay.HoldBytes)
	emit := func(line string) { go io.WriteString(server.out, line+"\n") } //nolint:errcheck // a failure shows in what is read

	emit(padding)
	nonMCP.want(padding)

	described := `"pay","description":"` + padding + `"`
	emit(strings.Replace(fullList, `"pay"`, described, 1))
	client.want(strings.Replace(filteredList, `"pay"`, described, 1))

	emit(strings.Replace(fullList, `"tools"`, `"x":"`+padding+`","tools"`, 1))
	if start := client.next(); strings.Contains(start, "wipe") {
		t.Error("a late list was not filtered")
	}
	client.wantPart(`"id":1,"error":{"code":-31001`)

	emit(strings.Replace(fullList, `"pay"`, strconv.Quote(strings.Repeat("x", relay.MaxHeldBytes+relay.HoldBytes)), 1))
	client.wantPart("larger than the limit")
}

type brokenPipe struct{ io.Closer }

func (brokenPipe) Write([]byte) (int, error) { return 0, errors.New("broken pipe") }

func TestACallThatTheChildNeverGotIsRefunded(t *testing.T) {
	decider := newFakeDecider()
	client, in, out := newPeer(t)
	_, stdout, stdin := newPeer(t)
	go Stdio{Decider: decider, In: in, Out: out, Options: quiet}.runPipes(t.Context(), brokenPipe{stdin}, stdout, io.Discard)
	client.send(call(1, "metered"))
	client.wantPart("stopped reading")
	decider.wantRefunds(t, 1)
}
