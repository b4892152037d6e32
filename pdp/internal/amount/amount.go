// Package amount holds quota amounts exactly, to six decimal places.
package amount

import (
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"
)

// Amount is a quantity in millionths.
type Amount int64

const (
	// One is the amount 1.
	One Amount = 1_000_000
	// Max is the largest that a limit may be.
	Max = 9_000_000_000 * One
	// Huge stands for every amount above Max. It exceeds every limit, and sums
	// with it cannot overflow.
	Huge = Max + 1
)

// Arithmetic on a number takes time and memory in proportion to these.
const (
	maxDigits   = 400
	maxExponent = 400
)

var errNotNumber = errors.New("the amount is not a number")

// CheckSize refuses a JSON number that is too long, or whose exponent is too
// large, to compute with. Every float64 passes.
func CheckSize(number string) error {
	digits, exponent, scientific := strings.Cut(strings.ToLower(number), "e")
	if len(digits) > maxDigits {
		return fmt.Errorf("a number has more than %d digits", maxDigits)
	}
	if !scientific {
		return nil
	}
	if n, err := strconv.Atoi(exponent); err != nil || n > maxExponent || n < -maxExponent {
		return fmt.Errorf("a number has an exponent beyond ±%d", maxExponent)
	}
	return nil
}

// Parse converts a JSON number, rounding up so that nothing is ever free.
// Anything above [Max] becomes [Huge].
func Parse(number string) (Amount, error) {
	if n, err := strconv.ParseUint(number, 10, 32); err == nil && number[0] != '0' {
		return Amount(n) * One, nil
	}
	// big.Rat would also take "1/3", "0x10" and "1p999999".
	if !WellFormed(number) {
		return 0, errNotNumber
	}
	if err := CheckSize(number); err != nil {
		return 0, err
	}
	exact, ok := new(big.Rat).SetString(number)
	if !ok {
		return 0, errNotNumber
	}
	if exact.Sign() < 0 {
		return 0, errors.New("the amount is negative")
	}
	millionths := new(big.Int).Mul(exact.Num(), big.NewInt(int64(One)))
	if _, rest := millionths.QuoRem(millionths, exact.Denom(), new(big.Int)); rest.Sign() > 0 {
		millionths.Add(millionths, big.NewInt(1))
	}
	if millionths.Cmp(big.NewInt(int64(Max))) > 0 {
		return Huge, nil
	}
	return Amount(millionths.Int64()), nil
}

// String returns the shortest decimal form, which is a JSON number.
func (a Amount) String() string {
	whole := strconv.FormatInt(int64(a/One), 10)
	if a%One == 0 {
		return whole
	}
	return whole + strings.TrimRight(fmt.Sprintf(".%06d", int64(a%One)), "0")
}
