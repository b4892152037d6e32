package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/regent/regent/internal/printable"
	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/internal/toolspec"
	"github.com/regent/regent/pdp/engine"
)

type pinCommand struct {
	serverFlags
	policy     string
	yes, check bool
}

func newPinCommand() *cobra.Command {
	var c pinCommand
	cmd := &cobra.Command{
		Use:   "pin (--tools FILE | --upstream URL | -- COMMAND...)",
		Short: "Pin a server's tools and instructions as they are now",
		Long: `Read an MCP server's tools and instructions, and write them to the file that the
policy's "pin" names. No tool is called.

If they were pinned before and differ now, the difference is shown first, and
nothing is written unless you agree.`,
		Example: `  regent pin -p policy.json -- npx -y @modelcontextprotocol/server-filesystem .
  regent pin --check --upstream https://mcp.example.com/mcp --header-env Authorization=MCP_AUTH`,
		Args: c.checkUsage,
		RunE: c.run,
	}
	c.addTo(cmd)
	addPolicyFlag(cmd, &c.policy)
	cmd.Flags().BoolVarP(&c.yes, "yes", "y", false, "accept the difference without being asked")
	cmd.Flags().BoolVar(&c.check, "check", false, "write nothing, and exit with status 1 if there is a difference")
	cmd.MarkFlagsMutuallyExclusive("yes", "check")
	return cmd
}

func (c *pinCommand) run(cmd *cobra.Command, args []string) error {
	path, err := engine.LockFile(c.policy)
	if err != nil {
		return err
	}
	earlier, err := readLock(path)
	if err != nil {
		return err
	}
	list, err := c.list(cmd, args)
	if err != nil {
		return err
	}
	lock, err := toolspec.NewLock(list, time.Now())
	if err != nil {
		return fmt.Errorf("pin the tools: %w", err)
	}
	differences := lock.Since(cmp.Or(earlier, &toolspec.Lock{}))
	for _, d := range differences {
		if err := show(cmd, pinDifference{d}); err != nil {
			return err
		}
	}
	switch {
	case c.check && len(differences) > 0:
		return exitRefused
	case c.check:
		fmt.Fprintf(cmd.ErrOrStderr(), "The server is as %s has it.\n", path)
		return nil
	case earlier != nil && len(differences) > 0 && !c.yes && !agrees(cmd, "Pin these changes?"):
		fmt.Fprintln(cmd.ErrOrStderr(), "Nothing was written. Answer y, or give --yes, to accept the changes.")
		return exitRefused
	}
	// It is written even if nothing differs, which frees a tool that had changed and is as it was again.
	text := lock.Encode()
	if err := source.CheckSize(text, toolspec.MaxBytes); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	if err := source.Replace(source.FollowLinks(path), text, 0o666); err != nil {
		return fmt.Errorf("write the lock file: %w", err)
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "Wrote %s. Tools pinned: %d.\n", path, len(lock.Tools))
	return nil
}

// readLock returns nil if there is none yet.
func readLock(path string) (*toolspec.Lock, error) {
	data, err := source.Read(path, toolspec.MaxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	lock, err := toolspec.ParseLock(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; remove it to pin afresh", path, err)
	}
	return lock, nil
}

func agrees(cmd *cobra.Command, question string) bool {
	fmt.Fprint(cmd.ErrOrStderr(), question+" [y/N] ")
	answer, err := bufio.NewReader(cmd.InOrStdin()).ReadString('\n')
	if err != nil {
		fmt.Fprintln(cmd.ErrOrStderr())
	}
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes"
}

type pinDifference struct{ toolspec.Difference }

func (d pinDifference) String() string {
	subject := "the server's instructions"
	if d.Tool != "" {
		subject = "tool " + word(d.Tool)
	}
	lines := []string{d.Change + ": " + subject}
	for _, value := range d.Was {
		lines = append(lines, "  - "+printable.Line(value))
	}
	for _, value := range d.Now {
		lines = append(lines, "  + "+printable.Line(value))
	}
	return strings.Join(lines, "\n")
}
