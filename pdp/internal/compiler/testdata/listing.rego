# Compiled by Regent. Change the policy, not this file.
#
# Each rule of the policy adds a finding when it applies. The strictest verdict
# decides, then the kind of rule, and then the rule's place in the policy.
package regent.policy

import data.regent.method
import data.regent.rank

decision := only if [only] := sort(findings)

else := rank.first(findings)

# /hide/0
findings contains {
	"verdict": "deny",
	"kind": "hide",
	"place": 1,
	"rule": "/hide/0",
	"reason": "This tool is not available. Use one that tools/list offers.",
} if {
	input.tool == "kill"
}

# /hide/1
findings contains {
	"verdict": "deny",
	"kind": "hide",
	"place": 2,
	"rule": "/hide/1",
	"reason": "This tool is not available. Use one that tools/list offers.",
} if {
	startswith(input.tool, "debug_")
}

# /hide/2
findings contains {
	"verdict": "deny",
	"kind": "hide",
	"place": 3,
	"rule": "/hide/2",
	"reason": "This tool is not available. Use one that tools/list offers.",
} if {
	regex.match(`(?s)^.*_v.*_beta$`, input.tool)
}

# /tools/*_status
findings contains {
	"verdict": "allow",
	"kind": "action",
	"place": 8,
	"rule": "/tools/*_status",
} if {
	endswith(input.tool, "_status")
}

# /default
findings contains {
	"verdict": "deny",
	"kind": "default",
	"place": 9,
	"rule": "/default",
	"reason": "The policy does not allow this tool. Use another, or ask for it to be added to the policy.",
} if {
	not input.tool in {"read", "files/list", "drop", "deploy"}
	not endswith(input.tool, "_status")
}

# /tools
findings contains {
	"read": {"verdict": "allow", "kind": "action", "place": 4, "rule": "/tools/read"},
	"files/list": {"verdict": "allow", "kind": "action", "place": 5, "rule": "/tools/files~1list"},
	"drop": {"verdict": "deny", "kind": "action", "place": 6, "rule": "/tools/drop/action", "reason": "Tables are dropped by migrations."},
	"deploy": {"verdict": "approval_required", "kind": "action", "place": 7, "rule": "/tools/deploy/action", "reason": "Every call of this tool needs a person's approval."},
}[input.tool]

# Whether tools/list leaves the tool out.
default hidden := false

hidden if startswith(input.tool, "debug_")

hidden if regex.match(`(?s)^.*_v.*_beta$`, input.tool)

hidden if input.tool in {"kill", "drop"}

hidden if {
	not input.tool in {"read", "files/list", "drop", "deploy"}
	not endswith(input.tool, "_status")
}

# Other MCP methods than tools/call.
default method_decision := {"verdict": "allow"}

# A routine method may have limits and no finding.
method_findings contains {"verdict": "allow", "kind": "limit"}

method_decision := object.union(rank.first(method_findings), {"limits": method_limits})

# /deny_methods/0
method_findings contains {
	"verdict": "deny",
	"kind": "hide",
	"place": 10,
	"rule": "/deny_methods/0",
	"reason": "The policy does not allow this MCP method.",
} if {
	startswith(input.method, "resources/")
}

# /deny_methods/1
method_findings contains {
	"verdict": "deny",
	"kind": "hide",
	"place": 11,
	"rule": "/deny_methods/1",
	"reason": "The policy does not allow this MCP method.",
} if {
	input.method == "prompts/get"
}

# /methods/acme~1*
method_findings contains {
	"verdict": "allow",
	"kind": "action",
	"place": 12,
	"rule": "/methods/acme~1*",
} if {
	startswith(input.method, "acme/")
	not method.routine(input.method)
}

# /methods/acme~1*/rate_limit
method_limits contains {
	"order": 13,
	"rule": "/methods/acme~1*/rate_limit",
	"counter": "/methods/acme~1*/rate_limit",
	"scope": "session",
	"window": 60,
	"max": 5,
	"increment": 1,
} if {
	startswith(input.method, "acme/")
}

# /methods/acme~1wipe/action
method_findings contains {
	"verdict": "approval_required",
	"kind": "action",
	"place": 14,
	"rule": "/methods/acme~1wipe/action",
	"reason": "This MCP method needs a person's approval.",
} if {
	input.method == "acme/wipe"
}

# /default
method_findings contains {
	"verdict": "deny",
	"kind": "default",
	"place": 15,
	"rule": "/default",
	"reason": "The policy does not allow this MCP method. Ask for it to be added to the policy's \"methods\".",
} if {
	not method.routine(input.method)
	not startswith(input.method, "acme/")
	not input.method == "acme/wipe"
}
