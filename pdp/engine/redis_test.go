//go:build e2e

package engine_test

import (
	"context"
	"log/slog"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/regent/regent/internal/testutil/redistest"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/engine"
)

func TestRedisVersion1RequestsStillWork(t *testing.T) {
	commands, err := os.ReadFile("testdata/version1/redis.txt")
	if err != nil {
		t.Fatal(err)
	}
	redistest.Each(t, func(t *testing.T, program string) {
		server := redistest.Start(t, program)
		for line := range strings.Lines(string(commands)) {
			var words []any
			for quoted := range strings.SplitSeq(strings.TrimSpace(line), "\t") {
				word, _ := strconv.Unquote(quoted)
				words = append(words, word)
			}
			server.Do(words...)
		}
		useVersion1(t, server.URL())
	})
}

const gatedOnce = `"t": {"action": "require_approval", "limits": [{"counter": "c", "window": "87600h", "max": 1}]}`

func TestRedisTimeoutTakesNoChargeAndNoApproval(t *testing.T) {
	relay := redistest.NewRelay(t, redistest.Start(t, redistest.Valkey))
	e, _ := start(t, withTools(t, gatedOnce), engine.Options{State: relay.URL})
	answer(t, e, requestOf(t, e, callOf("t", "")).ID, admin.Approved, "")
	ctx, giveUp := context.WithCancel(t.Context())
	resume := make(chan struct{})
	relay.BeforeReply(func() {
		giveUp()
		<-resume
	})
	late := e.Decide(ctx, callOf("t", ""))
	if close(resume); late.Verdict != pdp.Deny {
		t.Fatalf("got %+v", late)
	}
	expect(t, e, callOf("t", ""), pdp.Allow)
}

func TestRedisThatIsFullTakesRulingsAndIsNotUp(t *testing.T) {
	redistest.Each(t, func(t *testing.T, program string) {
		server := redistest.Start(t, program)
		e, _ := start(t, withTools(t, gatedOnce), engine.Options{State: server.URL()})
		good, bad, writes := callOf("t", `{"n": 1}`), callOf("t", `{"n": 2}`), e.Admin().(*engine.Admin)
		goodID, badID := requestOf(t, e, good).ID, requestOf(t, e, bad).ID
		if err := writes.CheckWrites(t.Context()); err != nil {
			t.Fatal(err)
		}
		server.Do("CONFIG", "SET", "maxmemory", "1")
		expect(t, e, callOf("t", `{"n": 3}`), pdp.Deny)
		answer(t, e, badID, admin.Rejected, "")
		answer(t, e, goodID, admin.Approved, "")
		expect(t, e, good, pdp.Allow)
		if writes.CheckWrites(t.Context()) == nil {
			t.Error("a full store passes for one that can be written")
		}
	})
}

func TestRedisThatComesBackEmptyIsReported(t *testing.T) {
	server := redistest.Start(t, redistest.Valkey)
	var said strings.Builder
	policy := withTools(t, gatedOnce)
	e, _ := start(t, policy, engine.Options{State: server.URL(), Logger: slog.New(slog.NewTextHandler(&said, nil))})
	other, _ := start(t, policy, engine.Options{State: server.URL()})
	requestOf(t, e, callOf("t", ""))
	server.Kill()
	server.Start()
	requestOf(t, other, callOf("t", ""))
	requestOf(t, e, callOf("t", ""))
	if e.Close(); strings.Count(said.String(), "come back empty") != 1 {
		t.Errorf("the engine said: %s", &said)
	}
}

func TestRedisForgetsExpiredArguments(t *testing.T) {
	server := redistest.Start(t, redistest.Valkey)
	e, _ := start(t, withTools(t, gatedOnce), engine.Options{State: server.URL(), ApprovalTTL: 2 * time.Second})
	id := expect(t, e, callOf("t", `{"password": "hunter2"}`), pdp.ApprovalRequired).ApprovalID
	_, _ = e.Admin().Rule(t.Context(), admin.Ruling{ID: id, Status: admin.Rejected, Approver: "ops"}) // It may have expired.
	redistest.Eventually(t, "no key holds the arguments", func() bool {
		for _, key := range server.Client.Keys(t.Context(), "*").Val() {
			if strings.Contains(server.Client.Get(t.Context(), key).Val(), "hunter2") {
				return false
			}
		}
		return true
	})
}

func TestRedisSharesHistoryAmongReplicas(t *testing.T) {
	redistest.Each(t, func(t *testing.T, program string) {
		server := redistest.Start(t, program)
		var replicas []*engine.Engine
		for range 5 {
			e, _ := start(t, withTools(t, historyTools), engine.Options{State: server.URL()})
			replicas = append(replicas, e)
		}
		deployOnce(t, replicas...)
		listValues(t, replicas[0], 10_000)
		expect(t, replicas[1], about("show", "v9999"), pdp.Allow)
		teachSecrets(t, replicas[0])
		for _, key := range server.Client.Keys(t.Context(), "*").Val() {
			if strings.Contains(key+server.Client.Get(t.Context(), key).Val(), "hunter") {
				t.Errorf("%s holds a value", key)
			}
		}
		if names, err := replicas[1].Admin().(admin.Historian).History(t.Context(), ""); len(names) != 2 {
			t.Errorf("the names are %+v, %v", names, err)
		}
	})
}

func TestRedisSharesATerminalAmongReplicas(t *testing.T) {
	redistest.Each(t, func(t *testing.T, program string) {
		options := engine.Options{State: redistest.Start(t, program).URL()}
		a, _ := start(t, withTools(t, terminalTools), options)
		b, _ := start(t, withTools(t, terminalTools), options)
		shareATerminal(t, a, b)
	})
}

func TestRedisGivesASplitCountAnIDThatTellsNothingOfItsValue(t *testing.T) {
	wantUnguessableIDs(t, engine.StateMemory, t.TempDir(), redistest.Start(t, redistest.Valkey).URL())
}

func TestASplitCountIsResetOnARedisTooFullForAKey(t *testing.T) {
	server := redistest.Start(t, redistest.Valkey)
	e, _ := start(t, withTools(t, `"text": {"limits": [{"counter": "n", "window": "87600h", "max": 1, "per": ["args.pin"]}]}`), engine.Options{State: server.URL()})
	expect(t, e, callOf("text", `{"pin": 1234}`), pdp.Allow)
	server.Do("CONFIG", "SET", "maxmemory", "1")
	if err := e.Admin().ResetUsage(t.Context(), onlyCount(t, e.Admin(), "n").ID); err != nil {
		t.Error(err)
	}
}
