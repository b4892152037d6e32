package console

import (
	"net/http"

	"github.com/regent/regent/pdp/admin"
)

type approval struct {
	admin.Approval
	Arguments string `json:"arguments,omitempty"`
}

func (c *Console) showApproval(r *http.Request, _ string) (any, error) {
	found, err := c.options.Admin.Approval(r.Context(), r.PathValue("id"))
	return approval{found, string(found.Arguments)}, err
}

func (c *Console) ruleOnApproval(r *http.Request, who string) (any, error) {
	var form struct {
		Status admin.Status `json:"status"`
		Note   string       `json:"note"`
	}
	if err := readBody(r, maxFormBytes, &form); err != nil {
		return nil, err
	}
	ruled, err := c.options.Admin.Rule(r.Context(), admin.Ruling{ID: r.PathValue("id"), Status: form.Status, Approver: who, By: adminOf(r), Note: form.Note})
	if err != nil {
		return nil, err
	}
	c.options.Logger.Info("ruled on a request", "approval_id", ruled.ID, "status", ruled.Status, "admin", who)
	ruled.Arguments, ruled.Commands, ruled.Holds = nil, nil, nil
	return ruled, nil
}

type count struct {
	ID           string  `json:"id"`
	Counter      string  `json:"counter"`
	Window       float64 `json:"window_seconds"`
	Sliding      bool    `json:"sliding"`
	Scope        string  `json:"scope"`
	Shadow       bool    `json:"shadow"`
	Policy       string  `json:"policy"`
	Server       string  `json:"server"`
	Grant        string  `json:"grant"`
	Session      string  `json:"session"`
	Per          string  `json:"per"`
	Used         string  `json:"used"`
	Max          string  `json:"max"`
	ResetSeconds float64 `json:"reset_after_seconds"`
}

type usage struct {
	Counts []count `json:"counts"`
	// Cut is set if there may be more.
	Cut bool `json:"cut"`
}

func (c *Console) listUsage(r *http.Request, _ string) (any, error) {
	stored, err := c.options.Admin.Usage(r.Context(), r.URL.Query().Get("grant"))
	counts := make([]count, len(stored))
	for i, u := range stored {
		counts[i] = count{
			ID: u.ID, Counter: u.Counter, Window: u.Window.Seconds(), Sliding: u.Sliding, Scope: u.Scope, Shadow: u.Shadow,
			Policy: u.Policy, Server: u.Server, Grant: u.Grant, Session: u.Session, Per: u.Per,
			Used: u.Used.String(), Max: u.Max.String(), ResetSeconds: u.ResetAfter.Seconds(),
		}
	}
	return usage{counts, len(counts) >= admin.MaxUsage}, err
}

func (c *Console) resetUsage(r *http.Request, who string) (any, error) {
	if err := c.options.Admin.ResetUsage(r.Context(), r.PathValue("id")); err != nil {
		return nil, err
	}
	c.options.Logger.Info("reset a count", "id", r.PathValue("id"), "admin", who)
	return struct{}{}, nil
}
