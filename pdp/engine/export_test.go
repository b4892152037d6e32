package engine

import (
	"testing"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/call"
)

// AfterReading calls then with each request that the engine has parsed, until the test ends.
func AfterReading(t *testing.T, then func(pdp.Call)) {
	t.Cleanup(func() { readCall = call.Read })
	readCall = func(request pdp.Call, limits call.Limits) (*call.Call, error) {
		defer then(request)
		return call.Read(request, limits)
	}
}
