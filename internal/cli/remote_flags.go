package cli

import (
	"crypto/tls"

	"github.com/spf13/cobra"

	"github.com/regent/regent/internal/service"
)

// remoteFlags say how to reach a running server.
type remoteFlags struct {
	service.Remote
	useTLS bool
}

// add must come after [addEngineFlags], whose flags it refers to.
func (f *remoteFlags) add(cmd *cobra.Command) {
	f.addConnection(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.TokenFile, "pdp-token-file", "", "send the bearer token in this `file`")
	for _, local := range []string{"policy", "config", "shadow", "approval-ttl", "webhook-url-file", "webhook-secret-file"} {
		if flags.Lookup(local) != nil {
			cmd.MarkFlagsMutuallyExclusive("pdp", local)
		}
	}
}

// addConnection is the part of add that an admin's commands share.
func (f *remoteFlags) addConnection(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.Addr, "pdp", "", "ask the server at this `address`, HOST:PORT or unix:PATH")
	flags.BoolVar(&f.useTLS, "pdp-tls", false, "use TLS, trusting the system's authorities")
	flags.StringVar(&f.CAFile, "pdp-ca", "", "use TLS, trusting the authorities in this PEM `file`")
	flags.StringVar(&f.CertFile, "pdp-cert", "", "use mutual TLS, with the certificate in this PEM `file`")
	flags.StringVar(&f.KeyFile, "pdp-key", "", "the PEM `file` with the key of --pdp-cert")
	flags.BoolVar(&f.Insecure, "pdp-insecure", false, "permit plain text to a server beyond loopback")
	cmd.MarkFlagsRequiredTogether("pdp-cert", "pdp-key")
}

func (f *remoteFlags) resolve() service.Remote {
	if f.useTLS {
		f.TLS = &tls.Config{MinVersion: tls.VersionTLS12}
	}
	return f.Remote
}
