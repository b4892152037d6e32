package config

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/regent/regent/internal/callers/issuer"
	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/internal/transport/token"
)

func (l *loader) grants(section entry) {
	peers := map[string]*yaml.Node{}
	for _, e := range l.named(section, "grant") {
		f := l.fields(e.value, "a grant", nil, "token_sha256", "expires", "peer", "revoked")
		grant := Grant{
			Name:        e.name(),
			TokenDigest: l.tokenDigest("grant", e.key, f["token_sha256"]),
			Peer:        l.text(f["peer"]),
			Revoked:     l.boolean(f["revoked"]),
			Expires:     l.instant(f["expires"]),
		}
		if grant.Peer != "" {
			l.claim(peers, grant.Peer, e.key, "peer")
		}
		l.config.Grants = append(l.config.Grants, grant)
	}
}

// tokenDigest never quotes the value, which may be a token pasted by mistake.
func (l *loader) tokenDigest(noun string, holder *yaml.Node, e entry) string {
	text := l.text(e)
	sum, err := hex.DecodeString(text)
	switch {
	case text == "":
	case strings.HasPrefix(text, token.Prefix):
		l.errorf(e.value, `this is a token, not its hash; remove it and run "regent %s create"`, noun)
	case err != nil || len(sum) != sha256.Size:
		l.errorf(e.value, `"token_sha256" must be 64 hexadecimal digits; "regent %s create" writes it`, noun)
	default:
		l.claim(l.tokens, strings.ToLower(text), holder, "token")
	}
	return strings.ToLower(text)
}

// claim makes sure that a credential has one holder.
func (l *loader) claim(holders map[string]*yaml.Node, credential string, holder *yaml.Node, noun string) {
	if first, taken := holders[credential]; taken {
		l.errorf(holder, "%s has the same %s as %s on line %d; give each its own",
			source.Quote(holder.Value), noun, source.Quote(first.Value), first.Line)
		return
	}
	holders[credential] = holder
}

func (l *loader) jwt(section entry) {
	if section.key == nil {
		return
	}
	f := l.fields(section.value, `"jwt"`, []string{"issuer", "audience"}, "grant_claim", "jwks_url", "jwks_file", "forward", "scopes")
	jwt := &JWT{
		Location:   issuer.Location{Issuer: l.text(f["issuer"]), KeysURL: l.text(f["jwks_url"])},
		GrantClaim: cmp.Or(l.text(f["grant_claim"]), "sub"),
		Forward:    l.boolean(f["forward"]),
	}
	l.config.JWT = jwt
	for _, audience := range l.someTexts(f["audience"]) {
		jwt.Audiences = append(jwt.Audiences, audience.Value)
	}
	for _, scopes := range l.texts(f["scopes"]) {
		if strings.ContainsFunc(scopes.Value, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
			l.errorf(scopes, "%s is not an OAuth scope, which is printable ASCII with no quote or backslash", source.Quote(scopes.Value))
		}
		jwt.Scopes = append(jwt.Scopes, strings.Fields(scopes.Value)...)
	}

	var err error
	switch file := l.text(f["jwks_file"]); {
	case file != "" && jwt.KeysURL != "":
		l.errorf(f["jwks_file"].key, `give "jwks_url" or "jwks_file", not both`)
	case file != "":
		if jwt.Keys, err = l.readKeys(l.locate(file)); err != nil {
			l.errorf(f["jwks_file"].value, "the keys cannot be read: %s", source.Tame(err.Error()))
		}
	case jwt.KeysURL != "":
		if err = issuer.CheckURL(jwt.KeysURL); err != nil {
			l.errorf(f["jwks_url"].value, "%v", err)
		}
	case jwt.Issuer != "":
		if err = issuer.CheckURL(jwt.Issuer); err != nil {
			l.errorf(f["issuer"].value, `%v; add "jwks_url" or "jwks_file"`, err)
		}
	}
}

func (l *loader) readKeys(path string) (issuer.Keys, error) {
	l.config.Files = append(l.config.Files, path)
	data, err := source.ReadText(path, maxFileBytes)
	if err != nil {
		return nil, err
	}
	l.digest.Write(data)
	keys, err := issuer.ParseKeys(data)
	if err == nil && len(keys) == 0 {
		err = errors.New("it holds no key for signatures")
	}
	return keys, err
}
