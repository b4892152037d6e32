package httpport

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/regent/regent/internal/testutil/pdptest"
	"github.com/regent/regent/internal/transport/listen"
)

const anyPort = "127.0.0.1:0"

var ok = http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})

func open(t *testing.T, addr string, opts Options) *Server {
	t.Helper()
	s, err := Listen(addr, opts)
	if err != nil {
		t.Fatal(err)
	}
	s.Handle("/page", ok)
	s.Handle("/api", s.RequireToken(ok))
	s.HandleRelayed("/relayed", ok)
	return s
}

// status posts to s, whatever Host is among the headers, given as "Name: value".
// It returns 0 if there is no answer.
func status(t *testing.T, s *Server, config *tls.Config, path string, headers ...string) int {
	scheme := "http"
	if config != nil {
		scheme = "https"
	}
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, scheme+"://localhost:9192"+path, nil)
	if err != nil {
		panic(err)
	}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		req.Header.Add(name, value)
	}
	req.Host = req.Header.Get("Host")
	addr := s.port.Listener.Addr()
	resp, err := (&http.Transport{
		TLSClientConfig:   config,
		DisableKeepAlives: true,
		DialContext: func(context.Context, string, string) (net.Conn, error) {
			return net.Dial(addr.Network(), addr.String())
		},
	}).RoundTrip(req)
	if err != nil {
		return 0
	}
	defer resp.Body.Close()
	return resp.StatusCode
}

func TestHostAndOrigin(t *testing.T) {
	s := open(t, anyPort, Options{Hosts: []string{"Regent.Example.com", "192.0.2.7:80", "2001:db8::1"}})
	pdptest.Serve(t, s)
	for header, want := range map[string]struct{ page, relayed int }{
		"Host: localhost":                  {200, 200},
		"Host: 127.0.0.1:1":                {200, 200},
		"Host: [::1]:9192":                 {200, 200},
		"Host: regent.example.COM.:443":    {200, 200},
		"Host: 192.0.2.7":                  {200, 200},
		"Host: [2001:db8::1]:9192":         {200, 200},
		"Host: 192.0.2.8":                  {403, 403},
		"Host: other.example":              {403, 403},
		"Host: localhost.other.example":    {403, 403},
		"Host: 127.0.0.1.other.example":    {403, 403},
		"Origin: http://localhost:9192":    {200, 200},
		"Origin: http://localhost:3000":    {403, 200},
		"Origin: https://other.example":    {403, 200},
		"Origin: null":                     {403, 200},
		"X-Forwarded-Method: POST":         {403, 200},
		"X-Envoy-Auth-Partial-Body: false": {403, 200},
	} {
		if page, relayed := status(t, s, nil, "/page", header), status(t, s, nil, "/relayed", header); page != want.page || relayed != want.relayed {
			t.Errorf("%s: got %d and %d, want %v", header, page, relayed, want)
		}
	}
}

func TestToken(t *testing.T) {
	s := open(t, anyPort, Options{Protection: listen.Protection{TokenFile: pdptest.File(t, "\uFEFFsesame\r\n")}})
	pdptest.Serve(t, s)
	for _, tt := range []struct {
		headers      []string
		api, relayed int
	}{
		{nil, 401, 403},
		{[]string{"Authorization: Bearer sesame"}, 200, 403},
		{[]string{"Authorization: Bearer wrong", "X-Regent-Token: wrong"}, 401, 403},
		{[]string{"Authorization: Basic sesame"}, 401, 403},
		{[]string{"Authorization: Bearer agent", "X-Regent-Token: sesame"}, 401, 200},
		{[]string{"X-Regent-Token: sesame", "X-Regent-Token: wrong"}, 401, 403},
		{[]string{"Authorization: Bearer sesame", "X-Regent-Token: sesame", "Host: mcp.example.com"}, 403, 200},
	} {
		if api, relayed := status(t, s, nil, "/api", tt.headers...), status(t, s, nil, "/relayed", tt.headers...); api != tt.api || relayed != tt.relayed {
			t.Errorf("%q: got %d and %d, want %d and %d", tt.headers, api, relayed, tt.api, tt.relayed)
		}
	}
}

func TestMutualTLS(t *testing.T) {
	const name = "regent.example.com"
	own, stranger := pdptest.NewCertificate(t, name), pdptest.NewCertificate(t, name)
	s := open(t, anyPort, Options{Protection: listen.Protection{CertFile: own.CertFile, KeyFile: own.KeyFile, ClientCAFile: own.CertFile}})
	pdptest.Serve(t, s)
	presenting := func(certs ...tls.Certificate) *tls.Config {
		return &tls.Config{RootCAs: own.Pool, ServerName: name, Certificates: certs}
	}
	for _, tt := range []struct {
		config *tls.Config
		host   string
		want   int
	}{
		{presenting(own.Pair), name, 200},
		{presenting(own.Pair), "other.example", 403},
		{presenting(stranger.Pair), name, 0},
		{presenting(), name, 0},
	} {
		if got := status(t, s, tt.config, "/api", "Host: "+tt.host); got != tt.want {
			t.Errorf("%d certificates for %s: got %d, want %d", len(tt.config.Certificates), tt.host, got, tt.want)
		}
	}
	if status(t, s, nil, "/api") == http.StatusOK {
		t.Error("plain text was served")
	}
}

func TestSocketTakesAnyHost(t *testing.T) {
	s := open(t, "unix:"+pdptest.SocketPath(t), Options{})
	pdptest.Serve(t, s)
	if got := status(t, s, nil, "/api", "Host: regent"); got != http.StatusOK {
		t.Errorf("got %d", got)
	}
}

func TestSlowClientIsDropped(t *testing.T) {
	s := open(t, anyPort, Options{})
	if s.http.ReadHeaderTimeout == 0 || s.http.ReadTimeout == 0 || s.http.WriteTimeout == 0 || s.http.IdleTimeout == 0 {
		t.Error("a timeout is missing")
	}
	s.http.ReadHeaderTimeout = time.Millisecond
	pdptest.Serve(t, s)
	conn, err := net.Dial("tcp", s.Addr())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(time.Minute)) // the read reports a broken connection
	if _, err := io.ReadAll(conn); err != nil {
		t.Errorf("a silent client was kept: %v", err)
	}
}

func TestRequestInFlightFinishes(t *testing.T) {
	s := open(t, anyPort, Options{})
	entered, stopping := make(chan struct{}), make(chan struct{})
	s.http.RegisterOnShutdown(func() { close(stopping) })
	s.Handle("/slow", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		close(entered)
		<-stopping
		if r.Context().Err() != nil {
			w.WriteHeader(http.StatusGone)
		}
	}))
	stop := pdptest.Serve(t, s)
	answered := make(chan int)
	go func() { answered <- status(t, s, nil, "/slow") }()
	<-entered
	stop()
	if got := <-answered; got != http.StatusOK {
		t.Errorf("got %d", got)
	}
}
