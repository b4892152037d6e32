package bundles

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"

	"github.com/open-policy-agent/opa/v1/bundle"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp/internal/policy"
)

const (
	maxBytes = policy.MaxFileBytes
	// maxSecretBytes bounds the file of a key or a token.
	maxSecretBytes = 64 << 10
)

// Content is one version of a bundle, verified.
type Content struct {
	// Revision is the manifest's, or the start of Digest if that has none.
	Revision string
	Digest   string
	Modules  []bundle.ModuleFile
	Data     map[string]any
}

func digestOf(raw []byte) string { return fmt.Sprintf("%x", sha256.Sum256(raw)) }

// key is a public key, and the algorithms that its kind can sign with. A bundle has no say in those.
type key struct {
	pem        string
	algorithms []string
}

// readKey returns nil if there is no file to read.
func readKey(file string) (*key, error) {
	if file == "" {
		return nil, nil
	}
	text, err := source.Read(file, maxSecretBytes)
	if err != nil {
		return nil, fmt.Errorf(`read "verify_key": %w`, err)
	}
	var public any
	block, _ := pem.Decode(text)
	if block != nil {
		public, _ = x509.ParsePKIXPublicKey(block.Bytes) // The default case says what to do.
	}
	k := &key{}
	switch public := public.(type) {
	case *rsa.PublicKey:
		k.algorithms = []string{"RS256", "PS256", "RS384", "PS384", "RS512", "PS512"}
	case *ecdsa.PublicKey:
		k.algorithms = []string{fmt.Sprint("ES", min(public.Params().BitSize, 512))}
	case ed25519.PublicKey:
		k.algorithms = []string{"EdDSA"}
	default:
		return nil, fmt.Errorf("%s must hold an RSA, ECDSA or Ed25519 public key, as `openssl pkey -pubout` writes it", file)
	}
	k.pem = string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: block.Bytes}))
	return k, nil
}

// read has OPA read and verify a bundle. Without a key it must be unsigned, and with one, signed.
func read(raw []byte, k *key) (*Content, error) {
	if err := checkSize(raw); err != nil {
		return nil, err
	}
	configs := []*bundle.VerificationConfig{nil}
	if k != nil {
		configs = nil
		for _, algorithm := range k.algorithms {
			const id = "verify_key"
			configs = append(configs, bundle.NewVerificationConfig(map[string]*bundle.KeyConfig{id: {Key: k.pem, Algorithm: algorithm}}, id, "", nil))
		}
	}
	var first error
	for _, config := range configs {
		b, err := bundle.NewReader(bytes.NewReader(raw)).WithBundleVerificationConfig(config).Read()
		if first = cmp.Or(first, err); err != nil {
			continue
		}
		if b.Type() != bundle.SnapshotBundleType {
			return nil, errors.New("it is a delta bundle, and Regent reads only whole ones")
		}
		digest := digestOf(raw)
		return &Content{Revision: fmt.Sprintf("%.128s", cmp.Or(b.Manifest.Revision, digest[:16])), Digest: digest, Modules: b.Modules, Data: b.Data}, nil
	}
	return nil, first
}

// checkSize comes first because OPA unpacks all of a bundle before it looks at the signature.
func checkSize(raw []byte) error {
	unzipped, err := gzip.NewReader(bytes.NewReader(raw))
	if err != nil {
		return errors.New("it is not a gzipped tar file, as `opa build` writes")
	}
	// The headers and padding of small files take room too.
	limited, size := &io.LimitedReader{R: unzipped, N: 2 * maxBytes}, int64(0)
	for files := tar.NewReader(limited); ; {
		header, err := files.Next()
		if err == nil {
			size += min(header.Size, maxBytes+1)
		}
		switch {
		case size > maxBytes || limited.N == 0:
			return fmt.Errorf("it unpacks to more than the limit of %d MiB", maxBytes>>20)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("unpack it: %w", err)
		}
	}
}
