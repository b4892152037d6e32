package policy

import (
	"cmp"
	"errors"
	"net/netip"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp/internal/jsonc"
)

// Bundle is an entry of "rego" that names an OPA bundle. Its files are as the
// policy's own path is: absolute, or from the working folder.
type Bundle struct {
	Origin
	// Name stands before its modules' paths. Unlike a URL it holds no secret.
	Name string
	// One of File and URL is set.
	File, URL string
	// KeyFile and TokenFile may be empty.
	KeyFile, TokenFile string
	Poll               time.Duration
}

var bundleShape = jsonc.Shape{
	Noun:     "a bundle",
	Fields:   []string{"bundle", "verify_key", "token_file", "poll", "name", "description"},
	Required: map[string]string{"bundle": `"rules.tar.gz"`},
	Mistakes: map[string]string{
		"url": "bundle", "key": "verify_key", "public_key": "verify_key",
		"token": "token_file", "interval": "poll", "comment": "description",
	},
	Misplaced: advise(`a file or a folder of Rego is named by a plain string, and a bundle by "bundle"`, "path", "file"),
}

func (l *loader) rego(doc *Document, list *jsonc.Node) {
	for _, n := range jsonc.OneOrList(list) {
		if n.Kind != jsonc.Object {
			doc.Rego = append(doc.Rego, l.located(n))
			continue
		}
		b := l.bundle(n)
		if b.Name != "" && slices.ContainsFunc(doc.Bundles, func(other Bundle) bool { return other.Name == b.Name }) {
			l.Errorf(n, `an earlier bundle is called %s too; give one of them a "name"`, source.Quote(b.Name))
		}
		doc.Bundles = append(doc.Bundles, b)
	}
}

func (l *loader) bundle(n *jsonc.Node) Bundle {
	b, fields := Bundle{Origin: origin(n), Poll: time.Minute}, l.fields(n, &bundleShape)
	fields.Each("bundle", func(n *jsonc.Node) {
		if !strings.Contains(n.Text, "://") {
			b.File, b.Name = l.file(n), path.Base(filepath.ToSlash(n.Text))
			return
		}
		b.URL = n.Text
		if u, err := url.Parse(n.Text); err != nil { // Its message would quote a URL that may hold a secret.
			l.Errorf(n, "the bundle's URL is not valid")
		} else if err := CheckBundleURL(u); err != nil {
			l.Errorf(n, "%v", err)
		} else {
			b.Name = cmp.Or(strings.Trim(path.Base(u.Path), "/."), "bundle")
		}
	})
	read(fields, "verify_key", &b.KeyFile, l.file)
	read(fields, "token_file", &b.TokenFile, l.file)
	fields.Each("name", func(n *jsonc.Node) {
		if b.Name = l.NonEmpty(n); strings.ContainsAny(b.Name, `/\`) || strings.HasPrefix(b.Name, ".") {
			l.Errorf(n, "a bundle's name must have no slash, and not start with a dot")
		}
	})
	fields.Each("poll", func(n *jsonc.Node) {
		if text, ok := l.numeral(n, `"30s" or a number of seconds`); ok {
			var err error
			if b.Poll, err = ParseWindow(text); err != nil {
				l.Errorf(n, `"poll" %s %v`, source.Quote(text), err)
			}
		}
	})
	for _, field := range fields {
		if b.File != "" && (field.Name == "poll" || field.Name == "token_file") {
			l.Problems.Errorf(field.Value.KeyPosition(), "%q is for a bundle at a URL; a file is reloaded when it changes", field.Name)
		}
	}
	if b.URL != "" && b.KeyFile == "" {
		l.Warnf(n, `whoever can change what this URL serves can remove its rules; sign the bundle, and add "verify_key"`)
	}
	return b
}

// file reads a path that starts at the policy's folder.
func (l *loader) file(n *jsonc.Node) string {
	name := filepath.FromSlash(l.NonEmpty(n))
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(filepath.Dir(n.Position().File), name)
}

// CheckBundleURL says why a bundle must not be fetched from a URL, if it must not.
func CheckBundleURL(u *url.URL) error {
	address, _ := netip.ParseAddr(u.Hostname())
	switch isLocal := address.IsLoopback() || u.Hostname() == "localhost"; {
	case u.User != nil:
		return errors.New(`a bundle's URL must have no user or password; put a bearer token in "token_file"`)
	case u.Hostname() == "" || u.Scheme != "https" && (u.Scheme != "http" || !isLocal):
		return errors.New("a bundle's URL must be https, or http on a loopback address")
	}
	return nil
}
