package redis

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/internal/amount"
	"github.com/regent/regent/pdp/internal/store"
)

// The parts of the one script. Each uses those before it.
var (
	//go:embed lua/clock.lua
	clockLua string
	//go:embed lua/ledger.lua
	ledgerLua string
	//go:embed lua/window.lua
	windowLua string
	//go:embed lua/approvals.lua
	approvalsLua string
	//go:embed lua/spend.lua
	spendLua string
	//go:embed lua/main.lua
	mainLua string
)

// settings are what tests replace.
type settings struct {
	clock                      string
	maxEntries                 int
	refundPeriod, cleanupDelay time.Duration
	// maxWait is how long a silent server holds up the start.
	maxWait time.Duration
}

var standard = settings{
	clock:        clockLua,
	maxEntries:   store.MaxEntries,
	refundPeriod: store.RefundPeriod,
	cleanupDelay: store.CleanupDelay,
	maxWait:      time.Second,
}

func (s settings) script() *goredis.Script {
	constants := fmt.Sprintf("local FORMAT, MAX_ENTRIES, MAX_PENDING, REFUND_PERIOD, SWEEP_DELAY = '%d', %d, %d, %d, %d",
		formatVersion, s.maxEntries, store.MaxPending, s.refundPeriod.Microseconds(), s.cleanupDelay.Microseconds())
	return goredis.NewScript(strings.Join([]string{constants, s.clock, ledgerLua, windowLua, approvalsLua, spendLua, mainLua}, "\n"))
}

var errReply = errors.New("the server's reply is malformed")

// statuses has the meaning of each word that a reply can start with.
var statuses = map[string]error{
	"ok":               nil,
	"full":             store.ErrFull,
	"too many pending": store.ErrTooManyPending,
	"not found":        admin.ErrNotFound,
	"ruled":            admin.ErrRuled,
	"too old":          errors.New("the server is too old: Regent needs Redis 7 or Valkey"),
}

// run carries out one operation in one round trip, or two if the server has yet
// to see the script. The client sends it again if the connection breaks.
func (s *Store) run(ctx context.Context, at time.Time, operation string, args ...any) (*reply, error) {
	args = append([]any{s.prefix, at.UnixMicro(), operation}, args...)
	values, err := s.script.Run(ctx, s.client, []string{s.prefix + formatKey}, args...).Slice()
	if err != nil {
		return nil, s.failure(ctx, err)
	}
	r := &reply{values: values}
	status := r.text()
	if status == "format" {
		return nil, formatError(r.text())
	}
	if err, known := statuses[status]; known {
		return r, err
	}
	return nil, errReply
}

// scan lists an index a page at a time, so that decisions go on meanwhile. It
// calls row until that returns false, and may give it a row twice.
func (s *Store) scan(ctx context.Context, at time.Time, operation, pattern string, row func(*reply) bool) error {
	const start = "0"
	for cursor := start; ; {
		r, err := s.run(ctx, at, operation, cursor, pattern)
		if err != nil {
			return err
		}
		for cursor = r.text(); r.more(); {
			if !row(r) {
				return r.err
			}
		}
		if cursor == start || r.err != nil {
			return r.err
		}
	}
}

// reply is read from first value to last. After a fault it gives zero values.
type reply struct {
	values []any
	err    error
}

func (r *reply) more() bool { return r.err == nil && len(r.values) > 0 }

func (r *reply) require(ok bool) {
	if !ok {
		r.err = errReply
	}
}

func next[T string | int64](r *reply) (value T) {
	ok := r.more()
	if ok {
		value, ok = r.values[0].(T)
		r.values = r.values[1:]
	}
	r.require(ok)
	return value
}

func (r *reply) text() string            { return next[string](r) }
func (r *reply) number() int64           { return next[int64](r) }
func (r *reply) amount() amount.Amount   { return amount.Amount(r.number()) }
func (r *reply) duration() time.Duration { return time.Duration(r.number()) * time.Microsecond }
func (r *reply) time() time.Time         { return time.UnixMicro(r.number()).UTC() }
