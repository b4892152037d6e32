package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/engine"
)

// Each rule refuses its arguments, and so must refuse them with KEY in another case,
// alone or beside a harmless value. Neither is a reason to refuse another tool.
func TestCustomRulesDenyMiscasedKeys(t *testing.T) {
	const flat, nested, listed = `{KEY}`, `{"o": {KEY}}`, `{"l": [{"amount": 1}, {KEY}]}`
	for _, test := range []struct{ body, helpers, arguments string }{
		{`input.args.amount > 500`, "", flat},
		{`input.args.amount == 900`, "", flat},
		{`input["args"]["amount"] > 500`, "", flat},
		{`given := input.args; given.amount > 500`, "", flat},
		{`call := input; call.args.amount > 500`, "", flat},
		{`imported.amount > 500`, "", flat},
		{`object.get(input.args, "amount", 0) > 500`, "", flat},
		{`object.get(input, ["args", "o", "amount"], 0) > 500`, "", nested},
		{`object.get(input.args, "o", {}).amount > 500`, "", nested},
		{`object.union({"amount": 0}, input.args).amount > 500`, "", flat},
		{`lib.arg("o", "object").amount > 500`, "", nested},
		{`{"o": {"amount": n}} := input.args; n > 500`, "", nested},
		{`input.args.l[_].amount > 500`, "", listed},
		{`input.args.l[1].amount > 500`, "", listed},
		{`some i; input.args.l[i].amount > 500`, "", listed},
		{`some item in input.args.l; item.amount > 500`, "", listed},
		{`some _, member in input.args; member.amount > 500`, "", nested},
		{`sum([item.amount | some item in input.args.l]) > 500`, "", listed},
		{`kept := [item | some item in input.args.l]; kept[_].amount > 500`, "", listed},
		{`sort(input.args.l)[_].amount > 500`, "", listed},
		{`some key, n in input.args; key == "amount"; n > 500`, "", flat},
		{`some key in object.keys(input.args); key in {"amount"}; input.args[key] > 500`, "", flat},
		{`some key, n in input.args; n > data.caps[key]`, "", flat},
		{`some key, most in data.caps; input.args[key] > most`, "", flat},
		{`some key in ["price", "amount"]; input.args[key] > 500`, "", flat},
		{`object.subset(input.args, {"amount": 900})`, "", flat},
		{`$"{input.args.amount}" == "900"`, "", flat},
		{`large`, `large if input.args.amount > 500`, flat},
		{`not small`, `small if every item in input.args.l { not item.amount > 500 }`, listed},
		{`large(input.args.o)`, `large(o) if o.amount > 500`, nested},
		{`get("amount") > 500`, `get(key) := input.args[key]`, flat},
		{`payment.amount > 500`, "payment := input.args.p if input.args.p\nelse := input.args.o", nested},
		{`items[_].amount > 500`, `items contains item if some item in input.args.l`, listed},
		{`some item in items; item.amount > 500`, `items contains item if some item in input.args.l`, listed},
		{`by.name.amount > 500`, `by[key] := input.args.o if key := "name"`, nested},
		{`data.helpers.large`, "", flat},
	} {
		t.Run(test.body, func(t *testing.T) {
			policy, err := loadFiles(t, map[string]string{
				"rules/a.rego":    rulesHeader + "import input.args as imported\ndeny contains \"No.\" if { input.tool == \"pay\"; " + test.body + " }\n" + test.helpers,
				"rules/b.rego":    "package helpers\nlarge if input.args.amount > 500",
				"rules/caps.yaml": "caps: {amount: 500}",
			})
			if err != nil {
				t.Fatal(err)
			}
			e, _ := start(t, policy, engine.Options{})
			for key, reason := range map[string]string{
				`"amount": 1`: "", `"amount": 900`: "No.",
				`"Amount": 900`: `the key must be written "amount"`, `"amount": 1, "AMOUNT": 900`: `the key must be written "amount"`,
			} {
				arguments := strings.Replace(test.arguments, "KEY", key, 1)
				if got := e.Decide(t.Context(), callOf("pay", arguments)); got.Allowed() != (reason == "") ||
					!got.Allowed() && (got.Rule != "rules/a.rego:6" || !strings.Contains(got.Reason, reason)) {
					t.Errorf("%s got %s by %s: %s", arguments, got.Verdict, got.Rule, got.Reason)
				}
				expect(t, e, callOf("other", arguments), pdp.Allow)
			}
		})
	}
}

func TestKeysAreCheckedOnlyWhereRulesRead(t *testing.T) {
	for _, rules := range []string{
		`deny contains "No." if { input.args.amount > 500; input.tool in {"pay", "refund"} }`,
		`deny contains "No." if { startswith(lower(input.tool), "pa"); input.args.amount > 500 }`,
		`deny contains "No." if { not input.tool == "other"; input.args.amount > 500 }`,
		`deny contains "No." if { name := input.tool; name != "other"; input.args.amount > 500 }`,
		`deny contains "No." if { split(input.tool, "_")[0] == "pay"; input.args.amount > 500 }`,
		`deny contains "No." if { input.tool in {"pay", "\u0000\u0007"}; input.tool != "other"; input.args.amount > 500 }`,
		"deny contains \"No.\" if { pays; input.args.amount > 500 }\npays if input.tool == \"pay\"",
		"require_approval contains \"No.\" if large\nlarge if { input.tool == \"pay\"; input.args.amount > 500 }",
		`limits contains {"counter": "c", "window": "day", "max": 5, "increment": input.args.amount} if input.tool == "pay"`,
	} {
		t.Run(rules, func(t *testing.T) {
			e := startRules(t, rules, engine.Options{})
			expect(t, e, callOf("pay", `{"Amount": 900}`), pdp.Deny)
			expect(t, e, callOf("pay", `{"amount": 1, "note": {"Amount": 900}, "Note": 1}`), pdp.Allow)
			expect(t, e, callOf("other", `{"Amount": 900}`), pdp.Allow)
		})
	}

	e := startRules(t, `deny contains "No." if { some name in ["Host", "host"]; input.args[name] == "db" }`, engine.Options{})
	expect(t, e, callOf("t", `{"Host": "web", "host": "web"}`), pdp.Allow)
	expect(t, e, callOf("t", `{"HOST": "db"}`), pdp.Deny)
	expect(t, e, callOf("t", `{"hoſt": "db"}`), pdp.Deny)

	e = startRules(t, `deny contains "No." if input.claims.team == "guest"`, engine.Options{})
	expect(t, e, pdp.Call{Tool: "t", Caller: pdp.Caller{Claims: []byte(`{"Team": "guest"}`)}}, pdp.Deny)
}

func TestLayersOfHelpersGiveOneCheck(t *testing.T) {
	var rules strings.Builder
	rules.WriteString(rulesHeader + "deny contains \"No.\" if f12(input.args).amount\nf0(x) := x if x.n\n")
	for i := range 12 {
		fmt.Fprintf(&rules, "f%d(x) := f%d(x) if x.a\nelse := f%[2]d(x)\n", i+1, i)
	}
	policy, err := loadFiles(t, map[string]string{"rules/a.rego": rules.String()})
	if err != nil {
		t.Fatal(err)
	}
	if n := strings.Count(policy.Rego(), "custom.miscased_key"); n != 1 {
		t.Errorf("%d rules check keys", n)
	}
}

func TestLostFilesAreLoadErrors(t *testing.T) {
	const rule = "package regent.rules\ndeny contains \"No.\" if input.grant in data.teams.blocked"
	const two = `{"version": "1", "default": "allow", "rego": ["rules", "more"]}`
	const undefined, lost = "rules/a.rego:2:39: no module or data file defines data.teams.blocked", "has no rule in package regent.rules"
	for _, data := range []string{"", "teams:", "teams: []", "teams: {other: []}"} {
		wantLoadError(t, map[string]string{"rules/a.rego": rule, "rules/a.yaml": data}, undefined)
	}
	for name, text := range map[string]string{
		"README.md": "", "b.yaml": "unused: 1", "b.rego": "package helpers\nx := 1", "b_test.rego": "package t\ntest_a if true",
	} {
		wantLoadError(t, map[string]string{"rules/" + name: text}, `policy.json:1:47: the folder "rules" `+lost)
		wantLoadError(t, map[string]string{"policy.json": two, "rules/a.rego": rule, "rules/a.yaml": "teams: {blocked: []}", "more/" + name: text}, `"more" `+lost)
	}
	for name, text := range map[string]string{"teams/a.yaml": "blocked: []", "b.rego": "package teams\nblocked := []"} {
		if _, err := loadFiles(t, map[string]string{"policy.json": two, "rules/a.rego": rule, "more/" + name: text}); err != nil {
			t.Errorf("with more/%s: %v", name, err)
		}
	}
}
