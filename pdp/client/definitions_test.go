package client

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/server"
)

// pinning takes whatever says "new" for changed.
type pinning struct{ pdp.Decider }

func (pinning) CheckDefinitions(_ context.Context, who pdp.Caller, listed pdp.Definitions) (changed pdp.Changed, _ error) {
	for _, tool := range listed.Tools {
		if strings.Contains(string(tool.JSON), "new") {
			changed.Tools = append(changed.Tools, who.Server+"/"+tool.Name)
		}
	}
	changed.Instructions = listed.Instructions == "new"
	return changed, nil
}

func TestDefinitionsCrossWhateverTheirSize(t *testing.T) {
	addr, _ := serve(t, anyPort, pinning{}, server.Options{MaxRequestBytes: 16 << 10})
	listed := pdp.Definitions{Instructions: "new"}
	for i := range 200 {
		listed.Tools = append(listed.Tools, pdp.ToolDefinition{Name: fmt.Sprint(i), JSON: []byte(strings.Repeat(" ", 8<<10))})
	}
	listed.Tools[3].JSON, listed.Tools[199].JSON = []byte("new\xff"), []byte("new")
	changed, err := connect(t, addr, Options{}).CheckDefinitions(t.Context(), caller, listed)
	if err != nil || !changed.Instructions || !slices.Equal(changed.Tools, []string{"s/3", "s/199"}) {
		t.Errorf("got %+v, %v", changed, err)
	}
}
