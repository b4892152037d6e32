package programs

import (
	"strings"

	"github.com/regent/regent/pdp/internal/shell/word"
)

// Container is where a command has files of its own, apart from its Mounts.
type Container struct{ Mounts []Mount }

// Mount is a folder of the host, or a volume, that a container sees at Target.
type Mount struct {
	Source, Target word.Word
	// Volume is set when Source is a volume's name, and not a path.
	Volume, ReadOnly bool
}

// isolation returns the container that a wrapper's options describe, or nil if any
// of its files could be the host's.
func (u *unwrapper) isolation() *Container {
	if u.Has("--privileged --volumes-from --pid") {
		return nil
	}
	c := &Container{}
	for _, option := range u.Options {
		var m Mount
		switch {
		case !option.HasValue || !listed(u.entry.Mounts, option.Name):
			continue
		case option.Name == "--mount":
			m = namedMount(option.Value)
		default:
			m = shortMount(option.Value)
		}
		if _, known := m.Target.Value(); !known {
			return nil
		}
		if m.Source.Parts != nil && m.Target.Parts != nil {
			c.Mounts = append(c.Mounts, m)
		}
	}
	return c
}

// shortMount reads SOURCE:TARGET:OPTIONS.
func shortMount(value word.Word) Mount {
	fields := word.Split(value, ":")
	if len(fields) < 2 {
		return Mount{Target: value}
	}
	name, known := fields[0].Value()
	return Mount{
		Source: hostPath(fields[0]), Target: fields[1], Volume: known && !strings.ContainsAny(name[:1], "/.~"),
		ReadOnly: len(fields) > 2 && listed(strings.ReplaceAll(fields[2].String(), ",", " "), "ro"),
	}
}

// namedMount reads type=bind,source=SOURCE,target=TARGET.
func namedMount(value word.Word) Mount {
	m := Mount{Volume: true}
	for _, field := range word.Split(value, ",") {
		key, text, found := field.Cut("=")
		if !found {
			key = field.String()
		}
		switch strings.ToLower(key) {
		case "type":
			m.Volume = text.Is("volume")
		case "source", "src":
			m.Source = hostPath(text)
		case "target", "destination", "dst":
			m.Target = text
		case "readonly", "ro":
			m.ReadOnly = !found || text.Is("true") || text.Is("1")
		default:
			if !found && field.Has(word.Unknown) {
				return Mount{Target: field}
			}
		}
	}
	return m
}

func hostPath(w word.Word) word.Word {
	if strings.HasPrefix(w.Head(), "~") {
		return withHead(w, w.Head())
	}
	return w
}
