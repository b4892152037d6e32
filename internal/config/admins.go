package config

import (
	"fmt"
	"slices"
	"time"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/internal/transport/token"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/engine"
)

const adminTokenPrefix = token.Prefix + "admin_"

// Admins are the people who may approve calls and read the log. None has a Peer.
type Admins []Grant

// Holder returns the admin whose token this is, or why it is refused.
func (admins Admins) Holder(secret string, now time.Time) (admin.Person, error) {
	// Timing can tell at most of the digest, from which no token follows.
	digest := Digest(secret)
	i := slices.IndexFunc(admins, func(a Grant) bool { return a.TokenDigest == digest })
	if i < 0 || secret == "" {
		return admin.Person{}, admin.ErrUnknownToken
	}
	switch a := admins[i]; {
	case a.Revoked:
		return admin.Person{}, fmt.Errorf("the admin %q has been revoked", a.Name)
	case a.HasExpired(now):
		return admin.Person{}, fmt.Errorf("the token of the admin %q expired at %s; 'regent admin create' makes a new one", a.Name, a.Expires.UTC().Format(time.RFC3339))
	default:
		return admin.Person{Name: a.Name, Groups: a.Groups, ReadOnly: a.ReadOnly}, nil
	}
}

// Roster returns who may rule. What an admin approved stands after their token expires.
func (admins Admins) Roster() engine.Roster {
	roster := engine.Roster{}
	for _, a := range admins {
		if roster[a.Name] = nil; !a.Revoked && !a.ReadOnly {
			roster[a.Name] = &admin.Person{Name: a.Name, Groups: a.Groups}
		}
	}
	return roster
}

// LoadAdmins reads a file that has admins and nothing else.
func LoadAdmins(path string) (_ Admins, warnings engine.Diagnostics, _ error) {
	l := newLoader(path)
	top, err := l.readAdminsFile()
	if err != nil {
		return nil, nil, err
	}
	l.admins(top["admins"])
	if l.problems.Sort(); l.problems.HasErrors() {
		return nil, nil, l.problems
	}
	return l.config.Admins, l.problems, nil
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
		f := l.fields(e.value, "an admin", nil, "token_sha256", "expires", "revoked", "groups", "read_only")
		var groups []string
		for _, group := range l.texts(f["groups"]) {
			if err := admin.CheckGroup(group.Value); err != nil {
				l.errorf(group, "%v", err)
			}
			groups = append(groups, group.Value)
		}
		a := Grant{
			Name: e.name(), TokenDigest: l.tokenDigest("admin", e.key, f["token_sha256"]), Revoked: l.boolean(f["revoked"]),
			Expires: l.instant(f["expires"]), Groups: groups, ReadOnly: l.boolean(f["read_only"]),
		}
		if twin := slices.IndexFunc(l.config.Admins, func(b Grant) bool { return !a.Revoked && !b.Revoked && admin.SameName(a.Name, b.Name) }); twin >= 0 {
			l.warnf(e.key, "the admins %s and %s count as one person; revoke one, or give it another name", source.Quote(l.config.Admins[twin].Name), source.Quote(a.Name))
		}
		l.config.Admins = append(l.config.Admins, a)
	}
}
