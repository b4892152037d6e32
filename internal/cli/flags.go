package cli

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/client"
	"github.com/regent/regent/pdp/engine"
)

// closingDecider is an embedded engine or a client of a remote one.
type closingDecider interface {
	pdp.Decider
	io.Closer
}

// limitFlags are the stated limits that an operator can change.
type limitFlags struct {
	maxRequestBytes int
	maxShellBytes   int
	deadline        time.Duration
}

func (f *limitFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	f.maxRequestBytes, f.maxShellBytes = pdp.DefaultMaxRequestBytes, pdp.DefaultMaxShellBytes
	flags.Var((*byteSize)(&f.maxRequestBytes), "max-request-bytes", "refuse a larger request")
	flags.Var((*byteSize)(&f.maxShellBytes), "max-shell-bytes", "refuse a call with more shell text")
	flags.DurationVar(&f.deadline, "deadline", pdp.DefaultDeadline, "deny a call that takes longer to decide")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if f.deadline <= 0 {
			return usageError(cmd, "--deadline must be above zero")
		}
		return nil
	}
}

func (f *limitFlags) options() engine.Options {
	return engine.Options{MaxRequestBytes: f.maxRequestBytes, MaxShellBytes: f.maxShellBytes, Deadline: f.deadline}
}

// stateFlag says where counts are kept.
type stateFlag struct{ location string }

func (f *stateFlag) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.location, "state", "", "keep counts in this `folder`, at a redis:// URL, or in \"memory\" (default: the user's state folder)")
}

// mistypedURL would otherwise name a folder, password and all.
var mistypedURL = regexp.MustCompile(`(?i)^rediss?(\+sentinel)?(:/?[^/]|//)`)

func (f *stateFlag) resolve() (string, error) {
	if mistypedURL.MatchString(f.location) {
		return "", errors.New("--state looks like a URL, but has no :// after its scheme")
	}
	if f.location != "" {
		return f.location, nil
	}
	location, err := engine.DefaultState()
	if err != nil {
		return "", fmt.Errorf("%w; name one with --state", err)
	}
	return location, nil
}

// shownState leaves the user and the password out of a URL.
func shownState(location string) string {
	scheme, rest, isURL := strings.Cut(location, "://")
	if !isURL {
		return location
	}
	return scheme + "://" + rest[strings.LastIndex(rest, "@")+1:]
}

// remoteFlags say how to reach a running server.
type remoteFlags struct {
	addr                      string
	useTLS                    bool
	caFile, certFile, keyFile string
	tokenFile                 string
	insecure                  bool
}

func (f *remoteFlags) add(cmd *cobra.Command) {
	f.addConnection(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.tokenFile, "pdp-token-file", "", "send the bearer token in this `file`")
	for _, local := range []string{"policy", "config", "shadow", "approval-ttl", "webhook-url-file", "webhook-secret-file"} {
		if flags.Lookup(local) != nil {
			cmd.MarkFlagsMutuallyExclusive("pdp", local)
		}
	}
}

// addConnection is the part of add that an admin's commands share.
func (f *remoteFlags) addConnection(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.addr, "pdp", "", "ask the server at this `address`, HOST:PORT or unix:PATH")
	flags.BoolVar(&f.useTLS, "pdp-tls", false, "use TLS, trusting the system's authorities")
	flags.StringVar(&f.caFile, "pdp-ca", "", "use TLS, trusting the authorities in this PEM `file`")
	flags.StringVar(&f.certFile, "pdp-cert", "", "use mutual TLS, with the certificate in this PEM `file`")
	flags.StringVar(&f.keyFile, "pdp-key", "", "the PEM `file` with the key of --pdp-cert")
	flags.BoolVar(&f.insecure, "pdp-insecure", false, "permit plain text to a server beyond loopback")
	cmd.MarkFlagsRequiredTogether("pdp-cert", "pdp-key")
}

func (f *remoteFlags) options() client.Options {
	options := client.Options{CAFile: f.caFile, CertFile: f.certFile, KeyFile: f.keyFile, TokenFile: f.tokenFile, Insecure: f.insecure}
	if f.useTLS {
		options.TLS = &tls.Config{MinVersion: tls.VersionTLS12}
	}
	return options
}

// connect tells logger of renewed files.
func (f *remoteFlags) connect(logger *slog.Logger) (closingDecider, error) {
	options := f.options()
	options.Logger = logger
	return client.New(f.addr, options)
}
