//go:build unix

package e2e

import (
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/regent/regent/internal/testutil/pdptest"
)

const consolePolicy = "testdata/console/policy.json"

var (
	signInLink  = regexp.MustCompile(`(https?://\S+/console/)#/sign-in/(\w+)\s`)
	issuedToken = regexp.MustCompile(`(?m)^\S{26,}$`)
)

// consoleProcess is a running "regent serve" or "regent console".
type consoleProcess struct {
	*exec.Cmd
	stdout, stderr transcript
}

func startConsoleProcess(t *testing.T, cmd *exec.Cmd) *consoleProcess {
	p := &consoleProcess{Cmd: cmd}
	cmd.Stdout, cmd.Stderr = &p.stdout, &p.stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // it may have exited already
		_ = cmd.Wait()
	})
	return p
}

// await returns the nth match in one of the outputs, counting from 1.
func (p *consoleProcess) await(t *testing.T, output *transcript, pattern *regexp.Regexp, n int) []string {
	t.Helper()
	for deadline := time.Now().Add(maxWait); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if matches := pattern.FindAllStringSubmatch(output.String(), n); len(matches) == n {
			return matches[n-1]
		}
	}
	t.Fatalf("no match %d of %s in:\n%s%s", n, pattern, &p.stdout, &p.stderr)
	return nil
}

// consoleCaller calls the console's API as its page does.
type consoleCaller struct {
	client  *http.Client
	base    string
	session string
}

func (c *consoleCaller) ask(t *testing.T, method, path, body string, header http.Header) (int, string) {
	t.Helper()
	req := must(http.NewRequestWithContext(t.Context(), method, c.base+"api/"+path, strings.NewReader(body)))
	if req.Header = header; header == nil {
		req.Header = http.Header{"X-Regent-Session": {c.session}}
	}
	resp, err := c.client.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	return resp.StatusCode, string(must(io.ReadAll(resp.Body)))
}

func (c *consoleCaller) signIn(t *testing.T, way, secret string) bool {
	t.Helper()
	var answer struct{ Session string }
	_, body := c.ask(t, http.MethodPost, "sign-in", string(must(json.Marshal(map[string]string{way: secret}))), nil)
	if json.Unmarshal([]byte(body), &answer) == nil && answer.Session != "" {
		c.session = answer.Session
	}
	return answer.Session != ""
}

func (c *consoleCaller) want(t *testing.T, method, path, body, part string) {
	t.Helper()
	if status, got := c.ask(t, method, path, body, nil); !strings.Contains(got, part) {
		t.Errorf("%s: got %d %s, want %s", path, status, got, part)
	}
}

// runTokenCommand runs "regent admin" or "regent grant", and returns any token that it prints.
func runTokenCommand(t *testing.T, args ...string) string {
	t.Helper()
	out, err := exec.Command(binary, args...).Output()
	token := issuedToken.FindString(string(out))
	if err != nil || args[1] == "create" && token == "" {
		t.Fatalf("%s: %v\n%s", args, err, out)
	}
	return token
}

func TestConsoleAdmitsOnlyAdmins(t *testing.T) {
	const gatewayToken = "a-gateway-token-for-this-test"
	config := pdptest.File(t, "version: 1\nbindings:\n  - policies: ["+must(filepath.Abs(consolePolicy))+"]\n")
	agentToken, adminToken := runTokenCommand(t, "grant", "create", "ci", "-c", config), runTokenCommand(t, "admin", "create", "ann", "-c", config)
	cert := pdptest.NewCertificate(t, "localhost")
	p := startConsoleProcess(t, serviceCommand("-c", config, "--state", t.TempDir(), "--token-file", pdptest.File(t, gatewayToken),
		"--tls-cert", cert.CertFile, "--tls-key", cert.KeyFile, "--tls-client-ca", cert.CertFile))
	c := &consoleCaller{base: "https://" + p.await(t, &p.stderr, servingLine, 1)[2] + "/console/", client: &http.Client{Transport: &http.Transport{
		TLSClientConfig: &tls.Config{ServerName: "localhost", RootCAs: cert.Pool, Certificates: []tls.Certificate{cert.Pair}},
	}}}

	for name, token := range map[string]string{"a certificate alone": "", "a gateway's token": gatewayToken, "an agent's token": agentToken} {
		header := http.Header{"Authorization": {"Bearer " + token}, "X-Regent-Token": {token}, "X-Regent-Session": {token}}
		if status, _ := c.ask(t, http.MethodGet, "approvals", "", header); status != http.StatusUnauthorized || c.signIn(t, "token", token) || c.signIn(t, "link", token) {
			t.Errorf("%s got in, or the status %d", name, status)
		}
	}

	c.signIn(t, "token", adminToken)
	c.want(t, http.MethodGet, "session", "", `{"name":"ann","has_log":true,"has_policy":true}`)
	c.want(t, http.MethodPost, "explain", `{"tool":"notify","grant":"ci"}`, `"verdict":"allow"`)
	c.want(t, http.MethodPost, "explain", `{"tool":"notify","grant":"stranger"}`, "not among the configured grants")
	c.want(t, http.MethodGet, "decisions", "", `"records":[]`)
	c.want(t, http.MethodGet, "usage", "", `"counts":[]`)

	runTokenCommand(t, "admin", "revoke", "ann", "-c", config)
	p.await(t, &p.stderr, regexp.MustCompile("reloaded"), 1)
	c.want(t, http.MethodGet, "approvals", "", "session has ended")
	if logged := p.stderr.String(); signInLink.MatchString(logged) || strings.Contains(logged, adminToken) || strings.Contains(logged, c.session) {
		t.Errorf("a secret was logged:\n%s", logged)
	}
}

func TestConsoleLinksOfServe(t *testing.T) {
	p := startConsoleProcess(t, serviceCommand("-p", consolePolicy, "--state", "memory", "--log", "-", "--console-link"))
	first := p.await(t, &p.stderr, signInLink, 1)
	c := &consoleCaller{client: http.DefaultClient, base: first[1]}
	if !c.signIn(t, "link", first[2]) || c.signIn(t, "link", first[2]) {
		t.Error("the link did not work exactly once")
	}
	c.want(t, http.MethodGet, "session", "", `{"name":"`+must(user.Current()).Username+`","has_log":false`)

	if err := p.Process.Signal(syscall.SIGUSR1); err != nil {
		t.Fatal(err)
	}
	if !c.signIn(t, "link", p.await(t, &p.stderr, signInLink, 2)[2]) {
		t.Error("the second link did not work")
	}
	p.await(t, &p.stdout, regexp.MustCompile(`"event":"refused".*\n`), 1)
	if printed := p.stdout.String(); strings.Count(printed, "\n") != 1 || strings.Contains(printed, first[2]) {
		t.Errorf("besides the refused sign-in, the decision log holds %q", printed)
	}
}

func TestConsoleWithoutAPolicy(t *testing.T) {
	p := startConsoleProcess(t, exec.Command(binary, "console", "--state", t.TempDir()))
	link := p.await(t, &p.stdout, signInLink, 1)
	c := &consoleCaller{client: http.DefaultClient, base: link[1]}
	c.signIn(t, "link", link[2])
	c.want(t, http.MethodGet, "session", "", `"has_log":true,"has_policy":false`)
	c.want(t, http.MethodGet, "approvals", "", `[]`)
	if err := p.Process.Signal(syscall.SIGHUP); err != nil || p.Wait() != nil {
		t.Errorf("it did not end cleanly with its terminal: %v\n%s", err, &p.stderr)
	}
}

func TestNoConsoleLinkGoesToAPipe(t *testing.T) {
	p := startConsoleProcess(t, serviceCommand("-p", consolePolicy, "--state", "memory"))
	p.await(t, &p.stderr, servingLine, 1)
	if err := errors.Join(p.Process.Signal(syscall.SIGTERM), p.Wait()); err != nil {
		t.Fatal(err)
	}
	if logged := p.stderr.String(); signInLink.MatchString(logged) || !strings.Contains(logged, "regent admin create") {
		t.Errorf("it logged:\n%s", logged)
	}
}
