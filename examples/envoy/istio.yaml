# Istio's sidecars ask Regent about every request to pods labelled app: mcp-server.
#
# Regent runs inside the mesh, which supplies mutual TLS:
#   regent serve -c regent.yaml --grpc :9191 --insecure
# Its Service must mark the port as gRPC, with appProtocol: grpc.
#
# Istio passes no claims, so Regent verifies each caller's JWT itself: see
# jwt/regent.yaml. A workload in the mesh can be known by its "peer" instead.
#
# The sidecar delivers to the pod's address under the Host that the agent used. The
# MCP server must listen there and, if it checks Host, accept its Service's name.

# Merge this into the mesh's configuration, as with istioctl install -f.
apiVersion: install.istio.io/v1alpha1
kind: IstioOperator
spec:
  meshConfig:
    extensionProviders:
      - name: regent
        envoyExtAuthzGrpc:
          service: regent.regent.svc.cluster.local
          port: 9191
          timeout: 2s # above Regent's deadline of 750 ms
          failOpen: false
          statusOnError: "503"
          includeRequestBodyInCheck:
            maxRequestBytes: 33554432
            allowPartialMessage: false
            packAsBytes: true
---
apiVersion: security.istio.io/v1
kind: AuthorizationPolicy
metadata:
  name: regent
  namespace: mcp
spec:
  selector:
    matchLabels: {app: mcp-server}
  action: CUSTOM
  provider: {name: regent}
  rules:
    - {} # every request
---
# Whoever reaches Regent can spend quota, so only the MCP server's pods may.
apiVersion: security.istio.io/v1
kind: AuthorizationPolicy
metadata:
  name: enforcement-points
  namespace: regent
spec:
  selector:
    matchLabels: {app: regent}
  action: ALLOW
  rules:
    - from:
        - source: {principals: [cluster.local/ns/mcp/sa/mcp-server]}
