package cli

import (
	"github.com/spf13/cobra"

	"github.com/regent/regent/internal/service"
	"github.com/regent/regent/internal/service/rules"
	"github.com/regent/regent/internal/starter"
	"github.com/regent/regent/internal/transport/listen"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/engine"
)

const defaultPolicy = "policy.json"

func addPolicyFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVarP(path, "policy", "p", defaultPolicy, "the policy `file`")
}

func addJSONFlag(cmd *cobra.Command) {
	cmd.Flags().Bool("json", false, "print JSON, one object a line")
}

func addSourceFlags(cmd *cobra.Command, s *rules.Source) {
	addPolicyFlag(cmd, &s.Policy)
	cmd.Flags().VarP((*configPath)(&s.Config), "config", "c", "take grants, servers and policies from this regent.yaml `file`, in place of -p")
	cmd.MarkFlagsMutuallyExclusive("policy", "config")
}

// addAdminsFlag is for commands that admins sign in to. It must come after [addSourceFlags].
func addAdminsFlag(cmd *cobra.Command, s *rules.Source) {
	cmd.Flags().Var((*configPath)(&s.Admins), "admins", "with -p, take the admins from this `file`, which 'regent admin create --admins' writes")
	cmd.MarkFlagsMutuallyExclusive("admins", "config")
}

func addStateFlag(cmd *cobra.Command, o *engine.Options) {
	cmd.Flags().StringVar(&o.State, "state", "", "keep counts in this `folder`, at a redis:// URL, or in \"memory\" (default: the user's state folder)")
}

func addLimitFlags(cmd *cobra.Command, o *engine.Options) {
	flags := cmd.Flags()
	o.MaxRequestBytes, o.MaxShellBytes, o.Deadline = pdp.DefaultMaxRequestBytes, pdp.DefaultMaxShellBytes, pdp.DefaultDeadline
	flags.Var((*byteSize)(&o.MaxRequestBytes), "max-request-bytes", "refuse a larger request")
	flags.Var((*byteSize)(&o.MaxShellBytes), "max-shell-bytes", "refuse a call with more shell text")
	flags.Var((*positiveDuration)(&o.Deadline), "deadline", "deny a call that takes longer to decide")
}

// addEngineFlags is for the commands that enforce decisions.
func addEngineFlags(cmd *cobra.Command, o *service.Options) {
	addSourceFlags(cmd, &o.Source)
	addStateFlag(cmd, &o.Engine)
	addLimitFlags(cmd, &o.Engine)
	flags := cmd.Flags()
	flags.BoolVar(&o.Source.Shadow, "shadow", false, "log what the policy would refuse, and refuse nothing")
	cmd.MarkFlagsMutuallyExclusive("config", "shadow")

	o.LogMaxAge, o.LogMaxBytes = decisionlog.DefaultMaxAge, decisionlog.DefaultMaxBytes
	flags.StringVar(&o.Log, "log", "", "record decisions in this `folder`, or \"off\"; serve also takes - for standard output (default: log in the state folder)")
	flags.Var((*positiveDuration)(&o.LogMaxAge), "log-max-age", "remove older log files")
	flags.Var((*byteSize)(&o.LogMaxBytes), "log-max-bytes", "remove the oldest log files beyond this total")

	o.Engine.ApprovalTTL = engine.DefaultApprovalTTL
	flags.Var((*positiveDuration)(&o.Engine.ApprovalTTL), "approval-ttl", "how long a request waits for a person, and how long their answer then stands")
	flags.Var((*positiveDuration)(&o.Engine.KeepApproved), "keep-approved", "keep the arguments that a person approves for this long (default: erase them when the call runs)")
	flags.Lookup("keep-approved").DefValue = ""
	flags.Var((*webAddress)(&o.ConsoleURL), "console-url", "link the webhook's messages to the console at this URL (default: serve's own HTTP port)")
	flags.StringVar(&o.WebhookURLFile, "webhook-url-file", "", "announce requests for approval to the URL in this `file` (default: $"+service.WebhookURLVariable+")")
	flags.StringVar(&o.WebhookSecretFile, "webhook-secret-file", "", "sign the webhook's messages with the secret in this `file` (default: $"+service.WebhookSecretVariable+")")
}

func addTLSFlags(cmd *cobra.Command, p *listen.Protection) {
	flags := cmd.Flags()
	flags.StringVar(&p.CertFile, "tls-cert", "", "use TLS, with the certificate in this PEM `file`")
	flags.StringVar(&p.KeyFile, "tls-key", "", "the PEM `file` with the key of --tls-cert")
	flags.StringVar(&p.ClientCAFile, "tls-client-ca", "", "demand a client certificate from an authority in this PEM `file`")
}

// addOutputFlags is for the commands that print a policy unless they are given a file.
func addOutputFlags(cmd *cobra.Command, o *starter.Output) {
	cmd.Flags().StringVarP(&o.Path, "output", "o", "", "write the policy to this `file` (default: standard output)")
	addForceFlag(cmd, o)
}

func addForceFlag(cmd *cobra.Command, o *starter.Output) {
	cmd.Flags().BoolVar(&o.Force, "force", false, "replace the file if it exists")
}

// addRemoteFlags says how to reach a running server. It must come after [addEngineFlags], whose flags it refers to.
func addRemoteFlags(cmd *cobra.Command, r *service.Remote) {
	addConnectionFlags(cmd, r)
	flags := cmd.Flags()
	flags.StringVar(&r.TokenFile, "pdp-token-file", "", "send the bearer token in this `file`")
	for _, local := range []string{"policy", "config", "shadow", "approval-ttl", "keep-approved", "console-url", "webhook-url-file", "webhook-secret-file"} {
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
