package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/regent/regent/internal/config"
	"github.com/regent/regent/internal/printable"
)

// rosterCommand manages the tokens of grants, or of admins.
type rosterCommand struct {
	roster config.Roster
	path   string
	terms  config.Terms
}

func newGrantCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "grant",
		Short: "Create, list and revoke callers' tokens",
		Long: `A grant is one caller's identity. These commands edit the grants in regent.yaml,
and leave the rest of it as it is. A running server sees the change by itself.`,
		Example: `  regent grant create ci-bot
  regent grant revoke ci-bot -c /etc/regent/regent.yaml`,
	}
	c := &rosterCommand{roster: config.GrantRoster}
	c.addTo(cmd, "Refuse a grant's calls from now on")
	return cmd
}

func (c *rosterCommand) addTo(cmd *cobra.Command, revoking string) (create *cobra.Command) {
	cmd.Args, cmd.RunE = noArgs, showHelp
	oneName := oneArg("name one " + c.roster.Noun)
	create = &cobra.Command{Use: "create NAME", Short: "Make a bearer token, which is shown only once", Args: oneName, RunE: c.create}
	create.Flags().Func("expires", "refuse the token after this `time`, such as 90d or 2026-06-30 (default: never)", setFutureTime(&c.terms.Expires))
	cmd.AddCommand(
		create,
		&cobra.Command{Use: "list", Short: "List the " + c.roster.Noun + "s", Args: noArgs, RunE: c.list},
		&cobra.Command{Use: "revoke NAME", Short: revoking, Args: oneName, RunE: c.revoke},
	)
	cmd.PersistentFlags().StringVarP(&c.path, "config", "c", "regent.yaml", "the configuration `file`")
	for _, sub := range cmd.Commands() {
		addJSONFlag(sub)
	}
	return create
}

// setFutureTime takes a time, which is local unless it says, or a span from now.
func setFutureTime(to *time.Time) func(string) error {
	return func(text string) error {
		if span, err := parseDuration(text); err == nil {
			*to = time.Now().Add(span)
		} else if setTime(to)(text) != nil {
			return errors.New("want a span such as 12h or 90d, or a time such as 2026-06-30 or 2026-06-30T10:00:00Z")
		}
		if !to.After(time.Now()) {
			return errors.New("that is not in the future")
		}
		*to = to.Add(time.Second - 1).Truncate(time.Second) // The file holds whole seconds.
		return nil
	}
}

func showHelp(cmd *cobra.Command, _ []string) error { return cmd.Help() }

// check says why a server would not take the file.
func (c *rosterCommand) check() (err error) {
	if c.roster == config.LoneAdminRoster {
		_, _, err = config.LoadAdmins(c.path)
	} else {
		_, err = config.Load(c.path)
	}
	return err
}

// holder has one name.
type holder struct {
	Grant string `json:"grant,omitempty"`
	Admin string `json:"admin,omitempty"`
}

func (h holder) name() string { return printable.Line(h.Grant + h.Admin) }

func (c *rosterCommand) holder(name string) holder {
	if c.roster == config.GrantRoster {
		return holder{Grant: name}
	}
	return holder{Admin: name}
}

// tokenResult prints as the token alone, for a script to capture.
type tokenResult struct {
	holder
	Token string `json:"token"`
}

func (r tokenResult) String() string { return r.Token }

func (c *rosterCommand) create(cmd *cobra.Command, args []string) error {
	if !cmd.Flags().Changed("read-only") {
		c.terms.ReadOnly = nil
	}
	token, err := c.roster.CreateWith(c.path, args[0], c.terms)
	if err != nil {
		return err
	}
	if err := show(cmd, tokenResult{c.holder(args[0]), token}); err != nil {
		return err
	}
	if !wantsJSON(cmd) {
		fmt.Fprintf(cmd.ErrOrStderr(), "This is the token of %s. It will not be shown again: %s holds only its hash.\n", args[0], c.path)
	}
	if err := c.check(); err != nil {
		fmt.Fprintf(cmd.ErrOrStderr(), "%v\nThe token will work once %s loads.\n", err, c.path)
	}
	return nil
}

type revocationResult struct {
	holder
	Revoked bool `json:"revoked"`
}

func (r revocationResult) String() string { return "Revoked " + r.name() + "." }

func (c *rosterCommand) revoke(cmd *cobra.Command, args []string) error {
	if err := c.roster.Revoke(c.path, args[0]); err != nil {
		return err
	}
	if err := c.check(); err != nil {
		fmt.Fprintf(cmd.ErrOrStderr(), "%v\nA running server applies the revocation, but no other change until %s loads.\n", err, c.path)
	}
	return show(cmd, revocationResult{c.holder(args[0]), true})
}

type holderResult struct {
	holder
	HasToken bool   `json:"has_token"`
	Peer     string `json:"peer,omitempty"`
	Revoked  bool   `json:"revoked"`
	// Expires is when the token stops working, and Expired says that it has.
	Expires  time.Time `json:"expires,omitzero"`
	Expired  bool      `json:"expired,omitempty"`
	Groups   []string  `json:"groups,omitempty"`
	ReadOnly bool      `json:"read_only,omitempty"`
	// showsGroups says that its table has that column.
	showsGroups bool
}

// String returns a row of a table.
func (r holderResult) String() string {
	status := "active"
	switch {
	case r.Revoked:
		status = "revoked"
	case r.Expired && r.Peer == "":
		status = "expired"
	case r.ReadOnly:
		status = "read-only"
	}
	var credentials []string
	if r.HasToken && !r.Expires.IsZero() {
		credentials = append(credentials, "token until "+localTime(r.Expires))
	} else if r.HasToken {
		credentials = append(credentials, "token")
	}
	if r.Peer != "" {
		credentials = append(credentials, "peer "+printable.Line(r.Peer))
	}
	row := r.name() + "\t" + status + "\t" + cmp.Or(strings.Join(credentials, ", "), "none")
	if r.showsGroups {
		row += "\t" + cmp.Or(strings.Join(r.Groups, ", "), "-")
	}
	return row
}

func (c *rosterCommand) list(cmd *cobra.Command, _ []string) error {
	holders, err := c.roster.List(c.path)
	if err != nil {
		return err
	}
	heading := strings.ToUpper(c.roster.Noun) + "\tSTATUS\tCREDENTIALS"
	hasGroups := slices.ContainsFunc(holders, func(g config.Grant) bool { return len(g.Groups) > 0 })
	if hasGroups {
		heading += "\tGROUPS"
	}
	return showTable(cmd, heading, holders, func(g config.Grant) fmt.Stringer {
		return holderResult{c.holder(g.Name), g.TokenDigest != "", g.Peer, g.Revoked, g.Expires, g.HasExpired(time.Now()), g.Groups, g.ReadOnly, hasGroups}
	})
}

func newAdminCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "admin",
		Short: "Create, list and revoke approvers' tokens",
		Long: `An admin is a person who may approve calls, read the log and reset quotas on a
running server. There is none until you create one. Admins are kept in
regent.yaml or, for a server that has only -p, in the file of its --admins. A
running server sees the change by itself.

A rule's "approvers" names a group. An admin who gets a new token keeps their
groups, and stays read-only, unless the flags say otherwise.`,
		Example: `  regent admin create ann --group finance --expires 90d
  regent admin create auditor --read-only
  regent admin create ann --admins regent-admins.yaml`,
	}
	c := &rosterCommand{roster: config.AdminRoster}
	create := c.addTo(cmd, "Refuse an admin's token from now on")
	create.Flags().StringArrayVar(&c.terms.Groups, "group", nil, "put the admin in the group with this `name`; repeat it for more")
	c.terms.ReadOnly = create.Flags().Bool("read-only", false, "let the admin read requests, counts, history and the log, and change nothing")
	cmd.PersistentFlags().Var((*configPath)(&c.path), "admins", "keep the admins in this `file` of their own, in place of -c")
	cmd.PersistentFlags().Lookup("admins").DefValue = ""
	cmd.MarkFlagsMutuallyExclusive("admins", "config")
	cmd.PersistentPreRun = func(cmd *cobra.Command, _ []string) {
		if cmd.Flags().Changed("admins") {
			c.roster = config.LoneAdminRoster
		}
	}
	return cmd
}
