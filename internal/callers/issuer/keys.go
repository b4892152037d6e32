package issuer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lestrrat-go/jwx/v3/jwa"
	"github.com/lestrrat-go/jwx/v3/jwk"
)

// Keys is a fixed set of public keys.
type Keys []jwk.Key

// ParseKeys reads a JWK set, one JWK, or PEM public keys or certificates. It
// leaves out keys that are of an unknown kind or not for signatures.
func ParseKeys(data []byte) (Keys, error) {
	isPEM := !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{"))
	set, err := jwk.Parse(data, jwk.WithPEM(isPEM), jwk.WithStrictKeySetParsing(false))
	if err != nil {
		return nil, fmt.Errorf("it holds neither a JWK set nor PEM keys: %w", err)
	}
	var keys Keys
	for i := range set.Len() {
		key, _ := set.Key(i)
		if use, ok := key.KeyUsage(); ok && use != jwk.ForSignature.String() || jwk.IsUnsupportedKey(key) {
			continue
		}
		if private, _ := jwk.IsPrivateKey(key); private || key.KeyType() == jwa.OctetSeq() {
			return nil, errors.New("it holds a secret key, where only public ones belong")
		}
		keys = append(keys, key)
	}
	return keys, nil
}

// Find implements [KeySource].
func (k Keys) Find(_ context.Context, id string) (Keys, error) { return k.withID(id), nil }

// withID takes a key with no id, as in PEM, for any token, and any key for a token
// that names none.
func (k Keys) withID(id string) Keys {
	return slices.DeleteFunc(slices.Clone(k), func(key jwk.Key) bool {
		own, _ := key.KeyID()
		return id != "" && own != "" && own != id
	})
}
