package console

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/decisionlog"
)

const pageSize = 50

type record struct {
	decisionlog.Record
	Arguments string `json:"arguments,omitempty"`
	Claims    string `json:"claims,omitempty"`
}

type decisionPage struct {
	Records []record `json:"records"`
	More    bool     `json:"more"`
}

// selection is the filters that the list and the chart share.
type selection struct {
	grant, server, tool string
	shadow              bool
}

func selectionOf(form url.Values) selection {
	return selection{form.Get("grant"), form.Get("server"), form.Get("tool"), form.Get("shadow") != ""}
}

func (s selection) query() decisionlog.Query {
	return decisionlog.Query{Grant: s.grant, Server: s.server, Tool: s.tool, ShadowRefuses: s.shadow}
}

// listQuery also returns the last record of the page before, if there is one.
func listQuery(form url.Values) (query decisionlog.Query, last decisionlog.Record, err error) {
	query = selectionOf(form).query()
	query.ID, last.ID = form.Get("id"), form.Get("last_id")
	times := map[string]*time.Time{"since": &query.Since, "until": &query.Until, "last_time": &last.Time}
	for _, name := range slices.Sorted(maps.Keys(times)) {
		if text := form.Get(name); text != "" && times[name].UnmarshalText([]byte(text)) != nil {
			return query, last, fmt.Errorf("%w: %s must be a time such as 2026-01-05T10:00:00Z", errRequest, name)
		}
	}
	if text := form.Get("verdict"); text != "" {
		query.Verdicts = make([]pdp.Verdict, 1)
		if err := query.Verdicts[0].UnmarshalText([]byte(text)); err != nil {
			return query, last, fmt.Errorf("%w: %w", errRequest, err)
		}
	}
	if !last.Time.IsZero() {
		query.Until = last.Time.Add(time.Nanosecond)
	}
	return query, last, nil
}

// listDecisions pages by time and id, so that new records do not shift the pages.
func (c *Console) listDecisions(r *http.Request, _ string) (any, error) {
	query, last, err := listQuery(r.URL.Query())
	if err != nil {
		return nil, err
	}
	result := decisionPage{Records: []record{}}
	for found, err := range decisionlog.ReadBackward(r.Context(), c.options.LogFolder, query) {
		if err != nil {
			return nil, err
		}
		if found.Time.Equal(last.Time) && found.ID >= last.ID {
			continue
		}
		if result.More = len(result.Records) == pageSize; result.More {
			break
		}
		result.Records = append(result.Records, record{found, string(found.Arguments), string(found.Claims)})
	}
	return result, nil
}

// trace is where a rule stood when it decided, or why that cannot be shown.
type trace struct {
	decisionlog.Source
	FileText string `json:"file_text,omitempty"`
	Missing  string `json:"missing,omitempty"`
}

func (c *Console) traceRule(r *http.Request, _ string) (any, error) {
	form := r.URL.Query()
	revision, err := decisionlog.ReadRevision(c.options.LogFolder, form.Get("revision"))
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(revision.Files) == 0 {
		return trace{Missing: "The log does not hold this revision of the policy."}, nil
	} else if err != nil {
		return nil, err
	}
	var result trace
	var found bool
	if result.Source, found = revision.Find(form.Get("rule")); !found {
		result.Missing = "This rule is built into Regent, so it has no line in the policy."
	}
	result.File = cmp.Or(result.File, revision.Files[0].Name)
	file := slices.IndexFunc(revision.Files, func(f decisionlog.File) bool { return f.Name == result.File })
	result.FileText = revision.Files[file].Text
	return result, nil
}
