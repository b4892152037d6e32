# The operators of policy.json. Each gives an outcome: true, false, or a phrase
# that says why the value cannot be told. None is ever undefined or an error.
package regent.check

# The compiler lists every spelling that counts as equal, such as 5 and "5".
one_of(value, choices) := value in choices if {
	type_name(value) in {"string", "number", "boolean", "null"}
} else := unfit(value, "it must be a string, a number, a boolean or null")

none_of(value, choices) := opposite(value, one_of(value, choices))

# For arrays and objects.
same_as(value, other) := value == other if {
	type_name(value) == type_name(other)
} else := sprintf("it must be an %s", [type_name(other)]) if {
	value == null
} else := unfit(value, sprintf("it must be an %s", [type_name(other)]))

differs_from(value, other) := opposite(value, same_as(value, other))

below(value, bound) := value < bound if is_number(value)

else := unfit(value, "it must be a number")

at_most(value, bound) := value <= bound if is_number(value)

else := unfit(value, "it must be a number")

above(value, bound) := value > bound if is_number(value)

else := unfit(value, "it must be a number")

at_least(value, bound) := value >= bound if is_number(value)

else := unfit(value, "it must be a number")

matches(value, pattern) := regex.match(pattern, value) if is_string(value)

else := unfit(value, "it must be a string")

not_matches(null, _) := false

not_matches(value, pattern) := opposite(value, matches(value, pattern)) if value != null

has(value, spellings) if {
	is_string(value)
	some text in spellings
	is_string(text)
	contains(value, text)
} else if {
	is_array(value)
	some item in value
	item in spellings
} else := false if {
	type_name(value) in {"string", "array"}
} else := unfit(value, "it must be a string or an array")

# A lone value counts as a list of one, as issuers send a caller's only group.
includes(value, spellings) := count({item | some item in value; item in spellings}) > 0 if {
	is_array(value)
} else := value in spellings if {
	type_name(value) in {"string", "number", "boolean"}
} else := unfit(value, "it must be an array, a string, a number or a boolean")

scopes(value) := split(value, " ") if is_string(value)

else := value

present(value) := value != null if not is_set(value)

else := unfit(value, "")

absent(value) := present(value) == false if is_boolean(present(value))

else := present(value)

# Each folder ends in a slash, so that only whole components match.
under(value, folders) := strings.any_prefix_match(regex.replace(path, `/(\.?/)+`, "/"), folders) if {
	is_string(value)
	startswith(value, "/")
	path := concat("", [value, "/"])
	not regex.match(`/\.\./|\x00`, path)
} else := unfit(value, `it must be an absolute path with no ".." in it`)

not_under(value, folders) := false if value == null

else := opposite(value, under(value, folders))

host_in(value, hosts) := host_listed(host, hosts) if {
	host := url_host(value)
} else := unfit(value, "it must be an http or https URL with a plain ASCII host, and no backslash or white space")

host_not_in(value, hosts) := false if value == null

else := opposite(value, host_in(value, hosts))

# What a limit's increment_from must be.
amount(value) := value >= 0 if is_number(value)

else := unfit(value, "it must be a number")

# What a limit's per must be.
scalar(value) if type_name(value) in {"string", "number", "boolean"}

else := unfit(value, "it must be a string, a number or a boolean")

# The outcome for a value that is not what an operator needs.
unfit(null, _) := false

unfit(value, _) := false if value == set()

unfit(value, _) := min(value) if is_set(value)

unfit(value, problem) := problem if not type_name(value) in {"set", "null"}

# A missing value makes the negative operators false too.
opposite(value, outcome) := outcome == false if {
	is_boolean(outcome)
	value != set()
} else := outcome
