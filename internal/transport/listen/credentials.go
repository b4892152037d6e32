package listen

import (
	"crypto/sha256"
	"crypto/subtle"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"log/slog"
	"strings"

	"github.com/regent/regent/internal/source/watch"
	"github.com/regent/regent/internal/transport/credential"
)

// TLS is a port's certificate and the authorities of its clients. They are
// renewed apart, so that a bad certificate keeps no withdrawn authority in force.
type TLS struct {
	certificate *watch.Value[tls.Certificate]
	authorities *watch.Value[*x509.CertPool] // nil unless TLS is mutual
}

// loadTLS returns nil when no file is named.
func loadTLS(opts Protection, logger *slog.Logger) (*TLS, error) {
	if opts.CertFile == "" && opts.KeyFile == "" && opts.ClientCAFile == "" {
		return nil, nil
	}
	if opts.CertFile == "" || opts.KeyFile == "" {
		return nil, errors.New("setting up TLS: the server needs both a certificate and a key")
	}
	certificate, err := credential.Certificate(opts.CertFile, opts.KeyFile, logger)
	if err != nil {
		return nil, err
	}
	authorities, err := credential.Authorities(opts.ClientCAFile, logger)
	if err != nil {
		return nil, err
	}
	return &TLS{certificate, authorities}, nil
}

// Config offers the ALPN protocols, and gives each handshake what the files hold
// then. Package tls checks a resumed session against those authorities too.
func (t *TLS) Config(protocols ...string) *tls.Config {
	current := func(*tls.ClientHelloInfo) (*tls.Config, error) {
		config := &tls.Config{MinVersion: tls.VersionTLS12, NextProtos: protocols, Certificates: []tls.Certificate{t.certificate.Current()}}
		if t.authorities != nil {
			config.ClientAuth, config.ClientCAs = tls.RequireAndVerifyClientCert, t.authorities.Current()
		}
		return config, nil
	}
	return &tls.Config{MinVersion: tls.VersionTLS12, NextProtos: protocols, GetConfigForClient: current}
}

// Covers reports whether the certificate in force is for host.
func (t *TLS) Covers(host string) bool {
	return t.certificate.Recent().Leaf.VerifyHostname(host) == nil
}

// Token is a port's token.
type Token struct{ file *watch.Value[string] }

// loadToken returns nil when no file is named.
func loadToken(path string, logger *slog.Logger) (*Token, error) {
	file, err := credential.Token(path, logger)
	if file == nil {
		return nil, err
	}
	return &Token{file}, nil
}

// Is reports whether a header's values are the token and nothing else. It looks
// at the file before it refuses, since the caller may have seen a renewal first.
func (t *Token) Is(values ...string) bool {
	return len(values) == 1 && (same(values[0], t.file.Recent()) || same(values[0], t.file.Current()))
}

// same compares hashes, so that its time tells nothing of how near a guess is.
func same(guess, token string) bool {
	a, b := sha256.Sum256([]byte(guess)), sha256.Sum256([]byte(token))
	return subtle.ConstantTimeCompare(a[:], b[:]) == 1
}

// IsBearer is [Token.Is] for an Authorization header.
func (t *Token) IsBearer(values ...string) bool {
	if len(values) != 1 {
		return false
	}
	scheme, token, _ := strings.Cut(values[0], " ")
	return t.Is(token) && strings.EqualFold(scheme, "Bearer")
}
