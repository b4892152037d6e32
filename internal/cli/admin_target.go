package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/regent/regent/internal/service"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/client"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/engine"
)

const (
	adminTokenVariable = "REGENT_ADMIN_TOKEN" //nolint:gosec // This is a variable's name.
	adminTimeout       = 30 * time.Second
)

// targetFlags say what a command operates on: local state, or a running server.
type targetFlags struct {
	state     string
	log       string
	remote    service.Remote
	tokenFile string
	// policies, unless nil, are those that local counts are listed by.
	policies engine.Policies
}

func (f *targetFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.state, "state", "", "use the state in this `folder` or at this redis:// URL (default: the user's state folder)")
	addConnectionFlags(cmd, &f.remote)
	flags.StringVar(&f.tokenFile, "admin-token-file", "", "with --pdp, sign in with the token in this `file` (default: $"+adminTokenVariable+")")
	cmd.MarkFlagsMutuallyExclusive("state", "pdp")
	addJSONFlag(cmd)
}

// addWithLog is add for a command that reads the log.
func (f *targetFlags) addWithLog(cmd *cobra.Command) {
	f.add(cmd)
	cmd.Flags().StringVar(&f.log, "log", "", "read the log in this `folder` (default: log in the state folder)")
	cmd.MarkFlagsMutuallyExclusive("log", "pdp")
}

// addForChange is add for a command whose work is recorded in the log.
func (f *targetFlags) addForChange(cmd *cobra.Command) {
	f.add(cmd)
	cmd.Flags().StringVar(&f.log, "log", "", "record this in the log in this `folder`, or off (default: log in the state folder)")
	cmd.MarkFlagsMutuallyExclusive("log", "pdp")
}

// isRemote does not take an unset variable in --pdp "$ADDR" to mean local state.
func isRemote(cmd *cobra.Command) bool {
	return cmd.Flags().Changed("pdp") || cmd.Flags().Changed("admin-token-file")
}

func (f *targetFlags) connect(cmd *cobra.Command) (*client.Admin, error) {
	if f.remote.Addr == "" {
		return nil, usageError(cmd, "give the server's address with --pdp")
	}
	options := f.remote.ClientOptions(nil)
	var err error
	if options.Token, err = service.ReadSecret(f.tokenFile, adminTokenVariable); err != nil {
		return nil, err
	}
	if options.Token == "" {
		return nil, usageError(cmd, "--pdp needs an admin's token, in --admin-token-file or $%s; 'regent admin create' makes one", adminTokenVariable)
	}
	options.Timeout = adminTimeout
	return client.NewAdmin(f.remote.Addr, options)
}

// onService returns a command's action, which runs work on the approvals and counts.
func (f *targetFlags) onService(work func(*cobra.Command, admin.Service, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		opened, err := f.openService(cmd)
		if err != nil {
			return err
		}
		cmd.SetContext(admin.WithActor(cmd.Context(), admin.Actor{Name: service.UserName(), Via: "cli"}))
		return cmp.Or(work(cmd, opened, args), opened.Close())
	}
}

// onHistory is onService for work on what policies remember.
func (f *targetFlags) onHistory(work func(*cobra.Command, admin.Historian, []string) error) func(*cobra.Command, []string) error {
	return f.onService(func(cmd *cobra.Command, state admin.Service, args []string) error {
		return work(cmd, state.(admin.Historian), args)
	})
}

type closingService interface {
	admin.Service
	io.Closer
}

// openService creates no state. Where there is none it says so, and opens an empty one.
func (f *targetFlags) openService(cmd *cobra.Command) (closingService, error) {
	if isRemote(cmd) {
		return f.connect(cmd)
	}
	state, err := service.StateLocation(f.state)
	switch {
	case err != nil:
		return nil, err
	case state == engine.StateMemory:
		return nil, usageError(cmd, "state in memory is its process's own; ask a server with --pdp")
	case !strings.Contains(state, "://") && isAbsent(filepath.Join(state, "regent.db")):
		fmt.Fprintf(cmd.ErrOrStderr(), "There is no state in %s. Name another folder with --state, or a server with --pdp.\n", state)
		state = engine.StateMemory
	}
	folder, err := service.LogFolder(f.log, state)
	if err != nil {
		return nil, err
	}
	opened, err := engine.OpenAdmin(state)
	if err != nil {
		return nil, err
	}
	if opened.CountBy(f.policies); folder != "" {
		opened.LogTo(localLog{decisionlog.Folder(folder), cmd.ErrOrStderr()})
	}
	return opened, nil
}

// localLog warns when it begins a log, as the one that has the calls must be elsewhere.
type localLog struct {
	decisionlog.Folder
	stderr io.Writer
}

func (l localLog) CheckEvents() error {
	if isAbsent(string(l.Folder)) {
		fmt.Fprintf(l.stderr, "This begins a log in %s. If the calls are logged in another folder, name that with --log.\n", l.Folder)
	}
	return l.Folder.CheckEvents()
}

func isAbsent(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// noteShare writes to standard error, so that what programs read stays as it is.
func noteShare(cmd *cobra.Command, replica string) {
	if replica != "" {
		fmt.Fprintf(cmd.ErrOrStderr(), "This is one replica's share of the log, from %s. Replicas share their state in Redis, but each logs only what it handles.\n", word(replica))
	}
}

// withLog runs work on the decision log.
func (f *targetFlags) withLog(cmd *cobra.Command, work func(*cobra.Command, decisionlog.Trail) error) error {
	if isRemote(cmd) {
		remote, err := f.connect(cmd)
		if err != nil {
			return err
		}
		defer remote.Close()
		replica, err := remote.Replica(cmd.Context())
		if err != nil {
			return err
		}
		noteShare(cmd, replica)
		return work(cmd, remote)
	}
	state, err := service.StateLocation(f.state)
	if err != nil && f.log == "" {
		return err
	}
	folder, err := service.LogFolder(f.log, state)
	switch {
	case err != nil:
		return err
	case folder == "":
		return usageError(cmd, "only a log in a folder can be read; name one with --log")
	case isAbsent(folder):
		fmt.Fprintf(cmd.ErrOrStderr(), "There is no log in %s. Name another folder with --state or --log, or a server with --pdp.\n", folder)
	}
	noteShare(cmd, service.Replica(state))
	for _, path := range decisionlog.Folder(folder).Forbidden() {
		fmt.Fprintf(cmd.ErrOrStderr(), "The records in %s are left out, as the file is another user's. Give it to this user with chown.\n", path)
	}
	return work(cmd, decisionlog.Folder(folder))
}
