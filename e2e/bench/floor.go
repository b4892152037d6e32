//go:build linux

package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"runtime"

	authv3 "github.com/envoyproxy/go-control-plane/envoy/service/auth/v3"
	"google.golang.org/grpc"

	"github.com/regent/regent/internal/gc"
)

// floors do the least that a subject's job takes.
var floors = map[string]func(args []string) error{"no-op": serveNoOp, "relay": relay, "echo": echo}

type noOp struct {
	authv3.UnimplementedAuthorizationServer
}

func (noOp) Check(context.Context, *authv3.CheckRequest) (*authv3.CheckResponse, error) {
	return &authv3.CheckResponse{}, nil
}

// serveNoOp allows everything, with gRPC and the collector tuned as Regent's are.
func serveNoOp(args []string) error {
	gc.Tune()
	listener, err := net.Listen("tcp", args[0])
	if err != nil {
		return err
	}
	server := grpc.NewServer(grpc.NumStreamWorkers(uint32(16*runtime.GOMAXPROCS(0))),
		grpc.StaticStreamWindowSize(1<<20), grpc.StaticConnWindowSize(16<<20))
	authv3.RegisterAuthorizationServer(server, noOp{})
	return server.Serve(listener)
}

// relay passes bytes to and from a child, unread.
func relay(args []string) error {
	child := exec.Command(args[0], args[1:]...)
	// Wrapping them makes exec copy, where it would hand the descriptors over.
	child.Stdin, child.Stdout = struct{ io.Reader }{os.Stdin}, struct{ io.Writer }{os.Stdout}
	return child.Run()
}

// echo is an MCP server that answers each call with an empty result.
func echo([]string) error {
	lines := bufio.NewScanner(os.Stdin)
	for lines.Scan() {
		if _, err := fmt.Println(emptyResult(lines.Bytes())); err != nil {
			return err
		}
	}
	return lines.Err()
}

func emptyResult(message []byte) string {
	head, _, _ := bytes.Cut(message, []byte(`,"method"`))
	return string(head) + `,"result":{"content":[]}}`
}
