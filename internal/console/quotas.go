package console

import (
	"context"
	"net/http"
	"strings"

	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/engine"
)

// recordsSearched bounds the search of the log for the values that split counts.
const recordsSearched = 20_000

type count struct {
	ID      string  `json:"id"`
	Counter string  `json:"counter"`
	Window  float64 `json:"window_seconds"`
	Sliding bool    `json:"sliding"`
	Shadow  bool    `json:"shadow"`
	Policy  string  `json:"policy"`
	Server  string  `json:"server"`
	Grant   string  `json:"grant"`
	Session string  `json:"session"`
	// Per is a digest of Values, which are known only if they are logged or were asked for.
	Per    string   `json:"per"`
	Values []string `json:"values,omitempty"`
	Used   string   `json:"used"`
	// Max is that of the Limits in force, or of the latest call if there are none.
	Max          string         `json:"max"`
	Limits       []engine.Limit `json:"limits,omitempty"`
	ResetSeconds float64        `json:"reset_after_seconds"`
}

type usage struct {
	Counts []count `json:"counts"`
	// Cut is set if there may be more.
	Cut bool `json:"cut"`
}

// listUsage takes a grant, which selects its own counts and those that it shares,
// and a value, which selects the counts that are split by it.
func (c *Console) listUsage(r *http.Request, _ string) (any, error) {
	grant, typed := r.URL.Query().Get("grant"), r.URL.Query().Get("value")
	stored, err := c.state.Usage(r.Context(), "")
	result := usage{Counts: []count{}, Cut: len(stored) >= admin.MaxUsage}
	if err == nil && grant != "" {
		stored, err = c.state.Usage(r.Context(), grant)
	}
	if err != nil {
		return nil, err
	}
	var bindings engine.Bindings
	if c.options.Rules != nil {
		bindings = c.options.Rules.Policies()
	}
	asked := map[string][]string{}
	for _, values := range engine.TypedValues(typed) {
		asked[engine.PerDigest(values)] = values
	}
	for _, u := range stored {
		if typed != "" && asked[u.Per] == nil {
			continue
		}
		limits, _ := bindings.Limits(u, grant)
		result.Counts = append(result.Counts, count{
			ID: u.ID, Counter: u.Counter, Window: u.Window.Seconds(), Sliding: u.Sliding, Shadow: u.Shadow,
			Policy: u.Policy, Server: u.Server, Grant: u.Grant, Session: u.Session, Per: u.Per, Values: asked[u.Per],
			Used: u.Used.String(), Max: u.Max.String(), Limits: limits, ResetSeconds: u.ResetAfter.Seconds(),
		})
	}
	c.addLoggedValues(r.Context(), result.Counts)
	return result, nil
}

// valueSearch is what the log had for a count, when that stood at used.
type valueSearch struct {
	values []string
	used   string
}

// addLoggedValues names the split counts whose values log_values has kept. A count that
// the log does not explain is looked for again once it has changed.
func (c *Console) addLoggedValues(ctx context.Context, counts []count) {
	wanted, splits := map[string][]*count{}, map[string]engine.Limit{}
	for i := range counts {
		n := &counts[i]
		if n.Per == "" || n.Values != nil {
			continue
		}
		if last, searched := c.values.Get(n.ID); searched && (last.values != nil || last.used == n.Used) {
			n.Values = last.values
			continue
		}
		for _, l := range n.Limits {
			splits[strings.Join(l.Per, "\n")] = l
		}
		wanted[n.Per] = append(wanted[n.Per], n)
	}
	if len(splits) == 0 || c.options.LogFolder == "" {
		return
	}
	searched := 0
	for record, err := range decisionlog.ReadBackward(ctx, c.options.LogFolder, decisionlog.Query{}) {
		if err != nil {
			return // The counts are shown all the same.
		}
		for _, l := range splits {
			values := l.Values(&record)
			digest := engine.PerDigest(values)
			for _, n := range wanted[digest] {
				n.Values = values
				c.values.Add(n.ID, valueSearch{values: values})
			}
			delete(wanted, digest)
		}
		if searched++; len(wanted) == 0 || searched == recordsSearched {
			break
		}
	}
	for _, same := range wanted {
		for _, n := range same {
			c.values.Add(n.ID, valueSearch{used: n.Used})
		}
	}
}

func (c *Console) resetUsage(r *http.Request, who string) (any, error) {
	if err := c.state.ResetUsage(r.Context(), r.PathValue("id")); err != nil {
		return nil, err
	}
	c.options.Logger.Info("reset a count", "id", r.PathValue("id"), "admin", who)
	return struct{}{}, nil
}
