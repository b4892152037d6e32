# METADATA
# description: |
#   Helpers for custom rules, documented in docs/authoring.md.
#
#   In Rego a value that is missing or of the wrong type makes a rule not fire,
#   which for a deny rule is an allow. These helpers deny the call instead.
# custom:
#   needs: {commands: []}
package regent.lib

import data.regent.addresses
import data.regent.check

# arg returns the argument at a path, which must be of the given JSON type:
# "string", "number", "boolean", "array" or "object". A path is keys joined by
# dots, or an array of keys and indexes.
arg(path, type) := found if {
	found := lookup(path)
	type_name(found) == type
} else := unusable(path, type)

# optional_arg is arg, but returns fallback for an argument that is absent or null.
optional_arg(path, type, fallback) := fallback if {
	lookup(path) in [null, set()]
} else := arg(path, type)

# commands returns the shell commands that run a program, such as "npm", or one
# of its subcommands, such as "git push" or "gh pr merge".
commands(name) := [command |
	words := regex.find_n(`\S+`, name, -1)
	some command in input.shell.commands
	command.program == trim_suffix(lower(words[0]), ".exe")
	every word in array.slice(words, 1, count(words)) {
		word in array.concat([command.subcommand], command.operands)
	}
	leads(command, words)
]

# has_flag reports whether a command has a flag, however it was spelt.
has_flag(command, flag) := flag in command.flags

# under reports whether a path is one of the folders or inside one.
under(path, folders) := outcome if {
	outcome := check.under(path, {folder(listed) | some listed in listing(folders)})
	path != null
	is_boolean(outcome)
} else := fail(`A path must be absolute, with no ".." in it.`)

# host returns a URL's host in lower case, without port, user or final dot.
host(url) := found if {
	found := check.url_host(url)
} else := fail("A URL must be http or https, with a plain ASCII host and no backslash or white space.")

# host_in reports whether a URL's host is listed. "*.example.com" is any subdomain,
# and "10.0.0.0/8" any address in that range.
host_in(url, hosts) := told(addresses.listed(host(url), {host_name(listed) | some listed in listing(hosts)}))

# seen reports whether a string, number or boolean is among the values that are
# remembered under a name, or under any of a list of names.
seen(names, value) := true in {was_seen(name, value) | some name in listing(names)} if {
	type_name(value) in {"string", "number", "boolean"}
} else := fail("A value to look for in history must be a string, a number or a boolean.")

# yaml_documents returns every document of a YAML text that is not empty, where
# yaml.unmarshal returns only the first.
yaml_documents(text) := documents if {
	parts := yaml_parts(text)
	every part in parts { is_one_document(part) }
	documents := [document | some part in parts; document := yaml.unmarshal(part); document != null]
} else := fail("A manifest must be valid YAML, with plain line ends and a space or a line end after each ---.")
