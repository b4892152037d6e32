package redis

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	goredis "github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"

	"github.com/regent/regent/internal/lazy"
)

const (
	passwordVariable         = "REGENT_REDIS_PASSWORD"
	sentinelPasswordVariable = "REGENT_REDIS_SENTINEL_PASSWORD"
	defaultPrefix            = "regent:"
)

type scheme struct {
	tls, sentinel bool
	port          string
}

var schemes = map[string]scheme{
	"redis":           {port: "6379"},
	"rediss":          {port: "6379", tls: true},
	"redis+sentinel":  {port: "26379", sentinel: true},
	"rediss+sentinel": {port: "26379", sentinel: true, tls: true},
}

// IsURL reports whether a location is meant for [Open], well formed or not.
func IsURL(location string) bool {
	name, _, found := strings.Cut(location, ":")
	_, known := schemes[strings.ToLower(name)]
	return found && known
}

// target is what a URL says.
type target struct {
	scheme                         string
	addrs                          []string
	user, password                 string
	sentinelUser, sentinelPassword string
	// primary is the name that Sentinels know the server by, or empty.
	primary string
	db      int
	prefix  string
	tls     *tls.Config
}

// parseURL never quotes the URL, since in a malformed one any part may be the
// password. Package url would, and does not take a list of hosts.
func parseURL(location string, getenv func(string) string) (*target, error) {
	name, rest, _ := strings.Cut(location, "://")
	t := &target{scheme: strings.ToLower(name)}
	scheme, known := schemes[t.scheme]
	if !known {
		return nil, errors.New("it must start with redis://, rediss://, redis+sentinel:// or rediss+sentinel://")
	}
	at := strings.LastIndex(rest, "@")
	credentials, rest := rest[:max(at, 0)], rest[at+1:]
	rest, query, _ := strings.Cut(rest, "?")
	hosts, path, _ := strings.Cut(rest, "/")
	if err := cmp.Or(t.readCredentials(credentials, getenv), t.readHosts(hosts, scheme), t.readPath(path, scheme)); err != nil {
		return nil, err
	}
	return t, t.readOptions(query, scheme)
}

func (t *target) readCredentials(credentials string, getenv func(string) string) error {
	user, password, _ := strings.Cut(credentials, ":")
	user, userErr := url.PathUnescape(user)
	password, passwordErr := url.PathUnescape(password)
	if userErr != nil || passwordErr != nil || strings.ContainsAny(credentials, "/?#") {
		return errors.New("write /, ?, # and % in a password as %2F, %3F, %23 and %25, and @ in an option as %40")
	}
	// A secret that comes from a file often ends with that file's newline.
	secret := func(variable string) string { return strings.TrimRight(getenv(variable), "\r\n") }
	t.user, t.password, t.sentinelPassword = user, cmp.Or(password, secret(passwordVariable)), secret(sentinelPasswordVariable)
	if t.user != "" && t.password == "" {
		return errors.New("it names a user but no password: write USER:PASSWORD@ or :PASSWORD@, or set " + passwordVariable)
	}
	return nil
}

var hostAndPort = lazy.Regexp(`^(?:([\w.-]+)|\[([[:xdigit:]:.]+)\])(?::(\d+))?$`)

func (t *target) readHosts(hosts string, scheme scheme) error {
	for host := range strings.SplitSeq(hosts, ",") {
		match := hostAndPort().FindStringSubmatch(host)
		if match == nil {
			return errors.New("it needs a server, as HOST or HOST:PORT")
		}
		port := cmp.Or(match[3], scheme.port)
		if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
			return errors.New("a port must be from 1 to 65535")
		}
		t.addrs = append(t.addrs, net.JoinHostPort(match[1]+match[2], port))
	}
	if len(t.addrs) > 1 && !scheme.sentinel {
		return errors.New("only a redis+sentinel:// URL may name several servers")
	}
	return nil
}

func (t *target) readPath(path string, scheme scheme) error {
	if scheme.sentinel {
		if t.primary, path, _ = strings.Cut(path, "/"); t.primary == "" {
			return errors.New("it needs the primary's name, as in redis+sentinel://HOST,HOST/NAME")
		}
	}
	db, err := strconv.ParseUint(cmp.Or(path, "0"), 10, 31)
	if err != nil {
		return errors.New("its path must end with a database's number, or with none")
	}
	t.db = int(db)
	return nil
}

func (t *target) readOptions(query string, scheme scheme) error {
	var ca, cert, key string
	t.prefix = defaultPrefix
	options := map[string]*string{"prefix": &t.prefix, "ca": &ca, "cert": &cert, "key": &key, "sentinel_user": &t.sentinelUser}
	values, err := url.ParseQuery(query)
	if err != nil {
		return errors.New("its options must be NAME=VALUE, percent-encoded and joined by &")
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		given := values[name]
		switch {
		case options[name] == nil:
			return errors.New("its only options are prefix, ca, cert, key and sentinel_user")
		case len(given) > 1 || given[0] == "":
			return fmt.Errorf("the option %s needs one value", name)
		}
		*options[name] = given[0]
	}
	switch {
	case t.sentinelUser != "" && !scheme.sentinel:
		return errors.New("the option sentinel_user needs a redis+sentinel:// URL")
	case scheme.tls:
		t.tls, err = tlsConfig(ca, cert, key)
	case ca+cert+key != "":
		return errors.New("the options ca, cert and key need TLS: write rediss in place of redis")
	}
	return err
}

// tlsConfig names no server, so each is verified by the address that it is dialled at.
func tlsConfig(ca, cert, key string) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if (cert == "") != (key == "") {
		return nil, errors.New("the options cert and key go together")
	}
	if cert != "" {
		pair, err := tls.LoadX509KeyPair(cert, key)
		if err != nil {
			return nil, fmt.Errorf("options cert and key: %w", err)
		}
		config.Certificates = append(config.Certificates, pair)
	}
	if ca == "" {
		return config, nil
	}
	config.RootCAs = x509.NewCertPool()
	pem, err := os.ReadFile(ca)
	if err != nil {
		return nil, fmt.Errorf("option ca: %w", err)
	}
	if !config.RootCAs.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("option ca: %s holds no PEM certificate", ca)
	}
	return config, nil
}

// String leaves out the credentials and the options.
func (t *target) String() string {
	path := strings.TrimPrefix(t.primary+"/"+strconv.Itoa(t.db), "/")
	return t.scheme + "://" + strings.Join(t.addrs, ",") + "/" + path
}

// connect dials nothing yet. A call is resent a few times within its deadline,
// so each attempt dials only once.
func (t *target) connect() *goredis.Client {
	if t.primary != "" {
		return goredis.NewFailoverClient(&goredis.FailoverOptions{
			MasterName: t.primary, SentinelAddrs: t.addrs, SentinelUsername: t.sentinelUser, SentinelPassword: t.sentinelPassword,
			Username: t.user, Password: t.password, DB: t.db, TLSConfig: t.tls,
			Protocol: 2, DisableIdentity: true, ContextTimeoutEnabled: true, DialerRetries: 1,
		})
	}
	return goredis.NewClient(&goredis.Options{
		Addr: t.addrs[0], Username: t.user, Password: t.password, DB: t.db, TLSConfig: t.tls,
		Protocol: 2, DisableIdentity: true, ContextTimeoutEnabled: true, DialerRetries: 1,
		MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
	})
}
