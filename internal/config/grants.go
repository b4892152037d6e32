package config

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/internal/transport/token"
	"github.com/regent/regent/pdp/admin"
)

// A Roster is a section of a file that names the holders of tokens.
type Roster struct {
	// Noun is what one holder is called.
	Noun   string
	prefix string
	// firstFile is the file that a first holder is added to.
	firstFile string
}

const firstBindings = `
# Every binding that matches a caller applies, and the strictest verdict wins.
bindings:
  - policies: [policy.json]
`

// The rosters. GrantRoster and AdminRoster are in a regent.yaml, and LoneAdminRoster
// is in a file of its own.
var (
	GrantRoster     = Roster{"grant", token.Prefix, "version: 1\n\ngrants:\n" + firstBindings}
	AdminRoster     = Roster{"admin", adminTokenPrefix, "version: 1\n\nadmins:\n" + firstBindings}
	LoneAdminRoster = Roster{"admin", adminTokenPrefix, "version: 1\n\nadmins:\n"}
)

func (r Roster) section() string { return r.Noun + "s" }

// Terms are what a new token comes with. Groups and ReadOnly are for an admin, who keeps
// what they had where these are nil.
type Terms struct {
	Expires  time.Time
	Groups   []string
	ReadOnly *bool
}

// Create gives a holder a new token, and stores its hash. The holder may be new,
// revoked, expired or without a token, and the file may be absent.
func (r Roster) Create(path, name string) (string, error) { return r.CreateWith(path, name, Terms{}) }

// CreateWith is [Roster.Create] on some terms.
func (r Roster) CreateWith(path, name string, terms Terms) (string, error) {
	if err := CheckName(name); err != nil {
		return "", fmt.Errorf("the name %s %w", source.Quote(name), err)
	}
	groups := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	for i, group := range terms.Groups {
		if err := admin.CheckGroup(group); err != nil {
			return "", fmt.Errorf("%s: %w", source.Quote(group), err)
		}
		if slices.Index(terms.Groups, group) == i {
			groups.Content = append(groups.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: group})
		}
	}
	secret := r.prefix + rand.Text()
	err := edit(path, r.firstFile, r.section(), name, func(holder *yaml.Node, listed []string) error {
		twin := slices.IndexFunc(listed, func(other string) bool { return admin.SameName(name, other) })
		if r != GrantRoster && twin >= 0 && !slices.Contains(listed, name) {
			return fmt.Errorf("%s would be the same person as the admin %s; use that name, or a different one", source.Quote(name), source.Quote(listed[twin]))
		}
		old := Grant{Revoked: new(reader).boolean(lookup(holder, "revoked")), Expires: new(reader).instant(lookup(holder, "expires"))}
		if lookup(holder, "token_sha256").key != nil && !old.Revoked && !old.HasExpired(time.Now()) {
			return fmt.Errorf("the %s %s has a token; revoke it first to replace it", r.Noun, source.Quote(name))
		}
		set(holder, "token_sha256", quoted(Digest(secret)))
		unset(holder, "revoked")
		if unset(holder, "expires"); !terms.Expires.IsZero() {
			set(holder, "expires", quoted(terms.Expires.UTC().Format(time.RFC3339)))
		}
		if terms.Groups != nil {
			set(holder, "groups", groups)
		}
		if terms.ReadOnly != nil {
			set(holder, "read_only", &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!bool", Value: strconv.FormatBool(*terms.ReadOnly)})
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	return secret, nil
}

func quoted(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle, Value: text}
}

func unset(mapping *yaml.Node, key string) {
	if i := slices.Index(mapping.Content, lookup(mapping, key).key); i >= 0 {
		mapping.Content = slices.Delete(mapping.Content, i, i+2)
	}
}

// Revoke marks a holder as revoked. The entry stays, so that a grant's bindings
// still load and no JWT can take its name.
func (r Roster) Revoke(path, name string) error {
	return edit(path, "", r.section(), name, func(holder *yaml.Node, listed []string) error {
		if !slices.Contains(listed, name) {
			return fmt.Errorf("%s has no %s %s; %s", path, r.Noun, source.Quote(name), hint(name, listed))
		}
		set(holder, "revoked", &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!bool", Value: "true"})
		return nil
	})
}

// List reads the roster alone, so that it can be listed while another part of the
// file is wrong.
func (r Roster) List(path string) ([]Grant, error) {
	l := newLoader(path)
	top, err := l.readFile()
	if err != nil {
		return nil, err
	}
	l.problems = nil
	if r == GrantRoster {
		l.grants(top["grants"])
	} else {
		l.admins(top["admins"])
	}
	if l.problems.HasErrors() {
		return nil, l.problems
	}
	return slices.Concat(l.config.Grants, l.config.Admins), nil
}

// set keeps the comment beside a value that it replaces.
func set(mapping *yaml.Node, key string, value *yaml.Node) {
	old := lookup(mapping, key).value
	if old == nil {
		mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: key}, value)
		return
	}
	value.LineComment = old.LineComment
	*old = *value
}
