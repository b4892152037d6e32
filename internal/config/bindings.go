package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp/engine"
)

func (l *loader) bindings(section entry) {
	switch {
	case section.key == nil:
		return
	case section.value.Kind != yaml.SequenceNode:
		l.errorf(section.value, `"bindings" must be a list, with items such as "- policies: [policy.json]"`)
		return
	case len(section.value.Content) == 0:
		l.warnf(section.value, "there are no bindings, so every call is denied")
	}
	var grants, servers []string
	for _, grant := range l.config.Grants {
		grants = append(grants, grant.Name)
	}
	for _, server := range l.config.Servers {
		servers = append(servers, server.Name)
	}
	for _, item := range section.value.Content {
		f := l.fields(source.Resolve(item), "a binding", []string{"policies"}, "server", "grant", "claims", "shadow")
		binding := engine.Binding{Server: l.serverName(f["server"], servers), Grant: l.grantName(f["grant"], grants), Claims: l.claims(f["claims"])}
		binding.Policies, binding.Shadow = l.layers(l.someTexts(f["policies"]), l.texts(f["shadow"]))
		l.config.Bindings = append(l.config.Bindings, binding)
	}
	for i, item := range section.value.Content {
		l.reviewClaims(l.config.Bindings[i], item)
	}
	l.bindRequiredClaims()
}

func (l *loader) serverName(e entry, listed []string) string {
	name := l.text(e)
	if name != "" && !slices.Contains(listed, name) {
		l.errorf(e.value, `the server %s is not in "servers"; %s`, source.Quote(name), hint(name, listed))
	}
	return name
}

// grantName takes a name that is not listed for a JWT's subject, if it can be one.
func (l *loader) grantName(e entry, listed []string) string {
	name := l.text(e)
	if name == "" || slices.Contains(listed, name) {
		return name
	}
	if l.config.JWT == nil {
		l.errorf(e.value, `the grant %s is not in "grants"; %s`, source.Quote(name), hint(name, listed))
	} else if guess, ok := source.Closest(name, listed); ok {
		l.warnf(e.value, `%s is not in "grants", so only a JWT can have it; did you mean %s?`, source.Quote(name), source.Quote(guess))
	}
	return name
}

func (l *loader) claims(e entry) map[string]string {
	if e.key == nil {
		return nil
	}
	claims := map[string]string{}
	for _, claim := range l.entries(e.value, `"claims"`) {
		if claim.value.Kind == yaml.ScalarNode {
			claims[claim.name()] = l.text(claim)
		} else {
			l.errorf(claim.value, `a claim takes one value; write a binding for each, and "a.b" for a claim inside another`)
		}
	}
	return claims
}

// layers splits a binding's policies into those that are enforced and the shadows.
func (l *loader) layers(files, shadows []*yaml.Node) (enforced, shadow []*engine.Policy) {
	var names []string
	for _, file := range files {
		names = append(names, file.Value)
		switch policy := l.policy(file); {
		case policy == nil:
		case l.among(shadows, file):
			shadow = append(shadow, policy)
		default:
			enforced = append(enforced, policy)
		}
	}
	for _, file := range shadows {
		if !l.among(files, file) {
			l.errorf(file, `the shadow %s is not among this binding's "policies"; %s`, source.Quote(file.Value), hint(file.Value, names))
		}
	}
	return enforced, shadow
}

func (l *loader) among(files []*yaml.Node, file *yaml.Node) bool {
	return slices.ContainsFunc(files, func(other *yaml.Node) bool { return l.key(other) == l.key(file) })
}

// key is the same for each spelling of a path.
func (l *loader) key(file *yaml.Node) string {
	path := l.locate(file.Value)
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}

// policy compiles a file once, and returns nil if it does not load.
func (l *loader) policy(file *yaml.Node) *engine.Policy {
	if policy, seen := l.policies[l.key(file)]; seen {
		return policy
	}
	path := l.locate(file.Value)
	if l.listOnly {
		l.policies[l.key(file)], l.config.Files = nil, append(l.config.Files, path)
		l.listed = append(l.listed, path)
		return nil
	}
	policy, err := l.policyLoader.Load(path)
	l.policies[l.key(file)] = policy
	switch problems, isDiagnostics := errors.AsType[engine.Diagnostics](err); {
	case isDiagnostics:
		l.problems = append(l.problems, problems...)
	case errors.Is(err, fs.ErrNotExist):
		l.errorf(file, "the policy %s does not exist%s", source.Quote(path), similarFile(path))
	case err != nil:
		l.errorf(file, "the policy cannot be read: %s", source.Tame(err.Error()))
	default:
		l.problems = append(l.problems, policy.Warnings()...)
		l.config.Files = append(l.config.Files, policy.Files()...)
		l.digest.Write([]byte(policy.Revision()))
	}
	return policy
}

func similarFile(path string) string {
	siblings, _ := os.ReadDir(filepath.Dir(path)) // with none there is no hint
	var names []string
	for _, sibling := range siblings {
		names = append(names, sibling.Name())
	}
	if guess, ok := source.Closest(filepath.Base(path), names); ok && guess != filepath.Base(path) {
		return "; did you mean " + source.Quote(guess) + "?"
	}
	return ""
}
