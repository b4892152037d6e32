package rules

import (
	"errors"
	"log/slog"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/regent/regent/adapters/identity"
	"github.com/regent/regent/internal/config"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/engine"
)

const (
	allowAll = `{"version": "1", "default": "allow"}`
	head     = "version: 1\njwt: {issuer: i, audience: mcp, jwks_url: 'http://127.0.0.1:1'}\nbindings: [{policies: p.json}]\n"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	text = strings.NewReplacer("<a>", "token_sha256: "+config.Digest("a"), "<b>", "token_sha256: "+config.Digest("b"), "<c>", "token_sha256: "+config.Digest("c")).Replace(text)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// start opens rules whose reloads the test drives.
func start(t *testing.T, source Source, files ...string) *reloader {
	t.Chdir(t.TempDir())
	for file := range slices.Chunk(append(files, "p.json", allowAll), 2) {
		write(t, file[0], file[1])
	}
	e, err := Open(source, engine.Options{Deadline: time.Minute, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { e.Close() })
	return &reloader{Engine: e, onReload: func(error) {}}
}

// settle polls for longer than any file needs.
func (r *reloader) settle() {
	for range 30 {
		r.poll()
	}
}

// admitted lists the credentials that work.
func (r *reloader) admitted(t *testing.T) string {
	var names []string
	for name, req := range map[string]identity.Request{
		"a":    {Header: func(string) []string { return []string{"Bearer a"} }},
		"c":    {Header: func(string) []string { return []string{"Bearer c"} }},
		"peer": {Header: func(string) []string { return nil }, Peer: "peer"},
		"user": {Header: func(string) []string { return nil }, Route: identity.Route{Grant: "user", Claims: []byte("{}")}},
	} {
		if _, err := r.Resolve(t.Context(), req); err == nil {
			names = append(names, name)
		}
	}
	if _, err := r.Identify("b"); err == nil {
		names = append(names, "admin")
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func TestRevocationsApplyWhileAPolicyIsBroken(t *testing.T) {
	const grants, admins, all = "grants: {g: {<a>, peer: peer}}\n", "admins: {ann: {<b>}}\n", "a admin peer user"
	for edited, want := range map[string]string{
		grants + admins: all,
		admins + "grants: {g: {<a>, peer: peer, revoked: true}}":          "admin user",
		admins + "grants: {g: {revoked: true}, h: {pear: x}}\nserver: {}": "admin user",
		admins + "grants: {g: {<c>, peer: peer}}":                         "admin peer user",
		admins + "grants: {g: {<a>}, new: {<c>}}":                         "a admin user",
		admins + "grants: {g: {<a>, peer: peer}, user: {revoked: true}}":  "a admin peer",
		admins: "admin user",
		grants: "a peer user",
		grants + "admins: {ann: {<b>, revoked: true}}": "a peer user",
		admins + "grnats: {g: {<a>, peer: peer}}":      all,
		admins + "grants: {g: {<a>, pear: peer}}":      all,
		"grants: [": all,
	} {
		r := start(t, Source{Config: "regent.yaml"}, "regent.yaml", head+grants+admins)
		write(t, "p.json", "{")
		for _, text := range []string{head + edited, "not: [YAML"} {
			write(t, "regent.yaml", text)
			if r.settle(); r.admitted(t) != want {
				t.Errorf("after\n%s\nthese work: %s; want %s", edited, r.admitted(t), want)
			}
		}
		write(t, "p.json", allowAll)
		write(t, "regent.yaml", head+grants+admins)
		if r.settle(); r.admitted(t) != all {
			t.Errorf("once the files load, these work: %s", r.admitted(t))
		}
	}
}

func TestAnAdminLosesRightsWhileAPolicyIsBrokenAndGainsNone(t *testing.T) {
	r := start(t, Source{Policy: "p.json", Admins: "admins.yaml"}, "admins.yaml", "version: 1\nadmins: {ann: {<b>, groups: [a, b]}, bob: {<c>}}")
	write(t, "p.json", "{")
	write(t, "admins.yaml", "version: 1\nadmins: {ann: {<b>, groups: [b, c], read_only: true}, bob: {<c>, expires: 2001-01-01}}")
	r.settle()
	if ann, _ := r.Identify("b"); !slices.Equal(ann.Groups, []string{"b"}) || !ann.ReadOnly {
		t.Errorf("ann is %+v", ann)
	}
	if _, err := r.Identify("c"); err == nil {
		t.Error("the expired token works")
	}
}

func TestAGrantsTokenExpiresButNotItsCertificate(t *testing.T) {
	for expires, want := range map[string]string{"2001-01-01": "peer user", "2199-01-01T00:00:00+02:00": "a peer user"} {
		r := start(t, Source{Config: "regent.yaml"}, "regent.yaml", head+"grants: {g: {<a>, peer: peer, expires: "+expires+"}}")
		if got := r.admitted(t); got != want {
			t.Errorf("with %s, these work: %s", expires, got)
		}
	}
}

func TestALonePolicysAdminIsRevokedWhileItIsBroken(t *testing.T) {
	r := start(t, Source{Policy: "p.json", Admins: "admins.yaml"}, "admins.yaml", "version: 1\nadmins: {ann: {<b>}}")
	write(t, "p.json", "{")
	if err := config.LoneAdminRoster.Revoke("admins.yaml", "ann"); err != nil {
		t.Fatal(err)
	}
	if r.settle(); strings.Contains(r.admitted(t), "admin") {
		t.Error("the admin's token works")
	}
}

func TestReplacingALiveTokenWithdrawsWhatItApproved(t *testing.T) {
	for before, want := range map[string]pdp.Verdict{"<a>": pdp.ApprovalRequired, "<a>, expires: 2001-01-01": pdp.Allow, "<b>, groups: [a]": pdp.Allow} {
		r := start(t, Source{Policy: "held.json", Admins: "admins.yaml"}, "admins.yaml", "version: 1\nadmins: {ann: {"+before+"}}",
			"held.json", `{"version": "1", "default": "require_approval", "approvers": {"count": 1}}`)
		call := pdp.Call{Tool: "pay"}
		if _, err := r.Admin().Rule(t.Context(), admin.Ruling{ID: r.Decide(t.Context(), call).ApprovalID, Status: admin.Approved, By: &admin.Person{Name: "ann"}}); err != nil {
			t.Fatal(err)
		}
		write(t, "admins.yaml", "version: 1\nadmins: {ann: {<b>}}")
		r.settle()
		if _, err := r.Identify("b"); err != nil {
			t.Fatal(err)
		}
		if got := r.Decide(t.Context(), call).Verdict; got != want {
			t.Errorf("after %s: got %s, want %s", before, got, want)
		}
	}
}

func TestAFileIsNotLoadedUntilItIsClosed(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells that a file is open")
	}
	const first, rest = "version: 1\nbindings:\n  - policies: p.json\n", "  - policies: strict.json\n"
	r := start(t, Source{Config: "regent.yaml"}, "regent.yaml", first+rest, "strict.json", `{"version": "1", "default": "deny"}`)
	var failure error
	r.onReload = func(err error) { failure = err }
	file, err := os.Create("regent.yaml")
	if err != nil {
		t.Fatal(err)
	}
	_, err = file.WriteString(first)
	if r.settle(); err != nil || r.Decide(t.Context(), pdp.Call{Tool: "t"}).Allowed() {
		t.Errorf("half of the file was loaded (%v)", err)
	}
	if failure == nil || !strings.Contains(failure.Error(), "regent.yaml is still being written") {
		t.Errorf("the wait was reported as %v", failure)
	}
	_, err = file.WriteString(rest)
	if err := errors.Join(err, file.Close()); err != nil {
		t.Fatal(err)
	}
	if r.settle(); failure != nil {
		t.Error(failure)
	}
}

func TestRevocationsApplyWhileAPolicyIsLeftOpen(t *testing.T) {
	r := start(t, Source{Config: "regent.yaml"}, "regent.yaml", head+"admins: {ann: {<b>}}")
	file, err := os.Create("p.json")
	if err := errors.Join(err, config.AdminRoster.Revoke("regent.yaml", "ann")); err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if r.settle(); strings.Contains(r.admitted(t), "admin") {
		t.Error("the admin's token works")
	}
}
