package config

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp/engine"
)

func (l *loader) requiredClaims(e entry) map[string][]string {
	if e.key == nil {
		return nil
	}
	if e.value.Kind != yaml.MappingNode {
		l.errorf(e.value, `"require_claims" gives each claim the values that let a caller in, as in {groups: [support, finance]}`)
		return nil
	}
	required := map[string][]string{}
	for _, claim := range l.entries(e.value, `"require_claims"`) {
		if claim.name() == "" {
			l.errorf(claim.key, "a claim needs a name")
		}
		for _, value := range l.someTexts(claim) {
			required[claim.name()] = append(required[claim.name()], value.Value)
		}
	}
	return required
}

// bindRequiredClaims adds a binding for each server that requires claims. A listed
// grant has no claims, so it gets in by a binding that names both it and the server.
func (l *loader) bindRequiredClaims() {
	for _, server := range l.config.Servers {
		if len(server.RequiredClaims) == 0 {
			continue
		}
		requirement := engine.Binding{Server: server.Name, RequireClaims: server.RequiredClaims}
		for _, b := range l.config.Bindings {
			isListed := func(grant Grant) bool { return grant.Name == b.Grant }
			if b.Server == server.Name && len(b.Policies) > 0 && slices.ContainsFunc(l.config.Grants, isListed) {
				requirement.Exempt = append(requirement.Exempt, b.Grant)
			}
		}
		l.config.Bindings = append(l.config.Bindings, requirement)
	}
}

// reviewClaims warns of a binding that restricts a team on a server which callers
// outside the team reach too. Policies only tighten, so those callers may do more.
func (l *loader) reviewClaims(team engine.Binding, at *yaml.Node) {
	if len(team.Claims) == 0 || len(team.Policies) == 0 {
		return
	}
	const problem = `a caller without these claims gets in by another binding, and may do more than one who has them; `
	isOpen := func(server string) bool {
		return slices.ContainsFunc(l.config.Bindings, func(b engine.Binding) bool {
			return len(b.Claims) == 0 && b.Grant == "" && len(b.Policies) > 0 && (b.Server == "" || b.Server == server)
		})
	}
	if len(l.config.Servers) == 0 && isOpen("") {
		l.warnf(at, problem+`list the server in "servers", and give it "require_claims"`)
	}
	for _, server := range l.config.Servers {
		if (team.Server == "" || team.Server == server.Name) && server.RequiredClaims == nil && isOpen(server.Name) {
			l.warnf(at, problem+`give the server %s "require_claims", which is {} if that is meant`, source.Quote(server.Name))
			return
		}
	}
}
