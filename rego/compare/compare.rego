# Conditions that compare two values of a call, or take a list's length. Outcomes
# and markers are those of regent.check.
package regent.compare

import data.regent.check

# A condition with value_from, whose path is the name. Null is nothing to compare
# with, or a null argument would equal a null claim.
outcome(value, op, other, name) := false if {
	missing(value, op)
} else := min(value) if {
	is_set(value)
} else := false if {
	check.absent(other) == true
} else := sprintf("it is compared with %s, for which %s", [name, min(other)]) if {
	is_set(other)
} else := result if {
	result := applied(value, op, other)
} else := sprintf("it is compared with %s, which must be %s", [name, needed(op)])

missing(value, _) if value == set()

missing(null, op) if not op in {"eq", "neq", "in", "not_in"}

opposites := {"neq": "eq", "not_in": "in", "not_under": "under"}

applied(value, op, other) := check.opposite(value, positive(value, opposites[op], other)) if {
	opposites[op]
} else := positive(value, op, other) if {
	not opposites[op]
}

# Undefined if the other value is not what the operator needs.
positive(value, "eq", other) := check.one_of(plain(value), {plain(other)}) if is_scalar(other)

positive(value, "eq", other) := check.same_as(value, other) if not is_scalar(other)

positive(value, "in", other) := check.one_of(plain(value), {plain(item) | some item in listing(other)}) if {
	every item in listing(other) { is_scalar(item) }
}

positive(value, "lt", other) := check.below(value, other) if is_number(other)

positive(value, "lte", other) := check.at_most(value, other) if is_number(other)

positive(value, "gt", other) := check.above(value, other) if is_number(other)

positive(value, "gte", other) := check.at_least(value, other) if is_number(other)

positive(value, "includes", other) := check.includes(plain_items(value), {plain(other)}) if is_scalar(other)

positive(value, "under", other) := check.under(value, {folder(item) | some item in listing(other)}) if {
	every item in listing(other) { check.under(item, {"/"}) == true }
}

needed(op) := "a number" if {
	op in {"lt", "lte", "gt", "gte"}
} else := `one or more absolute paths with no ".." in them` if {
	op in {"under", "not_under"}
} else := "a string, a number or a boolean" if {
	op == "includes"
} else := "a string, a number, a boolean or an array of those"

# A string that spells another scalar in its plain form counts as that scalar.
plain(value) := json.unmarshal(value) if {
	is_string(value)
	count(value) <= 400
	regex.match(`^(true|false|null|0|-?[1-9]\d*|-?(0|[1-9]\d*)\.\d*[1-9])$`, value)
} else := value

plain_items(value) := [plain(item) | some item in value] if is_array(value)

else := [plain(value)] if is_scalar(value)

else := value

is_scalar(value) if not type_name(value) in {"array", "object"}

# A lone value counts as a list of one, as issuers send a caller's only group.
listing(value) := value if is_array(value)

else := [value]

folder(path) := regex.replace(concat("", [path, "/"]), `/(\.?/)+`, "/")

length(value) := count(value) if is_array(value)

else := check.beneath(value, "it must be an array")
