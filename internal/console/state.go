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
