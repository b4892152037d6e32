// Package issuer verifies the JSON Web Tokens of one identity provider.
package issuer

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/lestrrat-go/jwx/v3/jwa"
	"github.com/lestrrat-go/jwx/v3/jws"
	"github.com/lestrrat-go/jwx/v3/jwt"
)

const (
	maxTokenBytes = 64 << 10
	// clockSkew is how far the issuer's clock may be ahead. Expiry gets no grace.
	clockSkew = time.Minute
)

// algorithms are those whose verifying key cannot also sign.
var algorithms = []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA", "Ed25519"}

var errMalformed = errors.New("the token is not a well-formed JWT")

// A KeySource gives the keys that may have signed a token.
type KeySource interface {
	// Find returns the keys with the given id, which may be empty.
	Find(ctx context.Context, id string) (Keys, error)
}

// Issuer is a provider whose tokens are accepted. Its errors never quote a token.
type Issuer struct {
	// Name is what a token's "iss" must be.
	Name string
	// Audiences are the values of "aud", of which a token must have one.
	Audiences []string
	Keys      KeySource
	Now       func() time.Time
}

// Claimed reports whether token is a JWT that says it is from this issuer.
// Nothing is verified.
func (i *Issuer) Claimed(token string) bool {
	parts := strings.SplitN(token, ".", 4)
	if len(parts) != 3 {
		return false
	}
	payload, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(parts[1], "="))
	var claims struct{ Iss string }
	return err == nil && json.Unmarshal(payload, &claims) == nil && claims.Iss == i.Name
}

// Verify returns a token's claims. If the fault is not the token's, the error
// is [ErrUnavailable].
func (i *Issuer) Verify(ctx context.Context, token string) (json.RawMessage, error) {
	if len(token) > maxTokenBytes {
		return nil, errors.New("the token is larger than the limit of 64 KiB")
	}
	algorithm, keyID, err := readHeader(token)
	if err != nil {
		return nil, err
	}
	keys, err := i.Keys.Find(ctx, keyID)
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		if only, ok := key.Algorithm(); ok && only.String() != algorithm.String() {
			continue
		}
		if claims, err := jws.Verify([]byte(token), jws.WithCompact(), jws.WithKey(algorithm, key)); err == nil {
			if err := i.Check(claims); err != nil {
				return nil, err
			}
			return claims, nil
		}
	}
	return nil, errors.New("the token is not signed by a key of its issuer")
}

func readHeader(token string) (algorithm jwa.SignatureAlgorithm, keyID string, err error) {
	message, err := jws.ParseString(token, jws.WithCompact())
	if err != nil || len(message.Signatures()) != 1 {
		return algorithm, "", errMalformed
	}
	header := message.Signatures()[0].ProtectedHeaders()
	algorithm, _ = header.Algorithm()
	keyID, _ = header.KeyID()
	switch {
	case !slices.Contains(algorithms, algorithm.String()):
		err = errors.New("the token is not signed with a public-key algorithm")
	case header.Has(jws.CriticalKey):
		err = errors.New(`the token demands an extension in "crit"`)
	}
	return algorithm, keyID, err
}

// Check holds claims whose signature is already verified against the issuer's
// name, the audiences and the clock.
func (i *Issuer) Check(claims json.RawMessage) error {
	token := jwt.New()
	// IsValid refuses repeated keys, which a policy might read the other way.
	if !jsontext.Value(claims).IsValid() || json.Unmarshal(claims, token) != nil {
		return errMalformed
	}
	name, _ := token.Issuer()
	audiences, _ := token.Audience()
	expiry, expires := token.Expiration()
	start, _ := token.NotBefore()
	switch now := i.Now(); {
	case name != i.Name:
		return errors.New("the token is from another issuer")
	case !slices.ContainsFunc(audiences, func(a string) bool { return slices.Contains(i.Audiences, a) }):
		return errors.New("the token is for another audience")
	case !expires:
		return errors.New("the token has no expiry")
	case !now.Before(expiry):
		return errors.New("the token has expired")
	case start.After(now.Add(clockSkew)):
		return errors.New("the token is not valid yet")
	}
	return nil
}
