package store

import (
	"errors"
	"fmt"
	"time"

	"github.com/regent/regent/pdp/internal/amount"
)

const firstYear, lastYear = 1970, 2200

func checkTime(t time.Time) error {
	if year := t.UTC().Year(); year < firstYear || year > lastYear {
		return fmt.Errorf("the time is in the year %d, outside %d to %d", year, firstYear, lastYear)
	}
	return nil
}

func (s *Spend) validate() error {
	if s.ID == "" && !s.DryRun {
		return errors.New("the spend has no id")
	}
	seen := map[Counter]bool{}
	for _, charge := range s.Charges {
		if err := charge.validate(); err != nil {
			return fmt.Errorf("counter %q: %w", charge.Counter.Name, err)
		}
		if seen[charge.Counter] {
			return fmt.Errorf("counter %q is charged twice", charge.Counter.Name)
		}
		if len(s.Charges) > 1 {
			seen[charge.Counter] = true
		}
	}
	return nil
}

func (c *Charge) validate() error {
	switch window := c.Counter.Window; {
	case window <= 0 || window%time.Second != 0:
		return fmt.Errorf("the window %v is not a positive whole number of seconds", window)
	case c.Amount < 0:
		return errors.New("the amount is negative")
	case c.Max < 0 || c.Excess < 0 || c.Excess > amount.Max-c.Max:
		return fmt.Errorf("the max is outside 0 to %v", amount.Max)
	}
	return nil
}
