package programs

import "testing"

func TestInterprets(t *testing.T) {
	for line, want := range map[string]string{
		"python3.12 -c A -c B":           "python code A",
		"Python3.13t -W ignore -uc A":    "python code A",
		"python -cA":                     "python code A",
		"python -i -c A":                 "python code A stdin",
		"python3 -m json.tool -c A":      "python",
		"python3 x.py -c A":              "python file x.py",
		"pypy3 -u":                       "python stdin",
		"python3 - x":                    "python stdin",
		"python3 /dev/stdin":             "python stdin",
		"python3 --version":              "python",
		"nodejs -r x --eval=A":           "node code A",
		"node -p A":                      "node code A",
		"node -pe A":                     "node code A",
		"node --print=A":                 "node code A",
		"node --input-type module -e A":  "node code A",
		"node --test":                    "node",
		"node -v --no-version -e A":      "node code A",
		"node -v --no-version":           "node stdin",
		"perl -V -e A":                   "perl code A",
		"node x.js -e A":                 "node file x.js",
		"bun -e A":                       "node code A",
		"bun run -":                      "node stdin",
		"deno eval --ext ts A":           "node code A",
		"deno run -A x.ts":               "node file x.ts",
		"perl -lane A -E B x":            "perl code A code B",
		"perl5.36.0 -0777 -i.bake -pe A": "perl code A",
		"perl -Mfeature=say -F: -e A":    "perl code A",
		"perl -pie x":                    "perl file x",
		"ruby -rtime -E utf-8 -ne A":     "ruby code A",
		"ruby":                           "ruby stdin",
		"awk -F : -v a=b A x":            "awk code A",
		"gawk-5.1 -e A --source=B x":     "awk code A code B",
		"mawk -f x.awk y":                "awk file x.awk",
		"awk -f - y":                     "awk stdin",
		"awk":                            "awk",
		"python3-config --libs":          "",
		"perldoc -e A":                   "",
	} {
		args := words(line)
		in, ok := Interprets(args[0].String(), args[1:])
		got := in.Language
		for _, code := range in.Code {
			got += " code " + code.String()
		}
		if in.File != nil {
			got += " file " + in.File.String()
		}
		if in.Stdin {
			got += " stdin"
		}
		if got != want || ok != (want != "") {
			t.Errorf("%s: got %q, %t; want %q", line, got, ok, want)
		}
	}
}
