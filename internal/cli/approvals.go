package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/user"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/regent/regent/pdp/admin"
)

type approvalsCommand struct {
	target targetFlags
	asJSON bool
	all    bool
	note   string
}

func newApprovalsCommand() *cobra.Command {
	var c approvalsCommand
	cmd := &cobra.Command{
		Use:   "approvals",
		Short: "List, approve and reject the calls that wait for a person",
		Long: `A call that needs approval is answered with an id. Once you approve that, the
same call from the same grant is allowed once.

On local state the approver is the system's user. With --pdp it is the admin
whose token is given.`,
		Example: `  regent approvals list
  regent approvals approve k3vq7xw2m5ra
  regent approvals reject k3vq7xw2m5ra --note "Use the staging database."`,
		Args: noArgs,
		RunE: showHelp,
	}
	list := &cobra.Command{Use: "list", Short: "List the pending requests, oldest first", Args: noArgs, RunE: c.list}
	list.Flags().BoolVar(&c.all, "all", false, "also list those that are rejected, or approved and not yet used")
	show := &cobra.Command{Use: "show ID", Short: "Show all of one request", Args: oneID, RunE: c.show}
	approve := &cobra.Command{Use: "approve ID", Short: "Let the call run once", Args: oneID, RunE: c.rule(admin.Approved)}
	approve.Flags().StringVar(&c.note, "note", "", "keep this `text` with the request")
	reject := &cobra.Command{Use: "reject ID", Short: "Deny the call, or take back an approval", Args: oneID, RunE: c.rule(admin.Rejected)}
	reject.Flags().StringVar(&c.note, "note", "", "tell the agent this `text`")
	cmd.AddCommand(list, show, approve, reject)
	for _, sub := range cmd.Commands() {
		c.target.add(sub)
		addJSONFlag(sub, &c.asJSON)
	}
	return cmd
}

func oneID(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return usageError(cmd, "give one id")
	}
	return nil
}

// about names the id that an error is about.
func about(id string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", word(id), err)
}

// list fetches one request at a time, since each can be large.
func (c *approvalsCommand) list(cmd *cobra.Command, _ []string) error {
	return c.target.withService(cmd, func(service admin.Service) error {
		summaries, err := service.Approvals(cmd.Context())
		if err != nil {
			return err
		}
		listed := 0
		for _, summary := range summaries {
			if summary.Status != admin.Pending && !c.all {
				continue
			}
			approval, err := service.Approval(cmd.Context(), summary.ID)
			if err == nil {
				listed++
				err = printResult(cmd.OutOrStdout(), c.asJSON, approvalEntry{approval})
			}
			if err != nil && !errors.Is(err, admin.ErrNotFound) {
				return err
			}
		}
		if listed == 0 && !c.asJSON {
			fmt.Fprintln(cmd.ErrOrStderr(), "No call is waiting for approval.")
		}
		return nil
	})
}

func (c *approvalsCommand) show(cmd *cobra.Command, args []string) error {
	return c.target.withService(cmd, func(service admin.Service) error {
		approval, err := service.Approval(cmd.Context(), args[0])
		if err != nil {
			return about(args[0], err)
		}
		return printResult(cmd.OutOrStdout(), c.asJSON, approvalDetail{approval})
	})
}

// rule prints the whole request, so that a slip can be seen and taken back.
func (c *approvalsCommand) rule(status admin.Status) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		return c.target.withService(cmd, func(service admin.Service) error {
			asked, err := service.Approval(cmd.Context(), args[0])
			if err != nil {
				return about(args[0], err)
			}
			ruled, err := service.Rule(cmd.Context(), admin.Ruling{ID: asked.ID, Status: status, Approver: systemUser(), Note: c.note})
			if err != nil {
				return about(args[0], err)
			}
			ruled.Arguments, ruled.Commands = asked.Arguments, asked.Commands
			return printResult(cmd.OutOrStdout(), c.asJSON, approvalDetail{ruled})
		})
	}
}

// systemUser is the approver on local state. A container's user may have no name.
func systemUser() string {
	var name string
	if current, err := user.Current(); err == nil {
		name = current.Username
	}
	return cmp.Or(name, "uid "+strconv.Itoa(os.Getuid()))
}
