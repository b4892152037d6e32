package convert

import "testing"

func TestIntercept(t *testing.T) {
	for _, c := range []conversion{{
		name: "rules",
		source: `
version: "1"
hide: [purge]
tools:
  pay:
    rules:
      - name: spending
        conditions:
          - {path: args.card.currency, op: in, value: [usd, NO]}
          - {path: state.pay.spent, op: lt, value: 100}
        state: {counter: spent, window: day, increment_from: args.amount}
  close:
    rules: [{name: never, action: deny, on_deny: "No.\n*/"}]
  exact:
    rules:
      - conditions:
          - {path: "args.a[0]", op: eq, value: 9007199254740993}
          - {path: args.day, op: eq, value: 2026-01-05}`,
		calls: `
			allow a@pay {"amount": 60, "card": {"currency": "usd"}}
			deny a@pay {"amount": 1, "card": {"currency": "eur"}}
			deny a@pay {"amount": 1}
			rate_limited b@pay {"amount": 40, "card": {"currency": "usd"}}
			allow b@pay {"amount": 39, "card": {"currency": "NO"}}
			deny close
			deny purge
			allow exact {"a[0]": 9007199254740993, "day": "2026-01-05"}
			deny exact {"a[0]": 9007199254740992, "day": "2026-01-05"}
			allow unlisted`,
		notes: []string{"allows less: limits"},
	}, {
		name: "counters are per tool and shared by callers",
		source: `
default: deny
tools:
  a: &once
    rules: [{name: r, rate_limit: 1/hour}]
  b: *once
  c:
    rules:
      - conditions: [{path: state.c.n, op: lte, value: 5}]
        state: {counter: n, window: minute, increment: 3}
  d:
  "*":
    rules:
      - conditions: [{path: state._global.n, op: lte, value: 4}]
        state: {counter: n, window: minute}`,
		calls: `
			deny unlisted
			allow x@a
			rate_limited y@a
			allow b
			allow c
			rate_limited c
			allow d
			rate_limited d`,
	}, {
		name: "what has no equivalent",
		source: `
default: deny
approvals: {}
tools:
  "get_*": {rules: []}
  odd: {rules: [{name: r, action: quarantine}]}
  after: {rules: [{name: r, conditions: [{path: state.login.n, op: gte, value: 1}]}]}
  none: {rules: [{name: r, conditions: [{path: state.none.n, op: lt, value: 0}], state: {counter: n, window: day}}]}
  huge: {rules: [{name: r, rate_limit: 99999999999999999999/day, burst: 2}]}`,
		calls: `
			deny get_secret
			deny odd
			ask after
			deny none
			allow huge`,
		notes: []string{`left out: "approvals"`, "left out: get_*", "allows less: odd", "allows more: after", "allows less: huge", `left out: "burst"`},
	}, {
		name:   "a wildcard denial",
		source: "tools:\r\n  a: {rules: []}\r\n  '*': {rules: [{name: r, action: deny}]}\r\n",
		calls:  "deny a\ndeny b",
	}} {
		t.Run(c.name, c.run)
	}
}
