package redis

import (
	"reflect"
	"strings"
	"testing"

	"github.com/regent/regent/internal/testutil/pdptest"
)

func TestURLs(t *testing.T) {
	environment := map[string]string{passwordVariable: "from env\n", sentinelPasswordVariable: "watch"}
	for url, want := range map[string]target{
		"redis://cache":                          {addrs: []string{"cache:6379"}, password: "from env"},
		"REDIS://app@[::1]:7000/":                {addrs: []string{"[::1]:7000"}, user: "app", password: "from env"},
		"redis://:p%2Fa@s:s+@my_cache.svc/3":     {addrs: []string{"my_cache.svc:6379"}, password: "p/a@s:s+", db: 3},
		"redis://u:p@cache?prefix=team%2Fa:":     {addrs: []string{"cache:6379"}, user: "u", password: "p", prefix: "team/a:"},
		"redis+sentinel://:p@a,b:5000/main":      {addrs: []string{"a:26379", "b:5000"}, password: "p", primary: "main"},
		"redis+sentinel://a/m/2?sentinel_user=s": {addrs: []string{"a:26379"}, password: "from env", primary: "m", db: 2, sentinelUser: "s"},
	} {
		want.scheme, _, _ = strings.Cut(strings.ToLower(url), ":")
		if want.sentinelPassword = "watch"; want.prefix == "" {
			want.prefix = "regent:"
		}
		got, err := parseURL(url, func(name string) string { return environment[name] })
		if err != nil || !reflect.DeepEqual(*got, want) || !IsURL(url) {
			t.Errorf("%s gave %#v, %v", url, got, err)
		}
	}
}

func TestURLIsShownWithoutSecrets(t *testing.T) {
	got, err := parseURL("rediss+sentinel://ann:hunter2@a,b/main?prefix=x", func(string) string { return "" })
	if want := "rediss+sentinel://a:26379,b:26379/main/0"; err != nil || got.String() != want || got.tls == nil {
		t.Errorf("got %v, %v; want %s with TLS", got, err, want)
	}
}

func TestBadURLsAreExplainedAndNotQuoted(t *testing.T) {
	for url, want := range map[string]string{
		"redis:/:hunter2@cache":             "must start with redis://",
		"redis://":                          "needs a server",
		"redis://:hunter2":                  "needs a server",
		"redis://ann:hunter2":               "needs a server",
		"redis://:hunter2@cache:65536":      "a port must be",
		"redis://hunter2@cache":             "a user but no password",
		"redis://:hunter2%zz@cache":         "%25",
		"redis://:a/hunter2@cache":          "%2F",
		"redis://cache?prefix=hunter2@b":    "%40",
		"redis://:hunter2@a,b":              "only a redis+sentinel://",
		"redis://cache/hunter2":             "database's number",
		"redis://cache/-1":                  "database's number",
		"redis://cache?password=hunter2":    "its only options",
		"redis://cache?hunter2%":            "NAME=VALUE",
		"redis://cache?prefix=a&prefix=b":   "one value",
		"redis://cache?prefix=&z=1":         "one value",
		"redis://cache?prefix=":             "one value",
		"redis://cache?sentinel_user=a":     "needs a redis+sentinel://",
		"redis+sentinel://:hunter2@a,b":     "the primary's name",
		"redis://:hunter2@cache?ca=ca.pem":  "need TLS",
		"rediss://:hunter2@cache?ca=absent": "option ca: open absent",
		"rediss://cache?cert=a":             "go together",
		"rediss://cache?cert=a&key=b":       "options cert and key: open a",

		"rediss://cache?ca=" + pdptest.File(t, "text"): "holds no PEM certificate",
	} {
		_, err := parseURL(url, func(string) string { return "" })
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") || !IsURL(url) {
			t.Errorf("%s gave %v, want %q", url, err, want)
		}
	}
}

func TestFoldersAreNotURLs(t *testing.T) {
	for _, folder := range []string{"redis", "./redis:6379", `C:\redis`, "/var/lib/redis"} {
		if IsURL(folder) {
			t.Errorf("%s is taken for a URL", folder)
		}
	}
}
