# What lib.rego is built from. These may change with any release.
package regent.lib

import data.regent.check

steps(path) := path if {
	is_array(path)
} else := split(path, ".") if {
	is_string(path)
	not regex.match(`^(input\.)?args\.|\[`, path)
} else := fail(`A custom rule has a bad path. Write "a.b" or ["a", 0], with no "args." in front.`)

listing(items) := items if type_name(items) in {"array", "set"}

listing(items) := [items] if not type_name(items) in {"array", "set"}

folder(listed) := regex.replace(concat("", [listed, "/"]), `/(\.?/)+`, "/") if {
	check.under(listed, {"/"}) == true
} else := fail(`A custom rule lists a folder that is not an absolute path with no ".." in it.`)

host_name(listed) := trim_suffix(lower(listed), ".") if {
	is_string(listed)
	regex.match(`^(\*\.)?[\w.-]+$|^\[[[:xdigit:]:.]+\]$`, listed)
} else := listed if {
	is_string(listed)
	net.cidr_is_valid(listed)
} else := fail("A custom rule lists a host with a scheme, port or path, or one that is not ASCII.")

told(outcome) := outcome if is_boolean(outcome)

else := fail(sprintf("Cannot check a URL: %s.", [outcome]))

# A name's second word must be the subcommand, or where there is none, an operand.
leads(_, words) if count(words) == 1

leads(command, words) if command.subcommand in {words[1], ""}

# The value at a path, or a marker as in regent.check. Rego has no recursion, so
# every step is looked at side by side.
lookup(path) := min(unclear) if {
	unclear := {found |
		some i, step in steps(path)
		found := descend(object.get(input.args, array.slice(steps(path), 0, i), null), step)
		is_set(found)
		count(found) > 0
	}
	count(unclear) > 0
} else := object.get(input.args, steps(path), set())

descend(parent, step) := check.member(parent, step) if is_string(step)

descend(parent, step) := check.element(parent, step) if is_number(step)

unusable(path, type) := fail(sprintf("Cannot check args.%s: %s.", [name, problem])) if {
	name := concat(".", [sprintf("%v", [step]) | some step in steps(path)])
	problem := problem_with(lookup(path), type)
}

problem_with(found, type) := min(found) if {
	is_set(found)
	count(found) > 0
} else := sprintf("it must be given, as a JSON %s", [type])

# A marker at the start of a line ends a document, even within a scalar. Undefined for
# a text that readers split in different ways: kubectl also splits at "---#", and
# YAML 1.1 has more line ends.
yaml_parts(text) := regex.split(`(?m)^(%YAML .*\n(#.*\n|\n)*---|---|\.\.\.)([ \t]|$)`, lines) if {
	is_string(text)
	lines := regex.replace(trim_prefix(text, "\ufeff"), `\r\n?`, "\n")
	not regex.match(`(?m)^---\S|[\x{85}\x{2028}\x{2029}\x{feff}]`, lines)
}

# Older releases of OPA stop reading where the first value ends, unless it is nested.
is_one_document(text) if {
	yaml.is_valid(text)
	yaml.is_valid(concat("", ["nested:\n ", replace(text, "\n", "\n ")]))
}

# The input has only the answers that were asked for. The note tells Regent what is
# wanted, and it evaluates the call again until it has nothing new to look up.
was_seen(name, value) if {
	# regal ignore:print-or-trace-call
	trace(concat(" ", ["regent.seen", json.marshal({"name": name, "value": value})]))
	value in object.get(input, ["seen", name], [])
} else := false

# Rego cannot raise an error, but a built-in can. Regent denies the call, and
# takes the text after "regent: " for the reason.
fail(reason) := to_number(concat("", ["regent: ", reason]))
