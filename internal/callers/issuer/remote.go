package issuer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"
)

const (
	// Keys are fetched again after refreshAge, and are not used after maxAge.
	refreshAge = 5 * time.Minute
	maxAge     = 24 * time.Hour
	// Whatever tokens arrive, there is a burst of fetches and then one an interval.
	fetchBurst    = 3
	fetchInterval = 10 * time.Second

	fetchTimeout     = 10 * time.Second
	maxDocumentBytes = 1 << 20
	maxRedirects     = 5
)

// ErrUnavailable says that a token could not be checked for want of keys.
var ErrUnavailable = errors.New("the keys of the token's issuer cannot be fetched just now; try again shortly")

// Location says where an issuer publishes its keys.
type Location struct {
	Issuer string
	// KeysURL is found by discovery if it is empty.
	KeysURL string
}

// Remote is a [KeySource] that follows an issuer's published keys. It does without
// jwk.Cache, which has no discovery, no limit on refreshes and no greatest age.
type Remote struct {
	Location Location
	maxWait  time.Duration
	now      func() time.Time
	logger   *slog.Logger

	limiter *rate.Limiter
	fetches singleflight.Group
	latest  atomic.Pointer[fetched]
}

// fetched is the last good set of keys, and whether a fetch has failed since.
type fetched struct {
	keys   Keys
	at     time.Time
	failed bool
}

// NewRemote fetches nothing yet. No token waits for keys longer than maxWait.
func NewRemote(location Location, maxWait time.Duration, now func() time.Time, logger *slog.Logger) *Remote {
	r := &Remote{Location: location, maxWait: maxWait, now: now, logger: logger, limiter: rate.NewLimiter(rate.Every(fetchInterval), fetchBurst)}
	r.latest.Store(&fetched{})
	return r
}

// Prefetch starts a fetch if there are no keys, so that the first token need not wait.
func (r *Remote) Prefetch() {
	if r.latest.Load().keys == nil {
		r.fetches.DoChan("", r.refresh)
	}
}

// Find implements [KeySource]. It fetches if the keys are old or lack id.
func (r *Remote) Find(ctx context.Context, id string) (Keys, error) {
	last := r.latest.Load()
	keys, age := last.keys.withID(id), r.now().Sub(last.at)
	if len(keys) > 0 && age < refreshAge {
		return keys, nil
	}
	done, finished := r.fetches.DoChan("", r.refresh), false
	if len(keys) > 0 && age <= maxAge && last.failed {
		return keys, nil // an issuer that is down must not slow every call
	}
	select {
	case _, finished = <-done:
	case <-ctx.Done():
	case <-time.After(r.maxWait):
	}
	last = r.latest.Load()
	if keys = last.keys.withID(id); len(keys) > 0 && r.now().Sub(last.at) <= maxAge {
		return keys, nil
	}
	if last.failed || !finished {
		return nil, ErrUnavailable
	}
	return nil, nil
}

// refresh serves later tokens too, so no request's context bounds it.
func (r *Remote) refresh() (any, error) {
	if !r.limiter.AllowN(r.now(), 1) {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), fetchTimeout)
	defer cancel()
	keys, err := r.Location.fetch(ctx)
	next := fetched{keys: keys, at: r.now()}
	if err != nil {
		r.logger.Error("the issuer's keys cannot be fetched", "issuer", r.Location.Issuer, "error", err)
		next = *r.latest.Load()
		next.failed = true
	}
	r.latest.Store(&next)
	return nil, nil
}

func (l Location) fetch(ctx context.Context) (Keys, error) {
	address := l.KeysURL
	if address == "" {
		var err error
		if address, err = l.discover(ctx); err != nil {
			return nil, fmt.Errorf("discovery: %w", err)
		}
	}
	data, err := get(ctx, address)
	if err != nil {
		return nil, err
	}
	keys, err := ParseKeys(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", address, err)
	}
	return keys, nil
}

// discover tries OpenID discovery, and then RFC 8414, which puts its names before
// the issuer's path.
func (l Location) discover(ctx context.Context) (string, error) {
	const openID, oauth = "/.well-known/openid-configuration", "/.well-known/oauth-authorization-server"
	u, err := url.Parse(strings.TrimSuffix(l.Issuer, "/"))
	if err != nil {
		return "", err
	}
	origin, path := u.Scheme+"://"+u.Host, u.EscapedPath()
	var failures []error
	addresses := []string{origin + path + openID, origin + oauth + path}
	if path != "" {
		addresses = append(addresses, origin+openID+path)
	}
	for _, address := range addresses {
		keysURL, err := l.readMetadata(ctx, address)
		if err == nil {
			return keysURL, nil
		}
		failures = append(failures, err)
	}
	return "", errors.Join(failures...)
}

func (l Location) readMetadata(ctx context.Context, address string) (keysURL string, err error) {
	data, err := get(ctx, address)
	if err != nil {
		return "", err
	}
	var document struct {
		Issuer  string `json:"issuer"`
		KeysURL string `json:"jwks_uri"`
	}
	switch err := json.Unmarshal(data, &document); {
	case err != nil:
		return "", fmt.Errorf("%s: %w", address, err)
	case document.Issuer != l.Issuer:
		return "", fmt.Errorf("%s calls the issuer %.200q", address, document.Issuer)
	case document.KeysURL == "":
		return "", fmt.Errorf("%s has no jwks_uri", address)
	}
	return document.KeysURL, nil
}

var client = &http.Client{CheckRedirect: func(req *http.Request, via []*http.Request) error {
	if len(via) > maxRedirects {
		return errors.New("too many redirects")
	}
	return CheckURL(req.URL.String())
}}

func get(ctx context.Context, address string) ([]byte, error) {
	if err := CheckURL(address); err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	resp, err := client.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answers with status %d", address, resp.StatusCode)
	}
	data, err := io.ReadAll(io.LimitReader(resp.Body, maxDocumentBytes+1))
	if len(data) > maxDocumentBytes {
		return nil, fmt.Errorf("%s sends more than the limit of 1 MiB", address)
	}
	return data, err
}

// CheckURL refuses an address from which keys could be altered on the way.
func CheckURL(address string) error {
	if u, err := url.Parse(address); err == nil && u.Host != "" {
		ip, _ := netip.ParseAddr(u.Hostname())
		if u.Scheme == "https" || u.Scheme == "http" && (ip.IsLoopback() || u.Hostname() == "localhost") {
			return nil
		}
	}
	return fmt.Errorf("keys are fetched only over https, or http on loopback, and not from %.200q", address)
}
