package storetest

import (
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/regent/regent/pdp/internal/amount"
	"github.com/regent/regent/pdp/internal/store"
)

var modelTests = []test{
	{name: "it agrees with the model on a steady clock", run: func(f *fixture) { f.compare(1, 0) }},
	{name: "it agrees with the model on a jittery clock", run: func(f *fixture) { f.compare(2, 3*second) }},
	{name: "it agrees with the model on a clock that steps back", run: func(f *fixture) { f.compare(3, store.CleanupDelay) }},
	{name: "no clock gets more than the limit into a window", run: func(f *fixture) { f.wander(4) }},
	{name: "nor does a full grant", capacity: 12, run: func(f *fixture) { f.wander(5) }},
}

const randomSteps = 1500

var randomCounters = []store.Charge{
	fixed("a", 7*second, 3*one), fixed("a", minute, 8*one), fixed("b", 15*minute, 40*one),
	sliding("a", 7*second, 3*one), sliding("a", minute, 8*one), sliding("b", 15*minute, 40*one),
}

func pick[T any](r *rand.Rand, choices ...T) T {
	return choices[r.IntN(len(choices))]
}

func randomCharges(r *rand.Rand) []store.Charge {
	var charges []store.Charge
	for _, i := range r.Perm(len(randomCounters))[:1+r.IntN(3)] {
		charge := randomCounters[i]
		charge.Amount = pick(r, 0, 1, one/2, one, one, one, one, 2*one, amount.Amount(r.Int64N(int64(charge.Max)+int64(one))))
		charges = append(charges, charge)
	}
	return charges
}

func randomPause(r *rand.Rand) time.Duration {
	if r.IntN(100) == 0 {
		return pick(r, minute, store.RefundPeriod, hour)
	}
	return pick(r, 0, 0, second, second, 3*second, 7*second)
}

// compare runs random operations on the store and the model, with a clock
// that is up to lag behind the latest time.
func (f *fixture) compare(seed uint64, lag time.Duration) {
	r, m := rand.New(rand.NewPCG(seed, 0)), newModel()
	var (
		latest time.Duration
		recent []store.Spend
	)
	for step := range randomSteps {
		latest += randomPause(r)
		at := latest - pick(r, 0, 0, 0, min(lag, f.tick), lag/3, lag)
		spend := f.newSpend(at, randomCharges(r)...)
		if len(recent) > 0 && r.IntN(4) == 0 {
			old := pick(r, recent[max(0, len(recent)-8):]...)
			// A clock that has stepped back may or may not find an expired spend record.
			if lag > 0 && origin.Add(latest).Sub(old.At) >= store.RefundPeriod {
				continue
			}
			if r.IntN(4) > 0 {
				f.refund(at, old, m.refund(old.ID, spend.At))
				continue
			}
			spend.ID, spend.SecretHash = old.ID, old.SecretHash
		} else {
			recent = append(recent, spend)
		}
		spend.DryRun = r.IntN(10) == 0
		spend.Charges[0].Max -= pick(r, 0, 0, 0, 2*one)
		want := m.spend(spend)
		if got := f.expect(spend, want.Admitted); !slices.Equal(got, want.Counts) {
			f.Fatalf("step %d: %+v gave %+v, want %+v", step, spend, got, want.Counts)
		}
	}
}

// wander lets the clock jump both ways, so far that what the store has removed
// matters and no model predicts it. Each admitted charge says when it leaves
// its window, and no window may ever hold more than its limit.
func (f *fixture) wander(seed uint64) {
	r := rand.New(rand.NewPCG(seed, 0))
	made := map[store.Counter][]modelCharge{}
	var at time.Duration
	admitted := 0
	for step := range randomSteps {
		if at += randomPause(r); r.IntN(20) == 0 {
			f.cleanUp(at + pick(r, minute, 10*minute, hour))
			at -= pick(r, 0, 0, 10*second, 2*minute)
		}
		f.grant = pick(r, "ci", "other")
		spend := f.newSpend(at, randomCharges(r)...)
		outcome, err := f.store.Spend(f.Context(), spend)
		if err != nil && !errors.Is(err, store.ErrFull) {
			f.Fatal(err)
		}
		f.grant = "sweeper"
		for i, c := range spend.Charges {
			if !outcome.Admitted || c.Amount == 0 {
				continue
			}
			admitted++
			charge := modelCharge{amount: c.Amount, leaves: spend.At.Add(outcome.Counts[i].ResetAfter)}
			made[c.Counter] = append(made[c.Counter], charge)
			if sum := sumNear(made[c.Counter], charge.leaves, c.Counter.Window); sum > c.Max {
				f.Fatalf("step %d: a window of %+v holds %v", step, c, sum)
			}
		}
	}
	if admitted < randomSteps/5 {
		f.Fatalf("only %d charges were admitted", admitted)
	}
}

// sumNear adds the charges that leave later than a window before t.
func sumNear(charges []modelCharge, t time.Time, window time.Duration) (sum amount.Amount) {
	for _, charge := range charges {
		if t.Sub(charge.leaves) < window {
			sum += charge.amount
		}
	}
	return sum
}
