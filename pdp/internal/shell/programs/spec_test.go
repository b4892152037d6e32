package programs

import (
	"slices"
	"strings"
	"testing"

	"github.com/regent/regent/pdp/internal/shell/word"
)

// A name that is not canonical would silently match nothing.
func TestTablesNameOptionsCanonically(t *testing.T) {
	seen := map[string]bool{}
	for _, s := range allSpecs() {
		for name := range strings.FieldsSeq(s.names) {
			if seen[name] || name != strings.ToLower(name) {
				t.Errorf("%s is listed twice, or not in lower case", name)
			}
			seen[name] = true
		}
		p := newProgram(&s)
		checkNames(t, s.names, p, s.risky, s.harmless, s.wrappers)
		if s.subcommands == nil {
			checkNames(t, s.names, p, optionsOf(s.uses)...)
		}
		for _, sub := range s.subcommands {
			checkNames(t, s.names+" "+sub.names, s.subcommand(sub), append(optionsOf(sub.uses), sub.risky)...)
		}
	}
}

func optionsOf(uses []use) (lists []string) {
	for _, u := range uses {
		lists = append(lists, strings.ReplaceAll(u.at, "@", ""), u.with, u.without, u.treeWith, u.inside, u.narrowedBy)
	}
	return lists
}

func checkNames(t *testing.T, what string, p *program, lists ...string) {
	t.Helper()
	for name := range strings.FieldsSeq(strings.Join(lists, " ")) {
		if canonical, known := p.table.Canonical(name); name[0] == '-' && (!known || canonical != name) {
			t.Errorf("%s: %s is not the canonical name of an option", what, name)
		}
	}
}

func TestRead(t *testing.T) {
	for line, want := range map[string][]string{
		"rm -Rf x":                  {": --force --recursive -R -f -r"},
		"git -C x branch -D y":      {"branch: --delete --force -C -D -d -f"},
		"npm i x":                   {"install: "},
		"docker container rm x":     {"container: ", "rm: "},
		"tool --env prod run -ab":   {"prod: --env -a -b", "run: --env -a -b"},
		"tool --env=prod run":       {"run: --env"},
		"tar cfz a.tgz x":           {": --create --file --gzip -c -f -z"},
		"python3.12 -c -m":          {": -c"},
		"git --version":             {": --version -v"},
		"find -- . -name -delete":   {": -P -name"},
		"go test --run -exec ./...": {"test: -run -test.run"},
	} {
		var args []word.Word
		for text := range strings.FieldsSeq(line) {
			args = append(args, word.Of(text))
		}
		var got []string
		for _, reading := range Read(args[0].String(), args[1:]) {
			got = append(got, reading.Subcommand+": "+strings.Join(reading.Flags(), " "))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
