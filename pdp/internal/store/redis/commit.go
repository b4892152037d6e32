package redis

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/regent/regent/pdp/internal/store"
)

// turnPause is how long a replica waits, for each one ahead of it, before it asks again.
const turnPause = 250 * time.Microsecond

type operation struct {
	at  time.Time
	run func(*tx)
	// writing is set before any of the operation's writes can be sent.
	writing *atomic.Bool
}

// A replica commits the jobs that are waiting together. So its calls never race each
// other, and a busy counter costs a batch no more round trips than one call.
type job = store.Job[operation]

// submit returns nil if run was committed. Otherwise it may still be running.
func (s *Store) submit(ctx context.Context, at time.Time, run func(*tx)) error {
	var writing atomic.Bool
	switch err := s.queue.Do(ctx, operation{at, run, &writing}); {
	case err == nil:
		return nil
	case writing.Load() && !goredis.IsOOMError(err):
		return fmt.Errorf("%w: %w", store.ErrUnsure, s.failure(ctx, err))
	default:
		return s.failure(ctx, err)
	}
}

// finish answers a batch. If that is refused, nothing was written, and each job
// is tried alone: a full server or a damaged record must not fail the others.
func (s *Store) finish(batch []*job) {
	batch, err := s.commit(batch)
	_, refused := errors.AsType[goredis.Error](err)
	if len(batch) < 2 || !refused && !errors.Is(err, errMalformed) {
		store.Finish(batch, err)
		return
	}
	for alone := range slices.Chunk(batch, 1) {
		s.finish(alone)
	}
}

// commit runs a batch until all that it reads is known and still true. That usually
// takes one round trip to read and one to write. It returns the jobs of the last
// run, which leaves out those whose callers had given up.
func (s *Store) commit(batch []*job) ([]*job, error) {
	ctx, cancel := untilLast(batch)
	defer cancel()
	var (
		at     time.Time
		req    request
		answer reply
	)
	for {
		batch = slices.DeleteFunc(batch, func(j *job) bool {
			if answer.Results != nil {
				j.Work.writing.Store(true)
			}
			return j.Context.Err() != nil
		})
		if len(batch) > 0 {
			at = batch[0].Work.at
		}
		tx := newTx(at, req.Reads, answer, s.cleanupDelay)
		tx.run(batch)
		if tx.err != nil || !tx.guessed && tx.writes == nil {
			if answer.Claimed {
				_, _ = s.run(ctx, at, request{}) // If this fails, the claim lapses.
			}
			return batch, tx.err
		}
		if req = (request{Reads: tx.reads}); answer.Results != nil {
			req.Now = new(answer.Now)
		}
		if !tx.guessed {
			req.Writes, req.EvenIfFull, req.Until = tx.writes, tx.frees && len(batch) == 1, answer.serverDeadline(ctx)
			req.server = answer.Server
		}
		var err error
		answer, err = s.run(ctx, at, req)
		for err == nil && answer.Ahead > 0 {
			time.Sleep(time.Duration(answer.Ahead) * turnPause)
			answer, err = s.run(ctx, at, request{Reads: req.Reads})
		}
		if err != nil || answer.Status == "committed" {
			return batch, err
		}
	}
}

// untilLast returns a context that ends at the last of the jobs' deadlines.
func untilLast(batch []*job) (context.Context, context.CancelFunc) {
	var last time.Time
	for _, j := range batch {
		deadline, bounded := j.Context.Deadline()
		if !bounded {
			return context.WithCancel(context.Background())
		}
		if deadline.After(last) {
			last = deadline
		}
	}
	return context.WithDeadline(context.Background(), last)
}
