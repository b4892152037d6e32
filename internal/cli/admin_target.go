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

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/client"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/engine"
	"github.com/regent/regent/pdp/server"
)

const (
	adminTokenVariable = "REGENT_ADMIN_TOKEN" //nolint:gosec // This is a variable's name.
	adminTimeout       = 30 * time.Second
	maxSecretBytes     = 64 << 10
)

// targetFlags say what a command operates on: local state, or a running server.
type targetFlags struct {
	state     stateFlag
	log       string
	remote    remoteFlags
	tokenFile string
}

func (f *targetFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.state.location, "state", "", "use the state in this `folder` or at this redis:// URL (default: the user's state folder)")
	f.remote.addConnection(cmd)
	flags.StringVar(&f.tokenFile, "admin-token-file", "", "with --pdp, sign in with the token in this `file` (default: $"+adminTokenVariable+")")
	cmd.MarkFlagsMutuallyExclusive("state", "pdp")
}

// addWithLog is add for a command that reads the log.
func (f *targetFlags) addWithLog(cmd *cobra.Command) {
	f.add(cmd)
	cmd.Flags().StringVar(&f.log, "log", "", "read the log in this `folder` (default: log in the state folder)")
	cmd.MarkFlagsMutuallyExclusive("log", "pdp")
}

// isRemote does not take an unset variable in --pdp "$ADDR" to mean local state.
func isRemote(cmd *cobra.Command) bool {
	return cmd.Flags().Changed("pdp") || cmd.Flags().Changed("admin-token-file")
}

func (f *targetFlags) connect(cmd *cobra.Command) (*client.Admin, error) {
	if f.remote.addr == "" {
		return nil, usageError(cmd, "give the server's address with --pdp")
	}
	options := f.remote.options()
	var err error
	if options.Token, err = readSecret(f.tokenFile, adminTokenVariable); err != nil {
		return nil, err
	}
	if options.Token == "" {
		return nil, usageError(cmd, "--pdp needs an admin's token, in --admin-token-file or $%s; 'regent admin create' makes one", adminTokenVariable)
	}
	options.Timeout = adminTimeout
	return client.NewAdmin(f.remote.addr, options)
}

// readSecret returns what a file holds or, if none is named, a variable.
func readSecret(path, variable string) (string, error) {
	if path == "" {
		return strings.TrimSpace(os.Getenv(variable)), nil
	}
	data, err := source.Read(path, maxSecretBytes)
	if err != nil {
		return "", err
	}
	if data, err = source.Decode(data); err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	secret := strings.TrimSpace(string(data))
	if secret == "" {
		return "", errors.New(path + " is empty")
	}
	return secret, nil
}

type closingService interface {
	admin.Service
	io.Closer
}

// withService runs work on the approvals and counts.
func (f *targetFlags) withService(cmd *cobra.Command, work func(admin.Service) error) error {
	service, err := f.openService(cmd)
	if err != nil {
		return err
	}
	return cmp.Or(work(service), service.Close())
}

// openService creates no state. Where there is none it says so, and opens an empty one.
func (f *targetFlags) openService(cmd *cobra.Command) (closingService, error) {
	if isRemote(cmd) {
		return f.connect(cmd)
	}
	state, err := f.state.resolve()
	switch {
	case err != nil:
		return nil, err
	case state == engine.StateMemory:
		return nil, usageError(cmd, "state in memory is its process's own; ask a server with --pdp")
	case !strings.Contains(state, "://") && isAbsent(filepath.Join(state, "regent.db")):
		fmt.Fprintf(cmd.ErrOrStderr(), "There is no state in %s. Name another folder with --state, or a server with --pdp.\n", state)
		state = engine.StateMemory
	}
	return engine.OpenAdmin(state)
}

func isAbsent(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// withLog runs work on the decision log.
func (f *targetFlags) withLog(cmd *cobra.Command, work func(decisionlog.Reader) error) error {
	if isRemote(cmd) {
		remote, err := f.connect(cmd)
		if err != nil {
			return err
		}
		defer remote.Close()
		return work(remote)
	}
	state, err := f.state.resolve()
	if err != nil && f.log == "" {
		return err
	}
	folder, err := logFolder(f.log, state)
	switch {
	case err != nil:
		return err
	case folder == "":
		return usageError(cmd, "only a log in a folder can be read; name one with --log")
	case isAbsent(folder):
		fmt.Fprintf(cmd.ErrOrStderr(), "There is no log in %s. Name another folder with --state or --log, or a server with --pdp.\n", folder)
	}
	return work(decisionlog.Folder(folder))
}

// offerAdmin adds AdminService to the gRPC port of an engine that f has opened.
func (f *embedFlags) offerAdmin(port *server.Server, e *embedded) {
	offer := server.Admin{Service: e.engine.Admin(), Approver: e.approver, Logger: e.options.Logger}
	// Opening the log has met any error.
	if folder, _ := logFolder(f.log.location, e.options.State); folder != "" {
		offer.Log = decisionlog.Folder(folder)
	}
	port.RegisterAdmin(offer)
}
