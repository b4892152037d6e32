package console

import (
	"context"
	"net/http"
	"time"

	"github.com/regent/regent/pdp/admin"
)

// rights says what the person who is signed in may do with a request. The page only shows
// them; the store is what refuses a ruling.
type rights struct {
	// CannotRule and CannotApprove say why not.
	CannotRule    string `json:"cannot_rule,omitempty"`
	CannotApprove string `json:"cannot_approve,omitempty"`
	Voted         bool   `json:"voted,omitempty"`
}

func rightsOver(a admin.Approval, r *http.Request) rights {
	why := func(err error) string {
		if err == nil {
			return ""
		}
		return err.Error()
	}
	actor := admin.ActorOf(r.Context())
	return rights{why(a.MayRule(actor.Admin)), why(a.MayApprove(actor.Admin)), a.VoteOf(actor.Name) >= 0}
}

// ruling returns the endpoint of one kind of ruling.
func (c *Console) ruling(apply func(context.Context, admin.Ruling) (admin.Approval, error)) endpoint {
	return func(r *http.Request, who string) (any, error) {
		var form struct {
			Status  admin.Status `json:"status"`
			Note    string       `json:"note"`
			Seconds int32        `json:"for_seconds"`
			Scope   admin.Scope  `json:"scope"`
		}
		if err := readBody(r, maxFormBytes, &form); err != nil {
			return nil, err
		}
		ruled, err := apply(r.Context(), admin.Ruling{
			ID: r.PathValue("id"), Status: form.Status, Approver: who, By: adminOf(r), Note: form.Note,
			For: time.Duration(form.Seconds) * time.Second, Scope: form.Scope,
		})
		if err != nil {
			return nil, err
		}
		c.options.Logger.Info("ruled on a request", "approval_id", ruled.ID, "status", ruled.Status, "admin", who)
		ruled.Arguments, ruled.Commands, ruled.Holds = nil, nil, nil
		return listedApproval{Approval: ruled, rights: rightsOver(ruled, r)}, nil
	}
}
