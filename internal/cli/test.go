package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/regent/regent/internal/config"
	"github.com/regent/regent/internal/printable"
	"github.com/regent/regent/internal/service/rules"
	"github.com/regent/regent/pdp/engine"
)

func newTestCommand() *cobra.Command {
	var from rules.Source
	cmd := &cobra.Command{
		Use:   "test",
		Short: "Run a policy's tests",
		Long: `Run the policy's "tests" and the _test.rego files among its custom Rego. Show
what they print, the rules that no test touches, and the lines of Rego that none
runs. With -c, do so for each policy that the configuration binds.

The exit status is 1 if a test fails, or if there are none.`,
		Example: `  regent test -p policy.json
  regent test -c regent.yaml`,
		Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runTests(cmd, from) },
	}
	addSourceFlags(cmd, &from)
	addJSONFlag(cmd)
	return cmd
}

// testLine is a test that was run, or a rule that none touched.
type testLine struct {
	// Result is "pass", "fail" or "untouched".
	Result string `json:"result"`
	Name   string `json:"name"`
	engine.Position
	Failure string   `json:"failure,omitempty"`
	Detail  []string `json:"detail,omitempty"`
	Printed []string `json:"printed,omitempty"`
}

func (l testLine) String() string {
	const indent = "\n           "
	text := fmt.Sprintf("%-9s  %s:%d  %s", l.Result, l.File, l.Line, l.Name)
	if l.Failure != "" {
		text += ": " + l.Failure
	}
	var b strings.Builder
	b.WriteString(printable.Line(text))
	for _, line := range l.Detail {
		b.WriteString(indent + printable.Line(line))
	}
	for _, line := range l.Printed {
		b.WriteString(indent + "printed " + printable.Line(line))
	}
	return b.String()
}

// coverageLine is how much of one module the tests ran.
type coverageLine struct {
	// Result is "coverage".
	Result string `json:"result"`
	File   string `json:"file"`
	Lines  int    `json:"lines"`
	Missed []int  `json:"missed,omitempty"`
}

func (l coverageLine) String() string {
	text := fmt.Sprintf("%-9s  %s  %d of %s", l.Result, l.File, l.Lines-len(l.Missed), plural(l.Lines, "line"))
	var missed []string
	for _, line := range l.Missed {
		missed = append(missed, strconv.Itoa(line))
	}
	if missed != nil {
		text += "; not run: " + strings.Join(missed, ", ")
	}
	return printable.Line(text)
}

func runTests(cmd *cobra.Command, from rules.Source) (err error) {
	policies := []string{from.Policy}
	if from.Config != "" {
		if policies, err = config.PolicyFiles(from.Config); err != nil {
			return err
		}
	}
	var lines []fmt.Stringer
	tests, failed, untouched := 0, 0, 0
	for _, policy := range policies {
		report, err := engine.TestPolicy(cmd.Context(), policy)
		if err != nil {
			return err
		}
		if len(report.Results) == 0 {
			fmt.Fprintf(cmd.ErrOrStderr(), "%s has no tests. Add some, as in \"tests\": [{\"tool\": \"NAME\", \"expect\": \"deny\"}]\n", policy)
		}
		for _, result := range report.Results {
			line := testLine{"pass", result.Name, result.Position, result.Failure, result.Detail, result.Printed}
			if result.Failure != "" {
				line.Result = "fail"
				failed++
			}
			lines = append(lines, line)
		}
		for _, rule := range report.Untouched {
			lines = append(lines, testLine{Result: "untouched", Name: rule.Name, Position: rule.Position})
		}
		for _, module := range report.Coverage {
			lines = append(lines, coverageLine{"coverage", module.File, module.Lines, module.Missed})
		}
		tests, untouched = tests+len(report.Results), untouched+len(report.Untouched)
	}
	if tests == 0 {
		return exitRefused
	}
	for _, line := range lines {
		if err := show(cmd, line); err != nil {
			return err
		}
	}
	if !wantsJSON(cmd) {
		fmt.Fprintf(cmd.OutOrStdout(), "%d of %s passed; %s untouched.\n", tests-failed, plural(tests, "test"), plural(untouched, "rule"))
	}
	if failed > 0 {
		return exitRefused
	}
	return nil
}
