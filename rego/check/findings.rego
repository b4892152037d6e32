# Turning the outcomes of a predicate's conditions into a finding.
package regent.check

# The outcome of a condition that must hold for every element of an array.
for_all(outcomes) := false if {
	false in outcomes
} else := min(problems(outcomes)) if {
	count(problems(outcomes)) > 0
} else := true

# The outcome of a condition that holds if it does for any element. An element
# that cannot be told comes first, since that always denies.
for_any(outcomes) := min(problems(outcomes)) if {
	count(problems(outcomes)) > 0
} else := true in outcomes

# The rule's own finding, unless it only applies because a condition cannot be
# told. Then it is a denial that says what the argument must be.
finding(rule, outcomes, paths) := rule if {
	is_boolean(max(outcomes)) # Strings sort last.
} else := rule if {
	false in outcomes
} else := object.union(rule, {"verdict": "deny", "reason": reason}) if {
	first := min({i | some i, outcome in outcomes; is_string(outcome)})
	reason := sprintf("Cannot check %s: %s.", [paths[first], outcomes[first]])
}

problems(outcomes) := {outcome | some outcome in outcomes; is_string(outcome)}
