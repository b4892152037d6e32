package e2e

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/regent/regent/pdp"
)

// measured starts a service with every default, and reports its peak memory and
// its processor time for each round as the benchmark ends.
func measured(b *testing.B, policy string) map[string]sendFunc {
	if _, err := os.Stat("/proc/self/status"); err != nil {
		b.Skip("this reads Linux's /proc")
	}
	s := launch(b, serviceCommand("-p", policy, "--state", b.TempDir(), "--deadline", pdp.DefaultDeadline.String()))
	read := func(file string) string {
		return string(must(os.ReadFile(fmt.Sprintf("/proc/%d/%s", s.process.Pid, file))))
	}
	cpu := func() (ms int) {
		for _, ticks := range strings.Fields(read("stat"))[13:15] { // user and system, in hundredths of a second
			ms += 10 * must(strconv.Atoi(ticks))
		}
		return ms
	}
	before := cpu()
	b.Cleanup(func() {
		peak := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindStringSubmatch(read("status"))[1]
		b.ReportMetric(float64(must(strconv.Atoi(peak)))/1024, "peak-MiB")
		b.ReportMetric(float64(cpu()-before)/float64(b.N), "cpu-ms/op")
	})
	return transportsOf(b, s)
}

// denseCall is within the limits on size and values, and takes the most memory to read.
func denseCall() suiteCall {
	const element = `{"":{"":{"":0}}}`
	return suiteCall{name: "elements, far", tool: "pay", arguments: amountsOf(element, pdp.MaxJSONValues/7-10), says: "Denied"}
}

// BenchmarkLarge sends large calls that must be allowed within the default deadline.
func BenchmarkLarge(b *testing.B) {
	for _, call := range append(largeOrdinary(),
		suiteCall{name: "the largest body", tool: "read", arguments: objectWithText(pdp.DefaultMaxRequestBytes - 500)},
		suiteCall{name: "the longest list", tool: "pay", arguments: amountsOf("1", 100_000)},
	) {
		b.Run(call.name, func(b *testing.B) {
			send := measured(b, limitsPolicy)["ext_authz"]
			for b.Loop() {
				if denial := must(send(b.Context(), call)); denial != "" {
					b.Fatal(denial)
				}
			}
		})
	}
}

// BenchmarkRefusal sends a call past each limit through ext_authz, where it is
// parsed twice. On a busy machine the deadline may come before the limit.
func BenchmarkRefusal(b *testing.B) {
	syntax := suiteCall{name: "shell syntax, far", tool: "run", arguments: commandOf("echo " + strings.Repeat("$a", pdp.DefaultMaxShellBytes/2-3)), says: "limit on work"}
	for _, call := range append(pastLimits(pdp.DefaultMaxRequestBytes), syntax, denseCall(), slowCall) {
		b.Run(call.name, func(b *testing.B) {
			policy := limitsPolicy
			if call.name == slowCall.name {
				policy = "testdata/limits/slow.json"
			}
			send := measured(b, policy)["ext_authz"]
			for b.Loop() {
				if got := must(send(b.Context(), call)); !strings.Contains(got, call.says) && !strings.Contains(got, slowCall.says) {
					b.Fatalf("got %q", got)
				}
			}
		})
	}
	b.Run("policy file", func(b *testing.B) {
		policy := oversizedPolicy(b)
		for b.Loop() {
			cmd := serviceCommand("-p", policy, "--state", "memory")
			if out, _ := cmd.CombinedOutput(); !strings.Contains(string(out), "16 MiB") {
				b.Fatalf("got %s", out)
			}
			b.ReportMetric(float64((cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Milliseconds()), "cpu-ms/op")
		}
	})
}

// BenchmarkFlood sends large calls at once, spread over the ways in: 200 of about
// 4 MiB, or 32 of the largest. Each must get an answer.
func BenchmarkFlood(b *testing.B) {
	text := suiteCall{tool: "read", arguments: objectWithText(4 << 20)}
	largest := suiteCall{tool: "read", arguments: objectWithText(pdp.DefaultMaxRequestBytes - 500)}
	var members strings.Builder
	for i := 0; members.Len() < 4<<20; i++ {
		fmt.Fprintf(&members, `"%x":0,`, i)
	}
	keys := suiteCall{tool: "read", arguments: "{" + members.String() + `"":0}`}
	for name, call := range map[string]suiteCall{"text": text, "keys": keys, "dense": denseCall(), "largest": largest} {
		b.Run(name, func(b *testing.B) {
			transports := measured(b, limitsPolicy)
			each := 50
			if name == "largest" {
				each = 8
			}
			var overloaded atomic.Int64
			for b.Loop() {
				var flood sync.WaitGroup
				for via, send := range transports {
					for range each {
						flood.Go(func() {
							if denial, err := send(b.Context(), call); err != nil {
								b.Errorf("%s: %v", via, err)
							} else if strings.Contains(denial, "overloaded") {
								overloaded.Add(1)
							}
						})
					}
				}
				flood.Wait()
			}
			b.ReportMetric(float64(overloaded.Load())/float64(b.N), "overloaded/op")
		})
	}
}
