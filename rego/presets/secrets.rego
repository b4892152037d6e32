# METADATA
# description: |
#   Asks before printing or sending a project's secrets, a secret variable or a tool's
#   token, and before searching a whole home.
# custom:
#   preset: secrets
#   groups: {careful: 40}
#   needs:
#     files: [expose, search]
#     printed: []
#     effects: [reveal]
#   paths: {expose: "^~ env secret cred account adminsdk /id_ * ? } .p .key .jks .tfs .dev .htp"}
package regent.presets.secrets

import data.regent.shell.deny_match
import data.regent.shell.judge

secret_files := concat("|", [
	`(?i)/(\.env([.*_-][^/]*)?|[^/]+\.env|\.envrc|\.dev\.vars|\.htpasswd)$`,
	`\.(pem|key|p8|p12|pfx|jks|keystore|ppk|tfstate(\.backup)?)$`,
	`/id_(rsa|dsa|ecdsa|ed25519)\*?$|/id_\*$`,
	`/(\.?secrets?|credentials|(client_secret|[^/]*-adminsdk|service[-_]?account)[^/]*)\.(json|ya?ml|toml|tfvars)$`,
	`^~/\.(config/(stripe|op|doctl|hub|rclone|netlify|glab-cli|hcloud|sops)|fly|railway|doppler|wrangler/config)(/|$)`,
	`^~/\.(bash|zsh|psql|mysql)_history$`,
	`^/proc/[^/]+/environ$|^(/var)?/run/secrets/.`,
])

# Named like those, but meant to be read.
harmless_files := concat("|", [
	`(?i)[./_-](example|sample|template|tmpl|tpl|dist|defaults?|schema)(\.\w+)?$|\.(md|[jt]s|py|pub)$`,
	`(cert|certs|certificate|chain|bundle|crt|csr|pub|public|[/_-]ca|dhparams?)([._-]?key)?\.(pem|key)$`,
	`/(testdata|fixtures|node_modules|site-packages|templates)/|/service-?account\.ya?ml$`,
	`/tests?/.*\.(pem|key)$`,
])

secret_name := concat("|", [
	`(?i)(^|_)(\w*secret|\w*passw(or)?d|\w+_pass|passphrase|\w*token|credentials?|\w*apikey|pat|dsn)($|_(key|base|value|\d+)$)`,
	`_key(_base)?$|^(mysql|db)_pwd$|^(database|db|postgres(ql)?|mysql|mongo(db)?|redis)_ur[il]$|connection_string$`,
])

harmless_name := `(?i)(public|publishable|cache|sort|primary|partition|idempotency|object|s3|page|next)_(key|token)$`

secret_search := `(?i)secret|pass|token|key|cred|auth|(?-i:\bEnv\b)|\b(aws|api|openai|anthropic|github|stripe|database)`

matches contains judge.question(file, "preset/secrets/file", "`%s` would print or send a file of secrets") if {
	files := input.shell.internal.files.expose
	some file in files

	# Most paths need no closer look.
	regex.match(`(?i)^~/\.|env|secret|cred|account|adminsdk|/id_|[*?}]|\.(p|key|jks|tfs|dev|htp)[^y]`, concat("", [file.path, "/"]))
	holds_secrets(file)
}

matches contains judge.question(file, "preset/secrets/search", what) if {
	files := input.shell.internal.files.search
	some file in files
	file.path in {"/", "/home", "/Users", "~", "~/*", "~/.*", "~/.config", "~/${...}"}
	not file.container
	seeks_secrets(file)
	what := "`%s` would search or send a whole home, with its secrets"
}

matches contains judge.question(variable, "preset/secrets/variable", what) if {
	printed := input.shell.internal.printed
	some variable in printed
	is_secret(variable)
	what := "`%s` would print or send a secret variable (test it with [ -n \"$NAME\" ] instead)"
}

matches contains judge.question(command, "preset/secrets/token", "`%s` would print a token or a stored secret") if {
	commands := input.shell.internal.effects.reveal
	some command in commands
	not command.unseen
}

is_secret_file(path) if {
	regex.match(secret_files, path)
	not regex.match(harmless_files, path)
}

holds_secrets(file) if is_secret_file(file.path)

holds_secrets(file) if {
	some name in file.picked
	is_secret_file(concat("/", [file.path, name]))
}

holds_secrets(file) if {
	regex.match(`/\.[^/]*$`, file.path)
	deny_match.glob_could_be(file, "*/.env")
}

seeks_secrets(file) if not file.picked

seeks_secrets(file) if {
	startswith(file.path, "~")
	holds_secrets(file)
}

is_secret(variable) if {
	regex.match(secret_name, variable.name)
	not regex.match(harmless_name, variable.name)

	# A script's own variables, such as a loop's, are in lower case.
	variable.name != lower(variable.name)
}

is_secret(variable) if {
	variable.name == "*"
	not variable.filter
	not variable.routine
}

is_secret(variable) if regex.match(secret_search, variable.filter)
