package client

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/regent/regent/internal/testutil/pdptest"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/engine"
	"github.com/regent/regent/pdp/server"
	regentv1 "github.com/regent/regent/proto/regent/v1"
)

const gatewayToken, annsToken = "of-the-gateway", "of-ann"

// operated is a real engine and its log, behind a port that has a token.
type operated struct {
	*engine.Engine
	addr    string
	log     decisionlog.Folder
	remote  *Admin
	revoked atomic.Bool
}

func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func operate(t *testing.T) *operated {
	o := &operated{log: decisionlog.Folder(t.TempDir())}
	writer := sure(decisionlog.Open(string(o.log), decisionlog.Options{}))
	policy := sure(engine.LoadPolicy(pdptest.File(t, `{"version": "1", "default": "require_approval",
		"tools": {"ping": {"limits": [{"counter": "pings", "max": 5, "window": "day"}]}}}`)))
	now := time.Now()
	o.Engine = sure(engine.New(policy, engine.Options{Log: writer, Deadline: time.Minute, Now: func() time.Time { return now }}))
	s := sure(server.Listen(anyPort, o.Engine, server.Options{TokenFile: pdptest.File(t, gatewayToken)}))
	s.RegisterAdmin(server.Admin{Service: o.Admin(), Log: o.log, Logger: slog.New(slog.DiscardHandler), Approver: func(token string) (string, bool) {
		// The gateway's token is listed too, as an operator might by mistake.
		return "ann", (token == annsToken || token == gatewayToken) && !o.revoked.Load()
	}})
	o.addr, o.remote = s.Addr(), sure(NewAdmin(s.Addr(), Options{Token: annsToken, Timeout: time.Minute}))
	t.Cleanup(func() { _ = errors.Join(o.remote.Close(), o.Close(), writer.Close()) })
	pdptest.Serve(t, s)
	return o
}

func wantSame[T any](t *testing.T, remote, local T) {
	t.Helper()
	if !reflect.DeepEqual(remote, local) || reflect.ValueOf(local).IsZero() {
		t.Errorf("got %+v, want %+v", remote, local)
	}
}

func TestAdminAgreesWithLocalState(t *testing.T) {
	o, ctx := operate(t), t.Context()
	id := o.Decide(ctx, pdp.Call{Caller: caller, Tool: "pay", Arguments: []byte(`{"n": 0.10}`)}).ApprovalID
	o.Decide(ctx, pdp.Call{Caller: caller, Tool: "ping"})
	wantSame(t, sure(o.remote.Approvals(ctx)), sure(o.Admin().Approvals(ctx)))
	wantSame(t, sure(o.remote.Approval(ctx, id)), sure(o.Admin().Approval(ctx, id)))
	usage := sure(o.remote.Usage(ctx, "g"))
	wantSame(t, usage, sure(o.Admin().Usage(ctx, "g")))

	approve := admin.Ruling{ID: id, Status: admin.Approved, Approver: "somebody else"}
	if got := sure(o.remote.Rule(ctx, approve)); got.Approver != "ann" || got.Status != admin.Approved {
		t.Errorf("approving gave %+v", got)
	}
	for want, ruling := range map[error]admin.Ruling{
		admin.ErrRuled: approve, admin.ErrNotFound: {ID: "none", Status: admin.Rejected}, admin.ErrInvalid: {ID: id, Status: admin.Pending},
	} {
		if _, err := o.remote.Rule(ctx, ruling); !errors.Is(err, want) {
			t.Errorf("%+v: got %v, want %v", ruling, err, want)
		}
	}
	if first, second := o.remote.ResetUsage(ctx, usage[0].ID), o.remote.ResetUsage(ctx, usage[0].ID); first != nil || !errors.Is(second, admin.ErrNotFound) {
		t.Errorf("resetting twice gave %v, then %v", first, second)
	}
}

func TestAdminReadsTheLog(t *testing.T) {
	o, ctx := operate(t), t.Context()
	var revision string
	for _, tool := range []string{"ping", "pay", "ping"} {
		revision = o.Decide(ctx, pdp.Call{Tool: tool, Arguments: []byte(`{"a":1}`)}).PolicyRevision
	}
	all := func(log decisionlog.Reader, query decisionlog.Query, order decisionlog.Order) (records []decisionlog.Record) {
		for record, err := range log.Records(ctx, query, order) {
			records = append(records, sure(record, err))
		}
		return records
	}
	for _, query := range []decisionlog.Query{{}, {Tool: "ping", Until: time.Now().Add(time.Hour)}, {Verdicts: []pdp.Verdict{pdp.ApprovalRequired}}} {
		for _, order := range []decisionlog.Order{decisionlog.OldestFirst, decisionlog.NewestFirst} {
			wantSame(t, all(o.remote, query, order), all(o.log, query, order))
		}
	}
	wantSame(t, sure(o.remote.Revision(ctx, revision)), sure(o.log.Revision(ctx, revision)))
	if _, err := o.remote.Revision(ctx, "../x"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an unknown revision gave %v", err)
	}

	// A follower gets new records, until its token is revoked.
	var seen []codes.Code
	for _, err := range o.remote.Records(ctx, decisionlog.Query{Tool: "pay"}, decisionlog.Following) {
		seen = append(seen, status.Code(err))
		o.revoked.Store(len(seen) > 1)
		o.Decide(ctx, pdp.Call{Tool: "pay"})
	}
	wantSame(t, seen, []codes.Code{codes.OK, codes.OK, codes.Unauthenticated})
}

func TestEveryAdminMethodRefusesOthers(t *testing.T) {
	o := operate(t)
	conn, service := pdptest.Dial(t, o.addr), regentv1.AdminService_ServiceDesc
	var methods []string
	for _, method := range service.Methods {
		methods = append(methods, method.MethodName)
	}
	for _, stream := range service.Streams {
		methods = append(methods, stream.StreamName)
	}
	ann := []string{"authorization", "Bearer " + annsToken}
	for name, test := range map[string]struct {
		headers []string
		host    string
		want    codes.Code
	}{
		"no token":     {want: codes.Unauthenticated},
		"empty token":  {headers: []string{"authorization", "Bearer "}, want: codes.Unauthenticated},
		"the gateway":  {headers: []string{"authorization", "Bearer " + gatewayToken}, want: codes.Unauthenticated},
		"other scheme": {headers: []string{"authorization", "Basic " + annsToken}, want: codes.Unauthenticated},
		"cross-site":   {headers: append([]string{"origin", "https://example.com"}, ann...), want: codes.PermissionDenied},
		"foreign host": {headers: ann, host: "example.com", want: codes.PermissionDenied},
	} {
		for _, method := range methods {
			ctx := metadata.AppendToOutgoingContext(t.Context(), test.headers...)
			err := conn.Invoke(ctx, "/"+service.ServiceName+"/"+method, &emptypb.Empty{}, &emptypb.Empty{}, grpc.CallAuthority(test.host))
			if status.Code(err) != test.want || strings.Contains(err.Error(), annsToken) {
				t.Errorf("%s, %s: got %v", name, method, err)
			}
		}
	}
	wantDenial(t, connect(t, o.addr, Options{Token: annsToken}).Decide(context.Background(), pdp.Call{Tool: "ping"}), "refused this client")
}
