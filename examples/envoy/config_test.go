package envoy_test

import (
	"cmp"
	"encoding/json"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	bootstrapv3 "github.com/envoyproxy/go-control-plane/envoy/config/bootstrap/v3"
	_ "github.com/envoyproxy/go-control-plane/envoy/extensions/access_loggers/stream/v3"
	extauthzv3 "github.com/envoyproxy/go-control-plane/envoy/extensions/filters/http/ext_authz/v3"
	_ "github.com/envoyproxy/go-control-plane/envoy/extensions/filters/http/ext_proc/v3"
	_ "github.com/envoyproxy/go-control-plane/envoy/extensions/filters/http/router/v3"
	_ "github.com/envoyproxy/go-control-plane/envoy/extensions/filters/network/http_connection_manager/v3"
	_ "github.com/envoyproxy/go-control-plane/envoy/extensions/transport_sockets/tls/v3"
	_ "github.com/envoyproxy/go-control-plane/envoy/extensions/upstreams/http/v3"
	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/regent/regent/pdp"
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// validate checks a configuration by Envoy's own rules and returns its
// ext_authz filter. ValidateAll stops at each typed_config, so the walk, which
// unpacks them, applies it to every message.
func validate(config string) (filter *extauthzv3.ExtAuthz, err error) {
	var value any
	if err := yaml.Unmarshal([]byte(config), &value); err != nil {
		return nil, err
	}
	text, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	bootstrap := &bootstrapv3.Bootstrap{}
	if err := protojson.Unmarshal(text, bootstrap); err != nil {
		return nil, err
	}
	err = protorange.Range(bootstrap.ProtoReflect(), func(path protopath.Values) error {
		message, ok := path.Index(-1).Value.Interface().(protoreflect.Message)
		if !ok {
			return nil
		}
		if found, ok := message.Interface().(*extauthzv3.ExtAuthz); ok {
			filter = found
		}
		if validator, ok := message.Interface().(interface{ ValidateAll() error }); ok {
			return validator.ValidateAll()
		}
		return nil
	})
	return filter, err
}

func TestEnvoyConfigurations(t *testing.T) {
	for _, path := range []string{"envoy.yaml", "envoy-http.yaml", "jwt/envoy.yaml", "../kubernetes/envoy.yaml", "../kubernetes/central/envoy.yaml"} {
		t.Run(path, func(t *testing.T) {
			filter, err := validate(read(t, path))
			if err != nil {
				t.Fatal(err)
			}
			checkFilter(t, filter)
		})
	}
}

func TestProcessorConfiguration(t *testing.T) {
	text := read(t, "envoy-proc.yaml")
	if _, err := validate(text); err != nil {
		t.Error(err)
	}
	for _, want := range []string{"failure_mode_allow: false", "per_connection_buffer_limit_bytes: " + strconv.Itoa(pdp.DefaultMaxRequestBytes)} {
		if !strings.Contains(text, want) {
			t.Errorf("the example lacks %q", want)
		}
	}
}

func checkFilter(t *testing.T, filter *extauthzv3.ExtAuthz) {
	body, overHTTP := filter.GetWithRequestBody(), filter.GetHttpService()
	timeout := cmp.Or(filter.GetGrpcService().GetTimeout(), overHTTP.GetServerUri().GetTimeout())
	headers := filter.GetAllowedHeaders().GetPatterns()
	for want, holds := range map[string]bool{
		"fail closed":              !filter.GetFailureModeAllow(),
		"outwait the deadline":     timeout.AsDuration() > pdp.DefaultDeadline,
		"send whole bodies":        !body.GetAllowPartialMessage() && body.GetMaxRequestBytes() == pdp.DefaultMaxRequestBytes,
		"send the bytes untouched": body.GetPackAsBytes() && filter.GetEncodeRawHeaders(),
		"send every header":        overHTTP == nil && headers == nil || len(headers) == 1 && headers[0].GetSafeRegex().GetRegex() == ".+",
	} {
		if !holds {
			t.Errorf("the filter does not %s", want)
		}
	}
}

func TestValidationReachesNestedConfigurations(t *testing.T) {
	broken := strings.Replace(read(t, "envoy.yaml"), "max_request_bytes: 33554432", "max_request_bytes: 0", 1)
	if _, err := validate(broken); err == nil || !strings.Contains(err.Error(), "MaxRequestBytes") {
		t.Errorf("got %v", err)
	}
}

// The Kubernetes snippets have no schema here, so this checks less.
func TestSnippets(t *testing.T) {
	for _, path := range []string{"istio.yaml", "envoy-gateway.yaml"} {
		text := read(t, path)
		for document := range strings.SplitSeq(text, "\n---") {
			if err := yaml.Unmarshal([]byte(document), new(any)); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
		timeout, err := time.ParseDuration(strings.TrimPrefix(regexp.MustCompile(`timeout: \w+`).FindString(text), "timeout: "))
		if timeout <= pdp.DefaultDeadline {
			t.Errorf("%s: the timeout is %v, %v", path, timeout, err)
		}
		for _, want := range []string{"failOpen: false", "maxRequestBytes: " + strconv.Itoa(pdp.DefaultMaxRequestBytes)} {
			if !strings.Contains(text, want) {
				t.Errorf("%s lacks %q", path, want)
			}
		}
	}
}

func TestEnvoyGatewayRoute(t *testing.T) {
	for _, want := range []string{"kind: HTTPRoute", "timeouts: {request: 0s}", "urlRewrite: {hostname: localhost}"} {
		if !strings.Contains(read(t, "envoy-gateway.yaml"), want) {
			t.Errorf("the example lacks %q", want)
		}
	}
}

// A grant on the route skips every credential check.
func TestRoutesNameNoGrant(t *testing.T) {
	grant := regexp.MustCompile(`(?m)^[^#\n]*\bgrant\b.*`)
	for _, path := range []string{"jwt/envoy.yaml", "istio.yaml", "envoy-gateway.yaml", "../kubernetes/envoy.yaml", "../kubernetes/central/envoy.yaml"} {
		if line := grant.FindString(read(t, path)); line != "" {
			t.Errorf("%s has %q", path, line)
		}
	}
}
