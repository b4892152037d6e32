package programs

import (
	"slices"
	"strings"
	"testing"
)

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
		args := words(line)
		var got []string
		for _, reading := range Read(args[0].String(), args[1:]) {
			got = append(got, reading.Subcommand+": "+strings.Join(reading.Flags(), " "))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestReread(t *testing.T) {
	for line, want := range map[string]string{
		"sort -u f":                    "f",
		"sort --new -T -o out f":       "out f | f",
		"sort -XT -o out f":            "out f | f",
		"sort --new -- -o f":           "-o f | ",
		"sort --temp -o out":           "out | ",
		"sort --new f":                 "f",
		"cp a b --new c":               "a b c | a b",
		"cp --one a b --two c":         "a b c | a b | b c | b",
		"git --new -C push x":          "x | push x",
		"git push --no-tags -o x main": "push main",
		"cp --a1 a --a2 a --a3 a --a4 a --a5 a --a6 a --a7 a": "too many",
	} {
		args := words(line)
		readings, complete := Reread(Read(args[0].String(), args[1:]))
		var got []string
		for _, reading := range readings {
			var operands []string
			for _, i := range reading.Operands {
				operands = append(operands, args[1+i].String())
			}
			got = append(got, strings.Join(operands, " "))
		}
		if !complete {
			got = []string{"too many"}
		}
		if got := strings.Join(got, " | "); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
