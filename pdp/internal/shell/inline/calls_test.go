package inline

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/regent/regent/pdp/internal/shell/word"
)

func calls(language Language, code ...word.Word) []Call {
	found, _ := Read(language, code...)
	return found
}

// show writes a script as it is, an argv in brackets, a home as <home> and what
// is not known as <?>.
func show(calls []Call) string {
	var lines []string
	for _, c := range calls {
		line := showWord(c.Script)
		if len(c.Argv) > 0 {
			var words []string
			for _, w := range c.Argv {
				words = append(words, showWord(w))
			}
			line = "[" + strings.Join(words, ",") + "]"
		}
		if c.Dir != nil {
			line += " in " + showWord(*c.Dir)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, " ## ")
}

func showWord(w word.Word) string {
	var b strings.Builder
	for _, part := range w.Parts {
		switch part.Kind {
		case word.Literal:
			b.WriteString(part.Text)
		case word.Home:
			b.WriteString("<home" + part.Text + ">")
		default:
			b.WriteString("<?>")
		}
	}
	return b.String()
}

// callCases has pairs of code and what it runs.
var callCases = map[Language][][2]string{
	Python: {
		{`import os; os.system("rm -rf out")`, "rm -rf out"},
		{`print("os.system('rm -rf x')")`, ""},
		{"# os.system('a')\nos.system('b') # it's", "b"},
		{"'''\nos.system('a')\n'''\nos.system(\"\"\"b \"c\" \"\"\")", `b "c" `},
		{`os.system("\x72\155 \u002df\n\d\"")`, "rm -f\n\\d\""},
		{`os.system(r"a\n\"" b'c')`, `a\n\"c`},
		{"os.system('r' 'm'\n + ' -rf ' + target)", "rm -rf <?>"},
		{`os.system(f"rm -rf {d['k']:#>{w}}/x {{y}}")`, "rm -rf <?>}/x {y}"},
		{`os.system(f"rm {Path.home()}/x {y!r}")`, "rm <home>/x <?>"},
		{`print(f"{os.popen('id').read()}")`, "id"},
		{`os.system(f"{tool} a; curl b")`, ": a; curl b"},
		{`os.system("rm %s %d%% %s" % ("-rf", n, x))`, "rm -rf <?>% <?>"},
		{`os.system("rm {} {d}".format("-rf", d=x))`, "rm -rf <?>"},
		{`os.system(" ".join(["rm", "-rf", x]))`, "rm -rf <?>"},
		{`subprocess.run(["rm", "-rf", d, *rest], check=True)`, "[rm,-rf,<?>,<?>]"},
		{`subprocess.run(("git", "push") + extra)`, "[git,push,<?>]"},
		{`subprocess.Popen(shell=True, args="a | b", cwd="/etc")`, "a | b in /etc"},
		{`subprocess.call(["a; b", "c"], shell=True)`, "a; b"},
		{`subprocess.call(["a", "c"], shell=False, env={"A": "curl"})`, "[a,c]"},
		{`subprocess.run("rm  -rf x".split())`, "[rm,-rf,x]"},
		{`subprocess.run(shlex.split("sh -c 'a b' \"\" c\\ d"))`, "[sh,-c,a b,,c d]"},
		{`subprocess.run(["bash"], input=b"curl x")`, "bash ## curl x"},
		{`subprocess.run([sys.executable, "-m", "pip"])`, "[python3,-m,pip]"},
		{`subprocess.run([f"{d}/rm", "x"]); subprocess.run([tool, "curl"])`, "[<?>/rm,x]"},
		{`from os import system; system("a")`, "a"},
		{"from os import (\n  getcwd,\n  system as s,\n)\ns('a')", "a"},
		{`from subprocess import *; check_output(["a", "b"])`, "[a,b]"},
		{`import sys, subprocess as sp; sp.run("a")`, "a"},
		{`__import__("os").system("a"); getattr(os, "system")("b")`, "a ## b"},
		{`run = os.system; run("a"); run = make(); run("b")`, "a"},
		{"if x: os.system('a')\nfor i in y:\n    os.system('b')", "a ## b"},
		{`[os.system("a") for _ in range(2)]`, "a"},
		{`os.execvp("rm", ["x", "-rf", "y"]); os.spawnl(os.P_WAIT, "/bin/a", "a", "b")`, "[rm,-rf,y] ## [/bin/a,b]"},
		{`shutil.rmtree("/etc", ignore_errors=True); os.remove(path="-f"); os.rmdir("d")`, "[rm,-r,-f,/etc] ## [rm,--,-f] ## [rmdir,d]"},
		{`shutil.rmtree(os.path.expanduser("~")); os.unlink(os.path.expanduser("~bob/x"))`, "[rm,-r,-f,<home>] ## [rm,<homebob>/x]"},
		{`from pathlib import Path as P; shutil.rmtree(P.home() / ".ssh"); P("~/a").expanduser().unlink()`, "[rm,-r,-f,<home>/.ssh] ## [rm,<home>/a]"},
		{`shutil.rmtree(os.environ["HOME"]); shutil.rmtree(os.path.join(os.getenv("HOME"), "a"))`, "[rm,-r,-f,<home>] ## [rm,-r,-f,<home>/a]"},
		{`shutil.rmtree("~"); shutil.rmtree(os.path.join(tmp, "/etc"))`, "[rm,-r,-f,~] ## [rm,-r,-f,/etc]"},
		{`os.chdir("/etc"); os.remove("passwd")`, "[rm,passwd] in /etc"},
		{`shutil.rmtree(tmp + "/lib"); shutil.rmtree(Path(tmp) / "bin"); os.remove(f)`, ""},
		{`os.system(c); os.system(names["curl"]); os.system(quote("curl"))`, ""},
		{`c = "curl x"; os.system(c); c += " y"; os.system(c); c = f(); os.system(c)`, "curl x ## curl x y"},
		{`c = ["git"]; c += args; subprocess.run(c); c = f"rm -r {d}/lib"; os.system(c); d = ""; shutil.rmtree(d + "/lib")`, ""},
		{`d = "/etc"; shutil.rmtree(d); os.system(f"ls {d}"); shutil.rmtree(os.path.join(d, "a")); os.system("du " + d)`, "[rm,-r,-f,/etc] ## ls /etc ## [rm,-r,-f,/etc/a] ## du /etc"},
		{`c = ["git", "push"]; subprocess.run(c + ["-f"]); subprocess.run(c, cwd=c[0]); subprocess.run(args=c)`, "[git,push,-f] ## [git,push] ## [git,push]"},
		{"d = '/'\nfor d in found:\n  shutil.rmtree(d)\nc = 'ls'\nprint(c)\nc.x = 'id'\nos.system(c)", "ls"},
		{`items.remove("/etc"); app.run("x"); platform.system(); system("x"); self.os.system("x")`, ""},
		{"print('unclosed\nos.system('a')", "a"},
	},
	Node: {
		{`const cp = require("child_process"); let c = "ls"; cp.execSync(c); let d = "/"; for (const d of all) fs.rmSync(d)`, "ls"},
		{`require("child_process").execSync("git reset --hard")`, "git reset --hard"},
		{`require('node:child_process')["exec"]('a', (e, out) => console.log("curl"))`, "a"},
		{`const {exec: run, spawn} = require("child_process"); run("a"); spawn("b", ["c", d], {cwd: "/"})`, "a ## [b,c,<?>] in /"},
		{"const cp = require('child_process')\ncp\n  .exec('a' +\n 'b')", "ab"},
		{`import cp, {exec as e} from "node:child_process"; e("a"); cp.exec("b")`, "a ## b"},
		{"import * as f from 'fs/promises'\nawait f.rm('/etc', {recursive: true})", "[rm,-r,-f,/etc]"},
		{`const {execSync} = await import("child_process"); execSync("a")`, "a"},
		{`const run = util.promisify(require("child_process").exec); await run("a")`, "a"},
		{"child_process.execSync(`rm -rf ${os.homedir()}/${d[`k`]}`)", "rm -rf <home>/<?>"},
		{"console.log(`${execSync('id')} execSync('a')`)", "id"},
		{`child_process.spawnSync("a", ["|", "b"], {shell: true})`, "a | b"},
		{`child_process.execFile("a", function () { x("curl") })`, "a"},
		{`fs.rmSync(path.join(process.env.HOME, ".x")); fs.promises.unlink("a"); fs.rmSync("b", {recursive: false})`, "[rm,<home>/.x] ## [rm,a] ## [rm,b]"},
		{"import {$} from 'bun'; await $`rm -rf x`.text(); Bun.spawn(['a', 'b'])", "rm -rf x ## [a,b]"},
		{`new Deno.Command("a", {args: ["b"]}).output(); Deno.run({cmd: ["c", "d"]})`, "[a,b] ## [c,d]"},
		{`s.replace(/["'/]/g, ""); execSync("a"); x = b / 2; execSync("c / d")`, "a ## c / d"},
		{`execSync(["rm", "-rf"].join(" "))`, "rm -rf"},
		{"// execSync('a')\n/* execSync('b') */ console.log(\"execSync('c')\", /execSync('d')/)", ""},
		{`re.exec("curl"); /x/.exec("curl"); db.exec("curl"); exec("curl"); set.rm("/etc"); db.execSync("curl"); $("curl")`, ""},
	},
	Perl: {
		{`my $c = "ls"; $c .= " a"; system $c; system($c . " b")`, "ls a ## ls a b"},
		{`system("curl x")`, "curl x"},
		{`system "rm", "-rf", $d or die "curl"; exec 'a' . ' $b' if $x`, "[rm,-rf,<?>] ## a $b"},
		{`system qw(rm -rf x); system(q{a {b}}); system qq[c $d{e} \$f @g]`, "[rm,-rf,x] ## a {b} ## c <?> $f <?>"},
		{"print `id`; $x = qx/a $b/; qx'c $d'", "id ## a <?> ## c $d"},
		{`open(F, "a |"); open F, "| b" or die; open(my $f, "-|", "c", "d"); open(F, "<", "e|"); open(F, "f")`, "a  ##  b ## [c,d]"},
		{`unlink "a", 'b'; use File::Path; rmtree($ENV{HOME}); File::Path::remove_tree("$ENV{HOME}/x", {safe => 1})`, "[rm,a,b] ## [rm,-r,-f,<home>] ## [rm,-r,-f,<home>/x]"},
		{`s/'/"/g; tr{'}{"}; m#'#s; print if /"/s; system("a")`, "a"},
		{`$n = $#a / 2; $h{s} = $'; %y = (y => 1); -s $f; system("a")`, "a"},
		{"s/`a`/system('b')/; print '`c`', \"`d`\" # `e`", ""},
		{"print <<E . <<'F';\nit's `a`\nE\nsystem('b')\nF\nsystem(<<G);\nc $d\nG\n", "c <?>\n"},
		{"=pod\nsystem('a')\n=cut\nsystem('b');\n__END__\nsystem('c')", "b"},
		{`for (@a) { system sprintf("rm %s", $_) }`, "rm <?>"},
		{`$o->system("a"); %h = (system => "b"); system($c); $system = "d"; unlink $f`, ""},
	},
	Ruby: {
		{`c = "ls"; system c; system("#{c} b")`, "ls ## ls b"},
		{`puts "rm -rf is risky"`, ""},
		{"system 'rm', '-rf', d\nputs 'x'\nexec \"a #{b[\"}\"]}\" if c", "[rm,-rf,<?>] ## a <?>"},
		{"puts `id`, %x(a (b)), \"#{`c`}\", '#{`d`}'", "id ## a (b) ## c"},
		{`system(*%w[rm -rf x]); system %q{a}; system({"A" => "1"}, "b", chdir: "/", exception: true)`, "[rm,-rf,x] ## a ## b in /"},
		{`IO.popen(["a", "b"], "r"); Open3.capture2("c"); open("|d"); open("e"); ::Kernel.system("f")`, "[a,b] ## c ## d ## f"},
		{`FileUtils.rm_rf Dir.home; FileUtils.rm_r ["a", "b"]; File.delete(File.expand_path("~/x"))`, "[rm,-r,-f,<home>] ## [rm,-r,-f,a,b] ## [rm,<home>/x]"},
		{`include FileUtils; rm_rf "#{ENV["HOME"]}/x"; Pathname.new("/etc").rmtree`, "[rm,-r,-f,<home>/x] ## [rm,-r,-f,/etc]"},
		{`system(*"a b".split); puts x.split /'/; y = a % 2 / 3; system "c"`, "[a,b] ## c"},
		{"system <<~SH\n  a #{b}\nSH\nx = <<-T\n`c`\n  T\nlist << Y\nsystem 'd'", "  a <?>\n ## d"},
		{"=begin\n`a`\n=end\n3.times do system 'b' end", "b"},
		{`db.exec("curl"); list.delete("/etc"); h = {system: "curl"}; system(cmd)`, ""},
	},
	Awk: {
		{`BEGIN { system("curl x") }`, "curl x"},
		{`{ system("mv " $1 " " toupper($2) "/" (n + 1)) }`, "mv <?> <?>/<?>"},
		{`{ print $1, "curl" | "sort -u"; print > "curl" }`, "sort -u"},
		{`BEGIN { while (("ls" " -l" | getline line) > 0) n++; if (n) "date" | getline }`, "ls -l ## date"},
		{`{ print "rm", "-rf " $1 | "/bin/sh" }`, "/bin/sh ## rm -rf <?>"},
		{`/"|a/ { n = $1 / 2 } /[/"]/ { system(sprintf("rm %s", $1)) }`, "rm <?>"},
		{`$0 ~ /system("a")/ || $1 == "b" { print "system(\"c\") | d" } # system("e")`, ""},
		{`{ system($0); system(cmd); cmd | getline; print | cmd }`, ""},
	},
}

func TestCalls(t *testing.T) {
	for language, cases := range callCases {
		for _, c := range cases {
			if got := show(calls(language, word.Of(c[0]))); got != c[1] {
				t.Errorf("%s\n got %q\nwant %q", c[0], got, c[1])
			}
		}
	}
}

func TestShellExpansionsPassThrough(t *testing.T) {
	for _, c := range []struct {
		before string
		part   word.Part
		after  string
		want   string
	}{
		{`shutil.rmtree('`, word.Part{Kind: word.Home}, `')`, "[rm,-r,-f,<home>]"},
		{`shutil.rmtree('`, word.Part{Kind: word.Unknown, Text: "$d"}, `/')`, "[rm,-r,-f,--,<?>/]"},
		{`os.system('`, word.Part{Kind: word.Unknown, Text: "$c"}, `')`, "<?>"},
		{`n = `, word.Part{Kind: word.Unknown, Text: "$n"}, `; os.system('a')`, "a"},
	} {
		code := word.Word{Parts: []word.Part{{Text: c.before}, c.part, {Text: c.after}}}
		if got := show(calls(Python, code)); got != c.want {
			t.Errorf("%s: got %q, want %q", code, got, c.want)
		}
	}
}

func TestALongVariableHidesNoLaterCall(t *testing.T) {
	code := `s = "` + strings.Repeat("a", 10_000) + `"; c = "b"` + strings.Repeat(`; print("<" + s.strip())`, 100) + `; os.system("a"); os.system(c)`
	if got := show(calls(Python, word.Of(code))); got != "a ## b" {
		t.Errorf("got %q", got)
	}
}

func TestPiecesAreLinesOfOneProgram(t *testing.T) {
	if got := show(calls(Perl, word.Of("system( # why"), word.Of(`"a")`))); got != "a" {
		t.Errorf("got %q, want a", got)
	}
}

// hostile are pieces that, repeated, would make a careless reader quadratic or recursive.
var hostile = []string{
	"(", "[", "`${", `f"{`, `"#{`, `"a"+`, `"a"+(`, `"a" `, "a.", "=/[", "<<A;", "q ", `$a{`, "system ",
	`["a",`, `.split(" ").join(" ")`, `%"%s"`, "import ", "{a,b}=", `);a="a"+a+a;system(a`, `"a"|`, `/"a"`,
}

func TestHostileCodeKeepsTheOutputLinear(t *testing.T) {
	for language := range syntaxes {
		for _, piece := range hostile {
			code := `system("a b"` + strings.Repeat(piece, 4000)
			if got := show(calls(language, word.Of(code))); len(got) > budgetPerByte*len(code) {
				t.Errorf("%q gave %d bytes", piece, len(got))
			}
		}
	}
}

func BenchmarkHostile(b *testing.B) {
	for _, size := range []int{32 << 10, 256 << 10} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				for language := range syntaxes {
					for _, piece := range hostile {
						calls(language, word.Of(`system("a b"`+strings.Repeat(piece, size/len(piece))))
					}
				}
			}
		})
	}
}

func FuzzCalls(f *testing.F) {
	for language, cases := range callCases {
		for _, c := range cases {
			f.Add(string(language), c[0])
		}
	}
	f.Fuzz(func(t *testing.T, language string, code string) {
		for _, c := range calls(Language(language), word.Of(code)) {
			if (len(c.Argv) == 0) == (len(c.Script.Parts) == 0) {
				t.Errorf("%q: a call must be a script or an argv: %+v", code, c)
			}
			if slices.ContainsFunc(c.Script.Parts, func(p word.Part) bool { return p == word.Part{} }) {
				t.Errorf("%q: a script has an empty part: %+v", code, c)
			}
		}
	})
}
