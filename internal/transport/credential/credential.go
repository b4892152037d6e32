// Package credential reads tokens, certificates and authorities from files, for
// servers and clients alike, and follows the files as they are renewed.
//
// Each function returns nil when no file is named.
package credential

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/internal/source/watch"
)

const maxFileBytes = 16 << 20

// Token follows a file that holds one word.
func Token(path string, logger *slog.Logger) (*watch.Value[string], error) {
	return follow("the token", logger, func() (string, error) {
		text, err := source.ReadText(path, maxFileBytes)
		if err != nil {
			return "", err
		}
		token := string(bytes.TrimSpace(text))
		if token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
			return "", fmt.Errorf("%s must hold one word of printable ASCII", path)
		}
		return token, nil
	}, path)
}

// Certificate follows a PEM certificate and its key. They load only as a matching pair.
func Certificate(certFile, keyFile string, logger *slog.Logger) (*watch.Value[tls.Certificate], error) {
	if (certFile == "") != (keyFile == "") {
		return nil, errors.New("setting up TLS: give both a certificate and a key")
	}
	return follow("the certificate "+certFile+" and key "+keyFile, logger, func() (tls.Certificate, error) {
		cert, certErr := readPEM(certFile)
		key, keyErr := readPEM(keyFile)
		if err := cmp.Or(certErr, keyErr); err != nil {
			return tls.Certificate{}, err
		}
		return tls.X509KeyPair(cert, key)
	}, certFile, keyFile)
}

// Authorities follows a file of PEM certificates.
func Authorities(path string, logger *slog.Logger) (*watch.Value[*x509.CertPool], error) {
	return follow("the authorities", logger, func() (*x509.CertPool, error) {
		text, err := readPEM(path)
		if err != nil {
			return nil, err
		}
		pool := x509.NewCertPool()
		if !pool.AppendCertsFromPEM(text) {
			return nil, fmt.Errorf("%s holds no PEM certificate", path)
		}
		return pool, nil
	}, path)
}

func follow[T any](what string, logger *slog.Logger, load func() (T, error), paths ...string) (*watch.Value[T], error) {
	if paths[0] == "" {
		return nil, nil
	}
	return watch.Load(cmp.Or(logger, slog.Default()), func() (T, error) {
		value, err := load()
		if err != nil {
			err = fmt.Errorf("loading %s: %w", what, err)
		}
		return value, err
	}, paths...)
}

// readPEM refuses a file that is cut off, which would pass for a shorter chain or list.
func readPEM(path string) ([]byte, error) {
	text, err := source.ReadText(path, maxFileBytes)
	if bytes.Count(text, []byte("-----BEGIN")) > bytes.Count(text, []byte("-----END")) {
		return nil, fmt.Errorf("%s ends within a PEM block", path)
	}
	return text, err
}
