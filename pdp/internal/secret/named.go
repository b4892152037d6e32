package secret

import (
	"bytes"
	"slices"
	"strings"
)

// keyNames end the names of settings whose value is a credential if it looks random. They
// are in small letters, with no separators. "token" and "key" alone name too much else.
var keyNames = [...]string{
	"apikey", "accesskey", "accountkey", "secretkey", "privatekey", "appkey", "applicationkey", "subscriptionkey", "masterkey",
	"accesstoken", "authtoken", "apitoken", "refreshtoken", "sessiontoken", "securitytoken", "privatetoken", "bottoken", "secret",
	"secretkeybase", "encryptionkey", "signingkey", "amzsignature", "password",
}

// notSecret are words in the names of variables such as CACHE_KEY, which hold no credential.
var notSecret = strings.Fields(`PUBLIC PUB PUBLISHABLE SITE GPG CACHE PAGE NEXT CONTINUATION SYNC IDEMPOTENCY PARTITION OBJECT S3 LOCK`)

// isSecretVariable reports whether a name is like VERCEL_TOKEN or AZURE_OPENAI_KEY.
func isSecretVariable(name string) bool {
	return (strings.HasSuffix(name, "_TOKEN") || strings.HasSuffix(name, "_KEY")) &&
		!slices.ContainsFunc(strings.Split(name, "_"), func(word string) bool { return slices.Contains(notSecret, word) })
}

var (
	nameBytes = classOf("AZaz09", "_-")
	// padding may stand on either side of the sign between a name and its value.
	padding  = classOf("", " \t\"'`\\")
	keyBytes = classOf("AZaz09", "+/_.~%-")
	// passwordEnds and urlEnds are the bytes that end a bare password, and a URL.
	passwordEnds = classOf("\x00 ", ";&\"'`\\")
	urlEnds      = classOf("\x00 ", "\"<>`\\")
)

const maxNameBytes, maxPasswordBytes = 32, 256

// assignment finds the credential after ":", "=", ":=", "=>" or an XML tag.
func assignment(text string, sign int) (Span, bool) {
	end := padding.skipBack(text, sign, 4)
	if !mayEndName(text[:end]) {
		return Span{}, false
	}
	start := nameBytes.skipBack(text, end, maxNameBytes)
	name, value := text[start:end], padding.skip(text, sign+1)
	if strings.HasPrefix(text[sign:], ":=") || strings.HasPrefix(text[sign:], "=>") {
		return namedValue(name, text, padding.skip(text, sign+2))
	}
	switch {
	case text[sign] != '=' || end != sign:
	case name == "sig" && start > 0 && text[start-1] == '&': // An Azure shared access signature.
		name = "secret"
	case hasSuffixFold(name, "password") || strings.EqualFold(name, "pwd"):
		if span, found := password(text, start, sign); found {
			return span, true
		}
	}
	return namedValue(name, text, value)
}

// mayEndName goes by the last two letters of the names that are looked for, which most others lack.
func mayEndName(text string) bool {
	if len(text) < 2 {
		return false
	}
	switch string([]byte{text[len(text)-2] | ' ', text[len(text)-1] | ' '}) {
	case "ey", "en", "et", "se", "re", "rd", "wd", "ig", "th":
		return true
	}
	return false
}

func hasSuffixFold(text, suffix string) bool {
	return len(text) >= len(suffix) && strings.EqualFold(text[len(text)-len(suffix):], suffix)
}

// namedValue finds a credential that only its name gives away.
func namedValue(name, text string, start int) (Span, bool) {
	if len(text)-start < 8 || !mayEndName(name) {
		return Span{}, false
	}
	plain := make([]byte, 0, maxNameBytes)
	for _, b := range []byte(name[max(0, len(name)-maxNameBytes):]) {
		if alphanumeric[b] {
			plain = append(plain, b|' ')
		}
	}
	isUUID := strings.Count(text[start:min(len(text), start+24)], "-") == 4
	isAuth := string(plain) == "auth" // As in the settings of Docker and npm.
	if !isAuth && (isUUID || !isSecretVariable(name)) && !slices.ContainsFunc(keyNames[:], func(end string) bool { return bytes.HasSuffix(plain, []byte(end)) }) {
		return Span{}, false
	}
	end := keyBytes.skip(text, start)
	for end < len(text) && text[end] == '=' {
		end++
	}
	if hasSuffixFold(name, "password") && end > start && !strings.HasPrefix(text[start:], "arn:") { // It may have any signs.
		for end < min(len(text), start+maxPasswordBytes) && !passwordEnds[text[end]] && strings.IndexByte(",<()}", text[end]) < 0 {
			end++
		}
	}
	if isAuth {
		return Span{start, end}, isLogin(text[start:end])
	}
	return Span{start, end}, end-start >= 16 && looksRandom(text[start:end]) && !isCode(text, start, end)
}

// isCode reports whether a value is a program's call, or a name such as Ed25519PrivateKey.
func isCode(text string, start, end int) bool {
	value, isBare := text[start:end], start > 0 && text[start-1] == ' '
	return strings.HasPrefix(text[end:], "(") || isBare && !strings.ContainsAny(value, "+/") &&
		slices.ContainsFunc([]string{"PrivateKey", "ApiKey", "Secret", "Token", "Password"}, func(word string) bool { return strings.Contains(value, word) })
}

// password finds one in a connection string, or in a variable such as PGPASSWORD.
func password(text string, name, sign int) (Span, bool) {
	rest := text[sign+1 : min(len(text), sign+maxPasswordBytes)]
	start, end := 0, 0
	if rest != "" && strings.IndexByte(`"'{`, rest[0]) >= 0 {
		start, end = 1, 1+max(0, strings.IndexAny(rest[1:], strings.ReplaceAll(rest[:1], "{", "}")+"\n"))
	}
	for start == 0 && end < len(rest) && !passwordEnds[rest[end]] {
		end++
	}
	value := rest[start:end]
	if isPlaceholder(value) || value[0] == '/' && sign-name == len("PWD") {
		return Span{}, false
	}
	isVariable := text[name:sign] == strings.ToUpper(text[name:sign]) && sign-name > len("PWD")
	return Span{sign + 1 + start, sign + 1 + end}, isVariable || namesServer(text, name, sign)
}

// namesServer reports whether the line around a setting has others of a connection string.
func namesServer(text string, name, sign int) bool {
	before := text[max(0, name-maxPasswordBytes):name]
	after, _, _ := strings.Cut(text[sign:min(len(text), sign+maxPasswordBytes)], "\n")
	line := strings.ToLower(before[strings.LastIndexByte(before, '\n')+1:] + after)
	if strings.HasSuffix(before, ", ") || strings.HasSuffix(before, "(") { // It is an argument in a program.
		return false
	}
	return slices.ContainsFunc([]string{"server=", "host=", "data source=", "database=", "dbname=", "dsn=", "uid=", "user id=", "://", "ssl="},
		func(setting string) bool { return strings.Contains(line, setting) })
}

// isPlaceholder reports whether a text stands where a password would, as $PASSWORD does.
func isPlaceholder(text string) bool {
	if strings.Trim(text, "*xX.…") == "" || text == "%s" {
		return true
	}
	switch last := text[len(text)-1]; text[0] {
	case '$':
		name := text[1:]
		return strings.IndexAny(name, "{(") == 0 || nameBytes.skip(name, 0) == len(name) && (name == strings.ToUpper(name) || name == strings.ToLower(name))
	case '{', '<', '[', '%':
		return strings.IndexByte("}>]%", last) >= 0 || strings.HasPrefix(text, "{{")
	}
	return false
}

// isBlankedOut reports whether a token is an example that ends in a row of x.
func isBlankedOut(token string) bool { return len(token)-len(strings.TrimRight(token, "xX")) >= 16 }

// driverPassword finds the password in user:password@tcp(host), the form of Go's MySQL driver.
func driverPassword(text string, sign int) (Span, bool) {
	start := sign
	for start > max(0, sign-maxPasswordBytes) && text[start-1] != ':' && !urlEnds[text[start-1]] {
		start--
	}
	return Span{start, sign}, start > 0 && text[start-1] == ':' && !isPlaceholder(text[start:sign])
}

// urlPassword finds the password after the "://" of a URL.
func urlPassword(text string, at int) (Span, bool) {
	// A database's password often has signs that ought to have been escaped.
	lax := !hasSuffixFold(text[:at], "http") && !hasSuffixFold(text[:at], "https")
	colon, sign := 0, 0
	for i := at + len("://"); i < min(len(text), at+4*maxPasswordBytes) && !urlEnds[text[i]]; i++ {
		switch b := text[i]; {
		case b == ':' && colon == 0 && sign == 0:
			colon = i
		case b == '@' && colon > 0:
			sign = i
		case b != '/' && b != '?' && b != '#':
		case !lax || colon == 0 || sign > 0 || text[i-1] == ':' || text[at+3] == '[' || strings.Trim(text[colon+1:i], "0123456789") == "":
			i = len(text) // The host has ended.
		}
	}
	return Span{colon + 1, sign}, sign > 0 && !isPlaceholder(text[colon+1:sign])
}
