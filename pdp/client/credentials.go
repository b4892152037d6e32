package client

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"strings"

	"google.golang.org/grpc/credentials"

	"github.com/regent/regent/internal/source/watch"
	"github.com/regent/regent/internal/transport/credential"
)

// tokenSource returns a function that gives the token in force, or "" for none.
func tokenSource(opts Options) (func() string, error) {
	if opts.TokenFile == "" {
		return func() string { return strings.TrimSpace(opts.Token) }, nil
	}
	if opts.Token != "" {
		return nil, errors.New("give a token or a token file, not both")
	}
	file, err := credential.Token(opts.TokenFile, opts.Logger)
	if err != nil {
		return nil, err
	}
	return file.Current, nil
}

// renewingTLS gives each handshake what the files hold then. A [tls.Config] has
// no callback for a client's authorities.
type renewingTLS struct {
	credentials.TransportCredentials
	base *tls.Config
	// Each of these is nil if no file is named.
	certificate *watch.Value[tls.Certificate]
	authorities *watch.Value[*x509.CertPool]
}

func newTLS(opts Options) (credentials.TransportCredentials, error) {
	certificate, err := credential.Certificate(opts.CertFile, opts.KeyFile, opts.Logger)
	if err != nil {
		return nil, err
	}
	authorities, err := credential.Authorities(opts.CAFile, opts.Logger)
	if err != nil {
		return nil, err
	}
	base := cmp.Or(opts.TLS.Clone(), &tls.Config{MinVersion: tls.VersionTLS12})
	return renewingTLS{credentials.NewTLS(base), base, certificate, authorities}, nil
}

func (r renewingTLS) ClientHandshake(ctx context.Context, authority string, conn net.Conn) (net.Conn, credentials.AuthInfo, error) {
	config := r.base.Clone()
	if r.certificate != nil {
		config.Certificates = []tls.Certificate{r.certificate.Current()}
	}
	if r.authorities != nil {
		config.RootCAs = r.authorities.Current()
	}
	return credentials.NewTLS(config).ClientHandshake(ctx, authority, conn)
}

func (r renewingTLS) Clone() credentials.TransportCredentials {
	r.TransportCredentials = r.TransportCredentials.Clone()
	return r
}
