package compiler

import (
	"fmt"
	"maps"
	"slices"

	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/rego"
)

// presetsByFact has, for each kind of fact, the presets of a block that read it,
// as members of a Rego object from a place in the policy to matches.
type presetsByFact map[string][]string

func (s *shellGenerator) preset(entry *policy.Entry, pointer string, p *rego.Package, presets presetsByFact) {
	preset, facts := s.use(p.Name), rego.Needs(p.Name)
	s.current.add(facts...)
	s.at(pointer, p.Preset)
	if p.Allows {
		s.add(setMatched, "id", shellGuard(entry, "some id in "+preset+".allowed")...)
		s.add(setAllowed, "pattern", shellGuard(entry, "some pattern in "+preset+".summary")...)
		return
	}
	s.sequence++
	for _, fact := range facts {
		if fact.Kind != "files" { // Its few keys are worth a rule each.
			fact.Key = ""
		}
		ref := factRef(fact.Kind, fact.Key)
		presets[ref] = distinct(append(presets[ref], fmt.Sprintf("%d: %s.matches", s.sequence, preset)))
	}
	if s.restricts {
		s.add(setMatched, "match.id", shellGuard(entry, "some match in "+preset+".matches", "not match.uncertain")...)
	}
}

// presetFindings writes a rule for each kind of fact. A call has few kinds, and
// OPA's index skips the presets that read only the others.
func (s *shellGenerator) presetFindings(entry *policy.Entry, block *policy.Shell, presets presetsByFact) {
	for _, fact := range slices.Sorted(maps.Keys(presets)) {
		s.at(block.Pointer+"/presets", "")
		s.rule("findings contains "+s.call("shell.judge.preset", "match", "place", setSettings), append(guard(entry),
			fact,
			"some place, matches in "+list("{", presets[fact], "}"),
			"some match in matches")...)
	}
}
