package bash

import (
	"fmt"
	"strings"
	"testing"
)

// check compares what show makes of each example's analysis.
func check(t *testing.T, show func(*Analysis) string, all ...example) {
	t.Helper()
	for _, e := range all {
		if got := show(analyse(e.script)); got != e.want {
			t.Errorf("%q\n got %s\nwant %s", e.script, got, e.want)
		}
	}
}

// ofZ shows the first command that is called z, sh or python.
func ofZ(show func(Command) string) func(*Analysis) string {
	return func(a *Analysis) string {
		for _, c := range a.Commands {
			if c.Program.Is("z") || c.Program.Is("sh") || c.Program.Is("python") {
				return show(c)
			}
		}
		return "no such command"
	}
}

func TestDirs(t *testing.T) {
	check(t, ofZ(func(c Command) string { return showDirs(c.Dirs) }),
		example{"z", "()"},
		example{"cd a && cd b/c && z", "(a b/c)"},
		example{"cd /a; z", "(/a)()"},
		example{"cd /a || exit; z", "(/a)"},
		example{"cd /a || z", "()"},
		example{"cd a && cd .. && cd && cd b && z", "(~ b)"},
		example{"(cd /a); cd /b | c; z", "()"},
		example{"cd /a && cd /b && cd - && z", "(/a)"},
		example{"pushd /a && popd && z", "()"},
		example{`cd "$x" && z`, "(?)"},
		example{"f() { cd /a; }; f; z", "(/a)()"},
		example{"CDPATH=/; cd etc && z", "(etc)(//etc)"},
		example{"while a; do cd b; done; z", "()(b)(b b)(#)"},
		example{"a && HOME=/b; cd && z", "(?)(/b)(~)"},
		example{"env -C /a z", "(/a)"},
		example{"sudo -D a z", "(a)"},
		example{"ssh host z", "(~)"},
		example{"docker exec box z", "(#)"},
		example{"docker exec -w /a box z", "(/a)"},
	)
}

func TestDirsAreBoundedAndKeepTheRoot(t *testing.T) {
	found := analyse("cd /; cd a; cd b; cd c; cd d; cd e; cd f; cd g; z")
	dirs := found.Commands[len(found.Commands)-1].Dirs
	if shown := showDirs(dirs); len(dirs) > maxDirs || !strings.HasPrefix(shown, "(/ a b c d e f g)(/)") || !strings.HasSuffix(shown, "(#)") {
		t.Errorf("got %s", shown)
	}
}

func TestFlow(t *testing.T) {
	check(t, ofZ(func(c Command) string { return fmt.Sprint(c.Feeders, c.CodeFrom) }),
		example{"a; b | c | z", "[1 2] []"},
		example{"a | z <f", "[] []"},
		example{"a | { b; z; }", "[0] []"},
		example{"a | sudo sh", "[0] [0]"},
		example{"a | xargs sh -c", "[] [0]"},
		example{"sh < <(a)", "[0] [0]"},
		example{"sh <(a | b)", "[] [0 1]"},
		example{"a | tee >(sh)", "[0 1] [0 1]"},
		example{"a -o >(sh)", "[0] [0]"},
		example{`sh <<<"$(a)"`, "[0] [0]"},
		example{`x=$(a); b; echo "$x" | sh`, "[0 2] [0 2]"},
		example{`x=$(a); b; python -c "print($x)"`, "[] [0]"},
		example{`x=$(a); b && x=c; sh -c "${x%d}"`, "[] [0]"},
		example{`a | while read l; do sh -c "$l"; done`, "[0] [0]"},
		example{"a; sh f", "[] []"},
	)
	check(t, func(a *Analysis) string { return fmt.Sprint(a.Unresolved[0].CodeFrom) }, example{"a; $(b)", "[1]"}, example{"a | $SHELL", "[0]"})
}

func TestInputAndCodeFile(t *testing.T) {
	check(t, ofZ(func(c Command) string {
		switch {
		case c.Input != nil:
			return showWord(*c.Input)
		case c.CodeFile != nil:
			return "file " + showWord(*c.CodeFile)
		}
		return ""
	}),
		example{"z <<-E\n\ta $x\n\tE", "'a '?'\n'"},
		example{"echo -n a | sudo z", "a"},
		example{`printf '%s-%b' a '\x41' | cat | z`, "a-A"},
		example{"echo a >f | z", ""},
		example{"echo() { b; }; echo a | z", ""},
		example{"sh -e ~/f a", "file ~/f"},
		example{"sh <f", "file f"},
		example{"python f.py", "file f.py"},
	)
}

func TestWrapped(t *testing.T) {
	check(t, func(a *Analysis) string { return fmt.Sprint(a.Commands[0].Wrapped) },
		example{"sudo -u x a -b", "[{2 4}]"},
		example{"bash -ec a", "[{1 2}]"},
		example{`find . -exec a {} \; -delete -ok b \;`, "[{2 4} {7 8}]"},
		// The variable may end the command, so find may be the one that gets -delete.
		example{`find . -exec a "$x" -delete \;`, "[{2 3}]"},
		example{"go test -exec a", "[]"},
	)
}

func TestRedirects(t *testing.T) {
	check(t, func(a *Analysis) string {
		var all []string
		for _, r := range a.Redirects {
			all = append(all, fmt.Sprint(showWord(r.Target), showDirs(r.Dirs), " ", r.Writes, " ", r.Command))
		}
		return strings.Join(all, "; ")
	},
		example{"a <b >c 2>>d", "b() false 0; c() true 0; d() true 0"},
		example{"a &>b >&c 1<>d >|e", "b() true 0; c() true 0; d() true 0; e() true 0"},
		example{"a 2>&1 >&- <&3 <<<b > >(c) < <(d)", ""},
		example{"cd /a && { b; } >~/c; >$d", "~/c(/a) true -1; ?...(/a)() true -1"},
		example{"timeout 5 a $(b) >c", "c() true 2"},
	)
}

func TestVariables(t *testing.T) {
	check(t, func(a *Analysis) string {
		var all []string
		for _, v := range a.Variables {
			all = append(all, fmt.Sprint(v.Name, "=", showWord(v.Value), " ", v.Command))
		}
		return strings.Join(all, "; ")
	},
		example{"A=1; B=$A c", "A=1 -1; B=1 0"},
		example{"A=1 timeout 5 b; env C=2 d", "A=1 1; C=2 3"},
		example{"export A=1 B; declare -x 'C=2'", "A=1 -1; B=? -1; C=2 -1"},
		example{"read A; for B in c; do :; done; : ${D:=e} $((F=1)) {G}<h", "A=? -1; B=c -1; D=e -1; F=# -1; G=? -1"},
		example{"export $(a)", "*=?... -1"},
		example{"n=$(a); ((n))", "n=? -1; *=? -1"},
		example{`n=$(a); [ "$n" -gt 1 ]; [ $n ]`, "n=? -1; *=?... -1"},
		example{"n=$(a | wc -l); ((n > COLUMNS))", "n=# -1"},
	)
}

var typedExamples = []example{
	{"a\nb\n", "a ; b"},
	{"a <<E\nhi!there\nE\n", "a"},
	{"a 'b\n", "a '' ; !partial"},
	{"a <<E\nb\n", "a ; !partial"},
	{"a \\\n", "a ; !partial"},
	{"a # \\\n", "a"},
	{"a &&\n", "a ; !partial"},
	{"a |\n", "a ; !partial"},
	{"if a; then\n", "a ; !partial"},
	{"bash -c 'a &&'\n", "=bash -c 'a &&' ; a ; !syntax"},
	{"exit()\n", "!syntax"},
	{"df.head()\n", "!syntax"},
	{"print(1)\na\n", "a ; !syntax"},
	{"$x\n", "!dynamic"},
	{"f() { $1; }; f a\n", "@f a ; a ; !dynamic"},
	{"exec <<<a\n", "exec ; a ; !dynamic"},
	{"!!\n", "!! ; !editing"},
	{"^a^b\n", "^a^b ; !editing"},
	{"a \"'!b'\"\n", "a '!b' ; !editing"},
	{"a \"$(b \"'\")\"\n!c\n", "b ' ; a ? ; !c ; !editing"},
	{"a '\n!b' \\!c \"d!\" [!e] != ! # !f\n", "a '\n!b' !c d! <[!e]> != !"},
	{"a $!b\n", "a #b ; a b"},
	{"f() { a <<E; }\n", "a ; !partial"},
	{"rm() { a; }\nrm\n", "rm ; a ; a"},
	{"x=a\nx=b; c @(d)\n$x\n", "c <@(d)> ; b ; a ; !dynamic"},
	{strings.Repeat("print(1)\n", 500) + "a \\\n -b\n'", "a -b ; '' ; !syntax ; !partial"},
}

func TestTyped(t *testing.T) {
	for _, e := range typedExamples {
		a := NewAnalyser(maxBytes)
		a.Typed(Text{Source: e.script})
		if got := showCommands(a.Result()); got != e.want {
			t.Errorf("%q\n got %s\nwant %s", e.script, got, e.want)
		}
	}
}

func TestSources(t *testing.T) {
	a := NewAnalyser(maxBytes)
	a.Script(Text{Source: "x=a; cd ~/.ssh"})
	a.Script(Text{Source: `b "$x"`})
	a.Refuse(Partial, "text is left on the line")
	a.Argv([]string{"sudo", "c", "$(d); *"}, "~/e")
	found := a.Result()
	var got []string
	for _, c := range found.Commands {
		got = append(got, fmt.Sprint(c.Source, showDirs(c.Dirs)))
	}
	if want := "0() 1()(~/.ssh) 3(~/e) 3(~/e)"; strings.Join(got, " ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := showCommands(found), "cd ~/.ssh ; b ? ; sudo c '$(d); *' ; c '$(d); *' ; !partial"; got != want || found.Unresolved[0].Source != 2 {
		t.Errorf("got %q and %+v, want %q", got, found.Unresolved, want)
	}
}

func TestSubshellsThatLookLikeArithmeticGetAdviceThatWorks(t *testing.T) {
	for _, line := range []string{"((a) )", "((cd d && a) || b)", "x=$((cd d; a) | b)", "((a | b) 2>&1) >f"} {
		if found := analyse(line).Unresolved; len(found) == 0 || !strings.Contains(found[0].Reason, "write `( (`") {
			t.Errorf("%s: got %+v", line, found)
		}
		if found := analyse(strings.ReplaceAll(line, "((", "( (")).Unresolved; len(found) > 0 {
			t.Errorf("%s, rewritten: got %+v", line, found)
		}
	}
}

func TestReasonsHoldNoValues(t *testing.T) {
	for _, script := range []string{"a 'secret", "secret)", "$secret a", `eval "$x secret"`, "sudo --x secret a", "a <<secret\n${x}secret", "for secret secret"} {
		found := analyse(script)
		if len(found.Unresolved) == 0 || strings.Contains(fmt.Sprint(found.Unresolved), "secret") {
			t.Errorf("%q: %+v", script, found.Unresolved)
		}
	}
}
