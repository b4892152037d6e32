package policy

import (
	"slices"
	"strings"
	"time"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp/internal/jsonc"
	"github.com/regent/regent/pdp/internal/shell/pattern"
	"github.com/regent/regent/pdp/internal/shell/programs"
	"github.com/regent/regent/rego"
)

// Exception changes the verdict of one preset, or of one of its rules.
type Exception struct {
	Origin
	// Rule is such as "preset/database" or "preset/database/drop".
	Rule string
	// Pattern is an allow pattern, or empty for all that the rule finds.
	Pattern string
	Action  Action
	// Until is zero if it does not end.
	Until time.Time
}

var (
	exceptionShape = jsonc.Shape{
		Noun:     "an exception",
		Fields:   []string{"rule", "pattern", "action", "until", "approvers", "id", "description"},
		Required: map[string]string{"rule": `"preset/privilege"`, "action": `"allow"`},
		Mistakes: map[string]string{
			"preset": "rule", "command": "pattern", "verdict": "action", "expires": "until", "expires_at": "until",
			"reason": "description", "comment": "description",
		},
	}
	exceptionActions = jsonc.Keywords[Action]{
		Noun:     "action of an exception",
		Words:    []Action{Allow, RequireApproval},
		Mistakes: map[string]Action{"ask": RequireApproval, "approve": RequireApproval, "approval_required": RequireApproval},
	}
)

func (l *loader) exception(n *jsonc.Node) Exception {
	exception := Exception{Origin: origin(n)}
	if n.Kind != jsonc.Object {
		l.Mismatch(n, "an object", `write one such as {"rule": "preset/privilege", "pattern": "sudo apt-get install *", "action": "allow"}`)
		return exception
	}
	fields := l.fields(n, &exceptionShape)
	read(fields, "rule", &exception.Rule, l.presetRule)
	read(fields, "pattern", &exception.Pattern, l.exceptionPattern)
	read(fields, "action", &exception.Action, func(n *jsonc.Node) Action { return exceptionActions.Read(&l.Checker, n) })
	read(fields, "until", &exception.Until, l.instant)
	return exception
}

// presetRule reads the name of a preset or of one of its rules, as decisions give it.
func (l *loader) presetRule(n *jsonc.Node) string {
	if l.NonEmpty(n) == "" {
		return ""
	}
	bare := strings.TrimPrefix(n.Text, "preset/")
	name, _, hasRule := strings.Cut(bare, "/")
	presets := rego.Presets(name)
	switch {
	case strings.HasPrefix(n.Text, "/"):
		l.Errorf(n, `an exception is only for a preset, such as "preset/privilege"; change the policy's own rule instead`)
	case len(presets) == 0:
		var names []string
		mistakes := map[string]string{}
		for _, name := range rego.PresetNames() {
			if rego.Presets(name)[0].Preset == name {
				names = append(names, "preset/"+name)
			}
		}
		if meant, ok := source.Closest(name, rego.PresetNames()); ok {
			mistakes[strings.ToLower(n.Text)] = "preset/" + meant + bare[len(name):]
		}
		jsonc.Keywords[string]{Noun: "rule", Words: names, Mistakes: mistakes}.Read(&l.Checker, n)
		if slices.Contains(names, strings.ToLower(n.Text)) {
			return strings.ToLower(n.Text)
		}
	case presets[0].Preset != name:
		l.Errorf(n, `%q is a group of presets; name the one that a decision shows, such as "preset/%s"`, name, presets[0].Preset)
	case bare == n.Text:
		l.Errorf(n, "unknown rule %s; did you mean %s?", source.Quote(n.Text), source.Quote("preset/"+bare))
	case presets[0].Allows && (!hasRule || bare == name+"/allow"):
		l.Errorf(n, `%q lists the commands that may run; add others to "allow" or "require_approval"`, name)
	case hasRule:
		return jsonc.Keywords[string]{Noun: "rule", Words: presets[0].Rules()}.Read(&l.Checker, n)
	default:
		return n.Text
	}
	return ""
}

func (l *loader) exceptionPattern(n *jsonc.Node) string {
	if strings.TrimSpace(l.NonEmpty(n)) == "*" {
		l.Errorf(n, `leave "pattern" out to make an exception for every command`)
	} else if n.Kind == jsonc.String && n.Text != "" {
		if parsed, err := pattern.ParseAllow(n.Text); err != nil {
			l.Errorf(n, "pattern %s: %s", source.Quote(n.Text), source.Tame(err.Error()))
		} else if len(parsed.Program) == 0 {
			l.Errorf(n, "pattern %s: it names no program", source.Quote(n.Text))
		}
	}
	return n.Text
}

func (l *loader) wrapper(n *jsonc.Node) programs.Wrapper {
	if l.NonEmpty(n) == "" {
		return ""
	}
	wrapper, err := programs.ParseWrapper(n.Text)
	if err != nil {
		l.Errorf(n, "wrapper %s: %s", source.Quote(n.Text), err)
	}
	return wrapper
}

// exceptions warns of each exception to a preset that the policy does not use.
func (r *reviewer) exceptions(entries []*Entry) {
	var blocks []*Shell
	for _, entry := range entries {
		blocks = append(blocks, entry.Shell...)
	}
	for _, block := range blocks {
		for _, exception := range block.Except {
			name := strings.Split(exception.Rule, "/")[1]
			if !slices.ContainsFunc(blocks, func(other *Shell) bool { return other.hasPreset(name) }) {
				r.Warnf(exception.Position, `this exception changes nothing, as no "presets" includes %q`, name)
			}
		}
	}
}

func (s *Shell) hasPreset(name string) bool {
	return slices.ContainsFunc(s.Presets, func(listed Located[string]) bool {
		return slices.ContainsFunc(rego.Presets(listed.Value), func(p *rego.Package) bool { return p.Preset == name })
	})
}

// ToolWithPresets returns a tool to which an entry applies, whose commands are
// located and judged by presets.
func (d *Document) ToolWithPresets(entry *Entry) (name string, found bool) {
	hasPresets := func(e *Entry) bool {
		return slices.ContainsFunc(e.Shell, func(block *Shell) bool { return len(block.Presets) > 0 })
	}
	for _, tool := range append([]*Entry{entry}, d.Tools...) {
		if tool == d.AllTools || tool != entry && entry != d.AllTools && !Match(entry.Name, tool.Name) {
			continue
		}
		if entries := d.Matching(tool.Name); slices.ContainsFunc(entries, (*Entry).hasShellPath) && slices.ContainsFunc(entries, hasPresets) {
			return tool.Name, true
		}
	}
	return "", false
}
