package compiler

import (
	"fmt"
	"maps"
	"slices"

	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/rego"
)

// allowingPreset is the preset that, like an allow list, makes deny the default.
const allowingPreset = "read-only"

// presetsByFact has, for each kind of fact, the presets of a block that read it,
// as members of a Rego object from a place in the policy to matches.
type presetsByFact map[string][]string

func (s *shellGenerator) preset(entry *policy.Entry, name string, presets presetsByFact) {
	preset := s.use(rego.PresetPackage(name))
	if name == allowingPreset {
		s.add(setMatched, "id", shellGuard(entry, "some id in "+preset+".allowed")...)
		s.add(setAllowed, "pattern", shellGuard(entry, "some pattern in "+preset+".summary")...)
		return
	}
	s.sequence++
	for _, fact := range rego.PresetFacts(name) {
		presets[fact] = append(presets[fact], fmt.Sprintf("%d: %s.matches", s.sequence, preset))
	}
	if s.restricts {
		s.add(setMatched, "match.id", shellGuard(entry, "some match in "+preset+".matches", "not match.uncertain")...)
	}
}

// presetFindings writes a rule for each kind of fact. A call has few kinds, and
// OPA's index skips the presets that read only the others.
func (s *shellGenerator) presetFindings(entry *policy.Entry, presets presetsByFact) {
	for _, fact := range slices.Sorted(maps.Keys(presets)) {
		s.rule("findings contains "+s.judge("preset", "match", "place", setSettings), append(guard(entry),
			"input.shell.internal."+fact,
			"some place, matches in "+list("{", presets[fact], "}"),
			"some match in matches")...)
	}
}
