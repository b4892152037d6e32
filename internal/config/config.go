// Package config reads and edits regent.yaml, which says who the callers and
// the servers are, and which policies apply to them.
package config

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/regent/regent/internal/callers/issuer"
	"github.com/regent/regent/pdp/engine"
)

const (
	formatVersion = 1
	maxFileBytes  = 16 << 20
	maxNameBytes  = 256
)

// Config is a checked regent.yaml, with all that it names.
type Config struct {
	// JWT is nil if no JWTs are accepted.
	JWT *JWT
	// SessionHeader is in lower case, and empty for MCP's own.
	SessionHeader string
	Grants        []Grant
	Admins        Admins
	Servers       []Server
	Bindings      engine.Bindings

	// Files are the files and folders that were read, regent.yaml first.
	Files []string
	// Revision is a digest of what they hold.
	Revision string
	Warnings engine.Diagnostics
}

// JWT says which JSON Web Tokens name a grant.
type JWT struct {
	issuer.Location
	Audiences  []string
	GrantClaim string
	// Scopes are those that clients are told to ask for.
	Scopes []string
	// Keys, if not nil, were read from a file, and none are fetched.
	Keys issuer.Keys
	// Forward lets the token go on to the server.
	Forward bool
}

// Grant is a named caller. One with no credential can be named only by a route
// or a trusted caller.
type Grant struct {
	Name string
	// TokenDigest is the [Digest] of its bearer token, or empty.
	TokenDigest string
	Peer        string
	Revoked     bool
	// Expires, unless zero, is when its token stops working.
	Expires time.Time
	// Only an admin has these.
	Groups   []string
	ReadOnly bool
}

// HasExpired reports whether the token is past its time.
func (g Grant) HasExpired(now time.Time) bool { return !g.Expires.IsZero() && !now.Before(g.Expires) }

// Server is an MCP server.
type Server struct {
	Name string
	// Match is nil for a server that is reached only by its name.
	Match      *Match
	ToolPrefix string

	// RequiredClaims is nil unless the file has "require_claims", which may be empty.
	// The bindings enforce it.
	RequiredClaims map[string][]string
}

// Match is a set of URLs.
type Match struct {
	// Host is as [CleanHost] gives it, or empty for any.
	Host string
	// Path is empty for any. It has only [PlainSegment]s, and no final slash.
	Path string
}

// Digest is how a token is stored. Tokens are random, so a slow hash would add
// nothing.
func Digest(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}

// CheckName says why a text cannot be the name of a grant or a server.
func CheckName(name string) error {
	switch {
	case name == "":
		return errors.New("is empty")
	case len(name) > maxNameBytes:
		return fmt.Errorf("is longer than the limit of %d bytes", maxNameBytes)
	case name != strings.TrimSpace(name):
		return errors.New("starts or ends with a space")
	case !utf8.ValidString(name) || strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) }):
		return errors.New("has a character that cannot be seen")
	}
	return nil
}

// CleanHost drops what gateways differ in heeding: case, the port and a final
// dot. It reports false for what is not a plain host name or address.
func CleanHost(host string) (string, bool) {
	if name, port, err := net.SplitHostPort(host); err == nil && consistsOf(port, digits) {
		host = name
	}
	if ip := net.ParseIP(strings.Trim(host, "[]")); ip != nil {
		return ip.String(), true
	}
	host = strings.TrimSuffix(host, ".")
	plain := consistsOf(host, letters+digits+"-._") && !strings.Contains("."+host+".", "..")
	return strings.ToLower(host), plain
}

// PlainSegment reports whether every gateway and server reads a segment of a
// path as it is written.
func PlainSegment(segment string) bool {
	return strings.Trim(segment, ".") != "" && consistsOf(segment, letters+digits+"-._~:@!$&'()*+,=")
}

const (
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits  = "0123456789"
)

func consistsOf(text, alphabet string) bool { return strings.Trim(text, alphabet) == "" }
