package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/regent/regent/pdp/admin"
)

func newHistoryCommand() *cobra.Command {
	var target targetFlags
	cmd := &cobra.Command{
		Use:   "history",
		Short: "Show what policies remember",
		Long:  "List the names and the terminals that policies remember. Values and typed text\nare never shown.",
		Example: `  regent history --grant ci-bot
  regent history clear untrusted --grant ci-bot`,
		Args: noArgs,
		RunE: target.onHistory(listHistory),
	}
	forget := &cobra.Command{
		Use:   "clear {ID | NAME}",
		Short: "Forget a name and its values",
		Long: `Forget a remembered name or a terminal. An ID, from 'regent history', forgets that
one row. A NAME is forgotten in every policy and session of one grant.`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return usageError(cmd, "give one id or name; 'regent history' lists them")
			}
			return nil
		},
		RunE: target.onHistory(clearHistory),
	}
	for _, c := range []*cobra.Command{cmd, forget} {
		c.Flags().String("grant", "", "take only the history of the grant with this `name`")
	}
	target.add(cmd)
	target.addForChange(forget)
	cmd.AddCommand(forget)
	return cmd
}

func listHistory(cmd *cobra.Command, state admin.Historian, _ []string) error {
	names, err := state.History(cmd.Context(), cmd.Flag("grant").Value.String())
	if err != nil {
		return err
	}
	if len(names) == admin.MaxHistory {
		defer fmt.Fprintf(cmd.ErrOrStderr(), "Only %d names are listed; narrow them with --grant.\n", admin.MaxHistory)
	}
	return showTable(cmd, "ID\tGRANT\tNAME\tREMEMBERED\tUNTIL\tWHERE", names, func(r admin.Remembered) fmt.Stringer { return rememberedResult{r} })
}

type rememberedResult struct{ admin.Remembered }

// String returns a row of a table.
func (r rememberedResult) String() string {
	where := pairs("policy", r.Policy, "session", r.Session)
	if r.Shadow {
		where += " shadow"
	}
	if r.Terminal != "" {
		where += pairs("state", r.Terminal)
	}
	return strings.Join([]string{r.ID, word(r.Grant), word(r.Name), describeSource(r.Remembered), localTime(r.Expires), where[1:]}, "\t")
}

// describeSource says which call remembered a name, and how sure that is.
func describeSource(r admin.Remembered) string {
	text := "by " + word(r.Tool)
	if r.Tool == "" {
		text = "from a prompt"
	}
	if text += " at " + localTime(r.At); r.Uncertain {
		text += ", unconfirmed"
	}
	if r.Incomplete {
		text += ", in part"
	}
	return text
}

type clearResult struct {
	admin.Remembered
	Cleared bool `json:"cleared"`
}

func (r clearResult) String() string {
	return "Cleared " + word(r.Name) + ":" + pairs("grant", r.Grant, "policy", r.Policy, "session", r.Session)
}

func clearHistory(cmd *cobra.Command, state admin.Historian, args []string) error {
	names, err := state.History(cmd.Context(), cmd.Flag("grant").Value.String())
	if err != nil {
		return err
	}
	if len(names) == admin.MaxHistory && cmd.Flag("grant").Value.String() == "" {
		return usageError(cmd, "there are too many names to search; narrow them with --grant")
	}
	names = slices.DeleteFunc(names, func(r admin.Remembered) bool { return r.ID != args[0] && r.Name != args[0] })
	if len(names) == 0 {
		return fmt.Errorf("%s is not remembered; 'regent history' lists what is", word(args[0]))
	}
	if slices.ContainsFunc(names, func(r admin.Remembered) bool { return r.Grant != names[0].Grant }) {
		return usageError(cmd, "several grants have %s; choose one with --grant", word(args[0]))
	}
	for _, r := range names {
		if err := state.ClearHistory(cmd.Context(), r.ID); err != nil {
			return about(args[0], err)
		}
		if err := show(cmd, clearResult{r, true}); err != nil {
			return err
		}
	}
	return nil
}
