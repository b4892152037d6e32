package cli

import (
	"cmp"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/regent/regent/internal/config"
	"github.com/regent/regent/pdp/engine"
)

// sourceFlags name the file that the rules start from: one policy, or a
// configuration that binds many.
type sourceFlags struct {
	policy string
	config string
	shadow bool
	// admins goes with a lone policy.
	admins string
}

func (f *sourceFlags) add(cmd *cobra.Command) {
	addPolicyFlag(cmd, &f.policy)
	cmd.Flags().VarP((*configPath)(&f.config), "config", "c", "take grants, servers and policies from this regent.yaml `file`, in place of -p")
	cmd.MarkFlagsMutuallyExclusive("policy", "config")
}

// addAdmins is for commands that admins sign in to. It must come after add.
func (f *sourceFlags) addAdmins(cmd *cobra.Command) {
	cmd.Flags().Var((*configPath)(&f.admins), "admins", "with -p, take the admins from this `file`, which 'regent admin create --admins' writes")
	cmd.MarkFlagsMutuallyExclusive("admins", "config")
}

// configPath refuses to be empty, lest an unset variable in -c "$FILE" select
// policy.json, which asks for no credentials.
type configPath string

func (p *configPath) String() string { return string(*p) }
func (p *configPath) Type() string   { return "string" }

func (p *configPath) Set(path string) error {
	if *p = configPath(path); path == "" {
		return errors.New("name a file")
	}
	return nil
}

func (f sourceFlags) path() string { return cmp.Or(f.config, f.policy) }

// files returns those that the rules are known to need before they are loaded.
func (f sourceFlags) files() []string {
	if f.config != "" {
		return config.Files(f.config)
	}
	return []string{f.policy}
}

// noun says what kind of file path is.
func (f sourceFlags) noun() string {
	if f.config != "" {
		return "configuration"
	}
	return "policy"
}

// rules is all that a reload swaps.
type rules struct {
	policies engine.Policies
	// config is nil for a lone policy.
	config   *config.Config
	admins   config.Admins
	files    []string
	revision string
	warnings engine.Diagnostics
}

func (f sourceFlags) load() (*rules, error) {
	if f.config != "" {
		c, err := config.Load(f.config)
		if err != nil {
			return nil, err
		}
		return &rules{policies: c.Bindings, config: c, admins: c.Admins, files: c.Files, revision: c.Revision, warnings: c.Warnings}, nil
	}
	policy, err := engine.LoadPolicy(f.policy)
	if err != nil {
		return nil, err
	}
	loaded := &rules{policies: policy, files: policy.Files(), revision: policy.Revision(), warnings: policy.Warnings()}
	if f.admins != "" {
		if loaded.admins, err = config.LoadAdmins(f.admins); err != nil {
			return nil, err
		}
		loaded.files = append(slices.Clip(loaded.files), f.admins)
	}
	if f.shadow {
		loaded.policies = engine.Bindings{{Shadow: []*engine.Policy{policy}}}
	}
	return loaded, nil
}
