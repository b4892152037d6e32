package terminal

import (
	"slices"
	"strings"
	"testing"

	"github.com/regent/regent/pdp/internal/shell/bash"
)

const maxBytes = 256 << 10

// summary lists the distinct commands, then the distinct causes in brackets.
func summary(a *bash.Analyser) string {
	var out []string
	add := func(s string) {
		if !slices.Contains(out, s) {
			out = append(out, s)
		}
	}
	analysis := a.Result()
	for _, command := range analysis.Commands {
		line := command.Program.String()
		for _, arg := range command.Args {
			line += " " + arg.String()
		}
		add(line)
	}
	for _, unresolved := range analysis.Unresolved {
		add("[" + string(unresolved.Cause) + "]")
	}
	return strings.Join(out, "; ")
}

func TestTexts(t *testing.T) {
	for _, c := range []struct {
		text  string
		enter Enter
		want  string
	}{
		{"ls -l", PressEnter, "ls -l"},
		{"ls\rpwd\r\nid\n", NoEnter, "ls; pwd; id"},
		{"echo café 日本語", DefaultEnter, "echo café 日本語"},
		{"# a note", PressEnter, ""},
		{"ls\nrm -rf x", NoEnter, "ls; rm -rf x; [partial]"},
		{"ls\n ", NoEnter, "ls; [partial]"},
		{"echo \\\r\nid", PressEnter, "echo id; echo; id"},

		{"", NoEnter, ""},
		{"\r\n", PressEnter, ""},
		{"\x03", DefaultEnter, ""},
		{"\x04", PressEnter, ""},
		{"\x1a\n", NoEnter, ""},
		{"\x0c", NoEnter, ""},
		{"\x03\x03", NoEnter, "[editing]"},

		{"\x03rm -r", PressEnter, "rm -r; [editing]"},
		{"\x03rm -r", DefaultEnter, "rm -r; [editing]; [partial]"},
		{"rm\t-r", DefaultEnter, "rm -r; [editing]"},
		{"ié\x7fd", PressEnter, "id; [editing]"},
		{"echo a\x15ls b \x17c", PressEnter, "ls c; [editing]"},
		{"ls\x03id", PressEnter, "ls; id; [editing]"},
		{"ls\x0fid", PressEnter, "ls; id; [editing]"},
		{"\x1b[200~id\x1b[201~", PressEnter, "id; [editing]"},
		{"\x1b[A", DefaultEnter, "[editing]"},
		{"ls\x1b\rid", PressEnter, "ls; id; [editing]"},
		{"i\x00d", PressEnter, "id; [editing]"},
		{"i\u009bd", PressEnter, "id; [editing]"},
		{"i\xe1d", PressEnter, "id; [editing]"},
		{"Up", PressEnter, "Up; [editing]"},
		{"up", PressEnter, "up"},
	} {
		a := bash.NewAnalyser(maxBytes)
		Texts(a, []string{c.text}, Settings{Enter: c.enter})
		if got := summary(a); got != c.want {
			t.Errorf("%q with enter %d: got %q, want %q", c.text, c.enter, got, c.want)
		}
	}
}

func TestAFinalEnterIsNotDoubled(t *testing.T) {
	a := bash.NewAnalyser(maxBytes)
	Texts(a, []string{"rm -r \\\n"}, Settings{Enter: PressEnter})
	if got := summary(a); !strings.Contains(got, "[partial]") {
		t.Errorf("got %q, want a partial write", got)
	}
}

func TestKeys(t *testing.T) {
	for pieces, want := range map[string]string{
		"rm -r|f|Space|x|Enter":    "rm -rf x",
		"ls|^J|id|C-m|pwd|Enter":   "ls; id; pwd",
		"ls|Return|id|Return":      "ls; id",
		"cat <<E\nhi\nE|KP_Enter":  "cat",
		"rm -r |Return| -f|Enter":  "rm -r; -f; rm -r Return -f",
		"rm |minus|f|Return":       "rm -f; rm minusf",
		"shift+l|s|Enter":          "Ls; shift+ls",
		"git |--delete| a-z|Enter": "git --delete a-z",
		"make |down|Enter":         "make; make down; [editing]",
		"ls":                       "ls; [partial]",
		"Return|^J":                "Return",
		"Up|Enter":                 "[editing]",
		"C-c|Enter":                "",
		"C-c|ls|Enter":             "ls; [editing]",
		" up\n":                    "up; [editing]",
	} {
		a := bash.NewAnalyser(maxBytes)
		Keys(a, strings.Split(pieces, "|"), Settings{})
		if got := summary(a); got != want {
			t.Errorf("%q: got %q, want %q", pieces, got, want)
		}
	}
}

func TestTooManySpellingsAreRefused(t *testing.T) {
	a := bash.NewAnalyser(maxBytes)
	Keys(a, strings.Fields("a ret b Ret c RET d return"), Settings{})
	if got := summary(a); !strings.Contains(got, "[editing]") {
		t.Errorf("got %q, want a refusal", got)
	}
}

func TestKeyNames(t *testing.T) {
	for sent, names := range map[string]string{
		"\r":         "Enter Return ENTER enter KP_Enter KPEnter C-m C-M ^M ^m ctrl+m CTRL_M",
		"\n":         "^J C-j Linefeed",
		"\x03":       "C-c c-c ^C ctrl+c Ctrl-C Control+C CTRL_C Control_L+c",
		" ":          "Space space SPACE",
		"\t":         "Tab C-i",
		"\x1b":       "Escape Esc C-[ ^[",
		"\x7f":       "BSpace BackSpace Backspace",
		"\x1bx":      "M-x A-x alt+x Meta-x ALT_x",
		"\x1b\r":     "S-Enter ctrl+Return M-Enter",
		"\x1b[A":     "Up UP_ARROW ArrowUp",
		"\x1b[1;2A":  "S-Up shift+up",
		"\x1b[1;8D":  "C-A-S-Left S-M-C-Left",
		"\x1b[15~":   "F5 f5",
		"\x1b[5;5~":  "C-PageUp ctrl+Page_Up C-PPage",
		"\x1b[86;6u": "ctrl+shift+V",
		"":           "q ls Enter! --delete C- C-foo a-z c++ m_x ^ ^a^b Minus re-turn",
	} {
		for name := range strings.FieldsSeq(names) {
			if got, ok := keyNamed(name); got != sent || ok != (sent != "") {
				t.Errorf("%s sends %q, %t; want %q", name, got, ok, sent)
			}
		}
	}
}

func TestReplies(t *testing.T) {
	s := Settings{Replies: []string{"q", "n", "Down", "Space", "yes\n"}}
	for text, passes := range map[string]bool{
		"q": true, "q\r\n": true, "yes": true, " ": true, "\x1b[B": true, "\x1bOB\r": true,
		"qq": false, "Q": false, "q\nq": false, "\x1b[A": false,

		"ls -l\n": true, "ls # a note\n": true, " # a note\n": true, "x=1; echo $x\n": true,
		"[ -f x ] && id\n": true, "for f in a b; do\nls $f\ndone\n": true, "(cd x; ls)\n": true,

		"#; id\n": false, "\\\n#; id\n": false, "=1 id\n": false, "1+=x id\n": false, "ohup id\n": false,
		"(cat <<E\nid\nE\n)\n": false,
	} {
		a := bash.NewAnalyser(maxBytes)
		Texts(a, []string{text}, s)
		if got := summary(a); (len(a.Result().Unresolved) == 0) != passes {
			t.Errorf("%q: got %q, want passing to be %t", text, got, passes)
		}
	}
}

func FuzzKeys(f *testing.F) {
	f.Add("ls", "Return", "\x1b[A\x17\r")
	f.Add("C-M-", "alt+ ", "q")
	f.Fuzz(func(t *testing.T, first, second, third string) {
		a := bash.NewAnalyser(maxBytes)
		Keys(a, []string{first, second, third, "left on the line"}, Settings{Replies: []string{"q"}})
		if len(a.Result().Unresolved) == 0 {
			t.Error("a write with no final Enter is resolved")
		}
	})
}
