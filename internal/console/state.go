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
