package engine

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/regent/regent/pdp"
)

func TestAGrantLeavesOthersACore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCapacity(4)
		// turns counts the calls of a grant that can be judged at once, and keeps their turns.
		turns := func(grant string, size int) (n int) {
			call := pdp.Call{Caller: pdp.Caller{Grant: grant}, Arguments: make([]byte, size)}
			for ; n < 100; n++ {
				if _, err := c.takeTurn(t.Context(), &request{Call: call, began: time.Now(), deadline: time.Now().Add(time.Second)}); err != nil {
					break
				}
			}
			return n
		}
		got := []int{turns("flood", 0), turns("other", 0), turns("other", smallCallBytes+1)}
		time.Sleep(sharedFor)
		if got = append(got, turns("other", 0)); [4]int(got) != [4]int{16, 3, 3, 16 - 3} {
			t.Errorf("alone, beside a flood, with large calls, and alone again, a grant got %v turns", got)
		}
	})
}
