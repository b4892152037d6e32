package compiler

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/pdp/internal/shell/pattern"
	"github.com/regent/regent/pdp/internal/shell/place"
	"github.com/regent/regent/pdp/internal/shell/programs"
)

// allowList writes a block's allow patterns and allow_writes.
func (s *shellGenerator) allowList(entry *policy.Entry, block *policy.Shell) {
	var listed, writable []string
	for _, p := range block.Allow {
		parsed, _ := pattern.ParseAllow(p.Text) // The loader has checked it.
		if len(parsed.Program) == 0 {
			s.allowVariables(entry, p, parsed)
		}
		for _, name := range parsed.Program {
			s.allowCommand(entry, p, parsed, name)
			item := `{"program": ` + quote(path.Base(name.Value)) + `, "text": ` + quote(p.Text)
			if p.OnDeny != "" {
				item += `, "on_deny": ` + quote(p.OnDeny)
			}
			listed = append(listed, item+"}")
		}
	}
	for _, glob := range block.AllowWrites {
		writable = append(writable, `{"text": `+quote(glob.Value)+`, "regex": `+quoteRegex(pathRegex(glob.Value))+"}")
	}
	if len(listed) > 0 {
		s.at(block.Pointer+"/allow", "what a denial offers instead")
		s.add(setAllowed, "pattern", append(guard(entry), "some pattern in "+list("[", listed, "]"))...)
	}
	if len(writable) > 0 {
		s.at(block.Pointer+"/allow_writes", "")
		s.add(setWritable, "files", append(guard(entry), "some files in "+list("[", writable, "]"))...)
	}
}

// allowVariables writes a pattern that names variables alone, and so lets them
// be set for any allowed command.
func (s *shellGenerator) allowVariables(entry *policy.Entry, p policy.Pattern, parsed pattern.Allow) {
	for _, variable := range parsed.Variables {
		s.matched(p, "variable.id", shellGuard(entry,
			"some variable in "+s.fact("subjects", ""),
			`variable.kind == "variable"`,
			"variable.name == "+quote(variable.Name),
			textIs("variable.value", variable.Value)))
	}
}

// matchCommand returns statements that take each command which a pattern matches, with
// one of its programs, and the ids of that command and of its variables.
func (s *shellGenerator) matchCommand(parsed pattern.Allow, name pattern.Text) (body, ids []string) {
	key, installed := programs.Installed(name.Value)
	written, words := key, len(parsed.Args)
	if !installed {
		written = "/" + key
	}
	if !parsed.Rest {
		words++ // One more shows that there are too many.
	}
	s.current.addWords(written, words)
	if body = s.commandsIn("written", written); !installed {
		body = append(body, s.call("shell.allow_match.all_at", "command.places", quoteRegex(programRegex(name.Value))))
	}
	body = append(body, s.allowWords(key, parsed)...)
	ids = []string{"command.id"}
	for i, variable := range parsed.Variables {
		v := fmt.Sprintf("variable_%d", i+1)
		ids = append(ids, v+".id")
		body = append(body, "some "+v+" in command.variables", v+".name == "+quote(variable.Name), textIs(v+".value", variable.Value))
	}
	return body, ids
}

func (s *shellGenerator) allowCommand(entry *policy.Entry, p policy.Pattern, parsed pattern.Allow, name pattern.Text) {
	body, ids := s.matchCommand(parsed, name)
	body = append(guard(entry), body...)
	if spelt := s.spellsCommand(name.Value, parsed); spelt > 0 {
		s.matched(p, "launched.id", append(slices.Clip(body), "some launched in command.launched",
			fmt.Sprintf("launched.at < %d", spelt), fmt.Sprintf("launched.plain_from <= %d", spelt)))
	}
	if len(ids) == 1 {
		s.matched(p, ids[0], body)
	} else {
		s.matched(p, "id", append(body, "some id in "+list("[", ids, "]")))
	}
}

// spellsCommand counts the words before a pattern's first wildcard, if they name a
// command that its program runs, as those of `npx eslint *` do.
func (s *shellGenerator) spellsCommand(name string, parsed pattern.Allow) int {
	var texts []pattern.Text
	for _, w := range parsed.Args {
		if slices.ContainsFunc(w, func(text pattern.Text) bool { return text.Wild }) {
			break
		}
		texts = append(texts, w[0])
	}
	name, args, free := programs.Name(name), literalWords(texts), func(int) bool { return true }
	wraps := func(own programs.Wrapper) bool { return own.Is(name) && own.Unwrap(args, free).Wrapped != nil }
	if programs.Unwrap(name, args, programs.Input{}, free).Wrapped == nil && !slices.ContainsFunc(s.wrappers, wraps) {
		return 0
	}
	return len(texts)
}

func (s *shellGenerator) matched(p policy.Pattern, element string, body []string) {
	s.explainAllow(p.Pointer, element, body)
	s.at(p.Pointer, quote(p.Text))
	s.add(setMatched, element, body...)
}

// allowWords tests each of a command's words by its position.
func (s *shellGenerator) allowWords(name string, parsed pattern.Allow) (statements []string) {
	for i, w := range parsed.Args {
		at := fmt.Sprintf("command.words[%d]", i)
		if w.Any() {
			statements = append(statements, fmt.Sprintf(`command.kinds[%d] in {"plain", "climbing", "unknown"}`, i))
			continue
		}
		statements = append(statements, textIs(at, w))
		if slices.ContainsFunc(w, func(text pattern.Text) bool { return text.Wild }) {
			statements = append(statements, wildcardKinds(name, parsed.Args[:i+1]))
		}
	}
	if parsed.Rest {
		return append(statements, fmt.Sprintf("command.plain_from <= %d", len(parsed.Args)))
	}
	return append(statements, fmt.Sprintf("count(command.words) == %d", len(parsed.Args)))
}

// wildcardKinds keeps the wildcard in the last of some words from covering what
// the pattern does not name: a .. or a flag that runs or writes something.
func wildcardKinds(name string, words []pattern.Word) string {
	at := len(words) - 1
	texts := make([]pattern.Text, len(words))
	for i, w := range words {
		texts[i] = w[0]
	}
	kinds := []string{"plain"}
	climbs, risky := true, true
	for _, texts[at] = range words[at] {
		if texts[at].Wild {
			climbs = climbs && strings.Contains(texts[at].Value, "..")
			risky = risky && slices.ContainsFunc(programs.Read(programs.Name(name), literalWords(texts))[0].Risks(),
				func(risk programs.Risk) bool { return risk.Index == at && risk.Kind == programs.RiskyFlag })
		}
	}
	if climbs {
		kinds = append(kinds, "climbing")
	}
	if risky {
		kinds = append(kinds, "risky")
	}
	statement := fmt.Sprintf("command.kinds[%d] in %s", at, set(quoteAll(kinds)))
	if len(kinds) == 1 {
		statement = fmt.Sprintf(`command.kinds[%d] == "plain"`, at)
	}
	return statement
}

// textIs returns an expression that holds if subject is one of the alternatives.
func textIs(subject string, alternatives pattern.Word) string {
	var values, regexes []string
	wild := false
	for _, text := range alternatives {
		regex := regexp.QuoteMeta(text.Value)
		if text.Wild {
			wild, regex = true, strings.ReplaceAll(regex, `\*`, ".*")
		}
		values, regexes = append(values, quote(text.Value)), append(regexes, regex)
	}
	switch {
	case wild:
		return "regex.match(" + quoteRegex("(?s)^(?:"+strings.Join(regexes, "|")+")$") + ", " + subject + ")"
	case len(values) > 1:
		return subject + " in " + set(values)
	}
	return subject + " == " + values[0]
}

// wildcards translates a quoted glob, in which only ** crosses folders.
var wildcards = strings.NewReplacer(`/\*\*/`, `/(?:.*/)?`, `\*\*`, `.*`, `\*`, `[^/]*`)

// pathRegex matches the names that the facts give to the paths in a glob.
func pathRegex(glob string) string {
	if rest, ok := strings.CutPrefix(glob, "$HOME/"); ok {
		glob = "~/" + rest
	}
	if strings.HasSuffix(glob, "/") {
		glob += "**"
	}
	at := place.Written(glob)
	name, relative := at.From(place.Project)
	if !relative {
		name = at.Full()
	}
	if strings.HasPrefix(glob, "~/") {
		name = at.String()
	}
	return "(?s)^" + wildcards.Replace(regexp.QuoteMeta(name)) + "$"
}

// programRegex is pathRegex, but a leading ** stands for any folder at all.
func programRegex(glob string) string {
	if rest, anywhere := strings.CutPrefix(glob, "**/"); anywhere {
		return "(?s)" + wildcards.Replace(regexp.QuoteMeta(path.Clean("/"+rest))) + "$"
	}
	return pathRegex(glob)
}
