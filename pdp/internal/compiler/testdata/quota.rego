# Compiled by Regent. Change the policy, not this file.
#
# Each rule of the policy adds a finding when it applies. The strictest verdict
# decides, then the kind of rule, and then the rule's place in the policy.
package regent.policy

import data.regent.check
import data.regent.method
import data.regent.rank

decision := allowed if allowed := usual

else := object.union(only, {"limits": limits}) if [only] := sort(findings)

else := object.union(rank.first(findings), {"limits": limits})

# The arguments, marked where a key differs only in letter case from one that is read.
args := input.args if input.exact_keys # Regent has looked, and there is none.

else := check.marked(input.args, keys) if {
	keys := {"amount"}
	some key in (object.keys(input.args) - keys)
	lower(upper(key)) in keys
} else := object.get(input, "args", {})

# /tools, and /default for any other tool
findings contains object.get(
	{
		"search": {"verdict": "allow", "kind": "action", "place": 1, "rule": "/tools/search"},
		"pay": {"verdict": "allow", "kind": "action", "place": 2, "rule": "/tools/pay"},
	},
	input.tool,
	{
		"verdict": "deny",
		"kind": "default",
		"place": 3,
		"rule": "/default",
		"reason": "The policy does not allow this tool. Use another, or ask for it to be added to the policy.",
	},
)

# Whether tools/list leaves the tool out.
default hidden := false

# Other MCP methods than tools/call.
default method_decision := {"verdict": "allow"}

method_decision := rank.first(method_findings)

# /default
method_findings contains {
	"verdict": "deny",
	"kind": "default",
	"place": 4,
	"rule": "/default",
	"reason": "The policy does not allow this MCP method. Ask for it to be added to the policy's \"methods\".",
} if {
	not method.routine(input.method)
}

# /tools/search: the usual call, which no rule refuses
usual := {"verdict": "allow", "rule": "/tools/search", "limits": limits} if input.tool == "search"

# /tools/search/rate_limit
limits contains {
	"order": 5,
	"rule": "/tools/search/rate_limit",
	"counter": "/tools/search/rate_limit",
	"scope": "session",
	"window": 60,
	"max": 30,
	"increment": 1,
} if {
	input.tool == "search"
}

# /tools/pay/limits/0
limits contains {
	"order": 6,
	"rule": "/tools/pay/limits/0",
	"counter": "payments",
	"scope": "grant",
	"window": 60,
	"max": 10,
	"increment": 1,
} if {
	input.tool == "pay"
}

# /tools/pay/limits/1
findings contains check.finding(rule, outcomes, ["args.amount"]) if {
	input.tool == "pay"
	outcomes := [check.amount(object.get(args, "amount", set()))]
	outcomes != [true]
	rule := {
		"verdict": "deny",
		"kind": "limit",
		"place": 7,
		"rule": "/tools/pay/limits/1",
		"reason": "args.amount must be a number that is not negative, as it counts against a limit.",
	}
}

# /tools/pay/limits/1
findings contains check.finding(rule, outcomes, ["claims.team"]) if {
	input.tool == "pay"
	outcomes := [check.scalar(check.member(input.claims, "team"))]
	outcomes != [true]
	rule := {
		"verdict": "deny",
		"kind": "limit",
		"place": 8,
		"rule": "/tools/pay/limits/1",
		"reason": "claims.team must be given, as a limit is counted for each of its values.",
	}
}

# /tools/pay/limits/1
limits contains {
	"order": 9,
	"rule": "/tools/pay/limits/1",
	"counter": "usd",
	"scope": "global",
	"window": 86400,
	"max": 2500.5,
	"increment": object.get(args, "amount", set()),
	"sliding": true,
	"per": [check.member(input.claims, "team")],
	"on_deny": "The team's budget is spent.",
} if {
	input.tool == "pay"
}

# /all_tools/limits/0
limits contains {
	"order": 10,
	"rule": "/all_tools/limits/0",
	"counter": "calls",
	"scope": "grant",
	"window": 900,
	"max": 1000,
	"increment": 2,
}
