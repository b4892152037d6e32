package cli

import (
	"cmp"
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
same call from the same grant is allowed once, or for the time that --for gives.

On local state the approver is the system's user. With --pdp it is the admin
whose token is given. A rule that names its "approvers" counts only admins.`,
		Example: `  regent approvals list
  regent approvals approve k3vq7xw2m5ra
  regent approvals approve k3vq7xw2m5ra --for 2h --scope rule
  regent approvals reject k3vq7xw2m5ra --note "Use the staging database."`,
		Args: noArgs,
		RunE: showHelp,
	}
	list := &cobra.Command{Use: "list", Short: "List the pending requests, oldest first", Args: noArgs, RunE: target.onService(listApprovals)}
	list.Flags().Bool("all", false, "also list those that are rejected, or approved and still in force")
	list.Flags().Bool("standing", false, "list only the approvals that are for a time")
	list.MarkFlagsMutuallyExclusive("all", "standing")
	detail := &cobra.Command{Use: "show ID", Short: "Show all of one request", Args: oneID, RunE: target.onService(showApproval)}
	target.add(list)
	target.add(detail)
	cmd.AddCommand(list, detail)

	var ruling admin.Ruling
	addRuling := func(verb, short, note string, status admin.Status) *cobra.Command {
		sub := &cobra.Command{Use: verb + " ID", Short: short, Args: oneID}
		sub.RunE = target.onService(func(cmd *cobra.Command, state admin.Service, args []string) error {
			ruling.ID, ruling.Status, ruling.Approver = args[0], status, service.UserName()
			return resolveApproval(cmd, state, ruling)
		})
		sub.Flags().StringVar(&ruling.Note, "note", "", note)
		target.addForChange(sub)
		cmd.AddCommand(sub)
		return sub
	}
	const logged = "keep this `text` in the log"
	approve := addRuling("approve", "Let the call run once, or for a time", logged+", and with the request", admin.Approved)
	approve.Flags().Var((*positiveDuration)(&ruling.For), "for", "approve for this long, up to 30d, rather than once")
	approve.Flags().Lookup("for").DefValue = ""
	approve.Flags().StringVar((*string)(&ruling.Scope), "scope", "", "with --for, `what` to approve: call for the same call, or rule for all that its rules hold for this grant (default: call)")
	addRuling("reject", "Deny the call, even if it was approved", "tell the agent this `text`", admin.Rejected)
	addRuling("withdraw", "End an approval, or take back yours from a pending request", logged, admin.Withdrawn)
	addRuling("undo", "Undo a rejection, so that the request is pending again", logged, admin.Pending)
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
	standing, _ := cmd.Flags().GetBool("standing")
	listed := 0
	for _, summary := range summaries {
		if standing && summary.Scope == "" || !standing && !all && summary.Status != admin.Pending {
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
	switch {
	case listed > 0 || wantsJSON(cmd):
	case standing:
		fmt.Fprintln(cmd.ErrOrStderr(), "Nothing is approved for a time.")
	default:
		fmt.Fprintln(cmd.ErrOrStderr(), "No call is waiting for approval.")
	}
	return nil
}

func showApproval(cmd *cobra.Command, state admin.Service, args []string) error {
	approval, err := state.Approval(cmd.Context(), args[0])
	if errors.Is(err, admin.ErrNotFound) {
		if kept, keptErr := state.(admin.Reviser).Kept(cmd.Context(), args[0]); keptErr == nil {
			detail := approvalDetail{Approval: kept, Kept: true}
			// A server's error comes back as text, and the plain one only says that the id is unknown.
			if err.Error() != admin.ErrNotFound.Error() {
				detail.Ended = err.Error()
			}
			return show(cmd, detail)
		}
	}
	if err != nil {
		return about(args[0], err)
	}
	return show(cmd, approvalDetail{Approval: approval})
}

// resolveApproval prints the whole request, so that a slip can be seen and taken back.
func resolveApproval(cmd *cobra.Command, state admin.Service, ruling admin.Ruling) error {
	if ruling.Scope != "" && ruling.For == 0 {
		return usageError(cmd, "--scope needs --for, to say for how long")
	}
	asked, err := state.Approval(cmd.Context(), ruling.ID)
	if err != nil {
		return about(ruling.ID, err)
	}
	apply := state.Rule
	switch ruling.Status {
	case admin.Withdrawn:
		apply = state.(admin.Reviser).Withdraw
	case admin.Pending:
		apply = state.(admin.Reviser).UndoRejection
	case admin.Approved, admin.Rejected:
	}
	ruled, err := apply(cmd.Context(), ruling)
	if errors.Is(err, admin.ErrForbidden) && !isRemote(cmd) {
		err = fmt.Errorf("%w; ask a server with --pdp and --admin-token-file, or sign in to the console with the token", err)
	}
	if err != nil {
		return about(ruling.ID, err)
	}
	if ruled.Status == admin.Approved && ruling.For > 0 && ruled.Scope != cmp.Or(ruling.Scope, admin.SameCall) {
		fmt.Fprintf(cmd.ErrOrStderr(), "The least that any approver gave applies, so this covers %s.\n", cmp.Or(scopeTexts[ruled.Scope], "this call, once"))
	}
	ruled.Arguments, ruled.Commands, ruled.Holds = asked.Arguments, asked.Commands, asked.Holds
	return show(cmd, approvalDetail{Approval: ruled})
}
