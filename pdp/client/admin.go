package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"math"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/internal/adminwire"
	regentv1 "github.com/regent/regent/proto/regent/v1"
)

// anySize lets a request for approval arrive whole, whatever the server's limits.
var anySize = grpc.MaxCallRecvMsgSize(math.MaxInt32)

// Admin operates a running server, and reads its log.
type Admin struct {
	client  *Client
	service regentv1.AdminServiceClient
}

var (
	_ admin.Service     = (*Admin)(nil)
	_ admin.Historian   = (*Admin)(nil)
	_ decisionlog.Trail = (*Admin)(nil)
	_ admin.Reviser     = (*Admin)(nil)
)

// NewAdmin is [New] for an admin, whose own token is [Options.Token]. The timeout
// does not bound [Admin.Records].
func NewAdmin(addr string, opts Options) (*Admin, error) {
	c, err := New(addr, opts)
	if err != nil {
		return nil, err
	}
	return &Admin{c, regentv1.NewAdminServiceClient(c.conn)}, nil
}

// Close ends the connection.
func (a *Admin) Close() error { return a.client.Close() }

// Approvals implements [admin.Service].
func (a *Admin) Approvals(ctx context.Context) ([]admin.Approval, error) {
	ctx, cancel := a.client.outgoing(ctx)
	defer cancel()
	messages := receive(a.service.ListApprovals(ctx, &regentv1.ListApprovalsRequest{}))
	return collect(messages, func(m *regentv1.ListApprovalsResponse) admin.Approval { return adminwire.ToApproval(m.GetApproval()) })
}

// Approval implements [admin.Service].
func (a *Admin) Approval(ctx context.Context, id string) (admin.Approval, error) {
	return askForApproval(ctx, a, a.service.GetApproval, &regentv1.GetApprovalRequest{Id: id})
}

// Rule implements [admin.Service]. The approver is the holder of the token.
func (a *Admin) Rule(ctx context.Context, ruling admin.Ruling) (admin.Approval, error) {
	return askForApproval(ctx, a, a.service.RuleOnApproval, adminwire.FromRuling(ruling))
}

// Withdraw implements [admin.Reviser].
func (a *Admin) Withdraw(ctx context.Context, ruling admin.Ruling) (admin.Approval, error) {
	return askForApproval(ctx, a, a.service.WithdrawApproval, &regentv1.WithdrawApprovalRequest{Id: ruling.ID, Note: ruling.Note})
}

// UndoRejection implements [admin.Reviser].
func (a *Admin) UndoRejection(ctx context.Context, ruling admin.Ruling) (admin.Approval, error) {
	return askForApproval(ctx, a, a.service.UndoRejection, &regentv1.UndoRejectionRequest{Id: ruling.ID, Note: ruling.Note})
}

// Kept implements [admin.Reviser].
func (a *Admin) Kept(ctx context.Context, id string) (admin.Approval, error) {
	return askForApproval(ctx, a, a.service.GetKeptApproval, &regentv1.GetKeptApprovalRequest{Id: id})
}

func askForApproval[Request any, Response interface{ GetApproval() *regentv1.Approval }](
	ctx context.Context, a *Admin, method func(context.Context, Request, ...grpc.CallOption) (Response, error), req Request,
) (admin.Approval, error) {
	ctx, cancel := a.client.outgoing(ctx)
	defer cancel()
	resp, err := method(ctx, req, anySize)
	if err != nil {
		return admin.Approval{}, adminError(err)
	}
	return adminwire.ToApproval(resp.GetApproval()), nil
}

// Usage implements [admin.Service].
func (a *Admin) Usage(ctx context.Context, grant string) ([]admin.Usage, error) {
	ctx, cancel := a.client.outgoing(ctx)
	defer cancel()
	messages := receive(a.service.ListUsage(ctx, &regentv1.ListUsageRequest{Grant: grant}))
	return collect(messages, func(m *regentv1.ListUsageResponse) admin.Usage { return adminwire.ToUsage(m.GetUsage()) })
}

// ResetUsage implements [admin.Service].
func (a *Admin) ResetUsage(ctx context.Context, id string) error {
	ctx, cancel := a.client.outgoing(ctx)
	defer cancel()
	if _, err := a.service.ResetUsage(ctx, &regentv1.ResetUsageRequest{Id: id}); err != nil {
		return adminError(err)
	}
	return nil
}

// History implements [admin.Historian].
func (a *Admin) History(ctx context.Context, grant string) ([]admin.Remembered, error) {
	ctx, cancel := a.client.outgoing(ctx)
	defer cancel()
	messages := receive(a.service.ListHistory(ctx, &regentv1.ListHistoryRequest{Grant: grant}))
	return collect(messages, func(m *regentv1.ListHistoryResponse) admin.Remembered {
		return adminwire.ToRemembered(m.GetRemembered())
	})
}

// ClearHistory implements [admin.Historian].
func (a *Admin) ClearHistory(ctx context.Context, id string) error {
	ctx, cancel := a.client.outgoing(ctx)
	defer cancel()
	if _, err := a.service.ClearHistory(ctx, &regentv1.ClearHistoryRequest{Id: id}); err != nil {
		return adminError(err)
	}
	return nil
}

// Records implements [decisionlog.Reader].
func (a *Admin) Records(ctx context.Context, query decisionlog.Query, order decisionlog.Order) iter.Seq2[decisionlog.Record, error] {
	return decisionlog.RecordsOf(ctx, a, query, order)
}

var errNoEvents = errors.New("the server is of a release that logs no events and no traces")

// Entries implements [decisionlog.Trail].
func (a *Admin) Entries(ctx context.Context, query decisionlog.TrailQuery, order decisionlog.Order) iter.Seq2[decisionlog.Entry, error] {
	return func(yield func(decisionlog.Entry, error) bool) {
		ctx, cancel := context.WithCancel(a.client.authorized(ctx))
		defer cancel()
		for message, err := range receive(a.service.ReadLog(ctx, adminwire.FromQuery(query, order), anySize)) {
			var entry decisionlog.Entry
			if err == nil {
				entry, err = adminwire.ToEntry(message)
			}
			// An older server passes over the fields that it does not know.
			if err == nil && (query.NoRecords || query.By != "" || query.TraceID != "") && !query.Selects(entry) {
				err = errNoEvents
			}
			if order == decisionlog.Following && ctx.Err() != nil || !yield(entry, err) || err != nil {
				return
			}
		}
	}
}

// Replica returns the name of the server if other replicas may have the rest of the log, or else "".
func (a *Admin) Replica(ctx context.Context) (string, error) {
	ctx, cancel := a.client.outgoing(ctx)
	defer cancel()
	resp, err := a.service.DescribeLog(ctx, &regentv1.DescribeLogRequest{})
	if err != nil && status.Code(err) != codes.Unimplemented {
		return "", adminError(err)
	}
	return resp.GetReplica(), nil
}

// Revision implements [decisionlog.Reader].
func (a *Admin) Revision(ctx context.Context, name string) (decisionlog.Revision, error) {
	ctx, cancel := a.client.outgoing(ctx)
	defer cancel()
	messages := receive(a.service.GetRevision(ctx, &regentv1.GetRevisionRequest{Revision: name}, anySize))
	files, err := collect(messages, func(m *regentv1.GetRevisionResponse) decisionlog.File {
		return decisionlog.File{Name: m.GetName(), Text: m.GetText()}
	})
	if errors.Is(err, admin.ErrNotFound) {
		err = remoteError{err.Error(), fs.ErrNotExist}
	}
	if err != nil {
		return decisionlog.Revision{}, err
	}
	return decisionlog.Revision{Version: decisionlog.Version, Revision: name, Files: files}, nil
}

// receive yields the messages of a stream, or the error of opening it.
func receive[Message any](in grpc.ServerStreamingClient[Message], err error) iter.Seq2[*Message, error] {
	return func(yield func(*Message, error) bool) {
		for err == nil {
			var message *Message
			if message, err = in.Recv(); err == nil && !yield(message, nil) {
				return
			}
		}
		if !errors.Is(err, io.EOF) {
			yield(nil, adminError(err))
		}
	}
}

func collect[Message, Item any](messages iter.Seq2[*Message, error], item func(*Message) Item) ([]Item, error) {
	items := []Item{}
	for message, err := range messages {
		if err != nil {
			return nil, err
		}
		items = append(items, item(message))
	}
	return items, nil
}

// remoteError has the server's words for an error that a caller may test for.
type remoteError struct {
	message string
	cause   error
}

func (e remoteError) Error() string { return e.message }
func (e remoteError) Unwrap() error { return e.cause }

func adminError(err error) error {
	s := status.Convert(err)
	if known := adminwire.Errors[s.Code()]; known != nil {
		return remoteError{s.Message(), known}
	}
	return remoteError{fmt.Sprintf("asking the server: %s (%v)", s.Message(), s.Code()), err}
}
