# Conditions on what earlier calls left behind. Outcomes and markers are those of
# regent.check. The input has only what the call's rules ask about:
#
#   history  each name that is remembered
#   seen     for each name, those of the call's values that are among its own
#   hosts    the hosts in each text that a rule extracts them from
package regent.history

import data.regent.check

remembered(name) := object.get(input.history, name, set()) if is_object(input.history)

else := {"the call came without its history"}

seen[name] := {value | some value in values} if some name, values in input.seen

seen_in(value, names) := "the call came without its history" if {
	some name in names
	not input.seen[name]
} else if {
	some name in names
	value in seen[name]
} else := false if {
	type_name(value) in {"string", "number", "boolean"}
} else := check.unfit(value, "it must be a string, a number or a boolean")

not_seen_in(null, _) := false

not_seen_in(value, names) := check.opposite(value, seen_in(value, names)) if value != null

hosts(text) := input.hosts[text] if {
	is_string(text)
} else := {"the call came without its hosts"} if {
	is_string(text)
} else := check.beneath(text, "it must be a string")

# For the operators that take a URL.
as_url(host) := concat("", ["https://", host]) if is_string(host)

else := host

# What the "from" of a "remember" must be. A missing value keeps nothing.
keepable(value) if is_boolean(check.scalar(value))

else if is_array(value)

else := check.scalar(value)

extractable(value) if type_name(value) in {"string", "array"}

else if check.unfit(value, "") == false

else := check.unfit(value, "it must be a string")
