// Package listen opens Regent's ports by one rule: what reaches beyond this
// machine must be protected.
package listen

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"strings"
	"syscall"
	"time"
)

const (
	unixPrefix = "unix:"
	socketMode = 0o600
	// windowsConnRefused is WSAECONNREFUSED, which package syscall lacks.
	windowsConnRefused = syscall.Errno(10061)
)

// Protection says who may use a port. The zero value is plain text, open to
// anyone on loopback or a Unix socket.
type Protection struct {
	// CertFile and KeyFile are PEM files that turn on TLS.
	CertFile, KeyFile string
	// ClientCAFile holds the PEM authorities of clients, and turns on mutual TLS.
	ClientCAFile string
	// TokenFile holds a token that callers must present.
	TokenFile string
	// Insecure waives the rule for addresses beyond loopback.
	Insecure bool
}

// Port is a bound address. Its server must apply TLS and demand the token.
type Port struct {
	Listener net.Listener
	// TLS is nil for plain text.
	TLS *TLS
	// Token is nil when none is needed.
	Token *Token
}

// Open binds addr, which is HOST:PORT or unix:PATH. The port follows its files
// as they are renewed, and tells logger.
//
// An address beyond loopback needs mutual TLS, or TLS and a token, or Insecure.
// A Unix socket is open to its owner alone; it replaces a socket that nobody
// listens on, and nothing else.
func Open(addr string, opts Protection, logger *slog.Logger) (port Port, err error) {
	if port.TLS, err = loadTLS(opts, logger); err != nil {
		return Port{}, err
	}
	if port.Token, err = loadToken(opts.TokenFile, logger); err != nil {
		return Port{}, err
	}
	if port.Listener, err = bind(addr, opts); err != nil {
		return Port{}, fmt.Errorf("listening on %s: %w", addr, err)
	}
	port.Listener = limit(port.Listener, maxConnections)
	return port, nil
}

// IsSocket reports whether the port is a Unix socket.
func (p Port) IsSocket() bool { return p.Listener.Addr().Network() == "unix" }

// Addr returns the bound address, with its real port, as a client takes it.
func (p Port) Addr() string {
	if p.IsSocket() {
		return unixPrefix + p.Listener.Addr().String()
	}
	return p.Listener.Addr().String()
}

func bind(addr string, opts Protection) (net.Listener, error) {
	if path, ok := strings.CutPrefix(addr, unixPrefix); ok {
		return listenUnix(strings.TrimPrefix(path, "//"))
	}
	tcp, err := permittedAddr(addr, opts)
	if err != nil {
		return nil, err
	}
	return net.ListenTCP("tcp", tcp)
}

// permittedAddr resolves addr once, so that what is checked is what is bound.
func permittedAddr(addr string, opts Protection) (*net.TCPAddr, error) {
	if _, _, err := net.SplitHostPort(addr); err != nil {
		return nil, fmt.Errorf("want HOST:PORT or unix:PATH: %w", err)
	}
	tcp, err := net.ResolveTCPAddr("tcp", addr)
	if err != nil {
		return nil, err
	}
	protected := opts.CertFile != "" && (opts.ClientCAFile != "" || opts.TokenFile != "")
	if !tcp.IP.IsLoopback() && !protected && !opts.Insecure {
		return nil, errors.New("callers name their own grant, so an address beyond loopback needs " +
			"mutual TLS, or TLS and a token, or the insecure option if a mesh protects it")
	}
	return tcp, nil
}

func listenUnix(path string) (net.Listener, error) {
	// An abstract socket has no file, and so no permissions.
	if path == "" || path[0] == '@' || path[0] == 0 {
		return nil, errors.New("a Unix socket needs the path of a file")
	}
	if err := removeStaleSocket(path); err != nil {
		return nil, err
	}
	config := net.ListenConfig{Control: restrictBeforeBind}
	listener, err := config.Listen(context.Background(), "unix", path)
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(path, socketMode); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

// removeStaleSocket clears what a killed server left at path.
func removeStaleSocket(path string) error {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case info.Mode().Type() != fs.ModeSocket:
		return errors.New("the path exists and is not a socket")
	}
	conn, err := net.DialTimeout("unix", path, time.Second)
	switch {
	case err == nil:
		conn.Close()
		return errors.New("another process is listening there")
	case errors.Is(err, syscall.ECONNREFUSED), errors.Is(err, windowsConnRefused):
		return os.Remove(path)
	default:
		return fmt.Errorf("checking whether the socket is in use: %w", err)
	}
}
