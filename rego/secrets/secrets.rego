# The operator has_secret. Outcomes and markers are those of regent.check. Regent finds
# the credentials: input.secrets lists the tested values that hold one.
package regent.secrets

import data.regent.check

listed := object.get(input, ["secrets"], null)

found contains value if some value in listed

held_by(value) := check.unfit(value, "") if {
	is_set(value)
} else := value in found if {
	is_array(listed)
} else := "the call came without its search for credentials"

not_held_by(value) := check.opposite(value, held_by(value))
