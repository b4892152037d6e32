//go:build linux

package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	corev3 "github.com/envoyproxy/go-control-plane/envoy/config/core/v3"
	authv3 "github.com/envoyproxy/go-control-plane/envoy/service/auth/v3"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

// An asker puts a call to a server, and fails unless the reply is right.
type asker func(ctx context.Context, id int64, c call) error

// overExtAuthz asks as Envoy does: over one connection, with the agent's headers.
func overExtAuthz(addr string) (asker, error) {
	conn, err := grpc.NewClient(addr, grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithStaticStreamWindowSize(1<<20), grpc.WithStaticConnWindowSize(16<<20))
	if err != nil {
		return nil, err
	}
	headers := &corev3.HeaderMap{}
	for line := range strings.Lines(":authority=mcp.example.com\n:method=POST\n:path=/mcp\naccept=application/json, text/event-stream\n" +
		"content-type=application/json\nmcp-protocol-version=2025-11-25\nmcp-session-id=5f0c1c2e\nx-envoy-auth-partial-body=false") {
		key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		headers.Headers = append(headers.Headers, &corev3.HeaderValue{Key: key, RawValue: []byte(value)})
	}
	client := authv3.NewAuthorizationClient(conn)
	return func(ctx context.Context, id int64, c call) error {
		body := c.message(id)
		reply, err := client.Check(context.WithoutCancel(ctx), &authv3.CheckRequest{Attributes: &authv3.AttributeContext{
			Request: &authv3.AttributeContext_Request{Http: &authv3.AttributeContext_HttpRequest{
				Method: http.MethodPost, Host: "mcp.example.com", Path: "/mcp", HeaderMap: headers, RawBody: body, Size: int64(len(body)),
			}},
		}})
		if err != nil {
			return err
		}
		byRule := reply.GetDynamicMetadata().GetFields()["rule"] != nil
		deniedRightly := byRule && strings.Contains(reply.GetDeniedResponse().GetBody(), fmt.Sprintf(`"id":%d,`, id))
		if allowed := reply.GetStatus().GetCode() == 0; allowed != c.allowed || !allowed && !deniedRightly {
			return fmt.Errorf("%s got %v", body, reply)
		}
		return ctx.Err()
	}, nil
}

// overHTTP asks as an agent does, through a gateway to the server of [serveTools].
func overHTTP(addr string) (asker, error) {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}
	return func(ctx context.Context, id int64, c call) error {
		body := c.message(id)
		reply, err := post(ctx, client, "http://"+addr+"/mcp", body)
		if err == nil && (c.allowed != (reply == emptyResult(body)) || !c.allowed && !strings.Contains(reply, "Denied: ")) {
			err = fmt.Errorf("%s got %s", body, reply)
		}
		return err
	}, nil
}

// overREST asks OPA, which is handed the call already read.
func overREST(addr string) (asker, error) {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}
	return func(ctx context.Context, _ int64, c call) error {
		body := fmt.Appendf(nil, `{"input":{"tool":%q,"args":%s}}`, c.tool, c.arguments)
		reply, err := post(ctx, client, "http://"+addr+"/v1/data/authz/allow", body)
		if err == nil && reply != fmt.Sprintf("{\"result\":%t}\n", c.allowed) {
			err = fmt.Errorf("%s got %s", body, reply)
		}
		return err
	}, nil
}

func post(ctx context.Context, client *http.Client, url string, body []byte) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	return string(reply), err
}
