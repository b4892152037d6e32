package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/regent/regent/internal/service/rules"
	"github.com/regent/regent/pdp/engine"
)

type validateCommand struct {
	source rules.Source
	tools  string
}

func newValidateCommand() *cobra.Command {
	var c validateCommand
	cmd := &cobra.Command{
		Use:   "validate",
		Short: "Report every error and warning in a policy",
		Long: `Report every error and warning in a policy, each as file:line:column.

Warnings are for what is legal but probably not meant. They leave the exit
status at 0; errors make it 2.

Given a server's tool list, it also warns of misspelt tools, of paths that do not
fit their arguments, and of allowed tools whose commands no rule judges.`,
		Example: `  regent validate -p policy.json
  regent validate -c regent.yaml
  regent validate --tools tools.json`,
		Args: noArgs,
		RunE: c.run,
	}
	addSourceFlags(cmd, &c.source)
	cmd.Flags().StringVar(&c.tools, "tools", "", "also check against the tools/list result in this `file` (- is standard input)")
	addJSONFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("config", "tools")
	return cmd
}

func (c *validateCommand) run(cmd *cobra.Command, _ []string) error {
	problems, err := c.problems(cmd)
	if err != nil {
		return err
	}

	out := cmd.ErrOrStderr()
	if wantsJSON(cmd) {
		out = cmd.OutOrStdout()
	}
	for _, problem := range problems {
		if err := printResult(out, wantsJSON(cmd), problem); err != nil {
			return err
		}
	}
	if problems.HasErrors() {
		return exitFault
	}
	remark := ""
	if len(problems) > 0 {
		remark = ", with " + plural(len(problems), "warning")
	}
	if !wantsJSON(cmd) {
		fmt.Fprintf(cmd.OutOrStdout(), "%s is valid%s.\n", c.source.Path(), remark)
	}
	return nil
}

func (c *validateCommand) problems(cmd *cobra.Command) (engine.Diagnostics, error) {
	loaded, err := c.source.Load()
	if problems, ok := errors.AsType[engine.Diagnostics](err); ok {
		return problems, nil
	} else if err != nil {
		return nil, err
	}
	problems := loaded.Warnings()
	policy, isLone := loaded.Policies.(*engine.Policy)
	if c.tools == "" || !isLone {
		return problems, nil
	}
	misfits, err := useToolList(cmd, c.tools, policy.CheckTools)
	problems = append(problems, misfits...)
	problems.Sort()
	return problems, err
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
