# Compiled by Regent. Change the policy, not this file.
#
# Each rule of the policy adds a finding when it applies. The strictest verdict
# decides, then the kind of rule, and then the rule's place in the policy.
package regent.policy

import data.regent.method
import data.regent.rank

decision := only if [only] := sort(findings)

else := rank.first(findings)

# /default
findings contains {
	"verdict": "allow",
	"kind": "default",
	"place": 1,
	"rule": "/default",
}

# Whether tools/list leaves the tool out.
default hidden := false

# Other MCP methods than tools/call.
default method_decision := {"verdict": "allow"}

method_decision := rank.first(method_findings)

# /default
method_findings contains {
	"verdict": "allow",
	"kind": "default",
	"place": 2,
	"rule": "/default",
} if {
	not method.routine(input.method)
}
