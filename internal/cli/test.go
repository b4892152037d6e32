package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/regent/regent/internal/printable"
	"github.com/regent/regent/pdp/engine"
)

func newTestCommand() *cobra.Command {
	var policy string
	cmd := &cobra.Command{
		Use:   "test",
		Short: "Run a policy's tests",
		Long: `Run the policy's "tests" and the _test.rego files among its custom Rego, and
name the rules that no test touches.

The exit status is 1 if a test fails, or if there are none.`,
		Example: "  regent test -p policy.json",
		Args:    noArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return runTests(cmd, policy) },
	}
	addPolicyFlag(cmd, &policy)
	addJSONFlag(cmd)
	return cmd
}

// testLine is a test that was run, or a rule that none touched.
type testLine struct {
	// Result is "pass", "fail" or "untouched".
	Result string `json:"result"`
	Name   string `json:"name"`
	engine.Position
	Failure string `json:"failure,omitempty"`
}

func (l testLine) String() string {
	text := fmt.Sprintf("%-9s  %s:%d  %s", l.Result, l.File, l.Line, l.Name)
	if l.Failure != "" {
		text += ": " + l.Failure
	}
	return printable.Line(text)
}

func runTests(cmd *cobra.Command, policy string) error {
	report, err := engine.TestPolicy(cmd.Context(), policy)
	if err != nil {
		return err
	}
	if len(report.Results) == 0 {
		fmt.Fprintf(cmd.ErrOrStderr(), "%s has no tests. Add some, as in \"tests\": [{\"tool\": \"NAME\", \"expect\": \"deny\"}]\n", policy)
		return exitRefused
	}

	var lines []testLine
	failed := 0
	for _, result := range report.Results {
		line := testLine{Result: "pass", Name: result.Name, Position: result.Position, Failure: result.Failure}
		if result.Failure != "" {
			line.Result = "fail"
			failed++
		}
		lines = append(lines, line)
	}
	for _, rule := range report.Untouched {
		lines = append(lines, testLine{Result: "untouched", Name: rule.Name, Position: rule.Position})
	}
	for _, line := range lines {
		if err := show(cmd, line); err != nil {
			return err
		}
	}
	if !wantsJSON(cmd) {
		fmt.Fprintf(cmd.OutOrStdout(), "%d of %s passed; %s untouched.\n",
			len(report.Results)-failed, plural(len(report.Results), "test"), plural(len(report.Untouched), "rule"))
	}
	if failed > 0 {
		return exitRefused
	}
	return nil
}
