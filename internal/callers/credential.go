package callers

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/regent/regent/adapters/identity"
	"github.com/regent/regent/internal/callers/issuer"
	"github.com/regent/regent/internal/config"
	"github.com/regent/regent/internal/transport/token"
)

// authorization is what a request's Authorization header holds. What is neither
// a token nor a JWT of ours is the server's own business.
type authorization struct {
	present bool
	bearer  string
	// holder is the grant whose token it is, or zero.
	holder config.Grant
	// isToken and isJWT say that it is meant for Regent, good or not.
	isToken, isJWT bool
}

func (d *Directory) readAuthorization(values []string) (authorization, error) {
	value := strings.Join(values, ",")
	// Gateways join repeats with commas, which some other schemes hold anyway.
	if len(values) > 1 || strings.Contains(value, ",") && strings.Contains(strings.ToLower(value), "bearer") {
		return authorization{}, d.rejected(errors.New("the request repeats the header Authorization"))
	}
	a := authorization{present: value != ""}
	if words := strings.Fields(value); len(words) == 2 && strings.EqualFold(words[0], "bearer") {
		a.bearer = words[1]
		// Timing can tell at most of the digest, from which no token follows.
		a.holder, a.isToken = d.tokens[config.Digest(a.bearer)]
		a.isJWT = !a.isToken && d.issuer != nil && d.issuer.Claimed(a.bearer)
	}
	switch {
	case a.isToken:
	case a.isJWT:
		a.isToken = token.In(value)
	default:
		// A credential of ours in another form proves nothing, but is still a secret.
		words := token.Words(value)
		a.isToken = token.InAuthorization(value) || slices.ContainsFunc(words, d.isKnownToken)
		a.isJWT = d.issuer != nil && slices.ContainsFunc(words, d.issuer.Claimed)
	}
	return a, nil
}

func (d *Directory) isKnownToken(word string) bool {
	_, known := d.tokens[config.Digest(word)]
	return known
}

// authenticate fills in the grant and the claims. It goes by the first source
// that the request has, and never falls back from a bad one to the next.
func (d *Directory) authenticate(ctx context.Context, req identity.Request) (identity.Identity, error) {
	auth, err := d.readAuthorization(req.Header("authorization"))
	if err != nil {
		return identity.Identity{}, err
	}
	who := identity.Identity{StripAuthorization: auth.isToken || auth.isJWT && !d.config.JWT.Forward}
	caller := &who.Caller
	caller.Claims = req.Route.Claims
	switch peer, isPeer := d.peers[req.Peer]; {
	case req.Route.Grant != "":
		caller.Grant = req.Route.Grant
		return who, d.checkNamedGrant(caller.Grant, caller.Claims)
	case auth.isToken && !auth.holder.Revoked && auth.holder.HasExpired(d.now()):
		err = fmt.Errorf("the token of the grant %q has expired", auth.holder.Name)
	case auth.isToken:
		caller.Grant, err = live(auth.holder)
	case auth.isJWT && auth.bearer == "":
		err = errUnknown
	case auth.isJWT:
		if caller.Claims, err = d.issuer.Verify(ctx, auth.bearer); err == nil {
			caller.Grant, err = d.subject(caller.Claims)
		}
	case d.issuer != nil && len(caller.Claims) > 0:
		if err = d.issuer.Check(caller.Claims); err == nil {
			caller.Grant, err = d.subject(caller.Claims)
		}
	case isPeer:
		caller.Grant, err = live(peer)
	case auth.present:
		err = errUnknown
	default:
		err = errMissing
	}
	return who, d.rejected(err)
}

var (
	errMissing = errors.New("the request has no credential; send one as Authorization: Bearer")
	errUnknown = errors.New("the credential is neither a known bearer token nor a JWT of the trusted issuer")
)

// rejected blames the credential, unless it could not be checked: a new one would
// fare no better.
func (d *Directory) rejected(err error) error {
	if err == nil || errors.Is(err, issuer.ErrUnavailable) {
		return err
	}
	return &identity.CredentialError{Reason: err.Error(), Missing: errors.Is(err, errMissing), SignIn: d.signIn}
}

func live(grant config.Grant) (string, error) {
	switch {
	case grant.Name == "":
		return "", errUnknown
	case grant.Revoked:
		return "", errRevoked(grant.Name)
	}
	return grant.Name, nil
}

// subject returns the grant that a JWT's claims name. Whoever picks names at the
// issuer must not get the policies and quota of a listed grant.
func (d *Directory) subject(claims json.RawMessage) (string, error) {
	var members map[string]json.RawMessage
	var name string
	claim := d.config.JWT.GrantClaim
	if json.Unmarshal(claims, &members) != nil || json.Unmarshal(members[claim], &name) != nil {
		return "", fmt.Errorf("the token has no text in its claim %q", claim)
	}
	if err := config.CheckName(name); err != nil {
		return "", fmt.Errorf("the token's claim %q %w", claim, err)
	}
	switch grant, listed := d.grants[name]; {
	case grant.Revoked:
		return "", errRevoked(name)
	case listed:
		return "", fmt.Errorf("the name %q belongs to a configured grant, which a JWT cannot take", name)
	}
	return name, nil
}
