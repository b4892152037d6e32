package credential

import (
	"log/slog"
	"testing"

	"github.com/regent/regent/internal/testutil/pdptest"
)

var quiet = slog.New(slog.DiscardHandler)

func TestTokenKeepsTheLastGoodOne(t *testing.T) {
	path := pdptest.File(t, "old")
	token, err := Token(path, quiet)
	if err != nil {
		t.Fatal(err)
	}
	for _, tt := range []struct{ text, want string }{
		{"", "old"},
		{"two words", "old"},
		{"\uFEFFnew\r\n", "new"},
		{"\xff\xfe1\x006\x00\r\x00\n\x00", "16"},
	} {
		pdptest.Overwrite(t, path, pdptest.File(t, tt.text))
		if got := token.Current(); got != tt.want {
			t.Errorf("after %q: got %q, want %q", tt.text, got, tt.want)
		}
	}
}

func TestAuthoritiesKeepTheLastGoodOnes(t *testing.T) {
	old, renewed := pdptest.NewCertificate(t, "old"), pdptest.NewCertificate(t, "new")
	authorities, err := Authorities(old.CertFile, quiet)
	if err != nil {
		t.Fatal(err)
	}
	for name, sources := range map[string][]string{
		"empty":   nil,
		"a key":   {renewed.KeyFile},
		"cut off": {renewed.CertFile, pdptest.File(t, "-----BEGIN CERTIFICATE-----\nMIIB")},
	} {
		pdptest.Overwrite(t, old.CertFile, sources...)
		if !authorities.Current().Equal(old.Pool) {
			t.Errorf("a file that is %s was taken up", name)
		}
	}
	pdptest.Overwrite(t, old.CertFile, pdptest.File(t, "\uFEFF"), renewed.CertFile)
	if !authorities.Current().Equal(renewed.Pool) {
		t.Error("the renewed file was not taken up")
	}
}
