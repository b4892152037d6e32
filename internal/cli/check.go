package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/regent/regent/internal/callfile"
	"github.com/regent/regent/internal/service"
	"github.com/regent/regent/internal/service/rules"
	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/engine"
)

type checkCommand struct {
	source  rules.Source
	calls   string
	dryRun  bool
	explain bool
	input   bool
	remote  service.Remote
	options engine.Options
	// defaults holds what the flags say of a call.
	defaults callfile.Line
	claims   string

	decider pdp.Decider
	// local is nil with --pdp.
	local *rules.Engine
	// at is the local engine's clock, or zero for the real one.
	at time.Time
}

func newCheckCommand() *cobra.Command {
	var c checkCommand
	cmd := &cobra.Command{
		Use:   "check {TOOL [ARGUMENTS_JSON] | --method NAME [PARAMS_JSON] | --calls FILE}",
		Short: "Decide a call without running it",
		Long: `Decide one call, or one call for each line of a file. Nothing is run.

Counts start empty and are shared by the calls of one run. With --pdp a running
server decides instead, and an allowed call spends its quota there.

One call exits with 0 if it is allowed and 1 if not; with - for ARGUMENTS_JSON,
they are read from standard input. --calls exits with 0 and prints a decision
for each line. A line is an object with "tool" or "method", and any of
"arguments", "grant", "session", "server", "claims" and "at"; the flags give
their defaults. "result" is the MCP result that the tool gives if the call is
allowed, and a line with "prompt" reports a user's message. The file may also
be one array of such objects, and may have comments and trailing commas.`,
		Example: `  regent check run '{"command": "ls; sudo rm -fr x"}'
  regent check --pdp 127.0.0.1:9191 --grant ci deploy '{"env": "prod"}'
  regent check -c regent.yaml --grant ci --server git push
  regent check --method resources/read '{"uri": "docs://guide"}'
  regent check --calls calls.jsonl --json`,
		Args: c.checkUsage,
		RunE: c.run,
	}
	addSourceFlags(cmd, &c.source)
	addJSONFlag(cmd)
	flags := cmd.Flags()
	flags.StringVar(&c.calls, "calls", "", "decide each line of this `file`; - is standard input")
	flags.StringVar(&c.defaults.Method, "method", "", "decide a request of the MCP method with this `name`, in place of a tool call")
	flags.StringVar(&c.defaults.Grant, "grant", pdp.DefaultName, "the `name` of the caller")
	flags.StringVar(&c.defaults.Server, "server", pdp.DefaultName, "the `name` of the MCP server")
	flags.StringVar(&c.defaults.Session, "session", "", "the MCP session's `id`")
	flags.StringVar(&c.claims, "claims", "", "the caller's claims, as a `JSON` object")
	flags.StringVar(&c.defaults.At, "at", "", "decide at this `time`, such as 2026-01-05T10:00:00Z")
	flags.BoolVar(&c.dryRun, "dry-run", false, "spend no quota")
	flags.BoolVar(&c.explain, "explain", false, "show what each rule and shell command came to, and the quota left")
	flags.BoolVar(&c.input, "input", false, "print the Rego input, for opa eval, in place of a decision")
	addRemoteFlags(cmd, &c.remote)
	addLimitFlags(cmd, &c.options)
	cmd.MarkFlagsMutuallyExclusive("pdp", "at")
	cmd.MarkFlagsMutuallyExclusive("pdp", "explain", "input")
	return cmd
}

func (c *checkCommand) checkUsage(cmd *cobra.Command, args []string) error {
	switch {
	case c.calls != "" && len(args) > 0:
		return usageError(cmd, "give either a tool or --calls, not both")
	case c.calls == "" && len(args) == 0 && !c.ofMethod():
		return usageError(cmd, "name a tool, or give --calls")
	case len(args) > 2, len(args) > 1 && c.ofMethod():
		return usageError(cmd, "too many arguments; put the JSON in single quotes")
	}
	if _, err := c.defaults.Time(); err != nil {
		return usageError(cmd, "--at: %w", err)
	}
	return nil
}

// ofMethod reports whether --method takes the place of a tool.
func (c *checkCommand) ofMethod() bool {
	return c.defaults.Method != "" && c.defaults.Method != pdp.MethodCallTool
}

func (c *checkCommand) run(cmd *cobra.Command, args []string) error {
	c.defaults.Claims, c.options.Trial = json.RawMessage(c.claims), true
	decider, err := c.open()
	if err != nil {
		return err
	}
	defer decider.Close()
	if c.calls != "" {
		return c.decideLines(cmd)
	}
	return c.decideOne(cmd, args)
}

func (c *checkCommand) open() (_ io.Closer, err error) {
	if c.remote.Addr != "" {
		remote, err := c.remote.Connect(c.options)
		c.decider = remote
		return remote, err
	}
	c.options.Now = func() time.Time {
		if c.at.IsZero() {
			return time.Now()
		}
		return c.at
	}
	c.local, err = rules.Open(c.source, c.options)
	c.decider = c.local
	return c.local, err
}

func (c *checkCommand) decideOne(cmd *cobra.Command, args []string) error {
	line := c.defaults
	if !c.ofMethod() {
		line.Tool, args = args[0], args[1:]
	}
	if len(args) > 0 {
		line.Arguments = json.RawMessage(args[0])
	}
	if string(line.Arguments) == "-" {
		// One byte past the limit is enough for the engine to refuse it.
		text, err := io.ReadAll(io.LimitReader(source.NewReader(cmd.InOrStdin()), int64(c.options.MaxRequestBytes)+1))
		if err != nil {
			return fmt.Errorf("read the arguments: %w", err)
		}
		line.Arguments = text
	}
	allowed, err := c.report(cmd, line, nil)
	if err == nil && !allowed {
		return exitRefused
	}
	return err
}

func (c *checkCommand) decideLines(cmd *cobra.Command) error {
	in := cmd.InOrStdin()
	if c.calls != "-" {
		file, err := os.Open(c.calls)
		if err != nil {
			return fmt.Errorf("read the calls: %w", err)
		}
		defer file.Close()
		in = file
	}
	return callfile.Read(c.calls, in, c.defaults, c.options.MaxRequestBytes, func(line callfile.Line, fault error) error {
		_, err := c.report(cmd, line, fault)
		return err
	})
}

// report decides a line, unless fault says that it is not a call, and prints
// what the flags ask for.
func (c *checkCommand) report(cmd *cobra.Command, line callfile.Line, fault error) (allowed bool, err error) {
	if fault == nil {
		fault = c.setClock(line)
	}
	ctx, call := cmd.Context(), line.Call()
	switch {
	case fault != nil && c.input:
		return false, fault
	case fault != nil:
		return false, show(cmd, newDecisionResult(pdp.Decision{Reason: fmt.Sprintf("The call cannot be read: %v.", fault)}))
	case line.Prompt != nil:
		return c.reportPrompt(cmd, call.Caller, *line.Prompt)
	case c.input:
		input, err := c.local.Input(ctx, call)
		if err != nil {
			return false, err
		}
		return true, printResult(cmd.OutOrStdout(), wantsJSON(cmd) || c.calls != "", inputResult{input})
	}

	// Explaining spends nothing, so it goes first and sees the counts as the call does.
	var explanation engine.Explanation
	if c.explain {
		explanation = c.local.Explain(ctx, call)
	}
	// Nobody could approve a request in state that ends with this run.
	call.DryRun, call.NoApprovalRequest = c.dryRun, c.remote.Addr == ""
	explanation.Decision = c.decider.Decide(ctx, call)
	explained := newExplainedResult(explanation)
	if token := explanation.Decision.ResultToken; token != "" {
		// A line with no result stands for one that is lost.
		checked := pdp.Checker(c.decider).CheckResult(ctx, pdp.Result{Call: call, Token: token, Body: line.Result})
		if line.Result != nil {
			explained.Result = checked.Body
		}
	}
	if c.explain {
		return explanation.Decision.Allowed(), show(cmd, explained)
	}
	return explanation.Decision.Allowed(), show(cmd, explained.decisionResult)
}

func (c *checkCommand) reportPrompt(cmd *cobra.Command, caller pdp.Caller, text string) (allowed bool, err error) {
	decision := pdp.Decision{Verdict: pdp.Allow}
	if !c.dryRun {
		if err := pdp.Checker(c.decider).ReportPrompt(cmd.Context(), caller, text); err != nil {
			decision = pdp.Decision{Reason: fmt.Sprintf("The prompt cannot be remembered: %v.", err)}
		}
	}
	return decision.Allowed(), show(cmd, newDecisionResult(decision))
}

func (c *checkCommand) setClock(line callfile.Line) (err error) {
	if c.at, err = line.Time(); err != nil {
		return fmt.Errorf(`"at": %w`, err)
	}
	if !c.at.IsZero() && c.remote.Addr != "" {
		return errors.New(`a running server keeps its own clock, so "at" cannot be used with --pdp`)
	}
	return nil
}

// inputResult is a Rego input.
type inputResult struct{ json.RawMessage }

func (r inputResult) String() string {
	indented, _ := json.MarshalIndent(r.RawMessage, "", "  ") // It is valid JSON.
	return string(indented)
}
