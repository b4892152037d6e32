package config

import (
	"slices"

	"github.com/regent/regent/internal/transport/token"
)

const adminTokenPrefix = token.Prefix + "admin_"

// Admins are the people who may approve calls and read the log. None has a Peer.
type Admins []Grant

// Holder returns the name of the admin whose token this is, unless it is revoked.
func (admins Admins) Holder(secret string) (name string, ok bool) {
	// Timing can tell at most of the digest, from which no token follows.
	digest := Digest(secret)
	i := slices.IndexFunc(admins, func(a Grant) bool { return a.TokenDigest == digest && !a.Revoked })
	if i < 0 || secret == "" {
		return "", false
	}
	return admins[i].Name, true
}

// LoadAdmins reads a file that has admins and nothing else.
func LoadAdmins(path string) (Admins, error) {
	l := newLoader(path)
	top, err := l.readAdminsFile()
	if err != nil {
		return nil, err
	}
	l.admins(top["admins"])
	if l.problems.Sort(); l.problems.HasErrors() {
		return nil, l.problems
	}
	return l.config.Admins, nil
}

func (l *loader) readAdminsFile() (fields, error) {
	root, err := l.readRoot(`"admins"`)
	if err != nil {
		return nil, err
	}
	return l.fields(root, "a file of admins", []string{"version", "admins"}), nil
}

func (l *loader) admins(section entry) {
	for _, e := range l.named(section, "admin") {
		f := l.fields(e.value, "an admin", nil, "token_sha256", "revoked")
		l.config.Admins = append(l.config.Admins, Grant{
			Name: e.name(), TokenDigest: l.tokenDigest("admin", e.key, f["token_sha256"]), Revoked: l.boolean(f["revoked"]),
		})
	}
}
