//go:build e2e

package redis

import (
	"flag"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/regent/regent/internal/testutil/redistest"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/internal/store"
)

var newFixture = flag.Bool("new-fixture", false, "write the fixture of a format version that has none")

// dump returns the commands that would rebuild a server's keys.
func dump(server *redistest.Server) (commands [][]string) {
	for _, key := range slices.Sorted(slices.Values(keys(server, "*"))) {
		switch must(server.Do("TYPE", key).Text()) {
		case "string":
			commands = append(commands, []string{"SET", key, must(server.Do("GET", key).Text())})
		case "hash":
			commands = append(commands, append([]string{"HSET", key}, must(server.Do("HGETALL", key).StringSlice())...))
		default:
			for pair := range slices.Chunk(must(server.Do("ZRANGE", key, 0, -1, "WITHSCORES").StringSlice()), 2) {
				commands = append(commands, []string{"ZADD", key, pair[1], pair[0]})
			}
		}
		if expires := must(server.Do("PEXPIRETIME", key).Int64()); expires > 0 {
			commands = append(commands, []string{"PEXPIREAT", key, strconv.FormatInt(expires, 10)})
		}
	}
	return commands
}

func TestNewerFormatIsRefusedUntouched(t *testing.T) {
	server := redistest.Start(t, redistest.Valkey)
	running := openWith(t, server.URL())
	admit(t, running, spendOf(1, century), 1)
	for found, want := range map[string]string{
		"2":    "the store has format version 2 and this release of Regent uses version 1",
		"json": "are not Regent's",
	} {
		server.Do("SET", "regent:format", found)
		before := dump(server)
		wantRefusal(t, server.URL(), want)
		if outcome, err := running.Spend(t.Context(), spendOf(2, century)); outcome.Admitted || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("a store that was open got %+v, %v", outcome, err)
		}
		if !reflect.DeepEqual(dump(server), before) {
			t.Error("the store was changed")
		}
	}
}

var fixtureTime = time.Date(2026, time.January, 5, 10, 0, 0, 0, time.UTC)

func fixtureSpend(id int, offset, window time.Duration) store.Spend {
	spend := spendOf(id, window)
	spend.At = fixtureTime.Add(offset)
	return spend
}

func onCallersClock(s *settings) { s.clock = callersClock }

func writeFixture(t *testing.T) {
	server := redistest.Start(t, redistest.Valkey)
	s := openWith(t, server.URL(), onCallersClock)
	admit(t, s, fixtureSpend(1, -time.Hour, time.Minute), 1)
	admit(t, s, fixtureSpend(2, 0, time.Hour), 1)
	admit(t, s, fixtureSpend(3, time.Second, time.Hour), 2)
	must(s.Spend(t.Context(), held(fixtureSpend(4, 0, time.Hour), "pay", time.Hour)))
	must(s.Spend(t.Context(), held(fixtureSpend(5, time.Second, time.Hour), "drop", time.Hour)))
	must(s.ResolveApproval(t.Context(), rulingOn("a4", admin.Approved, fixtureTime)))
	file := must(os.OpenFile("testdata/version"+strconv.Itoa(formatVersion)+".txt", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644))
	defer file.Close()
	for _, command := range dump(server) {
		must(file.WriteString(join(command...) + "\n"))
	}
}

// The fixture has a command a line. It is what release 1 wrote, and never changes.
func TestVersion1Opens(t *testing.T) {
	if *newFixture {
		writeFixture(t)
	}
	redistest.Each(t, func(t *testing.T, program string) {
		server := redistest.Start(t, program)
		for line := range strings.Lines(string(must(os.ReadFile("testdata/version1.txt")))) {
			var words []any
			for _, word := range must(split(strings.TrimSpace(line))) {
				words = append(words, word)
			}
			server.Do(words...)
		}
		s, ctx := openWith(t, server.URL(), onCallersClock), t.Context()
		if got, want := must(s.Approval(ctx, "a5", fixtureTime)), *held(fixtureSpend(5, time.Second, time.Hour), "drop", time.Hour).Approval; !reflect.DeepEqual(got, want) {
			t.Errorf("the request is %+v, want %+v", got, want)
		}
		usage, requests := must(s.Usage(ctx, store.UsageQuery{At: fixtureTime, Grant: "ci", Limit: 9})), must(s.Approvals(ctx, fixtureTime))
		if len(usage) != 2 || len(requests) != 2 || !must(s.Refund(ctx, refundOf(fixtureSpend(2, 0, time.Hour)))) {
			t.Errorf("the usage is %+v and the requests are %+v, or the refund failed", usage, requests)
		}
		admit(t, s, fixtureSpend(3, time.Second, time.Hour), 1)
		admit(t, s, held(fixtureSpend(6, time.Minute, time.Hour), "pay", time.Hour), 2)
		if got := admit(t, s, fixtureSpend(7, -time.Hour, time.Minute), 1).Counts[0].ResetAfter; got != 2*time.Minute {
			t.Errorf("a swept counter resets after %v: its floor is lost", got)
		}
	})
}
