package cli

import (
	"github.com/spf13/cobra"

	"github.com/regent/regent/internal/service"
)

// addRemoteFlags says how to reach a running server. It must come after [addEngineFlags], whose flags it refers to.
func addRemoteFlags(cmd *cobra.Command, r *service.Remote) {
	addConnectionFlags(cmd, r)
	flags := cmd.Flags()
	flags.StringVar(&r.TokenFile, "pdp-token-file", "", "send the bearer token in this `file`")
	for _, local := range []string{"policy", "config", "shadow", "approval-ttl", "webhook-url-file", "webhook-secret-file"} {
		if flags.Lookup(local) != nil {
			cmd.MarkFlagsMutuallyExclusive("pdp", local)
		}
	}
}

// addConnectionFlags is the part of [addRemoteFlags] that an admin's commands share.
func addConnectionFlags(cmd *cobra.Command, r *service.Remote) {
	flags := cmd.Flags()
	flags.StringVar(&r.Addr, "pdp", "", "ask the server at this `address`, HOST:PORT or unix:PATH")
	flags.BoolVar(&r.UseTLS, "pdp-tls", false, "use TLS, trusting the system's authorities")
	flags.StringVar(&r.CAFile, "pdp-ca", "", "use TLS, trusting the authorities in this PEM `file`")
	flags.StringVar(&r.CertFile, "pdp-cert", "", "use mutual TLS, with the certificate in this PEM `file`")
	flags.StringVar(&r.KeyFile, "pdp-key", "", "the PEM `file` with the key of --pdp-cert")
	flags.BoolVar(&r.Insecure, "pdp-insecure", false, "permit plain text to a server beyond loopback")
	cmd.MarkFlagsRequiredTogether("pdp-cert", "pdp-key")
}
