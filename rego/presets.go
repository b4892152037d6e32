package rego

import (
	"cmp"
	"maps"
	"slices"
)

// PresetNames returns the names that a shell block's "presets" may hold: those
// of the presets and of their groups.
func PresetNames() (names []string) {
	for _, p := range folders["presets"]() {
		if p.Preset != "" {
			names = slices.AppendSeq(append(names, p.Preset), maps.Keys(p.Groups))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Presets returns the preset with a name, or those of a group in their order.
func Presets(name string) (presets []*Package) {
	for _, p := range folders["presets"]() {
		if _, inGroup := p.Groups[name]; inGroup || p.Preset == name {
			presets = append(presets, p)
		}
	}
	slices.SortFunc(presets, func(a, b *Package) int {
		return cmp.Or(a.Groups[name]-b.Groups[name], cmp.Compare(a.Preset, b.Preset))
	})
	return presets
}
