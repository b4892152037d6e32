package cli

import (
	"bytes"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/regent/regent/pdp/engine"
)

func newCompileCommand() *cobra.Command {
	var path, output string
	cmd := &cobra.Command{
		Use:   "compile",
		Short: "Print the Rego that a policy compiles to, or write an OPA bundle",
		Long: `Print the Rego module that a policy compiles to.

With -o, write it as an OPA bundle instead, together with the library packages
that it imports and the policy's custom Rego and data. That is all that Regent
evaluates. Its entry point is data.regent.policy.decision.`,
		Example: `  regent compile -p policy.json
  regent compile -o bundle.tar.gz`,
		Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// OPA goes by the name, and a slip must not write over the policy.
			if output != "" && !strings.HasSuffix(output, ".tar.gz") {
				return usageError(cmd, "-o writes a bundle, whose name must end in .tar.gz; to save the Rego, redirect the output")
			}
			policy, err := engine.LoadPolicy(path)
			if err != nil {
				return err
			}
			if output == "" {
				_, err := io.WriteString(cmd.OutOrStdout(), policy.Rego())
				return err
			}
			var bundle bytes.Buffer
			if err := policy.WriteBundle(&bundle); err != nil {
				return err
			}
			return os.WriteFile(output, bundle.Bytes(), 0o666)
		},
	}
	addPolicyFlag(cmd, &path)
	cmd.Flags().StringVarP(&output, "output", "o", "", "write a bundle to this `file`, whose name ends in .tar.gz")
	return cmd
}
