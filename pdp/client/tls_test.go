package client

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/connectivity"

	"github.com/regent/regent/internal/testutil/pdptest"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/server"
)

// identity is a self-signed certificate for loopback, and so its own authority.
type identity struct {
	certFile, keyFile string
	certs             []tls.Certificate
	pool              *x509.CertPool
}

func newIdentity(t *testing.T) identity {
	t.Helper()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	public, private, err := ed25519.GenerateKey(nil)
	must(err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	must(err)

	certPEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})
	id := identity{
		certFile: pdptest.File(t, string(certPEM)),
		keyFile:  pdptest.File(t, string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))),
		certs:    []tls.Certificate{{Certificate: [][]byte{cert}, PrivateKey: private}},
		pool:     x509.NewCertPool(),
	}
	id.pool.AppendCertsFromPEM(certPEM)
	return id
}

func TestCredentials(t *testing.T) {
	service, gateway, stranger := newIdentity(t), newIdentity(t), newIdentity(t)
	withToken := server.Options{CertFile: service.certFile, KeyFile: service.keyFile, TokenFile: pdptest.File(t, "s3cret\n")}
	mutual := server.Options{CertFile: service.certFile, KeyFile: service.keyFile, ClientCAFile: gateway.certFile}
	as := func(id identity) *tls.Config { return &tls.Config{RootCAs: service.pool, Certificates: id.certs} }

	tests := []struct {
		name   string
		server server.Options
		client Options
		denial string
	}{
		{"TLS and the token", withToken, Options{TLS: as(identity{}), Token: "s3cret\n"}, ""},
		{"a wrong token", withToken, Options{TLS: as(identity{}), Token: "guess"}, "refused this client"},
		{"no token", withToken, Options{TLS: as(identity{})}, "refused this client"},
		{"no TLS", withToken, Options{Token: "s3cret"}, "unreachable"},
		{"an unknown server", withToken, Options{TLS: &tls.Config{RootCAs: stranger.pool}, Token: "s3cret"}, "certificate"},
		{"mutual TLS", mutual, Options{TLS: as(gateway)}, ""},
		{"an unknown client", mutual, Options{TLS: as(stranger)}, "unreachable"},
		{"no client certificate", mutual, Options{TLS: as(identity{})}, "unreachable"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			addr, _ := serve(t, anyPort, &pdptest.Decider{}, tt.server)
			d := connect(t, addr, tt.client).Decide(t.Context(), pdp.Call{})
			if tt.denial != "" {
				wantDenial(t, d, tt.denial)
			} else if !d.Allowed() {
				t.Errorf("got %+v", d)
			}
		})
	}

	mutual.ClientCAFile = gateway.keyFile
	if _, err := server.Listen(anyPort, &pdptest.Decider{}, mutual); err == nil || !strings.Contains(err.Error(), "no PEM certificate") {
		t.Errorf("with a key for an authority: got %v", err)
	}
}

func TestBothEndsFollowRenewal(t *testing.T) {
	service, gateway, token := newIdentity(t), newIdentity(t), pdptest.File(t, "\uFEFFold\r\n")
	files := server.Options{CertFile: service.certFile, KeyFile: service.keyFile, ClientCAFile: gateway.certFile, TokenFile: token}
	addr, stop := serve(t, anyPort, &pdptest.Decider{}, files)
	following := connect(t, addr, Options{CAFile: service.certFile, CertFile: gateway.certFile, KeyFile: gateway.keyFile, TokenFile: token})
	fixed := connect(t, addr, Options{TLS: &tls.Config{RootCAs: service.pool, Certificates: gateway.certs}, Token: "old"})
	wantAllowed := func(c *Client) {
		t.Helper()
		if d := c.Decide(t.Context(), pdp.Call{}); !d.Allowed() {
			t.Fatalf("got %+v", d)
		}
	}
	wantAllowed(following)
	wantAllowed(fixed)

	pdptest.Overwrite(t, token, pdptest.File(t, "new"))
	wantAllowed(following)
	wantDenial(t, fixed.Decide(t.Context(), pdp.Call{}), "refused this client")

	newService, newGateway := newIdentity(t), newIdentity(t)
	for old, renewed := range map[*identity]identity{&service: newService, &gateway: newGateway} {
		pdptest.Overwrite(t, old.certFile, renewed.certFile)
		pdptest.Overwrite(t, old.keyFile, renewed.keyFile)
	}
	wantAllowed(connect(t, addr, Options{TLS: &tls.Config{RootCAs: newService.pool, Certificates: newGateway.certs}, Token: "new"}))

	// The client meets the new certificates when it next connects.
	stop()
	wantDenial(t, following.Decide(t.Context(), pdp.Call{}), "unreachable")
	serve(t, addr, &pdptest.Decider{}, files)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for state := following.conn.GetState(); state != connectivity.Ready; state = following.conn.GetState() {
		if following.conn.Connect(); !following.conn.WaitForStateChange(ctx, state) {
			t.Fatal("the client did not connect again")
		}
	}
	wantAllowed(following)
}
