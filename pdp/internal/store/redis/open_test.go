//go:build e2e

package redis

import (
	"bytes"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/regent/regent/internal/testutil/pdptest"
	"github.com/regent/regent/internal/testutil/redistest"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/internal/store"
)

func wantRefusal(t *testing.T, url, want string) {
	t.Helper()
	if _, err := open(url, quiet, patient()); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter") {
		t.Errorf("opening %s gave %v, want %q", url, err, want)
	}
}

func TestEvictionIsWarnedOf(t *testing.T) {
	redistest.Each(t, func(t *testing.T, program string) {
		for config, want := range map[string]string{
			"maxmemory-policy noeviction":                   "",
			"maxmemory-policy volatile-lru":                 "may evict keys, which would free quota",
			"user default on nopass ~* +@all -info -config": "does not say whether",
		} {
			var log bytes.Buffer
			must(open(redistest.Start(t, program, config).URL(), slog.New(slog.NewTextHandler(&log, nil)), patient())).Close()
			if !strings.Contains(log.String(), want) || want == "" && log.Len() > 0 {
				t.Errorf("with %s the log is %q, want %q", config, &log, want)
			}
		}
	})
}

func TestServerThatIsDownAtTheStart(t *testing.T) {
	server := redistest.Start(t, redistest.Valkey, "maxmemory-policy allkeys-lru", "requirepass hunter2")
	server.Kill()
	var log bytes.Buffer
	s := must(open("redis://:hunter2@"+server.Addr, slog.New(slog.NewTextHandler(&log, nil)), patient()))
	defer s.Close()
	outcome, err := s.Spend(t.Context(), spendOf(1, century))
	if outcome.Admitted || err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %+v, %v", outcome, err)
	}
	server.Start()
	s.watching.Wait()
	admit(t, s, spendOf(2, century), 1)
	if got := log.String(); !strings.Contains(got, "cannot be reached") || !strings.Contains(got, "may evict") || strings.Contains(got, "hunter2") {
		t.Errorf("the log is %s", got)
	}
}

// The user's rights are those that docs/state.md gives.
func TestPasswordsAndRights(t *testing.T) {
	redistest.Each(t, func(t *testing.T, program string) {
		server := redistest.Start(t, program, "user default off",
			"user regent on >hunter2 ~regent:* +@read +@write -@dangerous +eval +evalsha +time +info +select")
		wantRefusal(t, server.URL(), "NOAUTH")
		wantRefusal(t, "redis://regent:hunter3@"+server.Addr, "WRONGPASS")
		t.Setenv(passwordVariable, "hunter2")
		wantRefusal(t, "redis://regent@"+server.Addr+"?prefix=other:", "NOPERM")
		wantRefusal(t, "redis://regent@"+server.Addr+"/99", "DB index")
		s, ctx, spend := openWith(t, "redis://regent@"+server.Addr+"/1"), t.Context(), spendOf(2, century)
		must(s.Spend(ctx, held(spendOf(1, century), "pay", time.Hour)))
		must(s.Approvals(ctx, spend.At))
		must(s.ResolveApproval(ctx, rulingOn("a1", admin.Approved, spend.At)))
		admit(t, s, held(spend, "pay", time.Hour), 1)
		must(s.Usage(ctx, store.UsageQuery{Limit: 1}))
		if !must(s.Refund(ctx, refundOf(spend))) || s.Reset(ctx, spend.Charges[1].Counter) != nil {
			t.Error("the refund or the reset failed")
		}
	})
}

func TestMutualTLS(t *testing.T) {
	redistest.Each(t, func(t *testing.T, program string) {
		own, client := pdptest.NewCertificate(t, "localhost"), pdptest.NewCertificate(t, "regent")
		server := redistest.Start(t, program, "bind 127.0.0.1 -::1", "port 0", "tls-port $PORT",
			"tls-cert-file "+own.CertFile, "tls-key-file "+own.KeyFile, "tls-ca-cert-file "+client.CertFile)
		url, identity := "rediss://localhost:"+server.Port, "?cert="+client.CertFile+"&key="+client.KeyFile
		admit(t, openWith(t, url+identity+"&ca="+own.CertFile), spendOf(1, century), 1)
		wantRefusal(t, url+identity, "unknown authority")
		wantRefusal(t, "rediss://"+server.Addr+identity+"&ca="+own.CertFile, "cannot validate certificate for 127.0.0.1")
		if outcome, err := openWith(t, url+"?ca="+own.CertFile).Spend(t.Context(), spendOf(2, century)); outcome.Admitted || err == nil {
			t.Errorf("a client with no certificate got %+v, %v", outcome, err)
		}
	})
}

func TestUnknownPrimaryIsNamed(t *testing.T) {
	sentinel := redistest.StartSentinel(t, redistest.Valkey, "main", redistest.Start(t, redistest.Valkey))
	var log bytes.Buffer
	must(open("redis+sentinel://"+sentinel.Addr+"/mian", slog.New(slog.NewTextHandler(&log, nil)), patient())).Close()
	if !strings.Contains(log.String(), "knows a primary by this name") {
		t.Errorf("the log is %s", &log)
	}
}

func TestClusterIsRefused(t *testing.T) {
	// The default port of the cluster's bus is 10,000 higher, which may be past the last.
	spare := redistest.Start(t, redistest.Valkey)
	spare.Kill()
	wantRefusal(t, redistest.Start(t, redistest.Valkey, "cluster-enabled yes", "cluster-port "+spare.Port).URL(), "cluster mode")
}

func TestPrefixesAndDatabasesShareNothing(t *testing.T) {
	server := redistest.Start(t, redistest.Valkey)
	for _, rest := range []string{"", "/1", "?prefix=a:", "?prefix=*"} {
		s := openWith(t, server.URL()+rest)
		admit(t, s, spendOf(1, century), 1)
		admit(t, s, spendOf(2, century), 2)
	}
	if all, own := keys(server, "*"), keys(server, "a:*"); len(all) != 3*len(own) {
		t.Errorf("the keys are %q", all)
	}
}
