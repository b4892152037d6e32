package redis

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	goredis "github.com/redis/go-redis/v9"
)

// A commit waits until the primary's standbys have it. If one is missing, it has either
// failed, which must not stop calls, or been promoted, and then the commit is about to be
// lost. Only the Sentinels can tell which.

const (
	maxStandbyWait = 250 * time.Millisecond
	// aloneInterval is how often the Sentinels are asked about a primary with no standby.
	aloneInterval = time.Second
)

var (
	errFailover   = errors.New("the primary is being replaced")
	errNoSentinel = errors.New("a standby is missing, and no Sentinel says whether it has become the primary")
)

// server is what a primary says of itself.
type server struct {
	ID string
	// Standbys counts those that are connected and keeping up.
	Standbys int
}

// standbyWait leaves half of the time for asking the Sentinels. To WAIT, zero is forever.
func standbyWait(ctx context.Context) time.Duration {
	if deadline, bounded := ctx.Deadline(); bounded {
		return max(min(time.Until(deadline)/2, maxStandbyWait), time.Millisecond)
	}
	return maxStandbyWait
}

// confirm fails if a commit, which this many standbys have, may not outlive a failover
// that has begun.
func (s *Store) confirm(ctx context.Context, primary server, copies int) error {
	last, now := s.confirmed, server{primary.ID, copies}
	if now == last && copies >= primary.Standbys && (copies > 0 || time.Since(s.confirmedAt) < aloneInterval) {
		return nil
	}
	if len(s.sentinels) > 0 {
		switch view := s.askSentinels(ctx); {
		case view == nil && copies < max(last.Standbys, primary.Standbys):
			return errNoSentinel
		case view != nil && !isPrimary(view, primary.ID):
			return errFailover
		}
	}
	if copies < last.Standbys {
		s.logger.Warn("a standby of the store is missing or slow; a failover could now lose counts and rulings", "standbys", copies)
	}
	s.confirmed, s.confirmedAt = now, time.Now()
	return nil
}

// isPrimary reads a Sentinel's view, which describes the old primary until a failover ends.
func isPrimary(view map[string]string, id string) bool {
	if id == "" { // The user may not run INFO.
		return !failingOver(view)
	}
	return (view["runid"] == id) != failingOver(view)
}

func failingOver(view map[string]string) bool {
	return strings.Contains(view["flags"], "failover_in_progress")
}

// askSentinels returns the newest view of the primary, or nil if none answers. It asks them
// all, since at first only the one that leads a failover knows of it.
func (s *Store) askSentinels(ctx context.Context) (newest map[string]string) {
	ctx, cancel := context.WithTimeout(ctx, standbyWait(ctx))
	defer cancel()
	views := make(chan map[string]string)
	for _, sentinel := range s.sentinels {
		go func() { views <- sentinel.Master(ctx, s.primary).Val() }()
	}
	epoch := func(view map[string]string) int {
		n, _ := strconv.Atoi(view["config-epoch"])
		return n
	}
	for range s.sentinels {
		view := <-views
		if order := cmp.Compare(epoch(view), epoch(newest)); len(view) > 0 && (newest == nil || order > 0 || order == 0 && failingOver(view)) {
			newest = view
		}
	}
	return newest
}

func (t *target) connectSentinels() (sentinels []*goredis.SentinelClient) {
	if t.primary == "" {
		return nil
	}
	for _, addr := range t.addrs {
		sentinels = append(sentinels, goredis.NewSentinelClient(&goredis.Options{
			Addr: addr, Username: t.sentinelUser, Password: t.sentinelPassword, TLSConfig: t.tls,
			Protocol: 2, DisableIdentity: true, ContextTimeoutEnabled: true, DialerRetries: 1, MaxRetries: 1,
		}))
	}
	return sentinels
}
