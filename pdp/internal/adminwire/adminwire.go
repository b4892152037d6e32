// Package adminwire translates to and from the messages of
// regent.v1.AdminService, and the verdicts in them, for servers and clients.
package adminwire

import (
	"cmp"
	"encoding/json"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/decisionlog"
	regentv1 "github.com/regent/regent/proto/regent/v1"
)

// Errors has the code of each error of an [admin.Service].
var Errors = map[codes.Code]error{
	codes.NotFound:           admin.ErrNotFound,
	codes.InvalidArgument:    admin.ErrInvalid,
	codes.FailedPrecondition: admin.ErrRuled,
	codes.PermissionDenied:   admin.ErrForbidden,
}

var (
	statuses = map[admin.Status]regentv1.ApprovalStatus{
		admin.Pending:   regentv1.ApprovalStatus_APPROVAL_STATUS_PENDING,
		admin.Approved:  regentv1.ApprovalStatus_APPROVAL_STATUS_APPROVED,
		admin.Rejected:  regentv1.ApprovalStatus_APPROVAL_STATUS_REJECTED,
		admin.Withdrawn: regentv1.ApprovalStatus_APPROVAL_STATUS_WITHDRAWN,
	}
	orders = map[decisionlog.Order]regentv1.LogOrder{
		decisionlog.OldestFirst: regentv1.LogOrder_LOG_ORDER_UNSPECIFIED,
		decisionlog.NewestFirst: regentv1.LogOrder_LOG_ORDER_NEWEST_FIRST,
		decisionlog.Following:   regentv1.LogOrder_LOG_ORDER_FOLLOW,
	}
	verdicts = map[pdp.Verdict]regentv1.Verdict{
		pdp.Allow:            regentv1.Verdict_VERDICT_ALLOW,
		pdp.Deny:             regentv1.Verdict_VERDICT_DENY,
		pdp.RateLimited:      regentv1.Verdict_VERDICT_RATE_LIMITED,
		pdp.ApprovalRequired: regentv1.Verdict_VERDICT_APPROVAL_REQUIRED,
	}
)

func keyOf[K, V comparable](table map[K]V, value V) (key K, found bool) {
	for k, v := range table {
		if v == value {
			return k, true
		}
	}
	return key, false
}

// text keeps a file's name or a shell's $'\xff' from failing a whole message.
func text(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }

// FromVerdict returns DENY for a verdict that it does not know.
func FromVerdict(v pdp.Verdict) regentv1.Verdict { return cmp.Or(verdicts[v], verdicts[pdp.Deny]) }

// ToVerdict undoes [FromVerdict].
func ToVerdict(v regentv1.Verdict) (verdict pdp.Verdict, known bool) { return keyOf(verdicts, v) }

// FromStatus returns UNSPECIFIED for a status that it does not know.
func FromStatus(status admin.Status) regentv1.ApprovalStatus { return statuses[status] }

// ToStatus returns "" for a status that it does not know.
func ToStatus(status regentv1.ApprovalStatus) admin.Status {
	known, _ := keyOf(statuses, status)
	return known
}

// FromApproval returns an approval's message.
func FromApproval(a admin.Approval) *regentv1.Approval {
	m := &regentv1.Approval{
		Id: a.ID, Status: FromStatus(a.Status), Grant: a.Grant, Server: a.Server, Session: a.Session, Tool: a.Tool,
		ArgumentsJson: string(a.Arguments),
		Policy:        text(a.Policy), PolicyRevision: a.PolicyRevision, Rule: text(a.Rule), Reason: text(a.Reason),
		Created: timestamppb.New(a.Created), Expires: timestamppb.New(a.Expires), Approver: a.Approver, Note: a.Note,
	}
	for _, command := range a.Commands {
		m.Commands = append(m.Commands, text(command))
	}
	for _, hold := range a.Holds {
		m.Holds = append(m.Holds, &regentv1.Hold{
			Policy: text(hold.Policy), PolicyRevision: hold.PolicyRevision, Rule: text(hold.Rule), Reason: text(hold.Reason), Approvers: fromApprovers(hold.Approvers),
		})
	}
	addTally(m, a.Tally)
	return m
}

// ToApproval undoes [FromApproval].
func ToApproval(m *regentv1.Approval) admin.Approval {
	a := admin.Approval{
		ID: m.GetId(), Status: ToStatus(m.GetStatus()), Grant: m.GetGrant(), Server: m.GetServer(), Session: m.GetSession(), Tool: m.GetTool(),
		Commands: m.GetCommands(),
		Policy:   m.GetPolicy(), PolicyRevision: m.GetPolicyRevision(), Rule: m.GetRule(), Reason: m.GetReason(),
		Created: m.GetCreated().AsTime(), Expires: m.GetExpires().AsTime(), Approver: m.GetApprover(), Note: m.GetNote(),
		Tally: toTally(m),
	}
	for _, hold := range m.GetHolds() {
		a.Holds = append(a.Holds, admin.Hold{
			Policy: hold.GetPolicy(), PolicyRevision: hold.GetPolicyRevision(), Rule: hold.GetRule(), Reason: hold.GetReason(), Approvers: toApprovers(hold.GetApprovers()),
		})
	}
	if m.GetArgumentsJson() != "" {
		a.Arguments = json.RawMessage(m.GetArgumentsJson())
	}
	return a
}

// FromUsage returns a count's message.
func FromUsage(u admin.Usage) *regentv1.Usage {
	return &regentv1.Usage{
		Id: u.ID, Counter: u.Counter, Window: durationpb.New(u.Window), Sliding: u.Sliding, Scope: u.Scope, Shadow: u.Shadow,
		Policy: text(u.Policy), Server: u.Server, Grant: u.Grant, Session: u.Session, Per: u.Per,
		Used: u.Used.String(), Max: u.Max.String(), ResetAfter: durationpb.New(u.ResetAfter),
	}
}

// ToUsage undoes [FromUsage].
func ToUsage(m *regentv1.Usage) admin.Usage {
	return admin.Usage{
		ID: m.GetId(), Counter: m.GetCounter(), Window: m.GetWindow().AsDuration(), Sliding: m.GetSliding(), Scope: m.GetScope(), Shadow: m.GetShadow(),
		Policy: m.GetPolicy(), Server: m.GetServer(), Grant: m.GetGrant(), Session: m.GetSession(), Per: m.GetPer(),
		Used: json.Number(m.GetUsed()), Max: json.Number(m.GetMax()), ResetAfter: m.GetResetAfter().AsDuration(),
	}
}
