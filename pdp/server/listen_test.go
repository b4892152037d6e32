package server

import (
	"errors"
	"io/fs"
	"net"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/regent/regent/internal/testutil/pdptest"
	regentv1 "github.com/regent/regent/proto/regent/v1"
)

func TestBadSettingsAreNamed(t *testing.T) {
	junk := pdptest.File(t, "two words")
	tests := []struct {
		addr string
		opts Options
		want string
	}{
		{"9191", Options{}, "want HOST:PORT or unix:PATH"},
		{"unix:", Options{}, "needs the path of a file"},
		{"unix:@regent-test", Options{}, "needs the path of a file"},
		{anyPort, Options{CertFile: junk}, "both a certificate and a key"},
		{anyPort, Options{ClientCAFile: junk}, "both a certificate and a key"},
		{anyPort, Options{CertFile: junk, KeyFile: junk}, "loading the certificate"},
		{anyPort, Options{TokenFile: junk + ".missing"}, "loading the token"},
		{anyPort, Options{TokenFile: junk}, "one word"},
		{anyPort, Options{TokenFile: pdptest.File(t, "\n")}, "one word"},
		{anyPort, Options{MaxRequestBytes: -1}, "negative"},
	}
	for _, tt := range tests {
		if _, err := Listen(tt.addr, &pdptest.Decider{}, tt.opts); err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%s with %+v: got %v, want %q", tt.addr, tt.opts, err, tt.want)
		}
	}
}

func TestUnixSocket(t *testing.T) {
	path := pdptest.SocketPath(t)
	stale, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
	if err != nil {
		t.Fatal(err)
	}
	stale.SetUnlinkOnClose(false)
	stale.Close()

	server := start(t, "unix:"+path, &pdptest.Decider{}, Options{})
	if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the socket is %v, %v; want mode 0600", info, err)
	}
	if _, err := Listen("unix://"+path, &pdptest.Decider{}, Options{}); err == nil || !strings.Contains(err.Error(), "another process") {
		t.Errorf("listening on a live socket: got %v", err)
	}
	server.mustAllow(t.Context(), t, &regentv1.DecideRequest{})

	server.stop()
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the socket is left behind: %v", err)
	}
}

func TestUnixSocketSparesAFile(t *testing.T) {
	path := pdptest.File(t, "precious")
	if _, err := Listen("unix:"+path, &pdptest.Decider{}, Options{}); err == nil || !strings.Contains(err.Error(), "not a socket") {
		t.Errorf("got %v", err)
	}
	if content, err := os.ReadFile(path); string(content) != "precious" {
		t.Errorf("the file holds %q, %v", content, err)
	}
}
