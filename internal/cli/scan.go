package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/regent/regent/internal/service"
	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/internal/starter"
	"github.com/regent/regent/internal/starter/scan"
	"github.com/regent/regent/internal/toolspec"
)

type scanCommand struct {
	serverFlags
	output starter.Output
}

// serverFlags say which server's tools to read.
type serverFlags struct {
	tools    string
	upstream upstreamFlags
	timeout  time.Duration
}

func newScanCommand() *cobra.Command {
	var c scanCommand
	cmd := &cobra.Command{
		Use:   "scan (--tools FILE | --upstream URL | -- COMMAND...)",
		Short: "Write a first policy from a server's tools",
		Long: `Read an MCP server's tools and print a commented policy for them. No tool is called.

Tools that read are allowed, those that write get 30 calls a minute and those that
execute 10, financial ones wait for a person, and destructive ones are hidden.
Arguments that carry shell commands get the presets recommended and careful.`,
		Example: `  regent scan -o policy.json -- npx -y @modelcontextprotocol/server-filesystem .
  regent scan --upstream https://mcp.example.com/mcp --header-env Authorization=MCP_AUTH
  regent scan --tools tools.json`,
		Args: c.checkUsage,
		RunE: c.run,
	}
	c.addTo(cmd)
	addOutputFlags(cmd, &c.output)
	return cmd
}

func (c *serverFlags) addTo(cmd *cobra.Command) {
	c.timeout = time.Minute
	flags := cmd.Flags()
	flags.StringVar(&c.tools, "tools", "", "read a saved tools/list result from this `file` (- is standard input)")
	flags.StringVar(&c.upstream.url, "upstream", "", "ask the Streamable HTTP server at this `URL`")
	flags.StringArrayVar(&c.upstream.headers, "header", nil, "send this header to --upstream, as `'NAME: VALUE'`; may be repeated")
	flags.StringArrayVar(&c.upstream.envHeaders, "header-env", nil, "send a header whose value is in the environment, as `NAME=VARIABLE`")
	flags.Var((*positiveDuration)(&c.timeout), "timeout", "give up on a server that takes longer")
}

func (c *scanCommand) run(cmd *cobra.Command, args []string) error {
	list, err := c.list(cmd, args)
	if err != nil {
		return err
	}
	if len(list.Tools) == 0 {
		return errors.New("the server lists no tools, so there is no policy to write")
	}
	policy, notes := scan.Policy(list)
	return c.output.Write(cmd.OutOrStdout(), cmd.ErrOrStderr(), policy, notes)
}

func (c *serverFlags) checkUsage(cmd *cobra.Command, args []string) error {
	hasFile, hasURL, hasCommand := c.tools != "", c.upstream.url != "", len(args) > 0
	switch {
	case hasCommand && cmd.ArgsLenAtDash() != 0:
		return usageError(cmd, "unexpected argument %q; a server's command follows --, and a file is named with --tools", args[0])
	case hasFile && hasURL, hasCommand == (hasFile || hasURL):
		return usageError(cmd, "give one of --tools FILE, --upstream URL and -- COMMAND")
	case !hasURL && len(c.upstream.headers)+len(c.upstream.envHeaders) > 0:
		return usageError(cmd, "headers are only for --upstream")
	}
	return nil
}

func (c *serverFlags) list(cmd *cobra.Command, argv []string) (toolspec.List, error) {
	if c.tools != "" {
		return useToolList(cmd, c.tools, toolspec.Parse)
	}
	ctx, stop := untilInterrupted(cmd.Context())
	defer stop()
	ctx, cancel := context.WithTimeoutCause(ctx, c.timeout, fmt.Errorf("no answer within %s; --timeout sets that", c.timeout))
	defer cancel()
	if len(argv) > 0 {
		return scan.FromCommand(ctx, currentVersion().Version, argv, service.ChildEnvironment(), "")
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
