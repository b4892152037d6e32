package cli

import (
	"errors"
	"math"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

// parseDuration is [time.ParseDuration], but also takes days first, as in 1d12h.
func parseDuration(text string) (time.Duration, error) {
	count, rest, hasDays := strings.Cut(text, "d")
	days, err := strconv.ParseUint(count, 10, 16)
	if !hasDays || err != nil {
		return time.ParseDuration(text)
	}
	more, err := time.ParseDuration("0s" + rest)
	return time.Duration(days)*day + more, err
}

// positiveDuration is a flag's value.
type positiveDuration time.Duration

func (d *positiveDuration) Type() string { return "duration" }

func (d *positiveDuration) String() string {
	if value := time.Duration(*d); value == 0 || value%day != 0 {
		return value.String()
	}
	return strconv.Itoa(int(time.Duration(*d)/day)) + "d"
}

func (d *positiveDuration) Set(text string) error {
	value, err := parseDuration(text)
	if *d = positiveDuration(value); err != nil || value <= 0 {
		return errors.New("want a time above zero, such as 90s, 2h or 7d")
	}
	return nil
}

var sizeUnits = []struct {
	name  string
	bytes int
}{{"GiB", 1 << 30}, {"MiB", 1 << 20}, {"KiB", 1 << 10}, {"", 1}}

// byteSize is a flag's value.
type byteSize int

func (s *byteSize) Type() string { return "size" }

func (s *byteSize) String() string {
	for _, unit := range sizeUnits {
		if *s > 0 && int(*s)%unit.bytes == 0 {
			return strconv.Itoa(int(*s)/unit.bytes) + unit.name
		}
	}
	return "0"
}

func (s *byteSize) Set(text string) error {
	for _, unit := range sizeUnits {
		digits, hasUnit := strings.CutSuffix(strings.ToLower(text), strings.ToLower(unit.name))
		count, err := strconv.Atoi(strings.TrimSpace(digits))
		if hasUnit && err == nil && count > 0 && count <= math.MaxInt/unit.bytes {
			*s = byteSize(count * unit.bytes)
			return nil
		}
	}
	return errors.New("want a size above zero: bytes, or a whole number of KiB, MiB or GiB")
}

// configPath refuses to be empty, lest an unset variable in -c "$FILE" select
// policy.json, which asks for no credentials.
type configPath string

func (p *configPath) String() string { return string(*p) }
func (p *configPath) Type() string   { return "string" }

func (p *configPath) Set(path string) error {
	if *p = configPath(path); path == "" {
		return errors.New("name a file")
	}
	return nil
}

// webAddress is a flag's value, to which a path and a fragment can be added.
type webAddress string

func (a *webAddress) String() string { return string(*a) }
func (a *webAddress) Type() string   { return "URL" }

func (a *webAddress) Set(text string) error {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" || u.User != nil || strings.ContainsAny(text, "?#<>| ") {
		return errors.New("want an address such as https://regent.example.com, with no user, query or fragment")
	}
	*a = webAddress(u.String())
	return nil
}
