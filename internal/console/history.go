package console

import (
	"net/http"

	"github.com/regent/regent/pdp/admin"
)

type history struct {
	Names []admin.Remembered `json:"names"`
	// Cut is set if there may be more.
	Cut bool `json:"cut"`
}

func (c *Console) listHistory(r *http.Request, _ string) (any, error) {
	names, err := c.state.History(r.Context(), r.URL.Query().Get("grant"))
	return history{append([]admin.Remembered{}, names...), len(names) >= admin.MaxHistory}, err
}

func (c *Console) clearHistory(r *http.Request, who string) (any, error) {
	if err := c.state.ClearHistory(r.Context(), r.PathValue("id")); err != nil {
		return nil, err
	}
	c.options.Logger.Info("cleared a name from history", "id", r.PathValue("id"), "admin", who)
	return struct{}{}, nil
}
