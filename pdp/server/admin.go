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
	// Identify returns the admin whose token this is, or an error that the caller and the log
	// are told. Without it, Approver returns the name of one who is in no group. If both are
	// nil, everyone is refused.
	Identify func(token string) (admin.Person, error)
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
	if a.Identify == nil {
		a.Identify = a.identifyByName
	}
	regentv1.RegisterAdminServiceServer(s, &adminService{Admin: a, server: s})
}

func (a Admin) identifyByName(token string) (admin.Person, error) {
	if a.Approver != nil {
		if name, ok := a.Approver(token); ok {
			return admin.Person{Name: name}, nil
		}
	}
	return admin.Person{}, admin.ErrUnknownToken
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
	person, err := s.holder(metadata.ValueFromIncomingContext(ctx, "authorization"))
	if err != nil {
		return admin.Person{}, refuseAdmin(ctx, observe.Credential, codes.Unauthenticated, err.Error())
	}
	return person, nil
}

// holder takes no token that the gateways have too.
func (s *adminService) holder(authorization []string) (admin.Person, error) {
	if gateways := s.server.port.Token; len(authorization) == 1 && (gateways == nil || !gateways.IsBearer(authorization...)) {
		if scheme, token, _ := strings.Cut(authorization[0], " "); strings.EqualFold(scheme, "Bearer") {
			return s.Identify(token)
		}
	}
	return admin.Person{}, admin.ErrUnknownToken
}

// change authenticates a call that changes something, and applies it in its admin's name. It
// reports what they may not do, with the id of any request that it is about.
func (s *adminService) change(ctx context.Context, approvalID string, apply func(context.Context, *admin.Person) error) (name string, _ error) {
	person, err := s.approver(ctx)
	if err != nil {
		return "", err
	}
	if err = person.MayChange(); err == nil {
		err = apply(admin.WithActor(ctx, admin.Actor{Name: person.Name, Via: "grpc", Address: rpc.Direct(ctx, observe.GRPC).Address, Admin: &person}), &person)
	}
	if errors.Is(err, admin.ErrForbidden) {
		asked, _ := s.Service.Approval(ctx, approvalID) // An id that no request has is not logged.
		observe.Refusal{Entry: rpc.Direct(ctx, observe.Other).In("grpc"), Cause: observe.Forbidden, Reason: err.Error(), By: person.Name, ApprovalID: asked.ID}.Report()
	}
	return person.Name, adminStatus(err)
}

// refuseAdmin reports a refusal, and returns its error.
func refuseAdmin(ctx context.Context, cause observe.Cause, code codes.Code, reason string) error {
	observe.Refusal{Entry: rpc.Direct(ctx, observe.Other).In("grpc"), Cause: cause, Reason: reason}.Report()
	return status.Error(code, reason)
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
	name, err := s.change(ctx, "", func(ctx context.Context, _ *admin.Person) error { return s.Service.ResetUsage(ctx, req.GetId()) })
	if err != nil {
		return nil, err
	}
	s.Logger.Info("an admin reset a count", "admin", name, "count", req.GetId())
	return &regentv1.ResetUsageResponse{}, nil
}

// extension authenticates a call that needs more than an [admin.Service].
func extension[T any](ctx context.Context, s *adminService, lacking error) (T, error) {
	service, offered := s.Service.(T)
	if _, err := s.approver(ctx); err != nil || offered {
		return service, err
	}
	return service, lacking
}

var errNoHistorian = status.Error(codes.Unimplemented, "the server keeps no history")

func (s *adminService) ListHistory(req *regentv1.ListHistoryRequest, out grpc.ServerStreamingServer[regentv1.ListHistoryResponse]) error {
	historian, err := extension[admin.Historian](out.Context(), s, errNoHistorian)
	if err != nil {
		return err
	}
	names, err := historian.History(out.Context(), req.GetGrant())
	return sendEach(out, names, err, func(r admin.Remembered) *regentv1.ListHistoryResponse {
		return &regentv1.ListHistoryResponse{Remembered: adminwire.FromRemembered(r)}
	})
}

func (s *adminService) ClearHistory(ctx context.Context, req *regentv1.ClearHistoryRequest) (*regentv1.ClearHistoryResponse, error) {
	historian, err := extension[admin.Historian](ctx, s, errNoHistorian)
	if err != nil {
		return nil, err
	}
	name, err := s.change(ctx, "", func(ctx context.Context, _ *admin.Person) error { return historian.ClearHistory(ctx, req.GetId()) })
	if err != nil {
		return nil, err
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
