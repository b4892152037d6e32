//go:build e2e

package e2e

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/regent/regent/internal/testutil/pdptest"
	"github.com/regent/regent/pdp"
	regentv1 "github.com/regent/regent/proto/regent/v1"
)

// faultyService misbehaves as the name of a call's tool says.
type faultyService struct {
	regentv1.UnimplementedDecisionServiceServer
}

func (faultyService) Decide(ctx context.Context, req *regentv1.DecideRequest) (*regentv1.DecideResponse, error) {
	allow := &regentv1.DecideResponse{Verdict: regentv1.Verdict_VERDICT_ALLOW}
	switch req.GetTool() {
	case "slow":
		<-ctx.Done()
		return nil, status.FromContextError(ctx.Err()).Err()
	case "failing":
		return nil, status.Error(codes.Internal, "broken")
	case "empty":
		return &regentv1.DecideResponse{}, nil
	case "unknown":
		return &regentv1.DecideResponse{Verdict: 99}, nil
	case "garbled": // It starts as an allow.
		allow.ProtoReflect().SetUnknown([]byte{0x12, 0x7f, 0xff})
	case "odd_result", "no_copy":
		allow.ResultToken = "token"
	}
	return allow, nil
}

func (faultyService) CheckResult(_ context.Context, req *regentv1.CheckResultRequest) (*regentv1.CheckResultResponse, error) {
	if req.GetCall().GetTool() == "no_copy" {
		return &regentv1.CheckResultResponse{Action: regentv1.ResultAction_RESULT_ACTION_REPLACE, ResultJson: "[nonsense"}, nil
	}
	return &regentv1.CheckResultResponse{Action: 99}, nil
}

func TestPackagesFailClosed(t *testing.T) {
	listener, faulty := must(net.Listen("tcp", "127.0.0.1:0")), grpc.NewServer()
	regentv1.RegisterDecisionServiceServer(faulty, faultyService{})
	go func() { _ = faulty.Serve(listener) }() // It ends with Stop.
	defer faulty.Stop()
	options := peerOptions{Address: listener.Addr().String(), Tools: map[string]string{"slow": "", "odd_result": "", "no_copy": ""}}
	faults := map[string]string{"failing": "failed (broken)", "empty": "does not know", "unknown": "does not know", "garbled": "service failed"}
	for tool := range faults {
		options.Tools[tool] = ""
	}
	impatient := options
	impatient.TimeoutMs = 200

	wantDenied := func(t *testing.T, ask askFunc, faults map[string]string) {
		for tool, says := range faults {
			if got, text := ask(t, suiteCall{tool: tool, arguments: `{}`}); got != pdp.Deny || !strings.Contains(text, says) {
				t.Errorf("%s: got %v, %q; want a denial with %q", tool, got, text, says)
			}
		}
	}
	slow := map[string]string{"slow": "did not answer in time"}
	for name, peer := range packageClients {
		t.Run("client/"+name, func(t *testing.T) {
			wantDenied(t, peer.start(t, options).askClient, faults)
			wantDenied(t, peer.start(t, impatient).askClient, slow)
		})
	}
	for name, peer := range guardedServers {
		t.Run("server/"+name, func(t *testing.T) {
			server := peer.start(t, options)
			server.initialize(t)
			wantDenied(t, server.askServer, faults)
			for _, tool := range []string{"odd_result", "no_copy"} {
				reply := server.exchange(t, suiteCall{tool: tool, arguments: `{"say":"private"}`}.jsonRPC())
				if strings.Contains(reply, "private") || !strings.Contains(reply, `"isError":true`) {
					t.Errorf("%s: got %s", tool, reply)
				}
			}
			server = peer.start(t, impatient)
			for strings.Contains(server.initialize(t), "did not answer in time") {
				t.Log("the machine is too busy for the handshake")
			}
			wantDenied(t, server.askServer, slow)
		})
	}
}

// ecdsaCertificate is for localhost, at either end. Python's gRPC takes no Ed25519 key.
func ecdsaCertificate(t *testing.T) (certFile, keyFile string) {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "localhost"}, DNSNames: []string{"localhost"},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	save := func(kind string, der []byte) string {
		return pdptest.File(t, string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})))
	}
	return save("CERTIFICATE", must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))),
		save("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(key)))
}

func TestPackagesConnect(t *testing.T) {
	cert, key := ecdsaCertificate(t)
	stranger, _ := ecdsaCertificate(t)
	secured := startService(t, "-p", packagesPolicy, "--state", t.TempDir(),
		"--tls-cert", cert, "--tls-key", key, "--tls-client-ca", cert, "--token-file", pdptest.File(t, "sesame"))
	socket := "unix:" + pdptest.SocketPath(t)
	startService(t, "-p", packagesPolicy, "--state", t.TempDir(), "--grpc", socket)

	for name, peer := range packageClients {
		t.Run(name, func(t *testing.T) {
			want := func(client runningPeer, denial string) {
				t.Helper()
				got, text := client.askClient(t, suiteCall{tool: "pay", arguments: `{"amount":5}`})
				if (got == pdp.Allow) != (denial == "") || !strings.Contains(text, denial) {
					t.Errorf("got %v, %q; want %q", got, text, denial)
				}
			}
			options := peerOptions{
				Address: strings.Replace(secured.grpc, "127.0.0.1", "localhost", 1),
				CAFile:  cert, CertFile: cert, KeyFile: key, TokenFile: pdptest.File(t, "stale"),
			}
			client := peer.start(t, options)
			want(client, "refused this client")
			check(t, os.WriteFile(options.TokenFile, []byte("sesame\n"), 0o600))
			want(client, "")
			options.CAFile = stranger
			want(peer.start(t, options), "unreachable")
			want(peer.start(t, peerOptions{Address: socket}), "")
		})
	}
}
