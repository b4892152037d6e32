package server

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"net"
	"net/url"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/regent/regent/internal/observe"
	"github.com/regent/regent/internal/observe/rpc"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/internal/adminwire"
	regentv1 "github.com/regent/regent/proto/regent/v1"
)

// adminMethods take an admin's token in place of the port's.
const adminMethods = "/regent.v1.AdminService/"

// Admin is what regent.v1.AdminService offers, and to whom.
type Admin struct {
	// Service serves more if it is an [admin.Historian] or an [admin.Reviser].
	Service admin.Service
	// Log is nil if there is none to read. It serves events too, if it is a [decisionlog.Trail].
	Log decisionlog.Reader
	// Replica names this server, if others may have the rest of the log.
	Replica string
	// Identify returns the admin whose token this is. Without it, Approver returns the
	// name of one who is in no group. If both are nil, everyone is refused.
	Identify func(token string) (_ admin.Person, ok bool)
	Approver func(token string) (name string, ok bool)
	// Logger is told who rules on a request, resets a count or clears a name.
	// Nil means [slog.Default].
	Logger *slog.Logger
}

// RegisterAdmin adds regent.v1.AdminService. Its callers need an admin's token,
// and not the port's. It must be called before [Server.Serve].
func (s *Server) RegisterAdmin(a Admin) {
	if a.Logger == nil {
		a.Logger = slog.Default()
	}
	if a.Identify == nil && a.Approver != nil {
		a.Identify = func(token string) (admin.Person, bool) {
			name, ok := a.Approver(token)
			return admin.Person{Name: name}, ok
		}
	}
	regentv1.RegisterAdminServiceServer(s, &adminService{Admin: a, server: s})
}

type adminService struct {
	regentv1.UnimplementedAdminServiceServer
	Admin
	server *Server
}

// approver authenticates a call. Every method starts with it.
func (s *adminService) approver(ctx context.Context) (admin.Person, error) {
	if s.isFromPage(ctx) {
		return admin.Person{}, refuseAdmin(ctx, observe.WrongSite, codes.PermissionDenied, "the request has an Origin, or is for another host")
	}
	values, gateways := metadata.ValueFromIncomingContext(ctx, "authorization"), s.server.port.Token
	if len(values) == 1 && s.Identify != nil && (gateways == nil || !gateways.IsBearer(values...)) {
		scheme, token, _ := strings.Cut(values[0], " ")
		if person, ok := s.Identify(token); ok && strings.EqualFold(scheme, "Bearer") {
			return person, nil
		}
	}
	return admin.Person{}, refuseAdmin(ctx, observe.Credential, codes.Unauthenticated, "the admin token is missing, wrong or revoked, or has expired")
}

// changer is approver for a call that changes something.
func (s *adminService) changer(ctx context.Context) (admin.Person, error) {
	person, err := s.approver(ctx)
	if refusal := person.MayChange(); refusal != nil {
		return person, forbid(ctx, person, "", refusal)
	}
	return person, err
}

// actingAs names an admin to the log.
func actingAs(ctx context.Context, name string) context.Context {
	return admin.WithActor(ctx, admin.Actor{Name: name, Via: "grpc", Address: rpc.Direct(ctx, observe.GRPC).Address})
}

// refuseAdmin reports a refusal, and returns its error.
func refuseAdmin(ctx context.Context, cause observe.Cause, code codes.Code, reason string) error {
	observe.Refusal{Entry: rpc.Direct(ctx, observe.Other).In("grpc"), Cause: cause, Reason: reason}.Report()
	return status.Error(code, reason)
}

// forbid is refuseAdmin for a known admin who may not do what they ask.
func forbid(ctx context.Context, person admin.Person, approvalID string, why error) error {
	observe.Refusal{Entry: rpc.Direct(ctx, observe.Other).In("grpc"), Cause: observe.Forbidden, Reason: why.Error(), By: person.Name, ApprovalID: approvalID}.Report()
	return status.Error(codes.PermissionDenied, why.Error())
}

// isFromPage reports what a browser's request would show, were it bridged to
// gRPC. Only a plain port on loopback knows that it has no name but localhost.
func (s *adminService) isFromPage(ctx context.Context) bool {
	if len(metadata.ValueFromIncomingContext(ctx, "origin")) > 0 {
		return true
	}
	port := s.server.port
	if bound, isTCP := port.Listener.Addr().(*net.TCPAddr); !isTCP || !bound.IP.IsLoopback() || port.TLS != nil {
		return false
	}
	host := (&url.URL{Host: strings.Join(metadata.ValueFromIncomingContext(ctx, ":authority"), ",")}).Hostname()
	return host != "" && !strings.EqualFold(host, "localhost") && !net.ParseIP(host).IsLoopback()
}

func (s *adminService) ListApprovals(_ *regentv1.ListApprovalsRequest, out grpc.ServerStreamingServer[regentv1.ListApprovalsResponse]) error {
	if _, err := s.approver(out.Context()); err != nil {
		return err
	}
	approvals, err := s.Service.Approvals(out.Context())
	return sendEach(out, approvals, err, func(a admin.Approval) *regentv1.ListApprovalsResponse {
		return &regentv1.ListApprovalsResponse{Approval: adminwire.FromApproval(a)}
	})
}

func (s *adminService) GetApproval(ctx context.Context, req *regentv1.GetApprovalRequest) (*regentv1.GetApprovalResponse, error) {
	if _, err := s.approver(ctx); err != nil {
		return nil, err
	}
	approval, err := s.Service.Approval(ctx, req.GetId())
	if err != nil {
		return nil, adminStatus(err)
	}
	return &regentv1.GetApprovalResponse{Approval: adminwire.FromApproval(approval)}, nil
}

func (s *adminService) ListUsage(req *regentv1.ListUsageRequest, out grpc.ServerStreamingServer[regentv1.ListUsageResponse]) error {
	if _, err := s.approver(out.Context()); err != nil {
		return err
	}
	usage, err := s.Service.Usage(out.Context(), req.GetGrant())
	return sendEach(out, usage, err, func(u admin.Usage) *regentv1.ListUsageResponse {
		return &regentv1.ListUsageResponse{Usage: adminwire.FromUsage(u)}
	})
}

func (s *adminService) ResetUsage(ctx context.Context, req *regentv1.ResetUsageRequest) (*regentv1.ResetUsageResponse, error) {
	person, err := s.changer(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.Service.ResetUsage(actingAs(ctx, person.Name), req.GetId()); err != nil {
		return nil, adminStatus(err)
	}
	s.Logger.Info("an admin reset a count", "admin", person.Name, "count", req.GetId())
	return &regentv1.ResetUsageResponse{}, nil
}

// historian authenticates a call about history.
func (s *adminService) historian(ctx context.Context, authenticate func(context.Context) (admin.Person, error)) (_ admin.Historian, name string, err error) {
	historian, keepsHistory := s.Service.(admin.Historian)
	person, err := authenticate(ctx)
	if err == nil && !keepsHistory {
		err = status.Error(codes.Unimplemented, "the server keeps no history")
	}
	return historian, person.Name, err
}

func (s *adminService) ListHistory(req *regentv1.ListHistoryRequest, out grpc.ServerStreamingServer[regentv1.ListHistoryResponse]) error {
	historian, _, err := s.historian(out.Context(), s.approver)
	if err != nil {
		return err
	}
	names, err := historian.History(out.Context(), req.GetGrant())
	return sendEach(out, names, err, func(r admin.Remembered) *regentv1.ListHistoryResponse {
		return &regentv1.ListHistoryResponse{Remembered: adminwire.FromRemembered(r)}
	})
}

func (s *adminService) ClearHistory(ctx context.Context, req *regentv1.ClearHistoryRequest) (*regentv1.ClearHistoryResponse, error) {
	historian, name, err := s.historian(ctx, s.changer)
	if err != nil {
		return nil, err
	}
	if err := historian.ClearHistory(actingAs(ctx, name), req.GetId()); err != nil {
		return nil, adminStatus(err)
	}
	s.Logger.Info("an admin cleared a name in history", "admin", name, "id", req.GetId())
	return &regentv1.ClearHistoryResponse{}, nil
}

func (s *adminService) mayReadLog(ctx context.Context) error {
	if _, err := s.approver(ctx); err != nil || s.Log != nil {
		return err
	}
	return status.Error(codes.Unimplemented, "the server keeps no log in a folder")
}

func (s *adminService) ReadLog(req *regentv1.ReadLogRequest, out grpc.ServerStreamingServer[regentv1.ReadLogResponse]) error {
	ctx, cancel := context.WithCancel(out.Context())
	defer cancel()
	if err := s.mayReadLog(ctx); err != nil {
		return err
	}
	query, order, err := adminwire.ToQuery(req)
	if err != nil {
		return status.Error(codes.InvalidArgument, err.Error())
	}
	// A follower would hold up the server's shutdown.
	defer context.AfterFunc(s.server.running, cancel)()
	for entry, err := range decisionlog.AsTrail(s.Log).Entries(ctx, query, order) {
		var line *regentv1.ReadLogResponse
		if err == nil {
			line, err = adminwire.FromEntry(entry)
		}
		if err != nil {
			return adminStatus(err)
		}
		// A follower can outlast its token.
		if order == decisionlog.Following {
			if _, err := s.approver(ctx); err != nil {
				return err
			}
		}
		if err := out.Send(line); err != nil {
			return err
		}
	}
	if order == decisionlog.Following {
		return status.Error(codes.Unavailable, "the server is stopping")
	}
	return nil
}

func (s *adminService) DescribeLog(ctx context.Context, _ *regentv1.DescribeLogRequest) (*regentv1.DescribeLogResponse, error) {
	if err := s.mayReadLog(ctx); err != nil {
		return nil, err
	}
	return &regentv1.DescribeLogResponse{Replica: s.Replica}, nil
}

func (s *adminService) GetRevision(req *regentv1.GetRevisionRequest, out grpc.ServerStreamingServer[regentv1.GetRevisionResponse]) error {
	if err := s.mayReadLog(out.Context()); err != nil {
		return err
	}
	revision, err := s.Log.Revision(out.Context(), req.GetRevision())
	if errors.Is(err, fs.ErrNotExist) {
		return status.Error(codes.NotFound, "the log has not kept this revision")
	}
	return sendEach(out, revision.Files, err, func(f decisionlog.File) *regentv1.GetRevisionResponse {
		return &regentv1.GetRevisionResponse{Name: f.Name, Text: f.Text}
	})
}

// sendEach streams the result of a call that returned items and err.
func sendEach[Item, Message any](out grpc.ServerStreamingServer[Message], items []Item, err error, message func(Item) *Message) error {
	if err != nil {
		return adminStatus(err)
	}
	for _, item := range items {
		if err := out.Send(message(item)); err != nil {
			return err
		}
	}
	return nil
}

func adminStatus(err error) error {
	for code, known := range adminwire.Errors {
		if errors.Is(err, known) {
			return status.Error(code, err.Error())
		}
	}
	return status.FromContextError(err).Err()
}
