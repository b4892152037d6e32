package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/regent/regent/internal/service"
	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/internal/starter/scan"
	"github.com/regent/regent/internal/toolspec"
)

type scanCommand struct {
	tools    string
	upstream upstreamFlags
	timeout  time.Duration
	output   outputFlags
}

func newScanCommand() *cobra.Command {
	var c scanCommand
	cmd := &cobra.Command{
		Use:   "scan (--tools FILE | --upstream URL | -- COMMAND...)",
		Short: "Write a first policy from a server's tools",
		Long: `Read an MCP server's tools and print a commented policy for them. No tool is called.

Tools that read are allowed, those that write get 30 calls a minute and those that
execute 10, financial ones wait for a person, and destructive ones are hidden.
Arguments that carry shell commands get the recommended shell rules.`,
		Example: `  regent scan -o policy.json -- npx -y @modelcontextprotocol/server-filesystem .
  regent scan --upstream https://mcp.example.com/mcp --header-env Authorization=MCP_AUTH
  regent scan --tools tools.json`,
		RunE: c.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&c.tools, "tools", "", "read a saved tools/list result from this `file` (- is standard input)")
	flags.StringVar(&c.upstream.url, "upstream", "", "ask the Streamable HTTP server at this `URL`")
	flags.StringArrayVar(&c.upstream.headers, "header", nil, "send this header to --upstream, as `'NAME: VALUE'`; may be repeated")
	flags.StringArrayVar(&c.upstream.envHeaders, "header-env", nil, "send a header whose value is in the environment, as `NAME=VARIABLE`")
	flags.DurationVar(&c.timeout, "timeout", time.Minute, "give up on a server that takes longer")
	c.output.add(cmd)
	return cmd
}

func (c *scanCommand) run(cmd *cobra.Command, args []string) error {
	if err := c.checkUsage(cmd, args); err != nil {
		return usageError(cmd, "%w", err)
	}
	list, err := c.list(cmd, args)
	if err != nil {
		return err
	}
	if len(list.Tools) == 0 {
		return errors.New("the server lists no tools, so there is no policy to write")
	}
	policy, notes := scan.Policy(list)
	return c.output.resolve(cmd).Write(policy, notes)
}

func (c *scanCommand) checkUsage(cmd *cobra.Command, args []string) error {
	hasFile, hasURL, hasCommand := c.tools != "", c.upstream.url != "", len(args) > 0
	switch {
	case hasCommand && cmd.ArgsLenAtDash() != 0:
		return fmt.Errorf("unexpected argument %q; a server's command follows --, and a file is named with --tools", args[0])
	case hasFile && hasURL, hasCommand == (hasFile || hasURL):
		return errors.New("give one of --tools FILE, --upstream URL and -- COMMAND")
	case !hasURL && len(c.upstream.headers)+len(c.upstream.envHeaders) > 0:
		return errors.New("headers are only for --upstream")
	case c.timeout <= 0:
		return errors.New("--timeout must be above zero")
	}
	return nil
}

func (c *scanCommand) list(cmd *cobra.Command, argv []string) (toolspec.List, error) {
	if c.tools != "" {
		return useToolList(cmd, c.tools, toolspec.Parse)
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, cancel := context.WithTimeoutCause(ctx, c.timeout, fmt.Errorf("no answer within %s; --timeout sets that", c.timeout))
	defer cancel()
	if len(argv) > 0 {
		return scan.FromCommand(ctx, currentVersion().Version, argv, service.ChildEnvironment())
	}
	upstream, err := c.upstream.resolve()
	if err != nil {
		return toolspec.List{}, usageError(cmd, "%w", err)
	}
	return scan.FromURL(ctx, currentVersion().Version, upstream.URL, upstream.Header)
}

// useToolList hands use the content of a file, or for "-" of standard input.
func useToolList[T any](cmd *cobra.Command, path string, use func([]byte) (T, error)) (result T, err error) {
	var data []byte
	if path == "-" {
		path = "standard input"
		data, err = io.ReadAll(io.LimitReader(cmd.InOrStdin(), toolspec.MaxBytes+1))
	} else {
		data, err = source.Read(path, toolspec.MaxBytes)
	}
	if err != nil {
		return result, err
	}
	if result, err = use(data); err != nil {
		return result, fmt.Errorf("%s: %w", path, err)
	}
	return result, nil
}
