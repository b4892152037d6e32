package history

import (
	"slices"
	"strings"
	"testing"
)

func TestHosts(t *testing.T) {
	for text, want := range map[string]string{
		"See https://Docs.Example.com/a?b=c.d, or example.org.":       "docs.example.com example.org",
		"[here](http://a.example:8080/x) and <www.b.example>":         "a.example www.b.example",
		"![](//a.example/pixel.png) src=b.example/x":                  "a.example b.example",
		"https://good.example@evil.example/ https://u:p@c.example":    "evil.example c.example",
		`https://good.example\@evil.example/`:                         "good.example evil.example",
		"http:/a.example HTTPS:///b.example ftp://c":                  "a.example b.example c",
		"http://10.0.0.1/x, http://[::1]:80/ and 192.168.1.1:22":      "10.0.0.1 [::1] 192.168.1.1",
		"https://a.example/?next=https://b.example/":                  "a.example b.example",
		"evil。example https://good.example.evil.example.":             "evil.example good.example.evil.example",
		"https://good.example%2eevil.example":                         "good.example%2eevil.example",
		"Write to ann@example.com about report.pdf, v1.2.3, e.g. now": "",
		"It costs 3.50 at 10:30. Then and/or later.":                  "",
		"": "",
	} {
		got := Hosts(text)
		if slices.Sort(got); !slices.Equal(got, slices.Sorted(strings.FieldsSeq(want))) {
			t.Errorf("%q has the hosts %q, want %q", text, got, want)
		}
	}
}

func TestWords(t *testing.T) {
	words := slices.Collect(Words("Book “Le Marais Boutique”,\n then mail (ann@example.com) about /etc/hosts in #general."))
	for _, want := range []string{"Book", "Le Marais Boutique", "ann@example.com", "/etc/hosts", "#general", "general", "then mail (ann@example.com) about /etc/hosts"} {
		if !slices.Contains(words, want) {
			t.Errorf("%q is missing", want)
		}
	}
	for _, part := range []string{"", "Mara", "example.com", "book", "then mail (ann@example.com) about /etc/hosts in"} {
		if slices.Contains(words, part) {
			t.Errorf("%q is among the words", part)
		}
	}
}

func TestOnlyHostsAndAddressesLoseTheirCase(t *testing.T) {
	for value, want := range map[string]string{
		"Ann@Example.COM": "ann@example.com", "WWW.Example.com": "www.example.com", "Ann": "Ann", "README.md": "README.md",
		"Report.PDF": "Report.PDF", "example.com/Path": "example.com/Path", "\u212Aim@example.com": "\u212Aim@example.com",
	} {
		if got := comparableForm(value); got != want {
			t.Errorf("%q is compared as %q, want %q", value, got, want)
		}
	}
}
