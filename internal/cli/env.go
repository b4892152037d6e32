package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func variableOf(flag *pflag.Flag) string {
	return "REGENT_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
}

// withEnvironment gives each of a finished command's flags a variable, which
// counts unless the flag is given.
func withEnvironment(cmd *cobra.Command) *cobra.Command {
	var flags []*pflag.Flag
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		flag.Usage += " [$" + variableOf(flag) + "]"
		flags = append(flags, flag)
	})
	run := cmd.RunE
	var inForce environment
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) (err error) {
		if inForce, err = readEnvironment(flags); err != nil {
			return usageError(cmd, "%w", err)
		}
		return inForce.explain(cmd.ValidateFlagGroups())
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return inForce.explain(run(cmd, args)) }
	return cmd
}

// environment has the variables that have changed a flag.
type environment []string

// readEnvironment takes an empty variable as it would an empty flag, so that
// REGENT_CONFIG="$MISSPELT" does not select a policy that asks for no credentials.
func readEnvironment(flags []*pflag.Flag) (inForce environment, err error) {
	for _, flag := range flags {
		variable := variableOf(flag)
		value, isSet := os.LookupEnv(variable)
		if !isSet || flag.Changed {
			continue
		}
		if err := flag.Value.Set(value); err != nil {
			return nil, fmt.Errorf("invalid value in %s: %w", variable, err)
		}
		// One that repeats the default, as REGENT_SHADOW=false does, excludes no flag.
		if flag.Changed = flag.Value.String() != flag.DefValue; flag.Changed {
			inForce = append(inForce, variable)
		}
	}
	return inForce, nil
}

// explain names the variables, as one may be the cause of an error about a flag
// or a file that is not on the command line.
func (e environment) explain(err error) error {
	if err == nil || len(e) == 0 {
		return err
	}
	return fmt.Errorf("%w\nSet in the environment: %s", err, strings.Join(e, ", "))
}
