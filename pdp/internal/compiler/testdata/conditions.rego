# Compiled by Regent. Change the policy, not this file.
#
# Each rule of the policy adds a finding when it applies. The strictest verdict
# decides, then the kind of rule, and then the rule's place in the policy.
package regent.policy

import data.regent.check
import data.regent.method
import data.regent.rank

decision := allowed if allowed := usual

else := only if [only] := sort(findings)

else := rank.first(findings)

# The arguments, marked where a key differs only in letter case from one that is read.
args := input.args if input.exact_keys # Regent has looked, and there is none.

else := check.marked(input.args, keys) if {
	keys := {
		"actions",
		"amount",
		"currency",
		"headers",
		"options",
		"save.to",
		"to",
		"url",
	}
	some key in (object.keys(input.args) - keys)
	lower(upper(key)) in keys
} else := object.get(input, "args", {})

# /tools/run_*
findings contains {
	"verdict": "allow",
	"kind": "action",
	"place": 5,
	"rule": "/tools/run_*",
} if {
	startswith(input.tool, "run_")
}

# /default
findings contains {
	"verdict": "approval_required",
	"kind": "default",
	"place": 6,
	"rule": "/default",
	"reason": "Tools that the policy does not list need a person's approval.",
} if {
	not input.tool in {"pay", "mail", "press", "fetch"}
	not startswith(input.tool, "run_")
}

# /tools
findings contains {
	"pay": {"verdict": "allow", "kind": "action", "place": 1, "rule": "/tools/pay"},
	"mail": {"verdict": "allow", "kind": "action", "place": 2, "rule": "/tools/mail"},
	"press": {"verdict": "allow", "kind": "action", "place": 3, "rule": "/tools/press"},
	"fetch": {"verdict": "allow", "kind": "action", "place": 4, "rule": "/tools/fetch"},
}[input.tool]

# Whether tools/list leaves the tool out.
default hidden := false

# Other MCP methods than tools/call.
default method_decision := {"verdict": "allow"}

method_decision := rank.first(method_findings)

# /default
method_findings contains {
	"verdict": "approval_required",
	"kind": "default",
	"place": 7,
	"rule": "/default",
	"reason": "This MCP method needs a person's approval.",
} if {
	not method.routine(input.method)
}

# /tools/pay: the usual call, which no rule refuses
usual := {"verdict": "allow", "rule": "/tools/pay"} if {
	input.tool == "pay"
	input.exact_keys
	given := object.get(input, "args", {})
	given.currency in {"usd", "eur"}
	arg_amount := given.amount
	is_number(arg_amount)
	arg_amount <= 10000
	arg_amount < 500
}

# /tools/pay/require/0
findings contains check.finding(rule, outcomes, ["args.currency"]) if {
	input.tool == "pay"
	outcomes := [check.one_of(object.get(args, "currency", set()), {"usd", "eur"})]
	outcomes != [true]
	rule := {
		"verdict": "deny",
		"kind": "require",
		"place": 8,
		"rule": "/tools/pay/require/0",
		"reason": "args.currency must be one of [\"usd\", \"eur\"].",
	}
}

# /tools/pay/deny_if/0
findings contains check.finding(rule, [outcome, outcome2], ["args.amount", "claims.team"]) if {
	input.tool == "pay"
	outcome := check.above(args.amount, 10000)
	outcome != false
	outcome2 := check.none_of(check.claim(check.member(input.claims, "team")), {"finance"})
	outcome2 != false
	rule := {
		"verdict": "deny",
		"kind": "deny_if",
		"place": 9,
		"rule": "/tools/pay/deny_if/0",
		"reason": "Only finance may pay more than 10,000.",
	}
}

# /tools/pay/require_approval_if/0
findings contains check.finding(rule, [outcome], ["args.amount"]) if {
	input.tool == "pay"
	outcome := check.at_least(args.amount, 500)
	outcome != false
	rule := {
		"verdict": "approval_required",
		"kind": "require_approval_if",
		"place": 10,
		"rule": "/tools/pay/require_approval_if/0",
		"reason": "A person must approve this call because args.amount is at least 500.",
	}
}

# /tools/run_*/deny_if/0
findings contains check.finding(rule, [outcome], ["args.options"]) if {
	startswith(input.tool, "run_")
	outcome := check.same_as(args.options, {"sudo": true})
	outcome != false
	rule := {
		"verdict": "deny",
		"kind": "deny_if",
		"place": 11,
		"rule": "/tools/run_*/deny_if/0",
		"reason": "The policy refuses this call because args.options has a value that the policy names. Change that and call again.",
	}
}

# /tools/mail/require/0
findings contains check.finding(rule, outcomes, ["args.to[*]"]) if {
	input.tool == "mail"
	outcomes := [check.for_all([check.matches(item, `@example\.com$`) |
		some item in check.elements(object.get(args, "to", set()))
	])]
	outcomes != [true]
	rule := {
		"verdict": "deny",
		"kind": "require",
		"place": 12,
		"rule": "/tools/mail/require/0",
		"reason": "args.to[*] must match the regular expression `@example\\.com$`.",
	}
}

# /tools/press/deny_if/0
findings contains check.finding(rule, [outcome, outcome2], ["args.actions[*].type", "args.actions[*].keys[*]"]) if {
	input.tool == "press"
	some item in check.elements(object.get(args, "actions", set()))
	outcome := check.one_of(check.member(item, "type"), {"key"})
	outcome != false
	outcome2 := check.for_any([check.has(item2, {"del"}) |
		some item2 in check.elements(check.member(item, "keys"))
	])
	outcome2 != false
	rule := {
		"verdict": "deny",
		"kind": "deny_if",
		"place": 13,
		"rule": "/tools/press/deny_if/0",
		"reason": "The policy refuses this call because args.actions[*].type has a value that the policy names and args.actions[*].keys[*] contains something that the policy names. Change that and call again.",
	}
}

# /tools/fetch/require/0
findings contains check.finding(rule, outcomes, ["args.url", "args[\"save.to\"][0]", "args.headers"]) if {
	input.tool == "fetch"
	outcomes := [
		check.host_in(object.get(args, "url", set()), {"example.com", "*.example.org"}),
		check.under(check.element(object.get(args, "save.to", set()), 0), {"/work/"}),
		check.absent(object.get(args, "headers", set())),
	]
	outcomes != [true, true, true]
	rule := {
		"verdict": "deny",
		"kind": "require",
		"place": 14,
		"rule": "/tools/fetch/require/0",
		"reason": "args.url must be a URL on [\"example.com\", \"*.example.org\"] and args[\"save.to\"][0] must be a path under [\"/work\"] and args.headers must be left out.",
	}
}
