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
	// Number is higher than that of the replica's earlier requests.
	Number int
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
	packed, err := s.script.Run(ctx, s.client, []string{s.prefix + formatKey}, s.prefix, at.UnixMicro(), pack(req)).Text()
	if err != nil {
		return r, err
	}
	err = unpack(packed, &r)
	switch r.Status {
	case "format":
		err = formatError(r.Format)
	case "too old":
		err = errors.New("the server is too old: Regent needs Redis 7 or Valkey")
	}
	return r, err
}
