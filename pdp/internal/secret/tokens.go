package secret

import (
	"encoding/base64"
	"strings"
	"unicode"
)

// token is the form of one kind of credential.
type token struct {
	// pattern is a row of characters and classes, each of which but the first two may have
	// a count in braces. If it ends in a group, only that is secret.
	pattern string
	// anywhere is for a prefix so distinctive that it need not start a word.
	anywhere bool
	// check, unless nil, tells a credential from a name with the same prefix.
	check func(string) bool
}

func distinct(pattern string) token { return token{pattern: pattern, anywhere: true} }
func word(pattern string) token     { return token{pattern: pattern} }
func random(pattern string) token   { return token{pattern: pattern, check: looksRandom} }

// tokens has lengths somewhat below the providers' own, which change.
var tokens = []token{
	// Source hosts and build services.
	distinct(`gh[pousr]_[A-Za-z0-9]{30,}`), // GitHub
	distinct(`github_pat_\w{40,}`),
	word(`glpat-[\w.-]{20,}`), // GitLab
	random(`gl[dr]t-[\w.-]{20,}`),
	word(`glptt-[\w-]{20,}`),
	word(`glcbt-[\w.-]{20,}`),
	word(`gloas-[\w-]{20,}`),
	word(`glagent-[\w.-]{20,}`),
	random(`glft-[\w.-]{20,}`),
	word(`GR1348941[\w-]{20,}`),
	word(`ATATT3[\w=-]{40,}`), // Atlassian and Bitbucket
	word(`ATCTT3[\w=-]{40,}`),
	word(`ATBB[A-Za-z0-9]{28,}`),
	word(`CCIP[AR][TJ]_\w{40,}`),        // CircleCI
	word(`bk[a-z]{2}_[a-f0-9]{40,}`),    // Buildkite
	word(`sq[apu]_[a-f0-9]{40}`),        // SonarQube
	distinct(`\.atlasv1\.([\w-]{40,})`), // HCP Terraform
	word(`pul-[a-f0-9]{40}`),            // Pulumi

	// Package registries.
	word(`npm_[A-Za-z0-9]{36,}`),
	distinct(`pypi-AgE[\w-]{40,}`),
	word(`rubygems_[a-f0-9]{48}`),
	word(`oy2[a-z0-9]{43}`),      // NuGet
	random(`cio[A-Za-z0-9]{32}`), // crates.io
	word(`dckr_[po]at_[\w-]{20,}`),
	word(`AKCp[A-Za-z0-9]{60,}`), // JFrog

	// Clouds and hosting.
	word(`A[KS]IA[A-Z0-9]{16}`), // AWS
	word(`ABSK[A-Za-z0-9+/=]{100,}`),
	word(`AIza[\w-]{35}`), // Google
	word(`ya29\.[\w.-]{20,}`),
	word(`GOCSPX-[\w-]{20,}`),
	random(`1//0[\w-]{40,}`),
	distinct(`[78]Q~[\w~.-]{31,}`),       // Microsoft Entra
	word(`LTAI[A-Za-z0-9]{12,20}`),       // Alibaba Cloud
	word(`do[opr]_v1_[a-f0-9]{64}`),      // DigitalOcean
	word(`HRKU-[\w-]{36,}`),              // Heroku
	random(`nfp_[A-Za-z0-9]{30,}`),       // Netlify
	word(`fm2_[A-Za-z0-9+/=]{100,}`),     // Fly.io
	random(`vc[piark]_[A-Za-z0-9]{40,}`), // Vercel
	random(`cf[ua]t_[A-Za-z0-9]{40,}`),   // Cloudflare
	random(`rnd_[A-Za-z0-9]{28}`),        // Render
	word(`tskey-[a-z]{3,8}-[A-Za-z0-9-]{20,}`),

	// Models.
	word(`sk-ant-[a-z]{3,8}[0-9]{2}-[\w-]{20,}`),
	word(`sk-proj-[\w-]{20,}`), // OpenAI, and the many that follow its form
	random(`sk-[\w-]{20,}`),
	word(`sk-[A-Za-z0-9]{32,}`),
	word(`hf_[A-Za-z0-9]{30,}`),
	word(`gsk_[A-Za-z0-9]{40,}`), // Groq
	word(`xai-[A-Za-z0-9]{60,}`),
	word(`pplx-[A-Za-z0-9]{40,}`),
	word(`r8_[A-Za-z0-9]{35,}`),          // Replicate
	word(`nvapi-[\w-]{60,}`),             // NVIDIA
	random(`tvly-[\w-]{32,}`),            // Tavily
	word(`pcsk_\w{50,}`),                 // Pinecone
	word(`lsv2_[ps][tk]_[a-f0-9_]{32,}`), // LangSmith

	// Payments and shops.
	word(`[sr]k_live_[A-Za-z0-9]{16,}`), // Stripe
	word(`[sr]k_test_[A-Za-z0-9]{16,}`),
	word(`whsec_[A-Za-z0-9+/=]{24,}`),
	word(`access_token\$production\$\w{16}\$[a-f0-9]{32}`), // Braintree
	word(`sq0[ac][ts]p-[\w-]{22,}`),                        // Square
	word(`shp[a-z]{2}_[a-fA-F0-9]{32}`),                    // Shopify

	// Messages.
	distinct(`xox[abceprs]-[0-9][A-Za-z0-9-]{10,}`), // Slack
	word(`xapp-[0-9]-[A-Za-z0-9-]{20,}`),
	word(`hooks\.slack\.com/[a-z]{8,9}/([A-Za-z0-9/]{30,})`),
	word(`discord[ap]{0,3}\.com/api/webhooks/[0-9]{15,}/([\w-]{40,})`),
	random(`[MNO][DTjz][\w-]{21,26}\.[\w-]{6}\.[\w-]{27,}`), // Discord
	distinct(`[0-9]:(AA[\w-]{32,})`),                        // Telegram
	word(`SG\.[\w-]{16,}\.[\w-]{32,}`),                      // SendGrid
	word(`SK[a-f0-9]{32}`),                                  // Twilio
	random(`re_[A-Za-z0-9]{8}_[A-Za-z0-9]{24}`),             // Resend
	word(`xkeysib-[A-Za-z0-9-]{64,}`),                       // Brevo

	// Data, secrets and monitoring.
	word(`dapi[a-f0-9]{32}`),        // Databricks
	word(`sbp_[a-f0-9]{40}`),        // Supabase
	random(`napi_[A-Za-z0-9]{60,}`), // Neon
	random(`phx_[A-Za-z0-9]{40,}`),  // PostHog
	word(`sb_secret_[\w-]{20,}`),
	word(`pscale_[a-z]{2,5}_[\w.-]{32,}`),
	random(`hv[sbr]\.[\w-]{24,}`),               // Vault
	random(`dp\.[a-z]{2,5}\.[\w.-]{40,}`),       // Doppler
	word(`ops_eyJ[\w+/=-]{100,}`),               // 1Password
	word(`glsa_[A-Za-z0-9]{32}_[a-fA-F0-9]{8}`), // Grafana
	word(`glc_[A-Za-z0-9+/=]{32,}`),
	word(`sntry[su]_[\w+/=]{60,}`),
	word(`NRAK-[A-Z0-9]{27}`), // New Relic

	// Work tools.
	word(`lin_api_[A-Za-z0-9]{32,}`),
	word(`ntn_[A-Za-z0-9]{40,}`), // Notion
	random(`secret_[A-Za-z0-9]{43}`),
	random(`sl\.[\w.-]{130,}`),              // Dropbox
	word(`pat-[a-z]{2}[0-9]-[a-f0-9-]{36}`), // HubSpot
	word(`figd_[\w-]{36,}`),
	word(`PMAK-[a-f0-9]{24}-[a-f0-9]{34}`),   // Postman
	word(`pat[A-Za-z0-9]{14}\.[a-f0-9]{64}`), // Airtable

	// No one provider's.
	word(`eyJ[\w-]{10,}\.eyJ[\w-]{8,}\.[\w-]{10,}`), // A signed JSON Web Token
	random(`[Bb]earer ([\w.~+/=-]{20,})`),
	random(`[Aa]uthorization: [Tt]oken ([\w.~+/=-]{20,})`),
	random(`-api-key ([\w.~+/=-]{20,})`),
	random(`aws_secret_access_key ([A-Za-z0-9+/]{40})`),
	random(`password ([\w+/=-]{16,})`),           // As in .netrc, and after --password.
	random(`-u [\w.@-]{1,64}:([\w.~+/=-]{16,})`), // curl
	{pattern: `jdbc:oracle:[a-z]{3,4}:\w{1,}/([!-?A-~]{1,})`, check: func(text string) bool { return !isPlaceholder(text) }},
	{pattern: `[Bb]asic ([A-Za-z0-9+/=]{8,})`, check: isLogin},
	word(`AGE-SECRET-KEY-1[A-Z0-9]{50,}`),
	{pattern: `LS0tLS1CRUdJTi[A-Za-z0-9+/=]{64,}`, check: isEncodedKey},
}

// looksRandom reports whether a text has a long stretch that no one would choose as a name.
func looksRandom(text string) bool {
	var length, digits, capitals, small int
	for _, b := range []byte(text) {
		switch length++; {
		case b >= '0' && b <= '9':
			digits++
		case b >= 'A' && b <= 'Z':
			capitals++
		case b >= 'a' && b <= 'z':
			small++
		case b != '+' && (b != '/' || capitals == 0): // A path is in small letters.
			length, digits, capitals, small = 0, 0, 0, 0
		}
		if length >= 12 && digits > 0 && capitals+small > 0 || length >= 20 && 4*min(capitals, small) >= length {
			return true
		}
	}
	return false
}

// decodeStart decodes as much of base64 text as tells what it is.
func decodeStart(text string) string {
	decoded, _ := base64.RawStdEncoding.DecodeString(strings.TrimRight(text[:min(len(text), 128)], "="))
	return string(decoded)
}

// isLogin reports whether a text is "user:password" in base64.
func isLogin(text string) bool {
	login := decodeStart(text)
	return strings.Contains(login, ":") && !strings.ContainsFunc(login, func(r rune) bool { return r == unicode.ReplacementChar || r < ' ' })
}

func isEncodedKey(text string) bool { return strings.Contains(decodeStart(text), "PRIVATE KEY") }
