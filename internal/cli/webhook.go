package cli

import (
	"errors"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/regent/regent/internal/webhook"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/engine"
)

const (
	webhookURLVariable    = "REGENT_WEBHOOK_URL"
	webhookSecretVariable = "REGENT_WEBHOOK_SECRET" //nolint:gosec // This is a variable's name.
	// webhookGrace is how long a process that is ending waits for its messages to go.
	webhookGrace = time.Second
)

// approvalFlags say how long requests for approval last, and who hears of them.
type approvalFlags struct {
	ttl                 time.Duration
	urlFile, secretFile string
	// notify is set by announce, if there is a webhook.
	notify func(admin.Approval)
}

// add must come before that of [remoteFlags], which refers to these flags.
func (f *approvalFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	f.ttl = engine.DefaultApprovalTTL
	flags.Var((*positiveDuration)(&f.ttl), "approval-ttl", "how long a request waits for a person, and how long their answer then stands")
	flags.StringVar(&f.urlFile, "webhook-url-file", "", "announce requests for approval to the URL in this `file` (default: $"+webhookURLVariable+")")
	flags.StringVar(&f.secretFile, "webhook-secret-file", "", "sign them with the secret in this `file` (default: $"+webhookSecretVariable+")")
}

// announce starts the webhook, if there is one, for an engine that is opened
// afterwards. Its stop is never nil.
func (f *approvalFlags) announce(logger *slog.Logger) (stop func(), err error) {
	stop = func() {}
	url, err := readSecret(f.urlFile, webhookURLVariable)
	if err != nil || url == "" {
		if err == nil && f.secretFile != "" {
			err = errors.New("--webhook-secret-file needs a URL, in --webhook-url-file or $" + webhookURLVariable)
		}
		return stop, err
	}
	secret, err := readSecret(f.secretFile, webhookSecretVariable)
	if err != nil {
		return stop, err
	}
	sender, err := webhook.Start(url, secret, logger)
	if err != nil {
		return stop, err
	}
	f.notify = sender.Announce
	return func() { sender.Stop(webhookGrace) }, nil
}

// environmentForChild leaves out all of Regent's variables. Some are secrets,
// which the agent could have a server read.
func environmentForChild() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(strings.ToUpper(entry), "REGENT_")
	})
}
