package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/internal/starter"
	"github.com/regent/regent/internal/starter/convert"
)

func newImportCommand() *cobra.Command {
	var from string
	var output starter.Output
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Convert Claude Code's or Intercept's rules to a policy",
		Long: `Convert the permission rules in a Claude Code settings file, or an Intercept YAML
policy, and print the policy.

Whatever could not be carried over exactly is listed on standard error, and in
the policy's first comment.`,
		Example: `  regent import .claude/settings.json -o policy.json
  regent import --from intercept rules.yaml`,
		Args: oneArg("name one file to convert"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if from != "" && !slices.Contains(convert.Formats(), from) {
				return usageError(cmd, "unknown format %q; use %s", from, strings.Join(convert.Formats(), " or "))
			}
			data, err := source.Read(args[0], convert.MaxBytes)
			if err != nil {
				return err
			}
			policy, differences, err := convert.Convert(data, from)
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			return output.Write(cmd.OutOrStdout(), cmd.ErrOrStderr(), policy, differences)
		},
	}
	cmd.Flags().StringVar(&from, "from", "", "the file's `format`, "+strings.Join(convert.Formats(), " or ")+" (default: detected)")
	addOutputFlags(cmd, &output)
	return cmd
}
