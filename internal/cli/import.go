package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/internal/starter/convert"
)

type importCommand struct {
	from   string
	output outputFlags
}

func newImportCommand() *cobra.Command {
	var c importCommand
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Convert Claude Code's or Intercept's rules to a policy",
		Long: `Convert the permission rules in a Claude Code settings file, or an Intercept YAML
policy, and print the policy.

Whatever could not be carried over exactly is listed on standard error, and in
the policy's first comment.`,
		Example: `  regent import .claude/settings.json -o policy.json
  regent import --from intercept rules.yaml`,
		RunE: c.run,
	}
	cmd.Flags().StringVar(&c.from, "from", "", "the file's `format`, "+strings.Join(convert.Formats(), " or ")+" (default: detected)")
	c.output.add(cmd)
	return cmd
}

func (c *importCommand) run(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return usageError(cmd, "name one file to convert")
	}
	if c.from != "" && !slices.Contains(convert.Formats(), c.from) {
		return usageError(cmd, "unknown format %q; use %s", c.from, strings.Join(convert.Formats(), " or "))
	}
	data, err := source.Read(args[0], convert.MaxBytes)
	if err != nil {
		return err
	}
	policy, differences, err := convert.Convert(data, c.from)
	if err != nil {
		return fmt.Errorf("%s: %w", args[0], err)
	}
	return c.output.resolve(cmd).Write(policy, differences)
}
