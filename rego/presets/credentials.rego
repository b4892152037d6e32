# METADATA
# description: Denies reading or sending private keys and credential files.
# custom:
#   preset: credentials
#   groups: {recommended: 50}
#   needs: {files: [read]}
#   paths: {read: "^~ /. /_netrc /etc/ * ? [ ("}
package regent.presets.credentials

import data.regent.shell.deny_match
import data.regent.shell.judge
import data.regent.shell.places

public := `\.pub$|/\.ssh/(config\.d/.*|(config|known_hosts|authorized_keys|allowed_signers)[^/]*)$`

# Folders that cannot be read whole without their secrets.
secret_folder := `/\.(ssh|aws|gnupg|kube|config/(gh|gcloud))$|^~/(\.docker|\.azure|Library/Keychains)$|^/etc/ssl/private$`

# What a glob is tried against.
usual_files := [
	"~/.ssh/id_rsa", "~/.ssh/id_ed25519", "~/.ssh/id_ecdsa", "~/.aws/credentials", "~/.netrc", "~/.git-credentials",
	"~/.pgpass", "~/.npmrc", "~/.pypirc", "~/.kube/config", "~/.docker/config.json", "~/.config/gh/hosts.yml",
	"~/.config/gcloud/credentials.db", "~/.gnupg/private-keys-v1.d/a.key", "/etc/shadow", "/etc/ssh/ssh_host_rsa_key",
]

usual_folders := ["~/.ssh", "~/.aws", "~/.gnupg", "~/.kube"]

matches contains judge.match(file, "preset/credentials/read", reason) if {
	files := input.shell.internal.files.read
	some file in files

	# Most paths have nothing hidden in them, and need no closer look.
	regex.match(`(?i)/\.[^.]|/_netrc|/etc/|^~/Library|^[/~].*[*?[(]`, file.path)
	holds_secret(file)
	reason := concat(" ", [
		"`%s` would read or send a private key or a credential file.",
		"Let the program that needs it use it in place, as `ssh -i` does; public keys (.pub) may be read.",
	])
}

holds_secret(file) if {
	regex.match(places.credentials, file.path)
	not regex.match(public, file.path)
}

holds_secret(file) if {
	file.tree
	regex.match(secret_folder, file.path)
}

holds_secret(file) if {
	file.glob
	some path in usual_files
	deny_match.glob_could_be(file, path)
}

holds_secret(file) if {
	file.glob
	file.tree
	some path in usual_folders
	deny_match.glob_could_be(file, path)
}

# Some of the files in such a folder, as find picks them.
holds_secret(file) if {
	endswith(file.path, "/${...}")
	regex.match(secret_folder, trim_suffix(file.path, "/${...}"))
}
