package config

import (
	"reflect"
	"slices"

	"github.com/lestrrat-go/jwx/v3/jwk"
)

// Revocations is what a file that may not load as a whole says of credentials.
type Revocations struct {
	grants, admins roster
	// jwt is nil unless that section has no mistake.
	jwt *JWT
}

// roster is the holders in a section.
type roster struct {
	holders []Grant
	// isWhole says that no mistake can have hidden a holder or a credential.
	isWhole bool
}

// ReadRevocations reads a regent.yaml or, for [LoneAdminRoster], a file of admins. A
// file that is not YAML revokes nothing.
func (r Roster) ReadRevocations(path string) (found Revocations) {
	l := newLoader(path)
	read := l.readFile
	if r == LoneAdminRoster {
		read = l.readAdminsFile
	}
	top, err := read()
	if err != nil {
		return found
	}
	// A misspelt or misplaced key could be a whole section, or a holder that has slipped out of one.
	topIsSound := !l.problems.HasErrors()
	isSound := func(readSection func(entry), name string) bool {
		l.problems = nil
		readSection(top[name])
		return !l.problems.HasErrors() && topIsSound
	}
	found.grants.isWhole, found.admins.isWhole = isSound(l.grants, "grants"), isSound(l.admins, "admins")
	found.grants.holders, found.admins.holders = l.config.Grants, l.config.Admins
	if isSound(l.jwt, "jwt") {
		found.jwt = l.config.JWT
	}
	return found
}

// Marked returns only the holders that are marked as revoked, for a file of which some
// may be missing.
func (r Revocations) Marked() Revocations {
	return Revocations{grants: roster{holders: r.grants.holders}, admins: roster{holders: r.admins.holders}}
}

// From returns a configuration less what has been revoked, or nil if nothing has. It
// also takes the issuer's keys from their file, since removing one is a revocation.
func (r Revocations) From(c *Config) *Config {
	left := *c
	left.Grants, left.Admins = r.grants.from(c.Grants), r.admins.from(c.Admins)
	if old := c.JWT; old != nil && old.Keys != nil && r.jwt != nil && r.jwt.Keys != nil && r.jwt.Location == old.Location &&
		!slices.EqualFunc(old.Keys, r.jwt.Keys, jwk.Equal) {
		renewed := *old
		renewed.Keys, left.JWT = r.jwt.Keys, &renewed
	}
	if reflect.DeepEqual(left.Grants, c.Grants) && reflect.DeepEqual(left.Admins, c.Admins) && left.JWT == c.JWT {
		return nil
	}
	return &left
}

// from never gives anyone a credential or a right that they did not have.
func (r roster) from(inForce []Grant) []Grant {
	latest := map[string]Grant{}
	for _, holder := range r.holders {
		latest[holder.Name] = holder
	}
	left := slices.Clone(inForce)
	for i := range left {
		old := &left[i]
		now, isListed := latest[old.Name]
		delete(latest, old.Name)
		old.Revoked = old.Revoked || now.Revoked || r.isWhole && !isListed
		if r.isWhole && now.TokenDigest != old.TokenDigest && !old.Revoked {
			old.TokenDigest = ""
		}
		if r.isWhole && now.Peer != old.Peer && !old.Revoked {
			old.Peer = ""
		}
		if !now.Expires.IsZero() && !old.HasExpired(now.Expires) {
			old.Expires = now.Expires
		}
		old.ReadOnly = old.ReadOnly || now.ReadOnly
		if r.isWhole {
			old.Groups = slices.DeleteFunc(slices.Clone(old.Groups), func(group string) bool { return !slices.Contains(now.Groups, group) })
		}
	}
	// A new name that is revoked shuts out a user of the issuer.
	for _, holder := range r.holders {
		if latest[holder.Name].Revoked {
			left = append(left, Grant{Name: holder.Name, Revoked: true})
		}
	}
	return left
}
