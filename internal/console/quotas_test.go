package console

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"testing"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/engine"
)

// limited returns a policy whose every tool has one limit, with the given fields.
func limited(name, limit string) []*engine.Policy {
	return []*engine.Policy{must(engine.ParsePolicy(name, []byte(`{"version": "1", "default": "allow",
		"all_tools": {"log_values": ["args.to"], "limits": [{"counter": "n", "window": "day", "sliding": true, `+limit+`}]}}`)))}
}

func (f *fixture) use(bindings engine.Bindings) {
	f.bindings.Store(&bindings)
	f.engine.SetPolicy(bindings)
}

func (f *fixture) spend(grant, claims, arguments string) pdp.Decision {
	return f.engine.Decide(f.Context(), pdp.Call{Caller: pdp.Caller{Grant: grant, Claims: json.RawMessage(claims)}, Tool: "send", Arguments: json.RawMessage(arguments)})
}

func TestTheMaximumIsTheOneInForce(t *testing.T) {
	f := newFixture(t)
	use := func(baseline, team int) {
		f.use(engine.Bindings{
			{Policies: limited("baseline.json", fmt.Sprint(`"max": `, baseline))},
			{Claims: map[string]string{"team": "a"}, Policies: limited("team.json", fmt.Sprint(`"max": `, team))},
			{Grant: "other", Policies: limited("other.json", `"max": 1`)},
		})
	}
	use(100, 5)
	f.spend("inside", `{"team": "a"}`, `{}`)
	f.spend("outside", `{}`, `{}`)
	for _, test := range []struct {
		baseline, team int
		grant, want    string
	}{{100, 5, "inside", "5"}, {100, 5, "outside", "100"}, {100, 8, "inside", "8"}, {3, 5, "inside", "3"}, {3, 5, "outside", "3"}} {
		use(test.baseline, test.team)
		if got := get[usage](f, "usage?grant="+test.grant).Counts; len(got) != 1 || got[0].Max != test.want {
			t.Errorf("%v: got %+v", test, got)
		}
	}
	f.use(engine.Bindings{{Policies: []*engine.Policy{f.policy}}})
	if got := get[usage](f, "usage?grant=inside").Counts[0]; got.Max != "5" || got.Limits != nil {
		t.Errorf("without its limit, got %+v", got)
	}
}

func TestAGrantsCountsIncludeThoseThatItShares(t *testing.T) {
	f := newFixture(t)
	shared := limited("shared.json", `"max": 1, "scope": "policy"`)
	f.use(engine.Bindings{{Grant: "a", Policies: shared}, {Grant: "b", Policies: shared}, {Grant: "c", Policies: limited("own.json", `"max": 1`)}})
	f.spend("a", `{}`, `{}`)
	f.spend("c", `{}`, `{}`)
	refused := get[decisionPage](f, "decisions?id="+f.spend("b", `{}`, `{}`).ID).Records[0]
	if got := get[usage](f, "usage?grant=b").Counts; len(got) != 1 || got[0].ID != refused.CountID {
		t.Errorf("got %+v, want only %s", got, refused.CountID)
	}
	if got := get[usage](f, "usage?grant=c").Counts; len(got) != 1 || got[0].Grant != "c" {
		t.Errorf("got %+v", got)
	}
}

func TestSplitCountsAreToldApart(t *testing.T) {
	for _, test := range []struct {
		per, arguments, typed string
		want                  []string
		logged                bool
	}{
		{`"args.to"`, `{"to": "ada"}`, `ada`, []string{"ada"}, true},
		{`"args.to"`, `{"to": 1.50}`, `15e-1`, []string{"1.5"}, true},
		{`"args.to"`, `{"to": "007"}`, `007`, []string{"007"}, true},
		{`"args.to[1].ok", "tool"`, `{"to": [0, {"ok": true}]}`, `[true, "send"]`, []string{"true", "send"}, true},
		{`"args.phone"`, `{"phone": "555"}`, `555`, []string{"555"}, false},
		{`"args.phone"`, `{"phone": 500}`, `500`, []string{"500"}, false},
	} {
		f := newFixture(t)
		f.use(engine.Bindings{{Policies: limited("p.json", `"max": 9, "per": [`+test.per+`]`)}})
		f.spend("ci", `{}`, test.arguments)
		for range 2 { // The second listing has the first's search.
			if got := get[usage](f, "usage").Counts; len(got) != 1 || slices.Equal(got[0].Values, test.want) != test.logged {
				t.Errorf("%s: listed %+v", test.arguments, got)
			}
		}
		if got := get[usage](f, "usage?value="+url.QueryEscape(test.typed)).Counts; len(got) != 1 || !slices.Equal(got[0].Values, test.want) {
			t.Errorf("%s: found %+v", test.typed, got)
		}
		if got := get[usage](f, "usage?value=1e999999").Counts; len(got) > 0 {
			t.Errorf("another value found %+v", got)
		}
	}
}
