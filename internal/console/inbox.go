package console

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/decisionlog"
)

const (
	maxPreviewRunes = 200
	// previewsAtOnce keeps a listing quick. The next ones fetch the rest.
	previewsAtOnce = 200
)

// listedApproval is a row of the inbox.
type listedApproval struct {
	admin.Approval
	rights
	// Preview is the start of the call's commands, or else of its arguments.
	Preview string `json:"preview,omitempty"`
}

// previews are those of the latest listing, by id. Each costs the reading of a whole
// request, and none outlasts the first listing without its request.
type previews = atomic.Pointer[map[string]string]

func (c *Console) listApprovals(r *http.Request, _ string) (any, error) {
	approvals, err := c.state.Approvals(r.Context())
	if err != nil {
		return nil, err
	}
	var known map[string]string
	if last := c.previews.Load(); last != nil {
		known = *last
	}
	rows, kept, fetched := make([]listedApproval, len(approvals)), map[string]string{}, 0
	for i, a := range approvals {
		text, found := known[a.ID]
		if !found && fetched < previewsAtOnce {
			whole, err := c.state.Approval(r.Context(), a.ID)
			text, found, fetched = preview(whole), err == nil, fetched+1
		}
		if rows[i] = (listedApproval{a, rightsOver(a, r), text}); found {
			kept[a.ID] = text
		}
	}
	c.previews.Store(&kept)
	return rows, nil
}

func preview(a admin.Approval) string {
	text := strings.Join(a.Commands, "; ")
	var compact bytes.Buffer
	if text == "" && json.Compact(&compact, a.Arguments) == nil {
		text = compact.String()
	}
	start := fmt.Sprintf("%.*s", maxPreviewRunes, text)
	if len(start) < len(text) {
		start += "…"
	}
	return start
}

type approval struct {
	admin.Approval
	Arguments string `json:"arguments,omitempty"`
}

func (c *Console) showApproval(r *http.Request, _ string) (any, error) {
	found, err := c.state.Approval(r.Context(), r.PathValue("id"))
	return approval{found, string(found.Arguments)}, err
}

func (c *Console) showKept(r *http.Request, _ string) (any, error) {
	kept, err := c.state.Kept(r.Context(), r.PathValue("id"))
	if errors.Is(err, admin.ErrNotFound) {
		return nil, nil // That is the default, and no failure.
	}
	return approval{kept, string(kept.Arguments)}, err
}

// showEnding says what became of a request that is not listed. A page that saw the
// request says since when, which spares reading the older log.
func (c *Console) showEnding(r *http.Request, _ string) (any, error) {
	since, _ := time.Parse(time.RFC3339, r.URL.Query().Get("since")) // Without one, all is read.
	ending, err := c.ending(r.Context(), r.PathValue("id"), since)
	return map[string]string{"ending": ending}, err
}

func (c *Console) ending(ctx context.Context, id string, since time.Time) (string, error) {
	switch _, err := c.state.Approval(ctx, id); {
	case err == nil:
		return "open", nil
	case errors.Is(err, admin.ErrUsed):
		return "used", nil
	case errors.Is(err, admin.ErrWithdrawn):
		return "withdrawn", nil
	case errors.Is(err, admin.ErrOutdated):
		return "outdated", nil
	case !errors.Is(err, admin.ErrNotFound):
		return "", err
	}
	// The state forgets a used request once it would have expired. The log does not, but
	// a replica's lacks the calls that others let through. A page that watched has seen those.
	unused := "expired"
	if c.options.Replica != "" && since.IsZero() {
		unused = "over"
	}
	if c.options.LogFolder != "" {
		for last, err := range decisionlog.ReadBackward(ctx, c.options.LogFolder, decisionlog.Query{ID: id, Since: since}) {
			if slices.Contains(last.StandingApprovals, id) {
				return "ended", err
			}
			if last.Verdict == pdp.Allow && last.ApprovalID == id {
				return "used", err
			}
			return unused, err
		}
	}
	if since.IsZero() {
		return "unknown", nil
	}
	return "expired", nil
}
