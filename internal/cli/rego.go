package cli

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/regent/regent/pdp/engine"
)

func newRegoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rego",
		Short: "Work on custom Rego with stock tools",
		Args:  noArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "export DIR",
		Short: "Write the library, the input's schema and the capabilities for opa and Regal",
		Long: `Write data.regent.lib to DIR/regent, so that opa, Regal and its language server
work on your rules. DIR/regent/tools gets the input's schema, the built-in
functions that Regent allows, and settings for Regal.

Keep DIR outside the folders that the policy's "rego" names, and export again
after upgrading Regent. Regent itself never reads these files.`,
		Example: `  regent rego export lib
  opa test rules lib
  opa check --strict -s lib/regent/tools/input.schema.json --capabilities lib/regent/tools/capabilities.json rules lib
  cp lib/regent/tools/regal.yaml .regal.yaml && regal lint rules`,
		Args: oneArg("name one folder to write to"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := engine.ExportLibrary(args[0]); err != nil {
				return err
			}
			root := filepath.Join(args[0], "regent")
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "Wrote the library to %s, and settings for opa and Regal to %s.\n", root, filepath.Join(root, "tools"))
			return err
		},
	})
	return cmd
}
