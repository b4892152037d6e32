package rules

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/regent/regent/internal/config"
	"github.com/regent/regent/pdp/engine"
)

// Source names the file that the rules start from: one policy, or a
// configuration that binds many.
type Source struct {
	Policy string
	// Config, unless empty, is used in place of all the other fields.
	Config string
	// Admins is the file of a lone policy's admins, if it has any.
	Admins string
	// Shadow has a lone policy log what it would refuse, and refuse nothing.
	Shadow bool
	// Spares, unless empty, is a folder for copies of the rules; see [Source.Load].
	Spares string
	// Loader says where bundles are kept. [Open] gives it the engine's state.
	Loader engine.Loader
}

// Path returns the file that the rules start from.
func (s Source) Path() string { return cmp.Or(s.Config, s.Policy) }

// From returns the source with a relative path taken to start from a folder.
func (s Source) From(dir string) Source {
	for _, path := range []*string{&s.Policy, &s.Config} {
		if *path != "" && !filepath.IsAbs(*path) {
			*path = filepath.Join(dir, *path)
		}
	}
	return s
}

// files returns those that the rules are known to need before they are loaded.
func (s Source) files() []string {
	if s.Config != "" {
		return config.Files(s.Config)
	}
	return []string{s.Policy}
}

// roster returns the file that holds credentials, which is "" if there is none.
func (s Source) roster() (config.Roster, string) {
	if s.Config != "" {
		return config.GrantRoster, s.Config
	}
	return config.LoneAdminRoster, s.Admins
}

// noun says what kind of file Path is.
func (s Source) noun() string {
	if s.Config != "" {
		return "configuration"
	}
	return "policy"
}

// Set is one version of the rules, which a reload swaps whole.
type Set struct {
	Policies engine.Policies
	// Config is nil for a lone policy.
	Config *config.Config
	Admins config.Admins
	// Warnings is a function because some take work that a hook has no use for.
	Warnings func() engine.Diagnostics
	// FromSpare is set if the rules are a copy, as their file is missing.
	FromSpare bool

	files    []string
	revision string
}

// withUnmet adds a warning for each rule that names more approvers than there are.
func withUnmet(warnings func() engine.Diagnostics, admins config.Admins, policies engine.Policies) func() engine.Diagnostics {
	return func() engine.Diagnostics { return slices.Concat(warnings(), admins.Roster().Unmet(policies)) }
}

func (s Source) read() (*Set, error) {
	if s.Config != "" {
		c, err := config.LoadWith(s.Loader, s.Config)
		if err != nil {
			return nil, err
		}
		return &Set{Policies: c.Bindings, Config: c, Admins: c.Admins, Warnings: withUnmet(func() engine.Diagnostics { return c.Warnings }, c.Admins, c.Bindings), files: c.Files, revision: c.Revision}, nil
	}
	policy, err := s.Loader.Load(s.Policy)
	if err != nil {
		return nil, err
	}
	set := &Set{Policies: policy, Warnings: policy.Warnings, files: policy.Files(), revision: policy.Revision()}
	if s.Admins != "" {
		var warnings engine.Diagnostics
		if set.Admins, warnings, err = config.LoadAdmins(s.Admins); err != nil {
			return nil, err
		}
		all := func() engine.Diagnostics { return slices.Concat(policy.Warnings(), warnings) }
		set.files, set.Warnings = append(slices.Clip(set.files), s.Admins), withUnmet(all, set.Admins, policy)
	}
	if s.Shadow {
		set.Policies = engine.Bindings{{Shadow: []*engine.Policy{policy}}}
	}
	return set, nil
}
