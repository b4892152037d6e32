# Envoy Gateway asks Regent about every request on the HTTPRoute mcp-server.
#
# It passes no claims, so Regent verifies each caller's JWT itself: run it with
# "-c regent.yaml", as in jwt/regent.yaml. Name no grant in contextExtensions, which
# would skip every credential check.
#
# Regent's Service must mark its port with appProtocol: kubernetes.io/h2c if it
# is plain text. Whoever reaches that port can spend quota: use mutual TLS, or
# --insecure behind a NetworkPolicy that admits only the gateway.
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: mcp-server
  namespace: mcp
spec:
  parentRefs:
    - {name: gateway} # yours
  hostnames: [mcp.example.com]
  rules:
    # Every path, since clients look under /.well-known for where to sign in.
    - backendRefs:
        - {name: mcp-server, port: 3000}
      # The default of 15 s would cut streams and slow tools.
      timeouts: {request: 0s}
      # A server that checks Host refuses the public name. Regent still sees it.
      filters:
        - {type: URLRewrite, urlRewrite: {hostname: localhost}}
---
apiVersion: gateway.envoyproxy.io/v1alpha1
kind: SecurityPolicy
metadata:
  name: regent
  namespace: mcp
spec:
  targetRefs:
    - {group: gateway.networking.k8s.io, kind: HTTPRoute, name: mcp-server}
  extAuth:
    grpc:
      backendRefs:
        - {name: regent, port: 9191}
    timeout: 2s # above Regent's deadline of 750 ms
    failOpen: false
    statusOnError: 503 # needs Envoy Gateway 1.8; before that, drop it and clients get 403
    bodyToExtAuth:
      maxRequestBytes: 33554432
