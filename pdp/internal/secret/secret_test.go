package secret

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

var (
	fillers   = regexp.MustCompile(`<([ahuUb])(\d+)>`)
	alphabets = map[string]string{
		"a": "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", "h": "0123456789abcdef", "U": "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567",
		"u": "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_", "b": "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+/",
	}
)

// fill makes up the random parts of a text, as in <h40> for 40 hex digits, and drops each
// "|". So this file has nothing that a scanner would take for a credential.
func fill(r *rand.Rand, text string) string {
	return fillers.ReplaceAllStringFunc(strings.ReplaceAll(text, "|", ""), func(filler string) string {
		var n int
		_, _ = fmt.Sscan(filler[2:len(filler)-1], &n)
		made, alphabet := make([]byte, n), alphabets[filler[1:2]]
		for i := range made {
			made[i] = alphabet[r.IntN(len(alphabet))]
		}
		return string(made)
	})
}

func hidden(text string) string {
	out := []byte(text)
	for _, span := range Find("", text) {
		copy(out[span.Start:span.End], strings.Repeat("\x00", span.End-span.Start))
	}
	return regexp.MustCompile("\x00+").ReplaceAllString(string(out), "#")
}

func TestTokensAreFoundWhole(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for form := range strings.FieldsSeq(`ghp_<a36> ghs_<a36> github_pat_<a22>_<a59> glpat-<u20> glrt-<a20> npm_<a36> pypi-AgEI<u90>
		AKIA<U16> ASIA<U16> AIza<u35> ya29.<u100> GOCSPX-<u28> dop_v1_<h64> sk-<a48> sk-proj-<u120> sk-ant-api03-<u93>AA sk-or-v1-<h64>
		hf_<a34> gsk_<a52> sk_live_<a24> rk_test_<a99> whsec_<a32> shpat_<h32> xoxb-|1234567890-1234567890-<a24> xapp-1-A<U10>-<h64>
		SG.<u22>.<u43> SK<h32> dapi<h32> hvs.<u90> dckr_pat_<u27> lin_api_<a40> eyJ<u33>.eyJ<u60>.<u43> AGE-SECRET-KEY-1<U58>
		glagent-<u50> nvapi-<u64> tvly-<a32> vcp_<a56> cfut_<a48> napi_<a64> phx_<a43> secret_<a43> sl.<u135> pat-na1-<h8>-<h4>-<h4>-<h4>-<h12>`) {
		for _, around := range []string{"%s", "key=%s\nnext", `{"k":"%s"}`, "use %s, then", `a\n%s\n`, "?t%%3D%s&x", "\x1b[32m%s\x1b[0m", "é%sé"} {
			for range 20 {
				text := fmt.Sprintf(around, fill(r, form))
				if got, want := hidden(text), fmt.Sprintf(around, "#"); got != want {
					t.Fatalf("%q became %q", text, got)
				}
			}
		}
	}
}

func TestCredentialsInContext(t *testing.T) {
	const begin, end = "-----BEGIN RSA PRI|VATE KEY-----", "-----END RSA PRI|VATE KEY-----"
	r := rand.New(rand.NewPCG(2, 2))
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(fill(r, text))) }
	for _, c := range [][2]string{
		{"postgres://app:<a12>@db:5432/x", "postgres://app:#@db:5432/x"},
		{"redis://:<a8>@cache", "redis://:#@cache"},
		{"mongodb+srv://u:p@<a4>@h/x?a=b@c", "mongodb+srv://u:#@h/x?a=b@c"},
		{"mysql://u:a#b/<a4>@h/x", "mysql://u:#@h/x"},
		{"https://u:<a8>@h/p@q", "https://u:#@h/p@q"},
		{"Server=db;User Id=sa;Password=<a9>!;Encrypt=true", "Server=db;User Id=sa;Password=#;Encrypt=true"},
		{"DSN=x;PWD={a;b};", "DSN=x;PWD={#};"},
		{"host=db password='a b' dbname=x", "host=db password='#' dbname=x"},
		{"jdbc:mysql://db/x?user=a&password=<a8>&ssl=1", "jdbc:mysql://db/x?user=a&password=#&ssl=1"},
		{"PGPASSWORD=<a8> psql", "PGPASSWORD=# psql"},
		{"AccountName=a;AccountKey=<b86>==;Endpoint", "AccountName=a;AccountKey=#;Endpoint"},
		{"?sv=2022&sig=<a40>%3D&se=1", "?sv=2022&sig=#&se=1"},
		{"aws_secret_access_key = <b40>\n", "aws_secret_access_key = #\n"},
		{`{\"SecretAccessKey\": \"<b40>\"}`, `{\"SecretAccessKey\": \"#\"}`},
		{"app:<a8>@tcp(db:3306)/shop", "app:#@tcp(db:3306)/shop"},
		{"jdbc:oracle:thin:scott/<a8>@db:1521:x", "jdbc:oracle:thin:scott/#@db:1521:x"},
		{"<SecretAccessKey><b40></SecretAccessKey>", "<SecretAccessKey>#</SecretAccessKey>"},
		{"api_key => '<a32>', apiKey := `<a32>`", "api_key => '#', apiKey := `#`"},
		{"VERCEL_TOKEN=<a24> AZURE_OPENAI_KEY: <h32> SECRET_KEY_BASE=<h128>", "VERCEL_TOKEN=# AZURE_OPENAI_KEY: # SECRET_KEY_BASE=#"},
		{`{"password": "<a24>!$<a4>", "b": 1}`, `{"password": "#", "b": 1}`},
		{"curl -u ann:<a24> -H 'Authorization: token <h40>'", "curl -u ann:# -H 'Authorization: token #'"},
		{"machine h login ann password <a24>", "machine h login ann password #"},
		{"DD_API_KEY=<h32>", "DD_API_KEY=#"},
		{"Authorization: Bearer <a40>", "Authorization: Bearer #"},
		{"Authorization: Basic " + encode("ann:<a9>"), "Authorization: Basic #"},
		{`"auth": "` + encode("ann:<a9>") + `"`, `"auth": "#"`},
		{"https://hooks.slack.com/services/T<U8>/B<U8>/<a24> ok", "https://hooks.slack.com/services/# ok"},
		{"bot123456789:AA<u33>/get", "bot123456789:#/get"},
		{"a\n" + begin + "\n<b64>\n<b64>\n<b10>==\n" + end + "\nb", "a\n#\nb"},
		{begin + "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,<h32>\n\n<b64>\n" + end, "#"},
		{`"` + begin + `\n<b64>\n<b7>\n` + end + `\n"`, `"#\n"`},
		{"1\t" + begin + "\n     2\t<b64>\n     3\t<b8>\n     4\t" + end, "1\t#"},
		{begin + "\n<b8>\n" + end, "#"},
		{begin + "\n<b64>\n<b20> (cut off)", "# (cut off)"},
		{"tail:\n<b64>\n<b12>\n" + end, "tail:\n#"},
		{"Private-Lines: 2\n<b64>\n<b22>\nPrivate-MAC: 1", "#\nPrivate-MAC: 1"},
		{"client-key-data: " + encode(begin+"\n<b64>"), "client-key-data: #"},
	} {
		if text := fill(r, c[0]); hidden(text) != c[1] {
			t.Errorf("%q became %q, want %q", text, hidden(text), c[1])
		}
	}
	if key := fill(r, "<b40>"); len(Find("SecretAccessKey", key)) != 1 || len(Find("digest", key)) != 0 {
		t.Error("a value's name does not decide whether it is a credential")
	}
}

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for _, form := range []string{
		"<h32> <h40> sha256:<h64> sha512-<b86>== h1:<b43>=", "id=<h8>-<h4>-<h4>-<h4>-<h12>", `{"next_page_token":"<a40>","cache_key":"<h32>"}`,
		"task-<h32> disk-<h8>-<h4>-<h4>-<h4>-<h12>", "sk-learn-pipeline-tutorial-2024-edition", "npm_config_registry hf_hub_download ghp_short",
		"global-<h32> glibc-<h32>", "pk_live_<a24>", "ssh-ed25519 AAAA<b64> ann@host", "data:image/png;base64,<b2000>",
		"https://example.com:8080/a@b ssh://git@host:22/x postgres://db:5432/x?user=a@b http://[::1]:80/@x",
		"postgres://app:${PASSWORD}@db postgres://app:$PW@db redis://:****@db amqp://u:[REDACTED]@h", "DB_PASSWORD=$DB_PASSWORD DB_PASSWORD=\n",
		"cd x;PWD=/home/ann host=x", "connect(host=host, password=password)", "Reset your password: see the help page",
		`api_key = os.environ["API_KEY"]`, "apiKey: process.env.OPENAI_API_KEY", "secret: /run/secrets/database1", "secret = loadSecretFromVault2024(x)",
		"def sign(private_key: ed25519.Ed25519PrivateKey):", "Basic understanding, bearer responsibilities-and-duties", `HasPrefix(s, "-----BEGIN PRI|VATE KEY-----") // or`,
		"CACHE_KEY=<h32> GPG_KEY=<h40> RUN_KEY=<h8>-<h4>-<h4>-<h4>-<h12> NEXT_PAGE_TOKEN=<a40> PUBLIC_KEY=<b43>=", "ghp_" + strings.Repeat("x", 36), "docker run -u 1000:1000 app:${PW}@tcp(db)",
		"password: required password = hashPassword2024(x) password: $2b$12$<a53> password_hash: <h64>", "password reset-instructions-are-here",
		`"ChangePassword": "arn:aws:iam::aws:policy/IAMUserChangePassword"`,
		"-----BEGIN CERTIFICATE-----\n<b64>\n-----END CERTIFICATE-----", "-----BEGIN PUBLIC KEY-----\n<b64>\n-----END PUBLIC KEY-----",
	} {
		for range 20 {
			if text := fill(r, form); hidden(text) != text {
				t.Fatalf("%q became %q", text, hidden(text))
			}
		}
	}
}

var nearMisses = []string{"eyJ-", "sk-", "://", "://a:", "apikey=", "password=", "pwd=x ", "-----BEGIN PRI" + "VATE KEY-----", "-----END PRI" + "VATE KEY-----", "Private-Lines: ", "Bearer ", "@tcp(", "password:a", "A_KEY>", "=", " "}

func TestSpansStayInTheText(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	pieces := append([]string{"<a40>", "@", "'", "{", "\n", "ghp_", "host=", ":", "\xff", "$", "/"}, nearMisses...)
	for range 20_000 {
		var text string
		for range r.IntN(8) {
			text += pieces[r.IntN(len(pieces))]
		}
		text = fill(r, text)
		for _, span := range Find("secret", text) {
			if span.Start < 0 || span.Start >= span.End || span.End > len(text) {
				t.Fatalf("%q has the span %v", text, span)
			}
		}
	}
}

// BenchmarkNearMisses repeats the start of a credential, which would show time that grows
// faster than the text.
func BenchmarkNearMisses(b *testing.B) {
	for _, piece := range nearMisses {
		for _, size := range []int{64 << 10, 1 << 20} {
			text := strings.Repeat(piece, size/len(piece))
			b.Run(fmt.Sprintf("%.12q/%d", piece, size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					Find("", text)
				}
			})
		}
	}
}

func TestEachKeyNameGivesAValueAway(t *testing.T) {
	value := fill(rand.New(rand.NewPCG(1, 2)), "<a32>")
	for _, name := range keyNames {
		if Find(name, value) == nil || Find("", strings.ToUpper(name)+": "+value) == nil {
			t.Errorf("%s is not found", name)
		}
	}
}
