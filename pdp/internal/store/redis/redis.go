// Package redis keeps quota counts and approvals in Redis or Valkey, for
// replicas on several machines. It runs [store.Rules] in this process, on the
// server's clock, and a script commits the writes if what was read still holds.
//
// An operation whose reply never arrives may have been carried out, and fails
// with [store.ErrUnsure].
package redis

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/regent/regent/pdp/internal/store"
)

// Store is a [store.Store] on one primary.
type Store struct {
	store.Rules
	client *goredis.Client
	script *goredis.Script
	prefix string
	// where names the server in messages. It has no password.
	where        string
	cleanupDelay time.Duration

	queue *store.Queue[operation]
	// replica and requests name each commit, so that one that is sent twice is made once.
	replica  string
	requests int

	// sentinels know the server as primary.
	sentinels []*goredis.SentinelClient
	primary   string
	// confirmed is the server at the last commit that [Store.confirm] looked into.
	confirmed   server
	confirmedAt time.Time
	// created is the latest [reply.Created].
	created    atomic.Value
	logger     *slog.Logger
	warnOfWait func()

	close    func() error
	watching sync.WaitGroup
}

var _ store.Store = (*Store)(nil)

// The library has one logger for the whole process, on standard error. What it
// says there also comes back as errors.
var silence = sync.OnceFunc(logging.Disable)

// Open returns the store at a URL. It fails for what waiting would not cure,
// such as a wrong password or a newer format, but not for a server that is
// down. Neither its errors nor the warnings that logger gets show a password.
func Open(url string, logger *slog.Logger) (*Store, error) {
	return open(url, logger, standard)
}

func open(url string, logger *slog.Logger, settings settings) (*Store, error) {
	target, err := parseURL(url, os.Getenv)
	if err != nil {
		return nil, fmt.Errorf("read the state's URL: %w", err)
	}
	silence()
	ctx, stop := context.WithCancel(context.Background())
	s := &Store{
		client: target.connect(), script: settings.script(), prefix: target.prefix, where: target.String(), cleanupDelay: settings.cleanupDelay,
		replica: rand.Text(), sentinels: target.connectSentinels(), primary: target.primary,
	}
	s.Transact = func(ctx context.Context, at time.Time, work func(store.Tx, time.Time)) error {
		return s.submit(ctx, at, func(tx *tx) { work(tx, tx.now) })
	}
	s.queue = store.NewQueue[operation](func() { s.finish(s.queue.Take()) })
	s.queue.MayLeave = true
	s.close = sync.OnceValue(func() (err error) {
		stop()
		s.queue.Close(func() { err = s.client.Close() })
		for _, sentinel := range s.sentinels {
			err = errors.Join(err, sentinel.Close())
		}
		s.watching.Wait()
		return err
	})
	logger = logger.With("state", s.where)
	s.logger, s.warnOfWait = logger, sync.OnceFunc(func() {
		logger.Warn("the store's user may not wait for standbys, so a failover could lose counts and rulings; give it +wait")
	})
	switch err := s.inspect(ctx, logger, settings.maxWait); {
	case lasting(err):
		return nil, errors.Join(fmt.Errorf("open the state at %s: %w", s.where, err), s.Close())
	case err != nil:
		logger.Warn("the store cannot be reached; calls that need it are denied until it can", "error", err)
		s.watching.Go(func() { s.inspectLater(ctx, logger, settings.maxWait) })
	}
	return s, nil
}

// Spend implements [store.Store].
func (s *Store) Spend(ctx context.Context, spend store.Spend) (store.Outcome, error) {
	// The stored format knows a holder only by its digest.
	spend.Grant = digest(spend.Grant)
	if spend.Approval != nil { // A caller that gives up may reuse its arguments while the batch runs.
		spend.Approval = new(*spend.Approval)
		spend.Approval.Arguments = slices.Clone(spend.Approval.Arguments)
	}
	return s.Rules.Spend(ctx, spend)
}

// Erase implements [store.Store]. A request's keys expire with it.
func (s *Store) Erase(context.Context, time.Time) error { return nil }

// Close ends the connections. The server keeps the state.
func (s *Store) Close() error { return s.close() }

// failure explains why the server gave no answer.
func (s *Store) failure(ctx context.Context, err error) error {
	// A connection's deadline can pass just before its context's does.
	switch deadline, bounded := ctx.Deadline(); {
	case errors.Is(err, goredis.ErrClosed):
		return store.ErrClosed
	case bounded && !time.Now().Before(deadline) && !errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("ask %s: %w: %w", s.where, context.DeadlineExceeded, err)
	}
	return fmt.Errorf("ask %s: %w", s.where, err)
}
