package inline

import (
	"strings"
	"testing"

	"github.com/regent/regent/pdp/internal/shell/word"
)

func TestUses(t *testing.T) {
	for _, c := range []struct {
		language   Language
		code, want string
	}{
		{Python, `open("a"); open("b", "wb"); open(file="c", mode="a"); open("d", "r+"); open(x)`, "read a, write b, write c, read d, write d"},
		{Python, "p = os.path.expanduser('~/k')\nwith open(p) as f: pass\np = g()\nopen(p)", "read <home>/k"},
		{Python, "p = Path.home() / 'k'\np.read_text(); Path('b').write_text('x'); Path('c').open('w')", "read <home>/k, write b, write c"},
		{Python, `(folder / "k").read_bytes(); open(f"{d}/lib/x", "w")`, "read <?>/k, write <?>/lib/x"},
		{Python, `os.chdir("/a"); shutil.copy("b", "/c"); os.rename("d", "e")`, "read /a/b, write /c, delete /a/d, read /a/d, write /a/e"},
		{Python, `print(os.environ["A"], os.getenv("B"), len(os.environ["C"])); print(dict(os.environ)); f(os.environ["D"])`, "print A, print B, print *"},
		{Python, `print("open('a')") # open("b")`, ""},
		{Node, `require("fs").readFileSync(os.homedir() + "/k"); fs.promises.writeFile("b", x); console.log(process.env.A)`, "read <home>/k, write b, print A"},
		{Ruby, `puts File.read("#{Dir.home}/k"); File.open("b", "w")`, "read <home>/k, write b"},
		{Perl, `open(F, "<", "a"); open F, ">> b"; open(my $f, "<:raw", "$ENV{HOME}/c"); open(F, "ls |")`, "read a, write b, read <home>/c"},
		{"php", `echo file_get_contents(getenv("HOME") . "/k"); fopen("a", "r"); fopen("b", "w");`, "read <home>/k, read a"},
	} {
		_, uses := Read(c.language, word.Of(c.code))
		if !c.language.Reads() {
			uses = PlainReads(word.Of(c.code))
		}
		var got []string
		for _, use := range uses {
			got = append(got, string(use.Access)+" "+showWord(use.Word))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s\n got %q\nwant %s", c.code, got, c.want)
		}
	}
}
