//go:build e2e && linux

package e2e

import (
	"bytes"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.yaml.in/yaml/v3"

	"github.com/regent/regent/internal/testutil/pdptest"
)

// centralHosts stands for the cluster's DNS, where "regent" is every replica.
const centralHosts = `127.0.0.1 redis mcp-server
127.0.0.2 regent
127.0.0.3 regent
`

// The window is long, so that it does not end during the test.
const centralPolicy = `{"version": "1", "default": "deny", "tools": {
	"touch": {"limits": [{"counter": "touches", "window": "day", "sliding": true, "max": 4}]}}}`

// centralExample is a copy of examples/kubernetes/central, with its secrets made.
type centralExample struct {
	dir string
	// mounts turns what a pod is given into what the copy has.
	mounts   *strings.Replacer
	password string
}

func copyCentralExample(t *testing.T) centralExample {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("../examples/kubernetes/central")))
	runIn(t, dir, filepath.Join(dir, "make-secrets"))
	password := string(must(os.ReadFile(dir + "/secrets/redis-password")))
	return centralExample{dir, strings.NewReplacer("/etc/regent", dir, "/etc/tls", dir+"/secrets", "/data", t.TempDir(), "$(PASSWORD)", password), password}
}

// command runs a program with the arguments and variables of a manifest's container.
func (c centralExample) command(t *testing.T, manifest, program string, more ...string) *exec.Cmd {
	type container struct {
		Args []string
		Env  []struct {
			Name, Value string
			ValueFrom   any `yaml:"valueFrom"`
		}
	}
	var workload struct {
		Spec struct {
			Template struct {
				Spec struct{ Containers []container }
			}
		}
	}
	first, _, _ := strings.Cut(c.mounts.Replace(string(must(os.ReadFile(filepath.Join(c.dir, manifest))))), "\n---")
	check(t, yaml.Unmarshal([]byte(first), &workload))
	spec := workload.Spec.Template.Spec.Containers[0]
	cmd := exec.Command(program, append(spec.Args, more...)...)
	for _, variable := range spec.Env {
		if variable.ValueFrom != nil {
			variable.Value = c.password
		}
		cmd.Env = append(cmd.Env, variable.Name+"="+variable.Value)
	}
	return cmd
}

// startReplica returns a function that kills the replica, which must have judged a call by then.
func (c centralExample) startReplica(t *testing.T, host string) (kill func()) {
	cmd := c.command(t, "replicas.yaml", binary,
		"--grpc", host+":9191", "--monitor", host+":9194", "--stderr-format", "text", "--deadline", maxWait.String())
	decisions := &transcript{}
	cmd.Stdout = decisions
	s := launch(t, cmd)
	return func() {
		eventually(t, "a call judged by "+host, func() bool { return strings.Contains(decisions.String(), `"touch"`) })
		s.kill()
	}
}

// portAnswers reports whether a replica judges a call that is sent straight to it.
func (c centralExample) portAnswers(flags ...string) bool {
	cmd := exec.Command(binary, append([]string{"check", "--pdp", "regent:9191", "--pdp-ca", "regent.crt", "--grant", "ann", "unlisted", "{}"}, flags...)...)
	cmd.Dir = c.dir + "/secrets"
	output, _ := cmd.CombinedOutput() // A denial exits with 1 too.
	return bytes.Contains(output, []byte("/default"))
}

func TestCentralExample(t *testing.T) {
	if !isolated(t) {
		return
	}
	check(t, syscall.Mount(pdptest.File(t, centralHosts), "/etc/hosts", "", syscall.MS_BIND, ""))
	c := copyCentralExample(t)
	check(t, os.WriteFile(c.dir+"/policy.json", []byte(centralPolicy), 0o600))
	newToken := func(grant string) bearerTransport {
		return bearerTransport(bytes.TrimSpace(must(exec.Command(binary, "grant", "create", grant, "-c", c.dir+"/regent.yaml").Output())))
	}
	annToken, bobToken := newToken("ann"), newToken("bob")

	startUntilCleanup(t, c.command(t, "redis.yaml", "redis-server"), syscall.SIGTERM)
	awaitPort(t, "redis:6379")
	killFirst, killSecond := c.startReplica(t, "127.0.0.2"), c.startReplica(t, "127.0.0.3")
	server := startMarkerServer(t, false)
	serveOnShippedPort(t, httputil.NewSingleHostReverseProxy(must(url.Parse(server.url))))
	config := c.dir + "/envoy.yaml"
	check(t, os.WriteFile(config, []byte(c.mounts.Replace(string(must(os.ReadFile(config))))), 0o600))
	endpoint := startIsolatedEnvoy(t, config)

	if got := sendHTTP(t, http.MethodPost, endpoint, strings.NewReader(touchCall("nobody"))); got.status != http.StatusUnauthorized {
		t.Errorf("a call with no credential got %+v", got)
	}
	if !c.portAnswers("--pdp-cert", "gateway.crt", "--pdp-key", "gateway.key") || c.portAnswers() {
		t.Error("the port must answer a caller with the gateway's certificate, and not one without")
	}

	agent := func(token bearerTransport) *mcp.ClientSession {
		return dialProxy(t, &mcp.StreamableClientTransport{Endpoint: endpoint, HTTPClient: &http.Client{Transport: token}, DisableStandaloneSSE: true}, "2025-11-25")
	}
	ann, bob := agent(annToken), agent(bobToken)
	touch := func(client *mcp.ClientSession, outcome string, names ...string) {
		t.Helper()
		for _, name := range names {
			wantOutcome(t, client, "touch", `{"name": "`+name+`"}`, outcome)
		}
	}
	touch(ann, "ok: ", "ann-1", "ann-2", "ann-3", "ann-4")
	touch(ann, overLimit, "ann-5", "ann-6")

	killFirst()
	touch(bob, "ok: ", "bob-1", "bob-2", "bob-3")
	touch(ann, overLimit, "ann-7")

	killSecond()
	touch(bob, "error: ", "bob-4")
	wantMarkers(t, server.dir, "ann-1", "ann-2", "ann-3", "ann-4", "bob-1", "bob-2", "bob-3")
}
