package compiler

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/rego"
)

// presetsByFact has the presets of a block that read each fact.
type presetsByFact map[rego.Fact][]placedPreset

// placedPreset is a preset's package, and its place in the policy.
type placedPreset struct {
	place int
	name  string
}

func (s *shellGenerator) preset(entry *policy.Entry, pointer string, p *rego.Package, presets presetsByFact) {
	facts := rego.Needs(p.Name)
	s.current.addPreset(p)
	s.at(pointer, p.Preset)
	if p.Allows {
		s.add(setMatched, "id", shellGuard(entry, "some id in "+s.use(p.Name)+".allowed")...)
		s.add(setAllowed, "pattern", shellGuard(entry, "some pattern in "+s.use(p.Name)+".summary")...)
		s.sequence++
		s.rule("findings contains "+s.call("shell.judge.preset", s.excepted(), fmt.Sprint(s.sequence), setSettings),
			append(guard(entry), factRef("changes", ""), "some match in "+s.use(p.Name)+".matches")...)
		return
	}
	s.sequence++
	for _, fact := range facts {
		presets[fact] = slices.Compact(append(presets[fact], placedPreset{s.sequence, p.Name}))
	}
	if s.restricts {
		s.add(setMatched, "match.id", append(shellGuard(entry, "some match in "+s.use(p.Name)+".matches"), s.refusedAsItIs()...)...)
	}
}

// presetFindings asks each preset only about calls that have one of its facts.
// OPA's index pays for every reference that begins a rule, so the many keys of a
// kind share one rule, which looks them up in a table.
func (s *shellGenerator) presetFindings(entry *policy.Entry, block *policy.Shell, presets presetsByFact) {
	write := func(statements ...string) {
		s.at(block.Pointer+"/presets", "")
		s.rule("findings contains "+s.call("shell.judge.preset", s.excepted(), "place", setSettings), append(guard(entry), statements...)...)
	}
	tables := map[string][]field{}
	for _, fact := range slices.SortedFunc(maps.Keys(presets), func(a, b rego.Fact) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Key, b.Key))
	}) {
		inTable := fact.Key != "" && fact.Kind != "files" // Its few keys are worth a rule each.
		var members []string
		for _, p := range presets[fact] {
			if inTable {
				members = append(members, fmt.Sprintf("%d: %s", p.place, quote(s.include(p.name))))
			} else {
				members = append(members, fmt.Sprintf("%d: %s.matches", p.place, s.use(p.name)))
			}
		}
		if inTable {
			tables[fact.Kind] = append(tables[fact.Kind], field{fact.Key, list("{", members, "}")})
		} else {
			write(factRef(fact.Kind, fact.Key), "some place, matches in "+list("{", members, "}"), "some match in matches")
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(tables)) {
		write(kind+" := "+factRef(kind, ""),
			"some key, _ in "+kind,
			"some place, name in "+object(tables[kind])+"[key]",
			"some match in data.regent.presets[name].matches")
	}
}
