//go:build e2e && unix

package e2e

import (
	"testing"

	"github.com/regent/regent/internal/testutil/redistest"
)

func TestConsoleTakesTwoAdminsOfTheRightGroup(t *testing.T) { runScenario(t, "approvers.mjs") }

func TestConsoleTakesTwoAdminsAcrossReplicas(t *testing.T) {
	runScenario(t, "approvers.mjs", "REDIS="+redistest.Start(t, redistest.Valkey).URL())
}

func TestConsoleApprovesForATime(t *testing.T) { runScenario(t, "standing.mjs") }
