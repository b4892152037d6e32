package redis

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/regent/regent/pdp/internal/store"
)

// The parts of the one script. Each uses those before it.
var (
	//go:embed lua/clock.lua
	clockLua string
	//go:embed lua/records.lua
	recordsLua string
	//go:embed lua/turns.lua
	turnsLua string
	//go:embed lua/main.lua
	mainLua string
)

// settings are what tests replace.
type settings struct {
	clock        string
	cleanupDelay time.Duration
	// maxWait is how long a silent server holds up the start.
	maxWait time.Duration
}

var standard = settings{clock: clockLua, cleanupDelay: store.CleanupDelay, maxWait: time.Second}

func (s settings) script() *goredis.Script {
	constants := fmt.Sprintf("local FORMAT, REFUND_PERIOD, CLEANUP_DELAY = '%d', %d, %d",
		formatVersion, store.RefundPeriod.Microseconds(), s.cleanupDelay.Microseconds())
	return goredis.NewScript(strings.Join([]string{constants, s.clock, recordsLua, turnsLua, mainLua}, "\n"))
}

// request asks the script to commit Writes if no read has changed, and otherwise
// to answer the reads. One with no reads gives up the replica's turn.
type request struct {
	Replica string
	// Now is the time of the answers that the reads' hashes are from, if there were any.
	Now   *int64
	Reads []read
	// Each of Writes is a Redis command, or a writer in lua/records.lua, and its arguments.
	Writes [][]any
	// EvenIfFull commits them on a server that has reached its maxmemory.
	EvenIfFull bool
	// Until, unless nil, is when their callers stop waiting. They are not made after it.
	Until *int64
	// Number is higher than that of the replica's earlier requests.
	Number int

	// server is as it was when the reads were answered.
	server server
}

// read is a Redis command, and the Hash of its last answer if it has had one.
type read struct {
	Command []string
	Hash    string
}

type reply struct {
	Status, Format string
	// Results has the answer to each read, all as of Now.
	Now     int64
	Results []result
	// Ahead counts the replicas whose turn comes first. If there are any, nothing was done.
	Ahead int
	// Claimed says that others may be waiting for this replica.
	Claimed bool
	// Server comes with Results.
	Server server
	// Created is empty for an empty store, and "unknown" for one that does not say.
	Created string

	// received is by this machine's clock.
	received time.Time
}

// serverDeadline converts the deadline of ctx to the server's clock.
func (r reply) serverDeadline(ctx context.Context) *int64 {
	if deadline, bounded := ctx.Deadline(); bounded {
		return new(r.Now + deadline.Sub(r.received).Microseconds())
	}
	return nil
}

type result struct {
	Value []string
	Hash  string
}

// run takes one round trip, or two if the server has yet to see the script. The
// client sends it again if the connection breaks.
func (s *Store) run(ctx context.Context, at time.Time, req request) (r reply, err error) {
	s.requests++
	req.Replica, req.Number = s.replica, s.requests
	packed, copies, err := s.send(ctx, req.server.Standbys, s.prefix, at.UnixMicro(), pack(req))
	if err != nil {
		return r, err
	}
	err = unpack(packed, &r)
	r.received = time.Now()
	switch r.Status {
	case "committed":
		err = s.confirm(ctx, req.server, copies)
	case "late":
		err = context.DeadlineExceeded
	case "format":
		err = formatError(r.Format)
	case "too old":
		err = errors.New("the server is too old: Regent needs Redis 7 or Valkey")
	}
	if err == nil {
		s.noteCreated(r.Created)
	}
	return r, err
}

// send runs the script, and returns how many of the standbys then had its writes.
func (s *Store) send(ctx context.Context, standbys int, args ...any) (packed string, copies int, err error) {
	keys := []string{s.prefix + formatKey}
	if standbys == 0 {
		packed, err = s.script.Run(ctx, s.client, keys, args...).Text()
		return packed, 0, err
	}
	for _, eval := range []func(context.Context, goredis.Scripter, []string, ...any) *goredis.Cmd{s.script.EvalSha, s.script.Eval} {
		// WAIT is about the writes of its own connection.
		pipeline := s.client.Pipeline()
		run, wait := eval(ctx, pipeline, keys, args...), pipeline.Do(ctx, "WAIT", standbys, standbyWait(ctx).Milliseconds())
		_, _ = pipeline.Exec(ctx) // Each command has its own error.
		copies, _ = wait.Int()
		if goredis.IsPermissionError(wait.Err()) {
			s.warnOfWait()
		}
		if packed, err = run.Text(); !goredis.HasErrorPrefix(err, "NOSCRIPT") {
			break
		}
	}
	return packed, copies, err
}
