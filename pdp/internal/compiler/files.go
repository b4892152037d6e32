package compiler

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/policy"
)

// fileRules writes the globs of an entry's files block.
func (s *shellGenerator) fileRules(entry *policy.Entry) {
	s.current.paths = append(s.current.paths, entry.UsePaths()...)
	if entry.Files == nil {
		return
	}
	for _, rule := range entry.Files.Rules {
		s.fileRule("findings", rule, guard(entry))
	}
}

func (s *shellGenerator) fileRule(set string, rule policy.FileRule, guard []string) {
	access := "read"
	if rule.Writes {
		access = "write"
	}
	reason := s.call("shell.file_match.reason", "file", quote(string(rule.Action)), quote(access), quote(rule.Text))
	if rule.OnDeny != "" {
		reason = quote(rule.OnDeny)
	}
	s.sequence++
	s.at(rule.Pointer, "")
	s.rule(set+" contains "+s.call("shell.judge.preset", "match", fmt.Sprint(s.sequence), setSettings), append(guard,
		"files := "+s.fact("paths", access),
		"some file in files",
		s.call("shell.file_match.covers", "file", object(globFields(rule.Text))),
		"match := "+s.call("shell.file_match.match", "file", quote(string(rule.Action)), quote(rule.Pointer), reason))...)
}

const readResource = "resources/read"

// ResourceURI is the parameter of resources/read that may name a file.
var ResourceURI = policy.Path{Root: "args", Steps: []policy.Step{{Key: "uri"}}}

// resourceReader is the key of what the rules for a file: URI read.
var resourceReader = &policy.Entry{}

// resourceRules has all_tools judge the file that a resources/read names.
func (s *shellGenerator) resourceRules() {
	all := s.doc.AllTools
	if all == nil {
		return
	}
	s.enter(resourceReader)
	s.current.values.clock = s.reads[all].values.clock // Its exceptions apply here too.
	for i := 0; all.Files != nil && i < len(all.Files.Rules); i++ {
		if rule := all.Files.Rules[i]; !rule.Writes {
			s.fileRule("method_findings", rule, nil)
		}
	}
	for _, block := range all.Shell {
		for _, item := range inFileOrder(block) {
			if item.preset != nil && slices.ContainsFunc(item.preset.Needs["files"], func(key string) bool { return key == "read" || key == "expose" }) {
				s.current.addPreset(item.preset)
				s.sequence++
				s.at(item.Pointer, item.preset.Preset+", for a file: URI")
				s.rule("method_findings contains "+s.call("shell.judge.preset", s.excepted(), fmt.Sprint(s.sequence), setSettings),
					factRef("files", ""), "some match in "+s.use(item.preset.Name)+".matches")
			}
		}
	}
	if len(s.current.facts) > 0 {
		s.current.paths = []policy.Path{ResourceURI}
		s.rule("method_findings contains "+s.call("shell.judge.problem", "problem"), "problems := "+s.fact("problems", ""), "some problem in problems")
		s.rule("method_findings contains "+s.call("shell.judge.unresolved", "item", setSettings), "unresolved := "+s.fact("unresolved", ""), "some item in unresolved")
	}
}

// globFields describes a glob as rego/shell/file_match.rego takes it.
func globFields(text string) []field {
	globs, _ := policy.ParseGlob(text) // The policy has loaded.
	var paths, above, likes, likesAbove, names []string
	for _, glob := range globs {
		paths = append(paths, globRegex(glob))
		like := wildcardRuns.ReplaceAllString(policy.GlobClass.ReplaceAllString(glob, "*"), "*")
		if name, anywhere := strings.CutPrefix(like, "*/"); anywhere && strings.HasPrefix(glob, "**") {
			names = append(names, like, like+"/*")
			if !strings.HasPrefix(name, "*") {
				likes = append(likes, "./"+name, "./"+name+"/*")
			}
		} else {
			likes = append(likes, like, like+"/*")
		}
		for i, c := range glob {
			if folder := glob[:i]; c == '/' && !strings.HasSuffix(folder, "**") {
				above = append(above, globRegex(folder))
				if !strings.ContainsAny(folder, "*?[") {
					likesAbove = append(likesAbove, cmp.Or(folder, "/"))
				}
			}
		}
	}
	fields := []field{{"path", quoteRegex(`(?is)^(?:` + strings.Join(distinct(paths), "|") + `)(?:/|$)`)}}
	if above != nil {
		fields = append(fields, field{"above", quoteRegex(`(?is)^(?:` + strings.Join(distinct(above), "|") + `)(?:/|/\$\{\.\.\.\})?$`)})
	}
	for _, f := range []struct {
		key   string
		texts []string
	}{{"likes", likes}, {"likes_above", likesAbove}, {"likes_anywhere", names}} {
		if f.texts != nil {
			fields = append(fields, field{f.key, list("[", quoteAll(distinct(f.texts)), "]")})
		}
	}
	return fields
}

var (
	wildcardRuns = regexp.MustCompile(`[*?]+`)
	namedHome    = regexp.MustCompile(`^(/(?:home|Users)/[^/*?[]+)(?:/|$)`)
	globToken    = regexp.MustCompile(`(?s)^\./|^\*\*/|/\*\*/|\*+|` + policy.GlobClass.String() + `|.`)
)

// globRegex translates a glob in the form of [policy.ParseGlob], for the names in the
// facts' paths.
func globRegex(glob string) string {
	var out strings.Builder
	// The ~ of a command may be the home that the glob names.
	if home := namedHome.FindStringSubmatch(glob); home != nil {
		out.WriteString(`(?:` + regexp.QuoteMeta(home[1]) + `|/home/\$\{USER\})`)
		glob = glob[len(home[1]):]
	}
	for _, token := range globToken.FindAllString(glob, -1) {
		switch {
		case token == "./":
			out.WriteString(`(?:\.|\?/.*|\?)/`)
		case token == "**/":
			out.WriteString(`.*/`)
		case token == "/**/":
			out.WriteString(`/(?:.*/)?`)
		case token == "*":
			out.WriteString(`[^/]*`)
		case token[0] == '*':
			out.WriteString(`.*`)
		case token == "?":
			out.WriteString(`[^/]`)
		case token[0] == '[':
			out.WriteString(strings.Replace(token, "[!", "[^", 1))
		default:
			out.WriteString(regexp.QuoteMeta(token))
		}
	}
	return out.String()
}
