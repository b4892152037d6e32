package adminwire

import (
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/regent/regent/pdp/admin"
	regentv1 "github.com/regent/regent/proto/regent/v1"
)

// FromRemembered returns the message for a name in history.
func FromRemembered(r admin.Remembered) *regentv1.Remembered {
	return &regentv1.Remembered{
		Id: r.ID, Name: text(r.Name), Policy: text(r.Policy), Grant: text(r.Grant), Session: text(r.Session), Shadow: r.Shadow,
		Tool: text(r.Tool), DecisionId: r.DecisionID, At: timestamppb.New(r.At), Expires: timestamppb.New(r.Expires),
		Uncertain: r.Uncertain, Incomplete: r.Incomplete, Terminal: text(r.Terminal),
	}
}

// ToRemembered undoes [FromRemembered].
func ToRemembered(m *regentv1.Remembered) admin.Remembered {
	return admin.Remembered{
		ID: m.GetId(), Name: m.GetName(), Policy: m.GetPolicy(), Grant: m.GetGrant(), Session: m.GetSession(), Shadow: m.GetShadow(),
		Tool: m.GetTool(), DecisionID: m.GetDecisionId(), At: m.GetAt().AsTime(), Expires: m.GetExpires().AsTime(),
		Uncertain: m.GetUncertain(), Incomplete: m.GetIncomplete(), Terminal: m.GetTerminal(),
	}
}
