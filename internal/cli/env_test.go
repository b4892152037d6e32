package cli

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// preparedServe takes serve as far as cobra would before it runs it.
func preparedServe(t *testing.T, args ...string) (*cobra.Command, error) {
	t.Helper()
	cmd, _, err := newRootCommand().Find([]string{"serve"})
	if err = errors.Join(err, cmd.ParseFlags(args)); err != nil {
		t.Fatal(err)
	}
	return cmd, cmd.PreRunE(cmd, nil)
}

// twoValues has values of each type of flag, as it prints them.
var twoValues = map[string][2]string{
	"string": {"one", "two"}, "stringSlice": {"one", "two"}, "stringArray": {"one", "two"}, "bool": {"true", "false"},
	"int": {"1", "2"}, "size": {"1", "2KiB"}, "duration": {"1s", "2s"}, "format": {"json", "text"}, "level": {"warn", "error"},
	"URL": {"https://one.example", "https://two.example"},
}

func TestEveryServeFlagHasAVariable(t *testing.T) {
	plain, _ := preparedServe(t)
	plain.Flags().VisitAll(func(flag *pflag.Flag) {
		t.Run(flag.Name, func(t *testing.T) {
			variable := "REGENT_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
			if !strings.Contains(plain.UsageString(), "[$"+variable+"]") {
				t.Errorf("the help lacks %s", variable)
			}
			values, known := twoValues[flag.Value.Type()]
			if !known {
				t.Fatalf("add values of the type %s", flag.Value.Type())
			}
			expect := func(want string, args ...string) {
				// Some flags need another, which is not the point here.
				cmd, _ := preparedServe(t, args...)
				if got := strings.Trim(cmd.Flag(flag.Name).Value.String(), "[]"); got != want {
					t.Errorf("with %q: got %q, want %q", args, got, want)
				}
			}
			for i, value := range values {
				t.Setenv(variable, value)
				expect(value)
				expect(values[1-i], "--"+flag.Name+"="+values[1-i])
			}
		})
	})
}

func TestABadVariableIsNamed(t *testing.T) {
	for _, tt := range []struct{ variable, value, flag, says string }{
		{"REGENT_DEADLINE", "soon", "", "invalid value in REGENT_DEADLINE"},
		{"REGENT_INSECURE", "yes", "", "invalid value in REGENT_INSECURE"},
		{"REGENT_STDERR_FORMAT", "xml", "", "REGENT_STDERR_FORMAT: want text or json"},
		{"REGENT_CONFIG", "", "", "REGENT_CONFIG: name a file"},
		{"REGENT_MAX_SHELL_BYTES", "0", "", "REGENT_MAX_SHELL_BYTES: want a size above zero"},
		{"REGENT_DEADLINE", "0s", "", "REGENT_DEADLINE: want a time above zero"},
		{"REGENT_CONFIG", "regent.yaml", "--shadow", "Set in the environment: REGENT_CONFIG"},
		{"REGENT_SHADOW", "false", "--config=regent.yaml", ""},
		{"REGENT_DEADLINE", "soon", "--deadline=1s", ""},
	} {
		t.Run(tt.variable, func(t *testing.T) {
			t.Setenv(tt.variable, tt.value)
			if _, err := preparedServe(t, strings.Fields(tt.flag)...); (err != nil) != (tt.says != "") || err != nil && !strings.Contains(err.Error(), tt.says) {
				t.Errorf("got %v, want %q", err, tt.says)
			}
		})
	}
}

func TestStderrAsJSONFromALevel(t *testing.T) {
	var flags stderrFlags
	cmd := &cobra.Command{}
	flags.add(cmd)
	if err := cmd.ParseFlags([]string{"--stderr-format=json", "--stderr-level=warn"}); err != nil {
		t.Fatal(err)
	}
	var stderr strings.Builder
	flags.logger(&stderr).Info("left out")
	flags.logger(&stderr).Warn("kept")
	var line struct{ Level, Msg string }
	if err := json.Unmarshal([]byte(stderr.String()), &line); err != nil || line.Level != "WARN" || line.Msg != "kept" {
		t.Errorf("got %q, %v", &stderr, err)
	}
}
