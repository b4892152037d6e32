package pdptest

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/regent/regent/pdp"
)

// Checker is a [Decider] and a [pdp.ResultChecker]. It needs the results of the tool
// "read" and of resources. In those it replaces SECRET with ***, and it withholds one
// that says CONFIDENTIAL or cannot be read.
type Checker struct {
	Decider
	// PassesUnknown lets the result of an unknown call through.
	PassesUnknown bool

	mu      sync.Mutex
	results []pdp.Result
	prompts []string
}

// Decide implements [pdp.Decider].
func (c *Checker) Decide(ctx context.Context, call pdp.Call) pdp.Decision {
	d := c.Decider.Decide(ctx, call)
	if d.Allowed() && !call.DryRun && call.Results > pdp.IgnoresResults && (call.Tool == "read" || call.Method == "resources/read") {
		d.ResultToken = "token"
	}
	return d
}

// CheckResult implements [pdp.ResultChecker].
func (c *Checker) CheckResult(_ context.Context, result pdp.Result) pdp.ResultDecision {
	if result.Call.Tool == "" && result.Call.Method == "" {
		if c.PassesUnknown {
			return pdp.ResultDecision{Action: pdp.Pass}
		}
		return pdp.Withheld("Its call is unknown.")
	}
	result.Body, result.Error = bytes.Clone(result.Body), bytes.Clone(result.Error)
	c.mu.Lock()
	c.results = append(c.results, result)
	c.mu.Unlock()
	redact := func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("SECRET"), []byte("***")) }
	switch text := string(result.Body) + string(result.Error); {
	case result.Unreadable != "" || strings.Contains(text, "CONFIDENTIAL"):
		return pdp.Withheld(cmp.Or(result.Unreadable, "Withheld."))
	case strings.Contains(text, "SECRET"):
		return pdp.ResultDecision{Action: pdp.Replace, Body: redact(result.Body), Error: redact(result.Error)}
	}
	return pdp.ResultDecision{Action: pdp.Pass}
}

// ReportPrompt implements [pdp.ResultChecker].
func (c *Checker) ReportPrompt(_ context.Context, _ pdp.Caller, text string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.prompts = append(c.prompts, text)
	return nil
}

// Results returns those of known calls so far.
func (c *Checker) Results() []pdp.Result {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.results)
}

// Prompts returns those so far.
func (c *Checker) Prompts() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.prompts)
}

// Reports describes the results so far, as in "result+more lost".
func (c *Checker) Reports() string {
	var reports []string
	for _, result := range c.Results() {
		report := "lost"
		switch {
		case result.Unreadable != "":
			report = "unreadable"
		case result.Error != nil:
			report = "error"
		case result.Body != nil:
			report = "result"
		}
		if result.More {
			report += "+more"
		}
		reports = append(reports, report)
	}
	return strings.Join(reports, " ")
}
