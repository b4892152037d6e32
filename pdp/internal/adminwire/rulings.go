package adminwire

import (
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/regent/regent/pdp/admin"
	regentv1 "github.com/regent/regent/proto/regent/v1"
)

var scopes = map[admin.Scope]regentv1.ApprovalScope{
	"":             regentv1.ApprovalScope_APPROVAL_SCOPE_UNSPECIFIED,
	admin.SameCall: regentv1.ApprovalScope_APPROVAL_SCOPE_CALL,
	admin.SameRule: regentv1.ApprovalScope_APPROVAL_SCOPE_RULE,
}

// A scope that one side does not know must stay one that the other refuses.

func fromScope(scope admin.Scope) regentv1.ApprovalScope {
	if known, found := scopes[scope]; found {
		return known
	}
	return -1
}

func toScope(scope regentv1.ApprovalScope) admin.Scope {
	if known, found := keyOf(scopes, scope); found {
		return known
	}
	return admin.Scope(scope.String())
}

// FromRuling returns a ruling's request, which does not say who rules.
func FromRuling(r admin.Ruling) *regentv1.RuleOnApprovalRequest {
	m := &regentv1.RuleOnApprovalRequest{Id: r.ID, Status: FromStatus(r.Status), Note: r.Note, Scope: fromScope(r.Scope)}
	if r.For != 0 {
		m.Duration = durationpb.New(r.For)
	}
	return m
}

// ToRuling undoes [FromRuling].
func ToRuling(m *regentv1.RuleOnApprovalRequest) admin.Ruling {
	return admin.Ruling{ID: m.GetId(), Status: ToStatus(m.GetStatus()), Note: m.GetNote(), For: m.GetDuration().AsDuration(), Scope: toScope(m.GetScope())}
}

//nolint:gosec // A count is at most that of the admins.
func fromApprovers(a admin.Approvers) *regentv1.Approvers {
	if a.Count == 0 {
		return nil
	}
	return &regentv1.Approvers{Group: a.Group, Count: int32(a.Count)}
}

func toApprovers(m *regentv1.Approvers) admin.Approvers {
	return admin.Approvers{Group: m.GetGroup(), Count: int(m.GetCount())}
}

//nolint:gosec // A count is at most that of the admins.
func addTally(m *regentv1.Approval, t admin.Tally) {
	m.Scope = fromScope(t.Scope)
	for _, need := range t.Needs {
		m.Needs = append(m.Needs, &regentv1.Need{Approvers: fromApprovers(need.Approvers), Given: int32(need.Given)})
	}
	for _, v := range t.Votes {
		m.Votes = append(m.Votes, &regentv1.Vote{
			Approver: v.Approver, Named: v.Named, Groups: v.Groups, At: timestamppb.New(v.At), ForSeconds: v.ForSeconds, Scope: fromScope(v.Scope), Note: v.Note,
		})
	}
}

func toTally(m *regentv1.Approval) admin.Tally {
	t := admin.Tally{Scope: toScope(m.GetScope())}
	for _, need := range m.GetNeeds() {
		t.Needs = append(t.Needs, admin.Need{Approvers: toApprovers(need.GetApprovers()), Given: int(need.GetGiven())})
	}
	for _, v := range m.GetVotes() {
		t.Votes = append(t.Votes, admin.Vote{
			Approver: v.GetApprover(), Named: v.GetNamed(), Groups: v.GetGroups(), At: v.GetAt().AsTime(), ForSeconds: v.GetForSeconds(), Scope: toScope(v.GetScope()), Note: v.GetNote(),
		})
	}
	return t
}
