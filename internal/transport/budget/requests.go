package budget

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"time"
)

const (
	// SmallBytes is the size up to which a request is read outside the budget, so that
	// neither a flood of large requests nor a slow sender holds up ordinary ones.
	SmallBytes = 64 << 10
	// Capacity bounds the larger requests that a process holds, as they were sent.
	Capacity = 96 << 20
	// MaxWait is how long one of them waits for memory.
	MaxWait = 250 * time.Millisecond

	// drainFactor times the limit is read past, and dropped, before a refusal.
	drainFactor = 4
)

// requests is shared by all ports, as the process's memory is.
var requests = New(Capacity)

// Admit reserves memory to read a request of the given size.
func Admit(ctx context.Context, size int64) (Share, error) {
	if size <= SmallBytes {
		return Share{}, nil
	}
	return requests.Take(ctx, size, MaxWait)
}

// ReadBody reads a request's body up to one byte past limit, which shows that it
// is too large. With an error, such as [ErrOverloaded], it returns the part that
// it has. The caller releases the share when it is done with the body.
func ReadBody(r *http.Request, limit int) ([]byte, Share, error) {
	rest := &io.LimitedReader{R: r.Body, N: int64(limit) + 1}
	size := rest.N
	if r.ContentLength > 0 {
		size = min(size, r.ContentLength)
	}
	// A gateway that is cut off while it sends reports its own error, not the denial.
	defer io.CopyN(io.Discard, r.Body, drainFactor*rest.N) //nolint:errcheck // Its failure changes no answer.

	start, err := io.ReadAll(io.LimitReader(rest, SmallBytes+1))
	if err != nil || len(start) <= SmallBytes {
		return start, Share{}, err
	}
	share, err := Admit(r.Context(), size)
	if err != nil {
		return start, share, err
	}
	body := bytes.NewBuffer(start)
	if r.ContentLength > 0 {
		body.Grow(int(size) - len(start) + bytes.MinRead)
	}
	_, err = body.ReadFrom(rest)
	share.Shrink(int64(body.Len()))
	return body.Bytes(), share, err
}

type spentKey struct{}

// WithSpent counts the time that an adapter took to parse a request of the given
// size towards the deadline of its decision. For a small one that is negligible.
func WithSpent(ctx context.Context, size int, spent time.Duration) context.Context {
	if size <= SmallBytes {
		return ctx
	}
	return context.WithValue(ctx, spentKey{}, spent)
}

// Spent returns what [WithSpent] has counted.
func Spent(ctx context.Context) time.Duration {
	spent, _ := ctx.Value(spentKey{}).(time.Duration)
	return spent
}
