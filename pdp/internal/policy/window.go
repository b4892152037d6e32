package policy

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"
	"time"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp/internal/amount"
)

const (
	day = 24 * time.Hour
	// maxWindow is ten years, with their leap days.
	maxWindow = 3653 * day
	// maxWindowText bounds the work of adding up a window's terms.
	maxWindowText = 64
)

var windowTerm = regexp.MustCompile(`([\d.]+) *([a-z]+) *`)

var windowNames = []string{"second", "minute", "hour", "day"}

var windowUnits = map[string]time.Duration{
	"s": time.Second, "sec": time.Second, "secs": time.Second, "second": time.Second, "seconds": time.Second,
	"m": time.Minute, "min": time.Minute, "mins": time.Minute, "minute": time.Minute, "minutes": time.Minute,
	"h": time.Hour, "hr": time.Hour, "hrs": time.Hour, "hour": time.Hour, "hours": time.Hour,
	"d": day, "day": day, "days": day,
}

// windowMistakes has weeks and months because a window is never aligned to the
// calendar's, which those names would suggest.
var windowMistakes = map[string]string{
	"hourly": "hour", "daily": "day",
	"week": "7d", "weekly": "7d", "1w": "7d", "month": "30d", "monthly": "30d", "year": "365d", "1y": "365d",
}

// ParseWindow reads a unit ("minute"), seconds ("60") or a duration ("1h30m").
// Its errors complete a sentence that starts with the window.
func ParseWindow(text string) (time.Duration, error) {
	text = strings.ToLower(text)
	if unit, ok := windowUnits[text]; ok {
		return unit, nil
	}
	seconds, ok := windowSeconds(text)
	switch {
	case !ok:
		return 0, unknownWindow(text)
	case seconds.Sign() <= 0:
		return 0, errors.New("must be at least one second")
	case seconds.Cmp(big.NewRat(int64(maxWindow), int64(time.Second))) > 0:
		return 0, errors.New("must be at most ten years")
	case !seconds.IsInt():
		return 0, errors.New("must be a whole number of seconds")
	default:
		return time.Duration(seconds.Num().Int64()) * time.Second, nil
	}
}

func windowSeconds(text string) (*big.Rat, bool) {
	if amount.IsNumber(text) {
		return exactly(text), true
	}
	if len(text) > maxWindowText || windowTerm.ReplaceAllString(text, "") != "" {
		return nil, false
	}
	total := new(big.Rat)
	for _, term := range windowTerm.FindAllStringSubmatch(text, -1) {
		unit, known := windowUnits[term[2]]
		if !known || !amount.IsNumber(term[1]) {
			return nil, false
		}
		total.Add(total, new(big.Rat).Mul(exactly(term[1]), big.NewRat(int64(unit), int64(time.Second))))
	}
	return total, text != ""
}

func unknownWindow(text string) error {
	meant, ok := windowMistakes[text]
	if !ok {
		meant, ok = source.Closest(text, windowNames)
	}
	if ok {
		return fmt.Errorf("is unknown; did you mean %q?", meant)
	}
	return errors.New(`is unknown; use "minute", "hour", "day", a number of seconds, or a duration such as "15m" or "7d"`)
}
