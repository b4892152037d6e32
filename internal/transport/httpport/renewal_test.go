package httpport

import (
	"crypto/tls"
	"net/http"
	"testing"

	"github.com/regent/regent/internal/testutil/pdptest"
	"github.com/regent/regent/internal/transport/listen"
)

func TestRenewedCertificateAndToken(t *testing.T) {
	old, renewed := pdptest.NewCertificate(t, "old.example"), pdptest.NewCertificate(t, "new.example")
	token := pdptest.File(t, "old")
	s := open(t, anyPort, Options{Protection: listen.Protection{CertFile: old.CertFile, KeyFile: old.KeyFile, TokenFile: token}})
	pdptest.Serve(t, s)
	config := &tls.Config{RootCAs: old.Pool, ServerName: "old.example"}
	want := func(code int, host, token string) {
		t.Helper()
		if got := status(t, s, config, "/api", "Host: "+host, "Authorization: Bearer "+token); got != code {
			t.Errorf("%s with the token %q: got %d, want %d", host, token, got, code)
		}
	}

	pdptest.Overwrite(t, old.CertFile, renewed.CertFile)
	pdptest.Overwrite(t, token)
	want(401, "old.example", "")
	want(200, "old.example", "old")
	want(403, "new.example", "old")

	pdptest.Overwrite(t, old.KeyFile, renewed.KeyFile)
	pdptest.Overwrite(t, token, pdptest.File(t, "new"))
	config = &tls.Config{RootCAs: renewed.Pool, ServerName: "new.example"}
	want(200, "new.example", "new")
	want(401, "new.example", "old")
	want(403, "old.example", "new")

	transport := &http.Transport{TLSClientConfig: config, ForceAttemptHTTP2: true, DisableKeepAlives: true}
	if resp, err := get(t, s, transport); err != nil || resp.ProtoMajor != 2 {
		t.Errorf("got %+v, %v; want HTTP/2", resp, err)
	}
}

func TestWithdrawnAuthorityCannotResume(t *testing.T) {
	for _, version := range []uint16{tls.VersionTLS12, tls.VersionTLS13} {
		t.Run(tls.VersionName(version), func(t *testing.T) {
			own, old, renewed := pdptest.NewCertificate(t, "regent"), pdptest.NewCertificate(t, "old"), pdptest.NewCertificate(t, "new")
			s := open(t, anyPort, Options{Protection: listen.Protection{CertFile: own.CertFile, KeyFile: own.KeyFile, ClientCAFile: old.CertFile}})
			pdptest.Serve(t, s)
			as := func(c pdptest.Certificate) *http.Transport {
				return &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{
					RootCAs: own.Pool, ServerName: "regent", Certificates: []tls.Certificate{c.Pair},
					MaxVersion: version, ClientSessionCache: tls.NewLRUClientSessionCache(1),
				}}
			}
			returning := as(old)
			for _, resumes := range []bool{false, true} {
				if resp, err := get(t, s, returning); err != nil || resp.TLS.DidResume != resumes {
					t.Fatalf("got %+v, %v; want resumption to be %t", resp, err, resumes)
				}
			}

			pdptest.Overwrite(t, own.KeyFile) // A bad key does not hold up the authorities.
			pdptest.Overwrite(t, old.CertFile, renewed.CertFile)
			if _, err := get(t, s, returning); err == nil {
				t.Error("a client of the withdrawn authority was served")
			}
			if _, err := get(t, s, as(renewed)); err != nil {
				t.Error(err)
			}
		})
	}
}

// get returns a response without its body.
func get(t *testing.T, s *Server, transport *http.Transport) (http.Response, error) {
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "https://"+s.Addr()+"/page", nil)
	if err != nil {
		t.Fatal(err)
	}
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return http.Response{}, err
	}
	defer resp.Body.Close()
	return *resp, nil
}
