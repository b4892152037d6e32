package console

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/regent/regent/internal/audit"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/decisionlog"
)

const pageSize = 50

// record is a decision, or else an event.
type record struct {
	*decisionlog.Record
	Arguments string             `json:"arguments,omitempty"`
	Claims    string             `json:"claims,omitempty"`
	Event     *decisionlog.Event `json:"event,omitempty"`
}

type decisionPage struct {
	Records []record `json:"records"`
	More    bool     `json:"more"`
	// Kinds are those of event, for the filter to offer.
	Kinds []decisionlog.Kind `json:"kinds"`
}

// queryOf reads the filters that the list and the chart share, which mean what the flags of "regent log" do.
func queryOf(form url.Values) (decisionlog.TrailQuery, error) {
	s := audit.Selection{
		Query:  decisionlog.Query{Grant: form.Get("grant"), Server: form.Get("server"), Tool: form.Get("tool"), ID: form.Get("id"), ShadowRefuses: form.Get("shadow") != ""},
		Events: form.Get("show") == "events", All: form.Get("show") == "all", By: form.Get("by"), TraceID: form.Get("trace"),
	}
	err := cmp.Or(readTime(form, "since", &s.Since), readTime(form, "until", &s.Until))
	if text := form.Get("verdict"); text != "" {
		s.Verdicts = make([]pdp.Verdict, 1)
		err = cmp.Or(err, s.Verdicts[0].UnmarshalText([]byte(text)))
	}
	if text := form.Get("kind"); text != "" {
		err = cmp.Or(err, s.AddKinds(text))
	}
	if err != nil {
		err = fmt.Errorf("%w: %w", errRequest, err)
	}
	if form.Get("show") == "" {
		s = s.WithRulings()
	}
	return s.TrailQuery(), err
}

func readTime(form url.Values, name string, into *time.Time) error {
	if text := form.Get(name); text != "" && into.UnmarshalText([]byte(text)) != nil {
		return fmt.Errorf("%s must be a time such as 2026-01-05T10:00:00Z", name)
	}
	return nil
}

// listDecisions pages by time and id, so that new records do not shift the pages.
func (c *Console) listDecisions(r *http.Request, _ string) (any, error) {
	form := r.URL.Query()
	query, err := queryOf(form)
	if err != nil {
		return nil, err
	}
	last := decisionlog.Entry{Record: &decisionlog.Record{ID: form.Get("last_id")}}
	if err := readTime(form, "last_time", &last.Record.Time); err != nil {
		return nil, fmt.Errorf("%w: %w", errRequest, err)
	}
	isFirstPage := last.Record.Time.IsZero()
	if !isFirstPage {
		query.Until = last.Record.Time.Add(time.Nanosecond)
	}
	result := decisionPage{Records: []record{}, Kinds: decisionlog.Kinds}
	for entry, err := range decisionlog.Folder(c.options.LogFolder).Entries(r.Context(), query, decisionlog.NewestFirst) {
		if err != nil {
			return nil, err
		}
		if !isFirstPage && entry.Compare(last) >= 0 {
			continue
		}
		if result.More = len(result.Records) == pageSize; result.More {
			break
		}
		shown := record{Record: entry.Record, Event: entry.Event}
		if entry.Record != nil {
			shown.Arguments, shown.Claims = string(entry.Record.Arguments), string(entry.Record.Claims)
		}
		result.Records = append(result.Records, shown)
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
	revision = revision.Of(form.Get("policy"))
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
