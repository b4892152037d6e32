package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/regent/regent/internal/service"
	"github.com/regent/regent/pdp/admin"
)

func newApprovalsCommand() *cobra.Command {
	var target targetFlags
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
	list := &cobra.Command{Use: "list", Short: "List the pending requests, oldest first", Args: noArgs, RunE: target.onService(listApprovals)}
	list.Flags().Bool("all", false, "also list those that are rejected, or approved and not yet used")
	detail := &cobra.Command{Use: "show ID", Short: "Show all of one request", Args: oneID, RunE: target.onService(showApproval)}
	approve := &cobra.Command{Use: "approve ID", Short: "Let the call run once", Args: oneID, RunE: target.onService(resolveApproval(admin.Approved))}
	approve.Flags().String("note", "", "keep this `text` with the request")
	reject := &cobra.Command{Use: "reject ID", Short: "Deny the call, or take back an approval", Args: oneID, RunE: target.onService(resolveApproval(admin.Rejected))}
	reject.Flags().String("note", "", "tell the agent this `text`")
	cmd.AddCommand(list, detail, approve, reject)
	target.add(list)
	target.add(detail)
	target.addForChange(approve)
	target.addForChange(reject)
	return cmd
}

var oneID = oneArg("give one id")

// about names the id that an error is about.
func about(id string, err error) error { return fmt.Errorf("%s: %w", word(id), err) }

// listApprovals fetches one request at a time, since each can be large.
func listApprovals(cmd *cobra.Command, state admin.Service, _ []string) error {
	summaries, err := state.Approvals(cmd.Context())
	if err != nil {
		return err
	}
	all, _ := cmd.Flags().GetBool("all")
	listed := 0
	for _, summary := range summaries {
		if summary.Status != admin.Pending && !all {
			continue
		}
		approval, err := state.Approval(cmd.Context(), summary.ID)
		if err == nil {
			listed++
			err = show(cmd, approvalEntry{approval})
		}
		if err != nil && !errors.Is(err, admin.ErrNotFound) {
			return err
		}
	}
	if listed == 0 && !wantsJSON(cmd) {
		fmt.Fprintln(cmd.ErrOrStderr(), "No call is waiting for approval.")
	}
	return nil
}

func showApproval(cmd *cobra.Command, state admin.Service, args []string) error {
	approval, err := state.Approval(cmd.Context(), args[0])
	if err != nil {
		return about(args[0], err)
	}
	return show(cmd, approvalDetail{approval})
}

// resolveApproval prints the whole request, so that a slip can be seen and taken back.
func resolveApproval(status admin.Status) func(*cobra.Command, admin.Service, []string) error {
	return func(cmd *cobra.Command, state admin.Service, args []string) error {
		asked, err := state.Approval(cmd.Context(), args[0])
		if err != nil {
			return about(args[0], err)
		}
		ruled, err := state.Rule(cmd.Context(), admin.Ruling{ID: asked.ID, Status: status, Approver: service.UserName(), Note: cmd.Flag("note").Value.String()})
		if err != nil {
			return about(args[0], err)
		}
		ruled.Arguments, ruled.Commands, ruled.Holds = asked.Arguments, asked.Commands, asked.Holds
		return show(cmd, approvalDetail{ruled})
	}
}
