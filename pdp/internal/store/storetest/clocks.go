package storetest

import (
	"strconv"
	"time"

	"github.com/regent/regent/pdp/internal/amount"
	"github.com/regent/regent/pdp/internal/store"
)

const year = 365 * day

var clockTests = []test{
	{name: "a clock that steps back frees nothing", run: func(f *fixture) {
		for _, charge := range bothKinds(minute, 2*one) {
			f.admit(hour, charge)
			f.admit(0, charge)
			f.refuse(0, hour+minute, charge)
			f.refuse(hour+minute-f.tick, f.tick, charge)
			f.wantUsed(hour+minute, 0, charge)
		}
	}},
	{name: "a small step back finds expired counts as they were", run: func(f *fixture) {
		charges := bothKinds(minute, one)
		f.admit(0, charges...)
		f.cleanUp(minute + store.CleanupDelay - f.tick)
		f.wantUsed(30*second, one, charges...)
	}},
	{name: "a swept counter does not return to a window that it used", run: func(f *fixture) {
		charges := bothKinds(minute, one)
		f.admit(0, charges...)
		f.cleanUp(hour)
		f.wantRecords(2)
		next := store.Count{Used: one, ResetAfter: 90 * second}
		f.wantCounts(f.expect(f.newSpend(30*second, charges...), true), next, next)
		f.wantUsed(2*minute-f.tick, one, charges...)
	}},
	{name: "a swept sliding entry does not free its span", run: func(f *fixture) {
		calls := sliding("calls", hour, 2*one)
		f.admit(0, calls)
		f.admit(30*minute, calls)
		f.cleanUp(70 * minute)
		f.wantRecords(4)
		f.wantCounts(f.expect(f.newSpend(40*minute, calls), true), store.Count{Used: 2 * one, ResetAfter: 80 * minute})
	}},
	{name: "an expired sliding entry does not free its span", run: func(f *fixture) {
		calls := sliding("calls", hour, 2*one)
		f.admit(0, calls)
		f.admit(30*minute, calls)
		f.admit(70*minute, calls)
		f.refuse(40*minute, 50*minute, calls)
	}},
	{name: "a jump forward holds back only the counters that saw it", run: func(f *fixture) {
		calls := fixed("calls", minute, one)
		f.admit(0, calls, fixed("calls", day, one))
		f.admit(50*year, fixed("jumped", minute, one))
		f.cleanUp(51 * year)
		for i := range time.Duration(5) {
			f.admit((i+1)*minute, calls)
			f.refuse((i+1)*minute, minute, calls)
		}
	}},
	{name: "a refusal does not move a counter's clock", run: func(f *fixture) {
		for _, charge := range bothKinds(minute, one) {
			f.admit(0, charge)
			f.refuse(year, 0, costing(2*one, charge))
			f.wantUsed(year, 0, charge)
			f.refuse(0, minute, charge)
		}
	}},
	{name: "any year from 1970 to 2200 works, with any window", run: func(f *fixture) {
		for i, at := range []time.Time{time.Unix(0, 0), time.Date(2200, time.December, 31, 23, 59, 0, 0, time.UTC)} {
			offset, name := at.Sub(origin), strconv.Itoa(i)
			for _, charge := range bothKinds(minute, one) {
				f.admit(offset, charge)
				f.refuse(offset, minute, charge)
			}
			for _, charge := range []store.Charge{fixed(name, 200*year, one), sliding(name, 200*year, one)} {
				f.admit(offset, charge)
				f.wantUsed(offset+second, one, charge)
			}
		}
	}},
	{name: "the store shrinks in bounded steps", run: func(f *fixture) {
		const counters = 300
		for i := range counters {
			f.admit(0, sliding(strconv.Itoa(i), minute, one))
		}
		f.wantRecords(3 * counters)
		f.cleanUp(hour)
		if left := f.records(); left < counters || left >= 3*counters {
			f.Fatalf("one step left %d of %d records", left, 3*counters)
		}
		const steps = 10
		for range steps {
			f.cleanUp(hour)
		}
		f.wantRecords(steps + 2)
	}},
	{name: "steady use keeps the store's size steady", run: func(f *fixture) {
		const pace = 10 * second
		for i := range time.Duration(300) {
			f.admit(i*pace, sliding("calls", minute, amount.Max), fixed(i.String(), minute, one))
		}
		if got, most := f.records(), int(3*(minute+store.CleanupDelay)/pace); got > most {
			f.Fatalf("the store has %d records, want at most %d", got, most)
		}
	}},
}
