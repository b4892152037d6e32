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
