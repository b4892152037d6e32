# Reading a call's values along a path.
#
# JSON has no sets, so sets mark the two things that a path can lead to besides
# a value: the empty set is a missing value, and a set that holds a phrase is a
# value that cannot be told, with the reason.
package regent.check

max_elements := 100000

# Some servers read "PATH" as "path", so an object with a lookalike of the key
# has two readings. Folding through upper case also catches "ſ" for "s".
member(parent, key) := miscased(key) if {
	is_object(parent)
	folded := lower(upper(key))
	some other, _ in parent
	other != key
	lower(upper(other)) == folded
} else := object.get(parent, key, set()) if {
	is_object(parent)
} else := beneath(parent, sprintf("the value that holds %q must be an object", [key]))

element(parent, index) := parent[index] if {
	is_array(parent)
	index < count(parent)
} else := set() if {
	is_array(parent)
} else := beneath(parent, sprintf("the value that holds [%d] must be an array", [index]))

# What is not an array yields one marker, so that it is never taken for an
# empty one, of which every requirement holds.
elements(parent) := parent if {
	is_array(parent)
	count(parent) <= max_elements
} else := [{"the array must have at most 100,000 elements"}] if {
	is_array(parent)
} else := [beneath(parent, "the value that holds [*] must be an array")]

# The arguments, with a marker at each of the keys that has a lookalike.
marked(args, keys) := object.union(object.remove(args, object.keys(markers)), markers) if {
	folded := {lower(upper(other)) | some other, _ in args}
	markers := {key: value |
		some key in keys
		lower(upper(key)) in folded
		value := member(args, key)
		is_set(value)
	}
}

# A claim that is absent proves nothing about the caller, so it cannot be told.
claim(value) := {"the caller's credentials must have this claim"} if value == set()

else := value

# The same, for the operators that take null for missing.
non_null_claim(value) := claim(set()) if value == null

else := claim(value)

default session := set()

session := input.session if input.session != ""

# These use object.get, as the schema that custom Rego is checked against has no result.
result_text := object.get(input, ["result", "text"], {"the result must be readable"})

result_data := object.get(input, ["result", "data"], {"the result must be JSON or YAML"})

miscased(key) := {sprintf("the key must be written %q, and no other may differ from it only in letter case", [key])}

# What a path finds under something that it cannot descend into.
beneath(parent, _) := parent if is_set(parent)

beneath(null, _) := set()

beneath(parent, problem) := {problem} if not type_name(parent) in {"set", "null"}
