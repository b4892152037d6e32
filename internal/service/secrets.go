package service

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/regent/regent/internal/source"
)

// The variables that stand in for a webhook's files.
const (
	WebhookURLVariable    = "REGENT_WEBHOOK_URL"
	WebhookSecretVariable = "REGENT_WEBHOOK_SECRET" //nolint:gosec // This is a variable's name.
)

const maxSecretBytes = 64 << 10

// ReadSecret returns what a file holds or, if none is named, a variable.
func ReadSecret(path, variable string) (string, error) {
	if path == "" {
		return strings.TrimSpace(os.Getenv(variable)), nil
	}
	data, err := source.ReadText(path, maxSecretBytes)
	if err != nil {
		return "", err
	}
	secret := strings.TrimSpace(string(data))
	if secret == "" {
		return "", errors.New(path + " is empty")
	}
	return secret, nil
}

// ChildEnvironment leaves out all of Regent's variables. Some are secrets,
// which the agent could have a server read.
func ChildEnvironment() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(strings.ToUpper(entry), "REGENT_")
	})
}
