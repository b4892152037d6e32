//go:build e2e

package e2e

import (
	"bufio"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/regent/regent/internal/testutil/pdptest"
	"github.com/regent/regent/internal/testutil/redistest"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/client"
)

const (
	fleetLimit   = 300
	fleetCallers = 24
)

// The windows are long, so that none ends during a test.
var fleetPolicy = fmt.Sprintf(`{"version": "1", "default": "deny", "tools": {
	"free": {},
	"gated": {"action": "require_approval"},
	"counted": {"limits": [
		{"counter": "fixed", "window": "87600h", "max": %d},
		{"counter": "sliding", "window": "day", "sliding": true, "max": %[1]d}]}}}`, fleetLimit)

// fleet is three replicas of "regent serve" on one state.
type fleet struct {
	*testing.T
	replicas []*client.Client
	// approver is on the first replica.
	approver *client.Admin
	// These count the answers to "counted". A failure is a denial.
	admitted, failed atomic.Int64
}

func startFleet(t *testing.T, state string) *fleet {
	t.Helper()
	policy, admins := pdptest.File(t, fleetPolicy), filepath.Join(t.TempDir(), "admins.yaml")
	token := must(exec.Command(binary, "admin", "create", "ann", "--admins", admins).Output())
	f := &fleet{T: t}
	for i := range 3 {
		s := startService(t, "-p", policy, "--admins", admins, "--state", state, "--log", t.TempDir())
		replica := must(client.New(s.grpc, client.Options{Timeout: maxWait}))
		t.Cleanup(func() { replica.Close() })
		f.replicas = append(f.replicas, replica)
		if i == 0 {
			f.approver = must(client.NewAdmin(s.grpc, client.Options{Timeout: maxWait, Token: strings.TrimSpace(string(token))}))
			t.Cleanup(func() { f.approver.Close() })
		}
	}
	return f
}

func (f *fleet) ask(replica int, tool string) pdp.Decision {
	return f.replicas[replica%len(f.replicas)].Decide(f.Context(), pdp.Call{Tool: tool})
}

func (f *fleet) want(replica int, tool string, verdict pdp.Verdict) pdp.Decision {
	f.Helper()
	decision := f.ask(replica, tool)
	if decision.Verdict != verdict {
		f.Errorf("replica %d answered %s with %+v, want %v", replica, tool, decision, verdict)
	}
	return decision
}

// load calls every replica at once. Each caller stops at a rate limit, or once
// the fleet has admitted enough.
func (f *fleet) load(enough int64) (wait func()) {
	var callers sync.WaitGroup
	deadline := time.Now().Add(2 * maxWait)
	for caller := range fleetCallers {
		callers.Go(func() {
			for f.admitted.Load() < enough && f.Context().Err() == nil {
				switch decision := f.ask(caller, "counted"); {
				case decision.Allowed():
					f.admitted.Add(1)
				case decision.Verdict == pdp.RateLimited:
					return
				case time.Now().After(deadline):
					f.Errorf("the service has not recovered: %s", decision.Reason)
					return
				default:
					f.failed.Add(1)
					time.Sleep(100 * time.Millisecond)
				}
			}
		})
	}
	f.Cleanup(callers.Wait)
	return callers.Wait
}

// exhaust is a load that only the limit stops, unless the limit is broken.
func (f *fleet) exhaust() (wait func()) { return f.load(2 * fleetLimit) }

// wantLimit allows for so many calls having been charged and yet denied.
func (f *fleet) wantLimit(unanswered int64) {
	f.Helper()
	if got := f.admitted.Load(); got > fleetLimit || got < fleetLimit-unanswered {
		f.Errorf("%d calls were admitted and %d failed, with a limit of %d", got, f.failed.Load(), fleetLimit)
	}
}

func (f *fleet) wantOutage() {
	f.Helper()
	for replica := range f.replicas {
		f.want(replica, "free", pdp.Allow)
		for _, tool := range []string{"counted", "gated"} {
			if reason := f.want(replica, tool, pdp.Deny).Reason; !strings.Contains(reason, "store of quotas and approvals") {
				f.Errorf("the reason is %q", reason)
			}
		}
	}
}

// approve has the second replica open a request, and the first approve it.
func (f *fleet) approve() (id string) {
	f.Helper()
	id = f.want(1, "gated", pdp.ApprovalRequired).ApprovalID
	must(f.approver.Rule(f.Context(), admin.Ruling{ID: id, Status: admin.Approved}))
	return id
}

// wantUsedOnce retries an approved call many times at once, on the replicas that
// did not approve it.
func (f *fleet) wantUsedOnce(id string) {
	f.Helper()
	var allowed atomic.Int64
	var retries sync.WaitGroup
	for retry := range fleetCallers {
		retries.Go(func() {
			switch decision := f.ask(1+retry%2, "gated"); {
			case decision.Allowed() && decision.ApprovalID == id:
				allowed.Add(1)
			case decision.Verdict != pdp.ApprovalRequired || decision.ApprovalID == id:
				f.Errorf("a retry got %+v", decision)
			}
		})
	}
	if retries.Wait(); allowed.Load() != 1 {
		f.Errorf("the approval was used %d times", allowed.Load())
	}
}

func TestRedisReplicasShareLimitsAndApprovals(t *testing.T) {
	redistest.Each(t, func(t *testing.T, program string) {
		f := startFleet(t, redistest.Start(t, program).URL())
		f.exhaust()()
		f.wantLimit(0)
		f.wantUsedOnce(f.approve())
		usage := must(f.approver.Usage(t.Context(), "default"))
		if len(usage) != 2 || usage[0].Used != usage[0].Max || usage[1].Used != usage[1].Max || f.failed.Load() > 0 {
			t.Errorf("the usage is %+v, and %d calls failed", usage, f.failed.Load())
		}
	})
}

func TestRedisRestartUnderLoad(t *testing.T) {
	redistest.Each(t, func(t *testing.T, program string) {
		server := redistest.Start(t, program, "appendonly yes", "appendfsync always")
		f := startFleet(t, server.URL())
		id := f.approve()
		wait := f.exhaust()
		for deadline := time.Now().Add(maxWait); f.admitted.Load() < fleetLimit/3 && time.Now().Before(deadline); {
			time.Sleep(time.Millisecond)
		}
		server.Kill()
		f.wantOutage()
		server.Start()
		wait()
		f.wantLimit(fleetCallers)
		f.wantUsedOnce(id)
	})
}

func TestRedisDownAtTheStart(t *testing.T) {
	server := redistest.Start(t, redistest.Valkey)
	server.Kill()
	f := startFleet(t, server.URL())
	f.wantOutage()
	server.Start()
	f.exhaust()()
	f.wantLimit(0)
}

func TestRedisLostReplies(t *testing.T) {
	relay := redistest.NewRelay(t, redistest.Start(t, redistest.Valkey))
	f := startFleet(t, relay.URL)
	const rounds = 5
	for round := range int64(rounds) {
		relay.LoseReply()
		f.load((round + 1) * fleetLimit / (rounds + 1))()
	}
	f.exhaust()()
	f.wantLimit(0)
	relay.LoseReply()
	id := f.approve()
	relay.LoseReply()
	f.wantUsedOnce(id)
	if relay.Lost() != rounds+2 || f.failed.Load() > 0 {
		t.Errorf("%d replies were lost, and %d calls failed", relay.Lost(), f.failed.Load())
	}
}

// A failover keeps what the standby has received, so the test waits for that.
func TestRedisSentinelFailover(t *testing.T) {
	redistest.Each(t, func(t *testing.T, program string) {
		primary := redistest.Start(t, program)
		standby := redistest.Start(t, program, "replicaof 127.0.0.1 "+primary.Port)
		replicate := func() {
			mark := time.Now().String()
			primary.Do("SET", "mark", mark)
			redistest.Eventually(t, "the standby has caught up", func() bool { return standby.Client.Get(t.Context(), "mark").Val() == mark })
		}
		replicate()
		sentinel, gone := redistest.StartSentinel(t, program, "main", primary), redistest.Start(t, program)
		gone.Kill()
		redistest.Eventually(t, "the Sentinel knows the standby", func() bool {
			return strings.Contains(fmt.Sprint(sentinel.Do("SENTINEL", "REPLICAS", "main").Val()), "master-link-status ok")
		})
		f := startFleet(t, "redis+sentinel://"+gone.Addr+","+sentinel.Addr+"/main")
		f.load(fleetLimit / 2)()
		id := f.approve()
		replicate()
		primary.Kill()
		f.exhaust()()
		f.wantLimit(0)
		f.wantUsedOnce(id)
	})
}

func TestRedisOverTLSWithAPassword(t *testing.T) {
	own := pdptest.NewCertificate(t, "localhost")
	server := redistest.Start(t, redistest.Valkey, "bind 127.0.0.1 -::1", "port 0", "tls-port $PORT", "tls-auth-clients no",
		"tls-cert-file "+own.CertFile, "tls-key-file "+own.KeyFile, "requirepass hunter2")
	t.Setenv("REGENT_REDIS_PASSWORD", "hunter2")
	f := startFleet(t, "rediss://localhost:"+server.Port+"?ca="+own.CertFile)
	f.exhaust()()
	f.wantLimit(0)
}

func TestRedisStartWarnsAndShowsNoPassword(t *testing.T) {
	server := redistest.Start(t, redistest.Valkey, "requirepass hunter2", "maxmemory-policy allkeys-lru")
	for password, wants := range map[string][]string{
		"hunter2": {"may evict keys", "state=redis://" + server.Addr},
		"hunter3": {"WRONGPASS"},
	} {
		cmd := exec.Command(binary, "serve", "-p", pdptest.File(t, fleetPolicy), "--grpc", "127.0.0.1:0", "--http", "off",
			"--log", t.TempDir(), "--state", "redis://:"+password+"@"+server.Addr)
		logs := bufio.NewScanner(must(cmd.StderrPipe()))
		check(t, cmd.Start())
		stop := time.AfterFunc(maxWait, func() { _ = cmd.Process.Kill() })
		var said strings.Builder
		for logs.Scan() {
			said.WriteString(logs.Text() + "\n")
			if text := said.String(); strings.Contains(text, "msg=serving") && strings.Contains(text, wants[0]) {
				stop.Reset(0)
			}
		}
		stop.Stop()
		_ = cmd.Wait() // it was killed, or refused to start
		for _, want := range wants {
			if text := said.String(); !strings.Contains(text, want) || strings.Contains(text, password) {
				t.Errorf("want %q and no password in:\n%s", want, text)
			}
		}
	}
}
