# Turning what custom rules put in their sets into findings. Each element says
# which rule it is from: {"order": 1, "rule": "rules.rego:3", "value": ...}.
#
# No allow is ever made here, so custom rules can only tighten a policy.
package regent.custom

import data.regent.check

denial(found) := finding(found, "deny", reason(found, "A custom rule refuses this call.")) if {
	is_string(found.value)
} else := malformed(found, "deny")

approval(found) := finding(found, "approval_required", reason(found, "A custom rule asks for approval.")) if {
	is_string(found.value)
} else := malformed(found, "require_approval")

# Undefined if the name is another tool's.
hiding(found) := malformed(found, "hide") if {
	not is_string(found.value)
} else := finding(found, "deny", "This tool is not available. Use one that tools/list offers.") if {
	names(found.value, input.tool)
}

# As in the policy's own "hide", * is any run of characters.
names(name, tool) if name == tool

names(name, tool) if {
	contains(name, "*")
	quoted := regex.replace(name, `[\\.+?()|\[\]{}^$]`, `\$0`)
	regex.match(concat("", ["(?s)^", replace(quoted, "*", ".*"), "$"]), tool)
}

# The key that a rule reads, if the object has another that differs from it only in
# letter case. The rule's spellings of each key are listed under its folded form.
miscased_key(parent, keys) := min({min(spellings) |
	is_object(parent)
	some other, _ in parent
	spellings := keys[lower(upper(other))]
	not other in spellings
})

miscased(found, path, key) := finding(found, "deny", sprintf(
	"Cannot check %s.%s: %s.",
	[path, key, min(check.miscased(key))],
))

reason(found, fallback) := fallback if found.value == ""

else := found.value

malformed(found, name) := finding(found, "deny", sprintf(
	"A custom rule put something other than a string in %s, so the call is denied.",
	[name],
))

finding(found, verdict, text) := {
	"verdict": verdict,
	"kind": "custom",
	"place": found.order,
	"rule": found.rule,
	"reason": text,
}
