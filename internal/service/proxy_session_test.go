package service

import (
	"context"
	"net"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/client"
	regentv1 "github.com/regent/regent/proto/regent/v1"
)

// terseService denies with neither an id nor a rule, and refuses a stranger.
type terseService struct {
	regentv1.UnimplementedDecisionServiceServer
}

func (terseService) Decide(_ context.Context, req *regentv1.DecideRequest) (*regentv1.DecideResponse, error) {
	if req.GetGrant() == "stranger" {
		return nil, status.Error(codes.Unauthenticated, "no")
	}
	return &regentv1.DecideResponse{Verdict: regentv1.Verdict_VERDICT_DENY}, nil
}

func TestAHandshakePassesOnlyForWantOfAnAnswer(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	service := grpc.NewServer()
	regentv1.RegisterDecisionServiceServer(service, terseService{})
	go service.Serve(listener) //nolint:errcheck // a failure shows in the decisions
	defer service.Stop()
	remote, err := client.New(listener.Addr().String(), client.Options{Timeout: time.Minute})
	if err != nil {
		t.Fatal(err)
	}
	defer remote.Close()
	expect := func(grant, method string, want bool) {
		t.Helper()
		if d := (keepingSession{remote}).Decide(t.Context(), pdp.Call{Caller: pdp.Caller{Grant: grant}, Method: method}); d.Allowed() != want {
			t.Errorf("%s of %s: got %s (%s)", method, grant, d.Verdict, d.Reason)
		}
	}
	expect("revoked", "initialize", false)
	expect("stranger", "initialize", false)
	service.Stop()
	expect("any", "initialize", true)
	expect("any", "resources/read", false)
}
