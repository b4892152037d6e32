package engine

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp/internal/bundles"
	"github.com/regent/regent/pdp/internal/policy"
)

// Loader loads policies. Its first three fields matter only to one that names a bundle at a URL.
type Loader struct {
	// State is as in [Options]. The last good bundle from each URL is kept in its folder,
	// or in [DefaultState] if it has none.
	State string
	// Patience, unless zero, is how long to wait for a bundle of which there is a copy.
	Patience time.Duration
	// CopiedTo, unless empty, is a folder beneath which policies have been copied, with their
	// whole paths. Such a policy uses the bundles that were kept for its original.
	CopiedTo string
	// OneCall suits a process that decides one call: a rule is compiled only if a call or a test reaches it.
	OneCall bool
	// RunTests, unless nil, is called for a policy that has tests. It returns the error of
	// run, or nil if it knows that they pass.
	RunTests func(p *Policy, run func() error) error
}

// Load is [LoadPolicy].
func (l Loader) Load(path string) (*Policy, error) {
	data, err := policy.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return l.parse(path, data)
}

func (l Loader) parse(path string, data []byte) (*Policy, error) {
	parsed, err := parsePolicy(path, data)
	if err != nil {
		return nil, err
	}
	parsed.loader = l
	store := l.storeFor(parsed)
	newest, err := parsed.openBundles(store)
	if err != nil {
		return nil, err
	}
	p, err := parsed.compileAndTest(newest)
	if err != nil {
		if p = parsed.fallBack(newest, err); p == nil {
			return nil, err
		}
	}
	p.bundleFolder = store.Folder
	for _, b := range p.bundles {
		if problem := b.Problem(); problem != "" {
			p.warnings.Warnf(b.Position, "the bundle %s stays at revision %s: %s", source.Quote(b.Name), source.Quote(b.Revision), problem)
		}
		if err := b.Keep(); err != nil {
			p.warnings.Warnf(b.Position, "no copy of the bundle %s can be kept for an outage: %s", source.Quote(b.Name), source.Tame(err.Error()))
		} else if b.URL != "" && store.Folder == "" {
			p.warnings.Warnf(b.Position, "no copy of the bundle %s can be kept for an outage, as there is no state folder", source.Quote(b.Name))
		}
	}
	return p, nil
}

func (l Loader) storeFor(p parsedPolicy) bundles.Store {
	if !slices.ContainsFunc(p.document.Bundles, func(b policy.Bundle) bool { return b.URL != "" }) {
		return bundles.Store{}
	}
	state, owner := l.State, strings.TrimPrefix(p.absolutePath, l.CopiedTo)
	store := bundles.Store{Owner: strings.TrimPrefix(owner, filepath.VolumeName(owner)), Patience: l.Patience}
	if !isFolder(state) {
		state, _ = DefaultState() // Without one, the policy gets a warning.
	}
	if state != "" {
		store.Folder = filepath.Join(state, "bundles")
	}
	return store
}

func (p parsedPolicy) openBundles(store bundles.Store) (opened []*bundles.Bundle, err error) {
	var problems Diagnostics
	for _, from := range p.document.Bundles {
		b, err := store.Open(from)
		if opened = append(opened, b); err != nil {
			problems.Errorf(from.Position, "the bundle %s does not load: %s", source.Quote(from.Name), source.Tame(err.Error()))
		}
	}
	if problems.HasErrors() {
		return nil, problems
	}
	return opened, nil
}

// fallBack tries the last good version of each bundle that has changed, and then of them
// all, so that one team's bad bundle does not hold back another's. It returns nil if none helps.
func (p parsedPolicy) fallBack(newest []*bundles.Bundle, cause error) *Policy {
	var attempts [][]*bundles.Bundle
	all := slices.Clone(newest)
	for i, b := range newest {
		if older := b.FallBack(cause); older != nil {
			attempts, all[i] = append(attempts, slices.Replace(slices.Clone(newest), i, i+1, older)), older
		}
	}
	if len(attempts) > 1 {
		attempts = append(attempts, all)
	}
	for _, opened := range attempts {
		if loaded, err := p.compileAndTest(opened); err == nil {
			return loaded
		}
	}
	return nil
}

func (p parsedPolicy) compileAndTest(opened []*bundles.Bundle) (*Policy, error) {
	compiled, err := p.compile(opened)
	if err != nil {
		return nil, err
	}
	if around := p.loader.RunTests; around != nil && len(p.document.Tests) > 0 {
		err = around(compiled, compiled.runTests)
	} else {
		err = compiled.runTests()
	}
	if err != nil {
		return nil, err
	}
	return compiled, nil
}

func (p *Policy) runTests() error {
	var failures Diagnostics
	for _, test := range p.document.Tests {
		if result := p.runTest(context.Background(), test, nil); result.Failure != "" {
			failures.Errorf(result.Position, "the test %s fails: %s", source.Quote(result.Name), source.Tame(result.Failure))
		}
	}
	if failures.HasErrors() {
		return failures
	}
	return nil
}

// Bundle is an OPA bundle that a policy was loaded with.
type Bundle struct {
	Policy, Name, Revision string

	opened *bundles.Bundle
}

// Changed asks the bundle's URL, if a poll is due, and reports whether the policy should be
// loaded again. It is safe for concurrent use, and may take ten seconds.
func (b Bundle) Changed(ctx context.Context) bool { return b.opened.Changed(ctx) }

// Problem says why a newer version could not be fetched or was refused. It is empty if all is well.
func (b Bundle) Problem() string { return b.opened.Problem() }

// Bundles returns those of all the policies.
func Bundles(policies Policies) (all []Bundle) {
	var seen []*Policy
	for _, binding := range BindingsOf(policies) {
		seen = slices.Concat(seen, binding.Policies, binding.Shadow)
	}
	for _, p := range seen {
		for _, b := range p.bundles {
			if found := (Bundle{p.name, b.Name, b.Revision, b}); !slices.Contains(all, found) {
				all = append(all, found)
			}
		}
	}
	return all
}

// bundleFiles returns the files that a policy's bundles are read and verified from.
func (p *Policy) bundleFiles() (files []string) {
	for _, b := range p.bundles {
		files = append(files, b.File, b.KeyFile)
	}
	return slices.DeleteFunc(files, func(name string) bool { return name == "" })
}

// guarded adds to Files what a policy depends on, but need not be reloaded for.
func (p *Policy) guarded() []string {
	files := append(p.Files(), p.bundleFolder)
	for _, b := range p.bundles {
		files = append(files, b.TokenFile)
	}
	return source.AllNames(files...)
}
