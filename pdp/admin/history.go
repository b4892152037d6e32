package admin

import (
	"context"
	"time"
)

// A Historian is a [Service] that also lists and clears what policies remember.
// The engine's and the client's are both one.
type Historian interface {
	// History returns up to [MaxHistory] names. A grant, unless empty, selects its own.
	History(ctx context.Context, grant string) ([]Remembered, error)
	// ClearHistory forgets one name and its values, or fails with [ErrNotFound]. It is
	// [ErrForbidden] to the admin whose grant's it is.
	ClearHistory(ctx context.Context, id string) error
}

// MaxHistory bounds the result of [Historian.History].
const MaxHistory = 10_000

// Remembered is a name in a policy's history. Its values are kept only as hashes.
type Remembered struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Policy is the file's absolute path.
	Policy string `json:"policy"`
	Grant  string `json:"grant"`
	// Session is empty unless the policy keeps a history for each.
	Session string `json:"session,omitempty"`
	Shadow  bool   `json:"shadow,omitempty"`
	// Tool, DecisionID and At are of the call that last remembered it. A prompt has no Tool.
	Tool       string    `json:"tool,omitempty"`
	DecisionID string    `json:"decision_id"`
	At         time.Time `json:"at"`
	Expires    time.Time `json:"expires"`
	// Uncertain says that it depends on a call that may not have run, or whose result
	// has not come. Calls are judged both with and without it.
	Uncertain bool `json:"uncertain,omitempty"`
	// Incomplete says that some of its values could not be kept.
	Incomplete bool `json:"incomplete,omitempty"`
	// Terminal is set if it is a terminal, and says what Regent believes of that.
	Terminal string `json:"terminal,omitempty"`
}
